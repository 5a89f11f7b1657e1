package proof

import (
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// A withheld step conflicts with something that could come before it unless taking the step first would allow all
// the same things to follow. The withheld steps leave watches, which the look-ahead checks each thing against.

// A touch is what one step does to one line.
type touch struct {
	line        memory.Line
	read, write memory.Mask
	piece       *piece       // nil for the work of a cache, an HDP or a kernel boundary
	cache       memory.Cache // a clean eviction's, else NoCache
	// data is the bytes of write, if they are known and go straight to the home.
	data *memory.Bytes
}

// concern is what must not happen to a cache.
type concern uint8

const (
	noWriteback concern = 1 << iota
	noDirtying
	noInvalidate
	noFill
)

type watches struct {
	touches  []touch
	watched  []uint32  // by line: the epoch in which a touch is on it
	concerns []concern // by cache
	entering []bool    // by HDP: a withheld step enters it
	issues   []*node
	posts    []*piece
	// A warm start reads every line that it fills. These say that one is withheld, or a step that it could tell.
	warming, writing bool
}

func (w *watches) init(s *System) {
	w.watched, w.concerns, w.entering = make([]uint32, s.Lines()), make([]concern, len(s.Caches)), make([]bool, len(s.Devices))
}

func (w *watches) reset() {
	w.touches, w.issues, w.posts, w.warming, w.writing = w.touches[:0], w.issues[:0], w.posts[:0], false, false
	clear(w.concerns)
	clear(w.entering)
}

// touchOf describes a piece's work on its own line. Whatever may fill or dirty a line concerns all of it.
func touchOf(p *piece) touch {
	t := touch{line: p.Line, piece: p, cache: memory.NoCache}
	switch {
	case p.dirties():
		t.write = memory.Whole()
	case p.writes():
		t.write, t.data = p.Mask, p.data
	case p.fills():
		t.read = memory.Whole()
	default:
		t.read = p.Mask
	}
	return t
}

func plainTouch(line memory.Line, read, write memory.Mask) touch {
	return touch{line: line, read: read, write: write, cache: memory.NoCache}
}

func (r *reducer) watch(t touch) {
	copies := r.Memory.Copies(t.line)
	for i := 0; i < len(copies) && t.cache == memory.NoCache; i++ {
		// Any access may push dirty bytes out, and a write-back may bring them.
		if c := &copies[i]; !c.Dirty.Empty() {
			t.write, t.data = memory.Whole(), nil
			r.concerns[c.Cache] |= noWriteback
			r.watchEntry(c.Via)
		}
	}
	r.touches, r.watched[t.line] = append(r.touches, t), r.epoch
	r.writing = r.writing || !t.write.Empty() || len(copies) > 0
}

// watchEntry notes that a withheld step enters an HDP, where order counts and reads wait.
func (r *reducer) watchEntry(h memory.HDP) {
	if h == memory.NoHDP || r.entering[h] {
		return
	}
	r.entering[h] = true
	r.eachDirty(func(_ memory.Line, c *memory.Copy) {
		if c.Via == h {
			r.concerns[c.Cache] |= noWriteback
		}
	})
}

func (r *reducer) watchMove(mv *move) {
	var none memory.Mask
	switch mv.Action {
	case machine.Issue:
		n := r.at(mv.Of)
		r.successor(n)
		r.issues = append(r.issues, n)
		if n.Op.Kind == gpu.Invalidate && !n.Counts() {
			r.watchInvalidateOf(n)
		}
	case machine.Post:
		r.posts = append(r.posts, mv.piece)
	case machine.Fetch:
		r.watchSources(mv.piece)
	case machine.Perform:
		r.watchPiece(mv.piece)
	case machine.Drain:
		w := r.Draining(mv.Step)
		t := plainTouch(w.Line, none, w.Mask)
		t.data = &w.Data
		r.watch(t)
	case machine.Evict:
		t := plainTouch(memory.Line(mv.Index), none, none)
		if r.Memory.Find(t.line, memory.Cache(mv.Of)).Dirty.Empty() {
			t.cache = memory.Cache(mv.Of)
		}
		r.watch(t)
	case machine.StartKernel:
		acquire, _ := r.Boundary(r.KernelOn(mv.Of))
		for d, i := r.deviceOf(mv.Of), 0; r.overlaps(mv.Of) && i < len(d.CUs); i++ {
			cu := &r.CUs[d.CUs[i]]
			r.watchInvalidate(cu, acquire)
			r.concerns[cu.L1] |= noFill
			r.concerns[cu.Scalar] |= noFill
		}
		r.warming = r.warming || r.Warm()
		if r.Warm() && r.overlaps(mv.Of) {
			r.conflict(noMove) // the other streams may drop any line that it would fill
		}
	case machine.EndKernel:
		_, release := r.Boundary(r.KernelOn(mv.Of))
		for _, cu := range r.deviceOf(mv.Of).CUs {
			r.watchWriteback(&r.CUs[cu], release)
		}
		r.EachLine(r.Program.Kernels[r.KernelOn(mv.Of)].Output, func(line memory.Line, offset, n, _ int) {
			r.watch(plainTouch(line, memory.Range(offset, n), none))
		})
	}
}

func (r *reducer) watchSources(p *piece) {
	for i := range p.sources {
		r.watch(plainTouch(p.sources[i].Line, p.sources[i].Mask, memory.Mask{}))
	}
}

func (r *reducer) watchPiece(p *piece) {
	a := &p.Access
	if p.kind == gpu.Writeback {
		r.watchWriteback(p.node.Wave.CU, p.node.Op.Scope)
		return
	}
	if p.kind == gpu.Invalidate {
		r.watchInvalidateOf(p.node)
		return
	}
	if p.kind == gpu.SDMACopy {
		r.watchSources(p)
	}
	for i := range p.sinks {
		r.watch(plainTouch(p.sinks[i].Line, memory.Mask{}, p.sinks[i].Mask))
	}
	r.watch(touchOf(p))
	if p.writes() && (!p.updates() || p.dirties()) {
		r.watchEntry(a.Via)
	}
	if p.dirties() {
		r.concerns[a.L2] |= noWriteback
	}
	if p.fills() && !a.MissL1 {
		r.concerns[a.L1] |= noInvalidate
	}
	if p.fills() && a.MType == memory.NC {
		r.concerns[a.L2] |= noInvalidate
	}
}

func (r *reducer) watchInvalidateOf(n *node) {
	if n.Op.Path == gpu.Scalar {
		r.concerns[n.Wave.CU.Scalar] |= noFill
	} else {
		r.watchInvalidate(n.Wave.CU, n.Op.Scope)
	}
}

func (r *reducer) watchInvalidate(cu *machine.CU, s gpu.Scope) {
	if !cu.Host() && s > gpu.Workgroup {
		r.concerns[cu.L1] |= noFill
	}
	if !cu.Host() && cu.ReachesL2(s) {
		r.concerns[cu.L2] |= noFill
		r.eachDirty(func(line memory.Line, c *memory.Copy) {
			if c.Cache == cu.L2 && c.Dirty == memory.Whole() {
				r.concerns[cu.L2] |= noWriteback // it would leave a whole clean line
			}
		})
	}
}

func (r *reducer) watchWriteback(cu *machine.CU, s gpu.Scope) {
	if cu.Host() || !cu.ReachesL2(s) {
		return
	}
	r.concerns[cu.L2] |= noDirtying
	if !r.Memory.Holds(cu.L2) {
		return
	}
	r.eachDirty(func(line memory.Line, c *memory.Copy) {
		if c.Cache == cu.L2 {
			r.watch(plainTouch(line, memory.Mask{}, c.Dirty))
			if c.Dirty == memory.Whole() {
				r.concerns[cu.L2] |= noInvalidate
			}
		}
	})
}

// clashes checks something that could happen against the touches of the withheld steps.
func (r *reducer) clashes(f *touch) bool {
	if r.warming && !f.write.Empty() && r.facts.warms(f.line) {
		return true
	}
	if r.watched[f.line] != r.epoch {
		return false
	}
	for i := range r.touches {
		if t := &r.touches[i]; t.line == f.line && r.depends(t, f) {
			return true
		}
	}
	return false
}

// depends reports whether it matters that f comes before t.
func (r *reducer) depends(t, f *touch) bool {
	switch {
	case t.cache != memory.NoCache:
		return f.piece != nil && (f.piece.L1 == t.cache || f.piece.L2 == t.cache)
	case t.write.Overlaps(f.write):
		return true
	case t.write.Overlaps(f.read):
		return !r.unheard(f.piece, t)
	case t.read.Overlaps(f.write):
		return t.piece == nil || f.data == nil || !r.quiet(t.piece) || !r.sameOutcome(t.piece, f)
	case t.piece == nil || f.piece == nil:
		return false
	}
	// Two loads through one L2 conflict if one fills what the other drops.
	a, b := &t.piece.Access, &f.piece.Access
	alike := a.Bypass == b.Bypass && a.MissL1 == b.MissL1 && !a.Stream && !b.Stream
	return a.L2 == b.L2 && !alike && (t.piece.fills() || f.piece.fills())
}

// unheard reports whether a poll cannot tell that a withheld write came first: it would only have spun until then,
// or it would go the same way with either value. No other write can come between, as that would be a conflict.
func (r *reducer) unheard(poll *piece, write *touch) bool {
	if poll == nil || len(r.Memory.Copies(write.line)) > 0 || write.piece != nil && write.piece.dirties() {
		return false
	}
	home := r.Memory.Home(write.line)
	if !poll.Flags.Empty() {
		return !poll.fills() && !poll.Flags.And(write.write).Equal(home, poll.data)
	}
	if !r.quiet(poll) || !poll.path.Mask.Without(write.write).Empty() {
		return false
	}
	return r.quietTurn(poll.node.Wave, r.outcome(poll, home)) || write.data != nil && r.sameOutcome(poll, write)
}

// sameOutcome reports whether a poll ends the same way before and after a write that covers it.
func (r *reducer) sameOutcome(poll *piece, write *touch) bool {
	if len(r.Memory.Copies(write.line)) > 0 || !poll.path.Mask.Without(write.write).Empty() {
		return false
	}
	before := r.outcome(poll, r.Memory.Home(write.line))
	return !before.again && before.to == r.outcome(poll, write.data).to
}

// quiet reports whether a load is a poll that leaves no trace in a cache and holds no other wave up.
func (r *reducer) quiet(p *piece) bool {
	return p.node.polls && !p.fills() && !r.facts.lines[p.path.Line].neighbor
}

// quietTurn reports whether an edge is a failed turn of a spin that invalidates nothing.
func (r *reducer) quietTurn(of *machine.Wave, e *edge) bool {
	cu := of.CU
	return e.again && (e.invalidate <= gpu.Workgroup || cu.Host() || !r.facts.fills[cu.L2])
}
