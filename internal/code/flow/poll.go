package flow

import (
	"maps"
	"slices"
)

// lookBack is how many operations are compared to tell that two values are equal.
const lookBack = 5

// A turn is the dataflow within one loop.
type turn struct {
	*analysis
	*loop
	members []*value // that matter
	relays  []*value // the stores to shared memory

	recurrences [][]*value // sets of values that feed each other round this loop, and change
	deciding    set        // what decides whether the loop ends
	polls       []*value
}

type set map[*value]bool

// spread returns the values that some lead to, with those.
func spread(from []*value, edges func(v *value, to func(*value))) set {
	all, todo := set{}, []*value(nil)
	add := func(v *value) {
		if v != nil && !all[v] {
			all[v], todo = true, append(todo, v)
		}
	}
	for _, v := range from {
		add(v)
	}
	for ; len(todo) > 0; todo = todo[1:] {
		edges(todo[0], add)
	}
	return all
}

func (t *turn) holds(v *value) bool {
	return v != nil && v.place < len(t.members) && t.members[v.place] == v
}

// feeds calls f with the values of the loop that v is made from.
func (t *turn) feeds(v *value, f func(*value)) {
	if v.joins() && v.at == t.header && t.latch >= 0 {
		if from := v.inputs[slices.Index(t.prev[v.at], t.latch)]; t.holds(from) {
			f(from)
		}
		return
	}
	v.sources(func(from *value) {
		if t.holds(from) {
			f(from)
		}
	})
}

// fed calls f with the values of the loop that are made from v.
func (t *turn) fed(v *value, f func(*value)) {
	for _, user := range v.users {
		if t.holds(user) {
			f(user)
		}
	}
}

// turnOf finds the polls of a loop: the loads that decide whether it ends, at an address that it does not move.
func (a *analysis) turnOf(l *loop) *turn {
	t := &turn{analysis: a, loop: l}
	for _, i := range l.body {
		add := func(v *value) {
			if v.matters {
				v.place, t.members = len(t.members), append(t.members, v)
			}
			if v.is(Store) && v.Shared {
				t.relays = append(t.relays, v)
			}
		}
		for _, phi := range a.phis[i] {
			add(phi)
		}
		for nth := range a.values[i] {
			add(&a.values[i][nth])
		}
	}
	t.findRecurrences()
	t.findDeciding()
	carried := spread(slices.Concat(slices.DeleteFunc(slices.Clone(t.recurrences), t.sweeps)...), t.fed)
	for _, v := range t.members {
		if v.is(Load) && t.deciding[v] && !slices.ContainsFunc(v.address, func(from *value) bool { return carried[from] }) {
			t.polls, a.polls[v.at], l.waits = append(t.polls, v), true, true
		}
	}
	if l.waits {
		t.findPeeled()
	}
	return t
}

func (t *turn) findRecurrences() {
	cycles(len(t.members), func(from int, to func(int)) {
		t.feeds(t.members[from], func(v *value) { to(v.place) })
	}, func(places []int) {
		var values []*value
		var round, changes bool
		slices.Sort(places)
		for _, place := range places {
			v := t.members[place]
			values, round, changes = append(values, v), round || v.joins() && v.at == t.header, changes || !v.joins() && !v.is(Copy)
		}
		if round && changes {
			t.recurrences = append(t.recurrences, values)
		}
	})
}

// resets reports whether a recurrence can start again within the loop.
func (t *turn) resets(values []*value) bool {
	fixed := func(v *value) bool { return v != nil && (!t.holds(origin(v)) || origin(v).is(Copy)) }
	return slices.ContainsFunc(values, func(v *value) bool {
		for k := 0; v.joins() && k < len(v.inputs); k++ {
			if from := t.prev[v.at][k]; t.has(from) && fixed(v.inputs[k]) && (v.at != t.header || t.latch < 0) {
				return true
			}
		}
		return v.is(Select) && (v.Args[0].Size == 0 || v.Args[1].Size == 0 || fixed(v.args[0][0]) || fixed(v.args[1][0]))
	})
}

// sweeps reports whether a recurrence is the index of an inner loop that the compiler has merged with this one.
func (t *turn) sweeps(values []*value) bool {
	return t.resets(values) && slices.ContainsFunc(values, func(v *value) bool {
		return slices.ContainsFunc(v.users, func(user *value) bool { return user.is(Compare) && t.deciding[user] })
	})
}

