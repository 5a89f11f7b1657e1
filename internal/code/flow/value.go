package flow

import "slices"

// A value is the result of an operation, or with no Op a variable where paths join: static single assignment form.
type value struct {
	*Op
	at, nth  int
	variable int // of a join
	// args has the first two variables of each of Args. nil is one that was never set.
	args    [][2]*value
	inputs  []*value // all variables of Args, or for a join one for each predecessor
	address []*value
	users   []*value // that matter
	matters bool
	place   int // in the turn that is being looked at
}

func (v *value) is(kinds ...Kind) bool {
	return v != nil && v.Op != nil && slices.Contains(kinds, v.Kind)
}

func (v *value) joins() bool { return v != nil && v.Op == nil }

// findValues follows Cytron and others, "Efficiently Computing Static Single Assignment Form".
func (g *graph) findValues() {
	var frontier [][]int
	g.parent, frontier = dominators(g.next, g.prev, g.entry)
	g.phis, g.values = make([][]*value, len(g.code)), make([][]value, len(g.code))
	var sites [][]int
	children := make([][]int, len(g.code))
	for i := range g.entry {
		if g.parent[i] < 0 {
			continue
		}
		children[g.parent[i]], g.values[i] = append(children[g.parent[i]], i), make([]value, len(g.code[i].Ops))
		for nth := range g.values[i] {
			op := &g.code[i].Ops[nth]
			g.values[i][nth] = value{Op: op, at: i, nth: nth}
			for _, variable := range op.Defs {
				sites = append(sites, make([][]int, max(0, variable+1-len(sites)))...)
				sites[variable] = append(sites[variable], i)
			}
		}
	}
	for variable, todo := range sites {
		for ; len(todo) > 0; todo = todo[1:] {
			for _, i := range frontier[todo[0]] {
				if n := len(g.phis[i]); n == 0 || g.phis[i][n-1].variable != variable {
					g.phis[i] = append(g.phis[i], &value{at: i, variable: variable, inputs: make([]*value, len(g.prev[i]))})
					todo = append(todo, i)
				}
			}
		}
	}
	(&renamer{g, children, make([]*value, len(sites)), nil}).visit(g.entry)
	g.findUsers()
}

// A renamer walks the tree of dominators, and knows the value of each variable.
type renamer struct {
	*graph
	children [][]int
	current  []*value
	undo     []binding
}

type binding struct {
	variable int
	value    *value
}

func (r *renamer) bind(variable int, v *value) {
	r.undo, r.current[variable] = append(r.undo, binding{variable, r.current[variable]}), v
}

func (r *renamer) read(to []*value, o Operand) []*value {
	for variable := o.Var; variable < o.Var+o.Size; variable++ {
		if to = append(to, nil); variable < len(r.current) {
			to[len(to)-1] = r.current[variable]
		}
	}
	return to
}

func (r *renamer) visit(i int) {
	mark := len(r.undo)
	for _, phi := range r.phis[i] {
		r.bind(phi.variable, phi)
	}
	for nth := range r.values[i] {
		v := &r.values[i][nth]
		v.args = make([][2]*value, len(v.Args))
		for k, o := range v.Args {
			v.inputs = r.read(v.inputs, o)
			copy(v.args[k][:], v.inputs[len(v.inputs)-o.Size:])
		}
		for _, o := range v.Address {
			v.address = r.read(v.address, o)
		}
	}
	for nth := range r.values[i] {
		for _, variable := range r.values[i][nth].Defs {
			r.bind(variable, &r.values[i][nth])
		}
	}
	for _, to := range r.next[i] {
		for k, from := range r.prev[to] {
			for n := 0; from == i && n < len(r.phis[to]); n++ {
				r.phis[to][n].inputs[k] = r.current[r.phis[to][n].variable]
			}
		}
	}
	for _, child := range r.children[i] {
		r.visit(child)
	}
	for _, b := range slices.Backward(r.undo[mark:]) {
		r.current[b.variable] = b.value
	}
	r.undo = r.undo[:mark]
}

