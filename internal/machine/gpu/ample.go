package gpu

import (
	"cmp"
	"slices"

	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/memmodel"
)

// Partial-order reduction by persistent sets (Godefroid, 1996; Valmari's stubborn sets). A set of steps is enough if
// nothing that the machine can do while they are withheld conflicts with them. What it can do is over-estimated by a
// look-ahead along the waves' automata (lookahead.go); what conflicts is in conflict.go.

// noMove is the cause of something that no one enabled step is known to lead to.
const noMove = -1

// pieceScratch is what the reducer notes on a piece. It is no part of the state.
type pieceScratch struct{ move, post, cause int32 }

// reducer chooses ample sets. Its moves are m.moves: the enabled ones, then the evictions in the set.
type reducer struct {
	*Machine
	enabledMoves int
	set          []int32
	withheld     []bool // by move
	best         []move
	nearby       []*node
	giveUpAt     int64   // the work at which the search for a set ends
	causes       []int32 // of the first conflict with each move alone

	issueMove, boundaryMove []int32 // by actor and by GPU
	watches
	lookahead
}

// Ample appends a persistent set of steps.
func (m *Machine) Ample(to []engine.Step) ([]engine.Step, bool) {
	if !m.opts.Literal {
		if m.reducer == nil {
			m.reducer = newReducer(m)
		}
		if set := m.reducer.choose(); set != nil {
			return appendSteps(to, set), false
		}
	}
	return m.Options(m.Steps(to)), true
}

func newReducer(m *Machine) *reducer {
	r := &reducer{Machine: m, issueMove: make([]int32, m.actors), boundaryMove: make([]int32, len(m.devices))}
	r.watches.init(m)
	r.lookahead.init(m)
	return r
}

// choose returns a persistent set, or nil if it found none smaller than everything.
func (r *reducer) choose() []move {
	moves := r.enabled()
	r.enabledMoves = len(moves)
	switch {
	case len(moves) == 0:
		return r.chooseEviction()
	case moves[0].action() == flush:
		line := moves[0].index
		return slices.DeleteFunc(moves, func(mv move) bool { return mv.index != line })
	case len(moves) == 1:
		return nil
	}
	for i := range moves {
		if r.invisible(&moves[i]) {
			return moves[i : i+1]
		}
	}
	// Waves that are kept in step have little to do without each other, which keeps look-aheads short and races few.
	slices.SortStableFunc(moves, func(a, b move) int { return cmp.Compare(a.age(), b.age()) })
	r.index()
	r.best, r.causes = r.best[:0], r.causes[:0]
	// Where many waves race, no set is small, and the search for one must not cost more than it saves.
	const mostSeeds, mostGrown, mostWork = 96, 12, 500_000
	r.giveUpAt = r.work + mostWork
	for seed := range int32(min(r.enabledMoves, mostSeeds)) {
		cause, clash := int32(noMove), true
		if r.moves[seed].action() != post && r.work < r.giveUpAt {
			r.set = append(r.set[:0], seed)
			cause, clash = r.try()
		}
		if r.causes = append(r.causes, cause); !clash && r.keep() == 1 {
			return r.best
		}
	}
	for seed, cause := range r.causes {
		if len(r.best) == 2 || seed == mostGrown {
			break
		}
		r.grow(int32(seed), cause)
	}
	if len(r.best) == 0 {
		return nil
	}
	return r.best
}

func (mv *move) age() uint32 {
	if mv.action() == drain {
		return 0
	}
	return mv.Seq + 1
}

// chooseEviction picks among evictions when nothing else can happen, so that k stale lines do not make 2^k states.
func (r *reducer) chooseEviction() []move {
	options := r.Options(nil)
	if len(options) < 2 {
		return nil
	}
	for _, seed := range slices.Clone(r.moves) {
		r.moves = append(r.moves[:0], seed)
		r.enabledMoves = 1
		r.index()
		r.set, r.best = append(r.set[:0], 0), r.best[:0]
		if _, clash := r.try(); !clash {
			r.keep()
			return r.best
		}
	}
	return nil
}

// invisible reports whether a move needs no look-ahead.
func (r *reducer) invisible(mv *move) bool {
	switch mv.action() {
	case perform:
		p := &r.lists[mv.of][mv.index]
		return p.lone && len(p.sources) == 0
	case issue:
		n := r.waves[mv.of].node
		u := &r.units[n.runner.unit]
		switch n.op.Kind {
		case Invalidate:
			return u.gpu < 0 || !r.facts.fills[u.l2]
		case Load, Store, Atomic:
			return n.runner.alone || r.unnoticed(n)
		}
		// Nothing follows a write-back or a marker, so issuing one early only frees it.
		return n.op.Kind == Barrier || n.op.Kind == HDPFlush || n.op.Kind == Writeback || len(n.parts) == 0 || n.parts[0].marker()
	case startKernel:
		return !r.warm()
	}
	return false
}