// branches calls f with what chooses the way at each of some instructions.
func (g *graph) branches(at []int, f func(*value)) {
	for _, i := range at {
		for nth := range g.values[i] {
			if v := &g.values[i][nth]; v.is(Branch) {
				f(v)
			}
		}
	}
}

// causes calls f with what v follows from: its operands, and the branches that choose it. An address is not among them.
func (g *graph) causes(v *value, f func(*value)) {
	for _, from := range v.inputs {
		f(from)
	}
	switch {
	case v.joins() && origin(v) == v:
		g.branches(g.prev[v.at], f)
		for _, from := range g.prev[v.at] {
			g.branches(g.control[from], f)
		}
	case v.is(Branch, Store):
		g.branches(g.control[v.at], f)
	}
}

func (t *turn) findDeciding() {
	var roots []*value
	exits, _ := t.exits(t.loop)
	t.branches(exits, func(v *value) { roots = append(roots, v) })
	indices := t.indices()
	// A loop that works has stores to shared memory for many ends, so only one that surely reaches a load is a relay.
	works := slices.ContainsFunc(t.members, func(v *value) bool { return v.is(Store) && !v.Shared && !v.Idempotent })
	t.deciding = spread(roots, func(v *value, to func(*value)) {
		// What an index is compared with is the loop's bound, even if it is loaded again in each turn.
		if !t.holds(v) || v.is(Compare) && slices.ContainsFunc(v.inputs, func(from *value) bool { return indices[from] }) {
			return
		}
		t.causes(v, to)
		for k := 0; v.is(Load) && v.Shared && k < len(t.relays); k++ {
			if near, known := overlap(v, t.relays[k]); near || !known && !works {
				to(t.relays[k])
			}
		}
	})
}

// indices returns the values that every turn adds to.
func (t *turn) indices() set {
	var all []*value
	for _, values := range t.recurrences {
		if !slices.ContainsFunc(values, func(v *value) bool { return !v.is(Copy, Add, Sub) && (!v.joins() || v.at != t.header) }) {
			all = append(all, values...)
		}
	}
	return spread(all, func(v *value, to func(*value)) {
		t.fed(v, func(user *value) {
			if user.is(Copy) {
				to(user)
			}
		})
	})
}

// overlap reports whether two accesses may be to one variable, if their addresses tell.
func overlap(a, b *value) (near, known bool) {
	const widest = 16
	if len(a.address) != 1 || len(b.address) != 1 {
		return false, false
	}
	x, knownX := constant(a.address[0])
	y, knownY := constant(b.address[0])
	distance := x + a.Offset - y - b.Offset
	if !knownX || !knownY {
		near = sameAddress(a, b, lookBack)
		return near, near
	}
	return distance < widest && distance > -widest, true
}

// findPeeled marks the copies of the loop's polls that come before it, and decide whether it is entered or ends.
func (t *turn) findPeeled() {
	budget := 512 + 4*len(t.members) // a peeled turn is near, and no longer than the loop
	var roots []*value
	add := func(v *value) {
		if !t.holds(v) {
			roots = append(roots, v)
		}
	}
	t.branches(t.control[t.header], add)
	for _, v := range t.members {
		if t.deciding[v] {
			t.causes(v, add)
		}
	}
	spread(roots, func(v *value, to func(*value)) {
		if budget--; budget < 0 || t.holds(v) {
			return
		}
		t.causes(v, to)
		if v.is(Load) && slices.ContainsFunc(t.polls, func(p *value) bool { return sameLoad(v, p) }) {
			t.analysis.polls[v.at] = true
		}
	})
}

func sameLoad(a, b *value) bool {
	if sameAddress(a, b, lookBack) {
		return true
	}
	if a.Form == "" || a.Form != b.Form {
		return false
	}
	// A compiler may add up the same address in another way.
	x, y := terms(a), terms(b)
	return a.Line != "" && a.Line == b.Line || x.offset == y.offset && len(x.leaves) > 0 && maps.Equal(x.leaves, y.leaves)
}

// A sum is what an address is computed from, and the constants that are added to that.
type sum struct {
	leaves set
	offset int64
}

func terms(load *value) sum {
	s, budget := sum{set{}, load.Offset}, 64
	spread(load.address, func(v *value, to func(*value)) {
		budget--
		switch from := origin(v); {
		case from != v:
			to(from)
		case budget < 0 || v.joins() || v.is(Load):
			s.leaves[v] = true
		default:
			for k := 0; v.is(Add) && k < 2; k++ {
				if n, known := v.operand(k, constant); known {
					s.offset += n
				}
			}
			v.sources(to)
		}
	})
	return s
}