// sources calls f with each value that v is made from.
func (v *value) sources(f func(*value)) {
	for _, list := range [...][]*value{v.inputs, v.address} {
		for _, from := range list {
			if from != nil {
				f(from)
			}
		}
	}
}

// findUsers leaves out the values that never reach memory or a branch.
func (g *graph) findUsers() {
	var todo []*value
	for i := range g.values {
		for nth := range g.values[i] {
			if v := &g.values[i][nth]; v.is(Load, Store, Branch, Keep, Use) {
				v.matters, todo = true, append(todo, v)
			}
		}
	}
	for ; len(todo) > 0; todo = todo[1:] {
		user := todo[0]
		user.sources(func(v *value) {
			if v.users = append(v.users, user); !v.matters {
				v.matters, todo = true, append(todo, v)
			}
			if v.is(Carry) && v.Holds != 0 && !user.is(Add, Sub, Carry) {
				test := *v.Op
				v.Op, test.Kind = &test, Compare
			}
		})
	}
}

// valueAt returns what a variable holds before an instruction.
func (g *graph) valueAt(at, variable int) *value {
	for i := at; i != g.entry; i = g.parent[i] {
		for nth := range g.values[i] {
			if v := &g.values[i][nth]; i != at && slices.Contains(v.Defs, variable) {
				return v
			}
		}
		for _, phi := range g.phis[i] {
			if phi.variable == variable {
				return phi
			}
		}
	}
	return nil
}

// origin looks through copies, and through joins of what is all one value or one constant.
func origin(v *value) *value {
	const mostSeen = 64
	var only *value
	seen := []*value{v}
	for k := 0; k < len(seen); k++ {
		switch at := seen[k]; {
		case at == nil || len(seen) > mostSeen:
			return uncopied(v)
		case at.joins() || at.is(Copy) && len(at.inputs) > 0:
			for _, from := range at.inputs {
				if !slices.Contains(seen, from) {
					seen = append(seen, from)
				}
			}
		case only == nil:
			only = at
		case !only.is(Copy) || !at.is(Copy) || only.Args[0] != at.Args[0]:
			return uncopied(v)
		}
	}
	return only
}

func uncopied(v *value) *value {
	for v.is(Copy) && len(v.inputs) > 0 && v.inputs[0] != nil {
		v = v.inputs[0]
	}
	return v
}

func constant(v *value) (int64, bool) {
	if v = origin(v); v.is(Copy) && v.Args[0].Size == 0 {
		return v.Args[0].Const, true
	}
	return 0, false
}

// operand returns one of Args as a number of the operation's width, given a way to find each variable's.
func (v *value) operand(k int, find func(*value) (int64, bool)) (n int64, known bool) {
	n, known = v.Args[k].Const, true
	if v.Args[k].Size > 0 {
		n, known = find(v.args[k][0])
	}
	if v.Args[k].Size > 1 {
		high, ok := find(v.args[k][1])
		n, known = int64(uint32(n))|high<<32, known && ok
	}
	return n << (64 - v.Bits) >> (64 - v.Bits), known
}

// alike reports whether two values are computed in the same way, looking so many operations back.
func alike(a, b *value, depth int) bool {
	a, b = origin(a), origin(b)
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.joins() || b.joins() || depth == 0 || a.Kind != b.Kind:
		return false
	case a.is(Load):
		return sameAddress(a, b, depth-1)
	}
	return a.Form == b.Form && (a.Form != "" || a.is(Copy)) &&
		slices.EqualFunc(a.Args, b.Args, func(x, y Operand) bool { return x.Size == y.Size && x.Const == y.Const }) &&
		slices.EqualFunc(a.inputs, b.inputs, func(x, y *value) bool { return alike(x, y, depth-1) })
}

func sameAddress(a, b *value, depth int) bool {
	return a.Offset == b.Offset && a.Shared == b.Shared &&
		slices.EqualFunc(a.address, b.address, func(x, y *value) bool { return alike(x, y, depth) })
}