// unnoticed reports whether no other wave of a CU can issue something that must follow an access, before it is issued.
// It is a quick look-ahead that takes every value as possible, and stops at the barrier that the access holds up.
func (r *reducer) unnoticed(access *node) bool {
	const mostNodes = 48
	r.successor(access)
	r.nearby = r.nearby[:0]
	r.work++
	for _, w := range access.runner.block {
		if n := r.waves[w.actor].node; n != nil && w != access.runner {
			r.nearby = append(r.nearby, n)
		}
	}
	add := func(n *node) {
		if n != nil && !slices.Contains(r.nearby, n) {
			r.nearby = append(r.nearby, n)
		}
	}
	for i := 0; i < len(r.nearby); i++ {
		n := r.nearby[i]
		if n.op.Kind == Barrier && n.runner.group[0] == access.runner.group[0] {
			continue
		}
		if i == mostNodes || n.list == access.list && r.ordered(n, access) {
			return false
		}
		add(n.next)
		for _, e := range n.edges {
			if !r.quietTurn(n.runner, e) || !r.quiet(e.results[0].part) {
				add(e.to)
			}
		}
	}
	return true
}

// index lets the look-ahead get from a wave, a GPU or a piece to its move.
func (r *reducer) index() {
	for _, moves := range [][]int32{r.issueMove, r.boundaryMove} {
		for i := range moves {
			moves[i] = noMove
		}
	}
	for _, list := range r.lists {
		for i := range list {
			list[i].scratch = pieceScratch{noMove, noMove, noMove}
		}
	}
	for i := range int32(r.enabledMoves) {
		switch mv := &r.moves[i]; mv.action() {
		case issue:
			r.issueMove[mv.of] = i
		case startKernel, endKernel:
			r.boundaryMove[mv.of] = i
		case perform, fetch:
			r.lists[mv.of][mv.index].scratch.move = i
		case post:
			r.lists[mv.of][mv.index].scratch.post = i
		}
	}
}

// grow adds the causes of conflicts to a seed until there are none, or the set is no better than the best.
func (r *reducer) grow(seed, cause int32) {
	r.set = append(r.set[:0], seed)
	for clash := true; clash; cause, clash = r.try() {
		if cause == noMove || slices.Contains(r.set, cause) || r.work >= r.giveUpAt {
			return
		}
		r.set = append(r.set, cause)
		if mv := &r.moves[cause]; mv.action() == post {
			if landing := r.lists[mv.of][mv.index].scratch.move; !slices.Contains(r.set, landing) {
				r.set = append(r.set, landing)
			}
		}
		if len(r.set) >= r.enabledMoves || len(r.best) > 0 && len(r.set) >= len(r.best) {
			return
		}
	}
	r.keep()
}

// try withholds r.set and the evictions that it needs, and returns the cause of the first conflict, if there is one.
func (r *reducer) try() (cause int32, clash bool) {
	r.moves = r.moves[:r.enabledMoves]
	r.withheld = append(r.withheld[:0], make([]bool, r.enabledMoves)...)
	r.begin()
	cached := r.mem.NextCached(0) >= 0
	for _, i := range r.set {
		r.withheld[i] = true
		r.watchMove(&r.moves[i])
		if cached {
			r.addEvictions(r.enabledMoves, r.moves[i])
		}
	}
	for i := r.enabledMoves; i < len(r.moves); i++ {
		r.watchMove(&r.moves[i])
		r.addEvictions(r.enabledMoves, r.moves[i])
	}
	entry := r.loneEntry()
	if entry != nil {
		r.entering[entry.access.Via] = false
	}
	if r.look(); entry != nil && !r.clash {
		r.lookPastEntry(entry)
		if r.clash {
			return r.tryEntry(entry)
		}
	}
	return r.cause, r.clash
}

// loneEntry returns the write that is all that is withheld, if it would enter an empty HDP.
func (r *reducer) loneEntry() *piece {
	mv := &r.moves[r.set[0]]
	if len(r.set) > 1 || len(r.moves) > r.enabledMoves || mv.action() != perform {
		return nil
	}
	p := &r.lists[mv.of][mv.index]
	if a := &p.access; !p.writes() || p.updates() || a.Via == memmodel.NoHDP || !a.Bypass || len(r.mem.Queued(a.Via)) > 0 {
		return nil
	}
	return p
}

// tryEntry tries a lone entry as a step like any other: it is safe if nothing else can use the HDP first.
func (r *reducer) tryEntry(p *piece) (cause int32, clash bool) {
	r.begin()
	r.watchPiece(p.part)
	r.look()
	return r.cause, r.clash
}

func (r *reducer) isWithheld(move int32) bool { return move != noMove && r.withheld[move] }

// keep makes the set that was just tried the best, if it is, and returns its size.
func (r *reducer) keep() int {
	size := len(r.set) + len(r.moves) - r.enabledMoves
	if len(r.best) == 0 || size < len(r.best) {
		r.best = r.best[:0]
		for _, i := range r.set {
			r.best = append(r.best, r.moves[i])
		}
		for _, mv := range r.moves[r.enabledMoves:] {
			if !slices.Contains(r.best, mv) {
				r.best = append(r.best, mv)
			}
		}
	}
	return size
}
