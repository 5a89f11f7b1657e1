package flow

import "slices"

const (
	slack   = 2   // how far a compiler may move a limit or a start
	mostWeb = 512 // values that one counter or reading is followed through
)

// A web is a count, with all the values that are copied or added up from it.
type web struct {
	*turn
	values set
	order  []*value
	tests  []*value // within the loop
	later  []*value // the comparisons outside it
	shown  bool     // in the message of a false assertion

	leftover Leftover
}

// findCounters finds the counts of a spin's turns. A loop that does any work has none: its counts are real.
func (t *turn) findCounters() (found []Counter) {
	var webs []*web
	var others [][]*value
	counted := func(v *value) bool { return slices.ContainsFunc(webs, func(w *web) bool { return w.values[v] }) }
	for _, values := range t.recurrences {
		for _, v := range values {
			if v.joins() && v.at == t.header && !counted(v) {
				if w := t.webOf(v, false); w != nil {
					webs = append(webs, w)
				} else if w := t.webOf(v, true); w != nil {
					webs = append(webs, w)
				}
			}
		}
	}
	for _, values := range t.recurrences {
		if !t.sweeps(values) {
			others = append(others, slices.DeleteFunc(slices.Clone(values), counted))
		}
	}
	if len(webs) == 0 || slices.ContainsFunc(others, t.accumulates) || t.stores(webs) {
		return nil
	}
	for _, w := range webs {
		if c, ok := w.counter(); ok {
			found = append(found, c)
		}
	}
	return found
}

// webOf follows a value that is carried round the loop. It returns nil unless that is only added to and compared.
// With lenient it stops where the count may be replaced, after the loop.
func (t *turn) webOf(carried *value, lenient bool) *web {
	var replacing []*value
	w := &web{turn: t, values: set{carried: true}, order: []*value{carried}}
	for k := 0; k < len(w.order); k++ {
		for _, user := range w.order[k].users {
			switch {
			case w.order[k].is(Carry) && !user.is(Add, Sub, Carry), len(w.order) > mostWeb:
				return nil
			case w.values[user], user.is(Keep), slices.Contains(w.tests, user):
			case !user.joins() && user.Masks && !t.holds(user): // a mask may be built on whatever its register held
			case lenient && w.replaces(user):
				replacing = append(replacing, user)
			case user.is(Use) && t.code[user.at].Fails:
				w.shown = true
			case user.is(Compare) && t.holds(user):
				w.tests = append(w.tests, user)
			case user.is(Compare):
				w.later = append(w.later, user)
			case user.joins(), user.is(Copy, Select, Add, Sub, Carry):
				w.values[user], w.order = true, append(w.order, user)
			default:
				return nil
			}
		}
	}
	if len(w.tests) == 0 || slices.ContainsFunc(w.order, w.misuses) ||
		slices.ContainsFunc(w.tests, func(v *value) bool { return !w.limited(v) }) ||
		slices.ContainsFunc(w.later, func(v *value) bool { return !w.repeats(v) }) || lenient && !w.findLeftover(replacing) {
		return nil
	}
	return w
}

// side returns which of an operation's first two operands is the count, or -1 unless it is just one.
func (w *web) side(v *value) int {
	for k := range 2 {
		if other := v.args[1-k]; w.values[v.args[k][0]] && !w.values[other[0]] && !w.values[other[1]] {
			return k
		}
	}
	return -1
}

// amount returns what an Add or a Sub adds to the count.
func (w *web) amount(v *value) (n int64, known bool) {
	k := w.side(v)
	if k < 0 || k == 1 && v.is(Sub) {
		return 0, false
	}
	if n, known = v.operand(1-k, constant); v.is(Sub) {
		n = -n
	}
	return n, known
}

func (w *web) misuses(v *value) bool {
	switch {
	case v.is(Select):
		return w.values[v.args[2][0]]
	case v.is(Add, Sub):
		_, known := w.amount(v)
		return !known || len(v.args) > 2 && (!v.args[2][0].is(Carry) || !w.values[v.args[2][0]])
	}
	return false
}

