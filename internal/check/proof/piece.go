package proof

import (
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// A piece is one of a node's, with what the reduction knows of it.
type piece struct {
	*machine.Piece
	node  *node
	index int32
	kind  gpu.OpKind

	// path is its way by the rules. Its Access is the way in use, which skips caches that cannot matter.
	path           memory.Access
	data           *memory.Bytes // what it stores, or what a built-in poll expects
	sources, sinks []machine.Source

	lone    bool   // its bytes are constant, or nothing but its own wave uses them, in its epoch
	settled uint32 // the look-ahead in which it has a result already
	// turn is where a poll leads while its line has the version turnAt.
	turn   *edge
	turnAt uint64
}

func (a *automaton) addPieces(n *node) {
	all := make([]piece, len(n.Pieces))
	for i := range all {
		p := &all[i]
		*p = piece{Piece: &n.Pieces[i], node: n, index: int32(i), kind: n.Op.Kind, path: n.Pieces[i].Access}
		if n.Copies() {
			p.sources = a.rules.Sources(&n.Instr, p.Piece, new([2]machine.Source))
		}
		if n.Op.Into != nil {
			p.sinks = a.rules.Sinks(nil, &n.Instr, p.Piece)
		}
		if p.kind == gpu.Store || n.Op.Flags != nil {
			p.data = new(memory.Bytes)
			n.Scatter(p.Piece, n.Op.Data, p.data)
		}
		p.Access = a.facts.accessFor(p)
		n.pieces, a.pieces = append(n.pieces, p), append(a.pieces, p)
	}
}

func (p *piece) writes() bool  { return p.node.Writes() }
func (p *piece) updates() bool { return p.node.Updates() }
func (p *piece) dirties() bool { return (p.kind == gpu.Store || p.kind == gpu.Atomic) && p.Dirties() }

// fills reports whether a piece may leave clean bytes in a cache that an invalidate drops, or use them.
// A dirty NC line counts, as a write-back makes it clean.
func (p *piece) fills() bool {
	if p.kind == gpu.Load {
		return p.Fills()
	}
	return p.dirties() && !p.Transient
}

// follows reports whether a piece must wait for an earlier one of another instruction in the same queue.
func (s *System) follows(later, earlier *piece, at machine.Phase) bool {
	return at < machine.Posted && s.Order(&later.node.Instr, &earlier.node.Instr).Binds(later.Piece, earlier.Piece, at)
}

func (s *System) awaitsLanding(p, store *piece) bool {
	return p.node.AwaitsLanding(p.Piece, &store.node.Instr, store.Piece)
}
