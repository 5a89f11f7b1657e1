package flow

import (
	"cmp"
	"slices"
)

// A compiler turns divergent branches into a row of optional blocks, of which every lane runs one. The graph still has
// the path that runs none, and on it a dead count seems to reach whatever uses its register next. Which paths lanes can
// take is not known here, so such a count stands still, and its Leftover lets the interpreter catch a lane that reads it.

// A Leftover says where a count is, once other values may have replaced it.
type Leftover struct {
	// Sets are the operations that give a variable the count, and Moves the copies that may pass it on.
	Sets, Moves []Place
	// Reads are the operations that must not find the count in a variable.
	Reads []Place
}

// A Place is a variable that an instruction's Ops[Nth] writes or reads.
type Place struct{ Instr, Nth, Variable int }

// replaces reports whether a join after the loop also takes a value that was not there before the loop, nor is a constant.
func (w *web) replaces(join *value) bool {
	if !join.joins() || w.has(join.at) {
		return false
	}
	return slices.ContainsFunc(join.inputs, func(from *value) bool {
		_, fixed := constant(from)
		return from != nil && !fixed && !w.values[from] && !w.has(from.at) && !w.dominates(from.at, w.header) &&
			(!from.joins() || !slices.ContainsFunc(from.inputs, func(v *value) bool { return w.values[v] }))
	})
}

func (g *graph) dominates(a, b int) bool {
	for ; b != a && b != g.entry; b = g.parent[b] {
	}
	return b == a
}

// findLeftover follows the count on from the joins at which it may be replaced. It returns false if the count may well
// be meant, as when one optional block replaces it and what follows that block uses it.
func (w *web) findLeftover(joins []*value) bool {
	for _, join := range joins {
		if slices.ContainsFunc(join.users, func(user *value) bool {
			return !user.joins() && !user.is(Copy, Keep) && !user.Masks && !user.OneLane && slices.Equal(w.control[user.at], w.control[join.at])
		}) {
			return false
		}
	}
	left := &w.leftover
	spread(joins, func(v *value, to func(*value)) {
		for _, user := range v.users {
			switch {
			case w.values[user], user.is(Keep), !user.joins() && user.Masks:
			case user.joins():
				to(user)
			case user.is(Copy):
				left.Moves = append(left.Moves, Place{user.at, user.nth, user.Defs[0]})
				to(user)
			default:
				left.Reads = append(left.Reads, Place{user.at, user.nth, v.home()})
			}
		}
	})
	for _, v := range w.order {
		for n := 0; !v.joins() && !v.is(Carry) && n < len(v.Defs); n++ {
			left.Sets = append(left.Sets, Place{v.at, v.nth, v.Defs[n]})
		}
	}
	slices.SortFunc(left.Reads, func(a, b Place) int { return cmp.Or(a.Instr-b.Instr, a.Variable-b.Variable) })
	return true
}

// home returns the variable of a join or a copy.
func (v *value) home() int {
	if v.joins() {
		return v.variable
	}
	return v.Defs[0]
}