// limited reports whether a comparison is with something that the loop does not change.
func (w *web) limited(test *value) bool {
	k, fixed := w.side(test), true
	if k < 0 {
		return false
	}
	spread(test.args[1-k][:], func(v *value, to func(*value)) {
		if v = origin(v); w.holds(v) {
			fixed = fixed && !v.joins() && !v.is(Load, Clock, Use)
			for n := 0; fixed && n < len(v.inputs); n++ {
				to(v.inputs[n])
			}
		}
	})
	return fixed
}

// repeats reports whether a comparison outside the loop is with one of its limits, as in "did it time out?".
func (w *web) repeats(later *value) bool {
	k := w.side(later)
	return k >= 0 && slices.ContainsFunc(w.tests, func(test *value) bool {
		side := w.side(test)
		x, knownX := later.operand(1-k, constant)
		y, knownY := test.operand(1-side, constant)
		if knownX || knownY {
			return knownX && knownY && x-y >= -slack && x-y <= slack
		}
		return origin(later.args[1-k][0]) == origin(test.args[1-side][0])
	})
}

// accumulates reports whether a recurrence computes something: an address, or a result that outlives the loop.
func (t *turn) accumulates(values []*value) (does bool) {
	sums := slices.DeleteFunc(slices.Clone(values), func(v *value) bool { return v.joins() || v.is(Copy, Select, Logic, Compare) })
	spread(sums, func(v *value, to func(*value)) {
		if does = does || !t.holds(v) || v.is(Load, Store, Keep, Use); !does && !v.is(Compare) {
			for _, user := range v.users {
				to(user)
			}
		}
	})
	return does
}

// stores reports whether the loop writes memory, other than to poll, to pass on what it has polled, or at a limit
// from which it counts again.
func (t *turn) stores(webs []*web) bool {
	var periodic []*value
	for _, w := range webs {
		if t.resets(w.inside()) {
			periodic = append(periodic, w.tests...)
		}
	}
	exits, _ := t.exits(t.loop)
	atLimit := spread(periodic, t.fed)
	return slices.ContainsFunc(t.members, func(store *value) bool {
		if !store.is(Store) || store.Idempotent && t.analysis.polls[store.at] || store.Shared && t.deciding[store] {
			return false
		}
		rare := false
		spread([]*value{store}, func(v *value, to func(*value)) {
			t.branches(t.control[v.at], func(branch *value) {
				if t.holds(branch) && !slices.Contains(exits, branch.at) {
					rare = rare || atLimit[branch]
					to(branch)
				}
			})
		})
		return !rare
	})
}

func (w *web) inside() []*value {
	return slices.DeleteFunc(slices.Clone(w.order), func(v *value) bool { return !w.holds(v) })
}

// counter returns false if the count goes both ways, has only small limits, or is that of an inner loop.
func (w *web) counter() (c Counter, ok bool) {
	inside := w.inside()
	carried := spread(slices.DeleteFunc(slices.Clone(inside), func(v *value) bool { return !v.joins() || v.at != w.header }),
		func(v *value, to func(*value)) {
			w.feeds(v, func(from *value) {
				if w.values[from] {
					to(from)
				}
			})
		})
	var stride int64
	for _, v := range inside {
		if !carried[v] || !v.is(Add, Sub) {
			continue
		}
		if n, _ := w.amount(v); w.claimed[v] || len(v.args) == 2 && (n == 0 || stride != 0 && n < 0 != (stride < 0)) {
			return c, false
		} else if len(v.args) == 2 {
			stride = n
		}
		c.Steps = append(c.Steps, Step{Instr: v.at, Count: w.side(v), Op: v.Op})
	}
	if stride == 0 {
		return c, false
	}
	for _, v := range w.tests {
		test := Test{Instr: v.at, Count: w.side(v), Op: v.Op, stride: stride, exact: len(w.later) > 0 || w.resets(inside)}
		standing, known := w.foresee(v, &test, carried)
		if ok = ok || !known || standing != Near || !test.exact && ordered(v.Holds); !known || standing != Far {
			test.gate = w.newGate()
		}
		if w.claimed[v] || !w.findHolders(v, &test) || test.gate == 0 && (!known || standing != Far) {
			return c, false
		}
		c.Tests, c.Gates = append(c.Tests, test), c.Gates|test.gate
	}
	for _, v := range slices.Concat(inside, w.tests) {
		w.claimed[v] = w.claimed[v] || ok
	}
	c.Leftover = w.leftover
	return c, ok
}

