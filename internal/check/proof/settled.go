package proof

import (
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// The loads of one CU's waves keep their order on a line, so the order of their issue could matter. It does not if
// nobody can write the bytes before the load is done: then it may as well be issued and performed now.

// readyAtOnce reports whether an instruction is a load that skips the caches, and would wait for nothing.
func (r *reducer) readyAtOnce(n *node) bool {
	if n.Op.Kind != gpu.Load || n.Op.Flags != nil || n.Op.Into != nil || n.Wave.CU.ScopeOf(&n.Op) >= gpu.Agent ||
		slices.ContainsFunc(n.pieces, func(p *piece) bool { return !r.facts.isDirect(p.path.Line) }) {
		return false
	}
	for f := range r.Flights() {
		if earlier := r.nodeOf(f.Instr); earlier.Queue == n.Queue && !f.Passed() && r.ordered(n, earlier) {
			return false
		}
	}
	return true
}

// readsSettled reports whether an instruction is such a load, whose bytes stay as they are however long it takes.
func (r *reducer) readsSettled(n *node) bool {
	if !r.readyAtOnce(n) {
		return false
	}
	r.withheld = append(r.withheld[:0], make([]bool, r.enabledMoves)...)
	r.begin()
	for _, p := range n.pieces {
		r.watch(plainTouch(p.Line, p.Mask, memory.Mask{}))
	}
	r.early = n
	r.look()
	r.early = nil
	return !r.clash
}