// foresee judges a test whose limit and start are constants.
func (w *web) foresee(v *value, test *Test, carried set) (s Standing, known bool) {
	limit, known := v.operand(1-test.Count, constant)
	word := -1
	start, started := v.operand(test.Count, func(half *value) (int64, bool) {
		word++
		return w.start(half, word, carried)
	})
	if !known || !started {
		return Near, false
	}
	var operands [2]uint64
	operands[test.Count], operands[1-test.Count] = uint64(start), uint64(limit)
	s, gain := test.Judge(operands)
	if test.distance = max(gain, 1); test.stride < 0 && gain != 0 {
		test.distance = -gain
	}
	return s, true
}

// start returns the constant that one variable of a count begins with. A peeled turn may make it several that are close.
func (w *web) start(of *value, word int, carried set) (n int64, known bool) {
	var starts []int64
	known = true
	spread([]*value{of}, func(v *value, to func(*value)) {
		follow := func(k int) {
			if size := v.Args[k].Size; size == 0 {
				starts = append(starts, v.Args[k].Const>>(32*word*(len(v.Defs)-1)))
			} else {
				from := v.args[k][min(word, size-1)]
				known = known && from != nil
				to(from)
			}
		}
		switch {
		case !w.values[v]:
			n, ok := constant(v)
			starts, known = append(starts, n), known && ok
		case v.is(Add, Sub):
			n, _ := w.amount(v)
			known = known && (carried[v] || n >= -slack && n <= slack)
			follow(w.side(v))
		case v.is(Select):
			follow(0)
			follow(1)
		default:
			known = known && !slices.Contains(v.inputs, nil)
			v.sources(to)
		}
	})
	if !known || len(starts) == 0 {
		return 0, false
	}
	n = slices.Min(starts)
	return n, uint64(slices.Max(starts)-n) <= uint64(slack*(1-word))
}

// findHolders returns false if the halves of a wide count cannot be paired.
func (w *web) findHolders(v *value, test *Test) bool {
	if len(w.later) == 0 && !w.shown {
		return true
	}
	var all []int
	for _, at := range w.order {
		if at.joins() {
			all = append(all, at.variable)
		} else if !at.is(Carry) {
			all = append(all, at.Defs...)
		}
	}
	slices.Sort(all)
	all = slices.DeleteFunc(slices.Compact(all), func(variable int) bool {
		at := w.valueAt(v.at, variable)
		return !w.values[at] || at.is(Carry)
	})
	for pair := range slices.Chunk(all, v.Args[test.Count].Size) {
		if pair[len(pair)-1] != pair[0]+v.Args[test.Count].Size-1 {
			return false
		}
		test.Holders = append(test.Holders, pair[0])
	}
	return true
}

// newGate returns a bit that neither the loop nor one within it uses, or none. Neighbouring loops get different bits.
func (t *turn) newGate() Gates {
	for range 32 {
		t.lastGate++
		if gate := Gates(1) << (t.lastGate % 32); t.gates&gate == 0 {
			for l := t.loop; l != nil; l = l.outer {
				l.gates |= gate
			}
			return gate
		}
	}
	return 0
}
