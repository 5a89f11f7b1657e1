package gpu

import "github.com/collsim/collsim/sim/memmodel"

// A withheld step conflicts with something that could come before it unless taking the step first would allow all
// the same things to follow. The withheld steps leave watches, which the look-ahead checks each thing against.

// A touch is what one step does to one line.
type touch struct {
	line        memmodel.Line
	read, write memmodel.Mask
	part        *part          // nil for the work of a cache, an HDP or a kernel boundary
	cache       memmodel.Cache // a clean eviction's, else NoCache
	// data is the bytes of write, if they are known and go straight to the home.
	data *memmodel.Bytes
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
	posts    []*part
	// A warm start reads every line that it fills.
	warming, writing bool
}

func (w *watches) init(m *Machine) {
	w.watched, w.concerns, w.entering = make([]uint32, m.lines()), make([]concern, len(m.caches)), make([]bool, len(m.devices))
}

func (w *watches) reset() {
	w.touches, w.issues, w.posts, w.warming, w.writing = w.touches[:0], w.issues[:0], w.posts[:0], false, false
	clear(w.concerns)
	clear(w.entering)
}

// touchOf describes a part's work on its own line. Whatever may fill or dirty a line concerns all of it.
func touchOf(p *part) touch {
	t := touch{line: p.access.Line, part: p, cache: memmodel.NoCache}
	switch {
	case p.dirties():
		t.write = memmodel.Whole()
	case p.writes():
		t.write, t.data = p.access.Mask, p.data
	case p.fills():
		t.read = memmodel.Whole()
	default:
		t.read = p.access.Mask
	}
	return t
}

func plainTouch(line memmodel.Line, read, write memmodel.Mask) touch {
	return touch{line: line, read: read, write: write, cache: memmodel.NoCache}
}

func (r *reducer) watch(t touch) {
	copies := r.mem.Copies(t.line)
	for i := 0; i < len(copies) && t.cache == memmodel.NoCache; i++ {
		// Any access may push dirty bytes out, and a write-back may bring them.
		if c := &copies[i]; !c.Dirty.Empty() {
			t.write, t.data = memmodel.Whole(), nil
			r.concerns[c.Cache] |= noWriteback
			r.watchEntry(c.Via)
		}
	}
	r.touches, r.watched[t.line] = append(r.touches, t), r.epoch
	r.writing = r.writing || !t.write.Empty() || len(copies) > 0
}

// watchEntry notes that a withheld step enters an HDP, where order counts and reads wait.
func (r *reducer) watchEntry(h memmodel.HDP) {
	if h == memmodel.NoHDP || r.entering[h] {
		return
	}
	r.entering[h] = true
	r.eachDirty(func(_ memmodel.Line, c *memmodel.Copy) {
		if c.Via == h {
			r.concerns[c.Cache] |= noWriteback
		}
	})
}

func (r *reducer) watchMove(mv *move) {
	var none memmodel.Mask
	switch mv.action() {
	case issue:
		n := r.waves[mv.of].node
		r.successor(n)
		r.issues = append(r.issues, n)
		if n.op.Kind == Invalidate {
			r.watchInvalidate(&r.units[n.runner.unit], n.op.Scope)
		}
	case post:
		r.posts = append(r.posts, r.lists[mv.of][mv.index].part)
	case fetch:
		r.watchSources(r.lists[mv.of][mv.index].part)
	case perform:
		r.watchPiece(r.lists[mv.of][mv.index].part)
	case drain:
		w := &r.mem.Queued(memmodel.HDP(mv.of))[mv.index]
		t := plainTouch(w.Line, none, w.Mask)
		t.data = &w.Data
		r.watch(t)
	case evict:
		t := plainTouch(memmodel.Line(mv.index), none, none)
		if r.mem.Find(t.line, memmodel.Cache(mv.of)).Dirty.Empty() {
			t.cache = memmodel.Cache(mv.of)
		}
		r.watch(t)
	case startKernel:
		r.warming = r.warming || r.warm()
		if r.warm() {
			r.eachDirty(func(line memmodel.Line, _ *memmodel.Copy) { r.watch(plainTouch(line, memmodel.Whole(), none)) })
		}
	case endKernel:
		d := &r.devices[mv.of]
		for _, u := range d.units {
			r.watchWriteback(&r.units[u], d.release)
		}
		r.eachLine(r.prog.Kernels[r.kernelOn(int(mv.of))].Output, func(line memmodel.Line, offset, n, _ int) {
			r.watch(plainTouch(line, memmodel.Range(offset, n), none))
		})
	}
}

func (r *reducer) watchSources(p *part) {
	for i := range p.sources {
		r.watch(plainTouch(p.sources[i].access.Line, p.sources[i].access.Mask, memmodel.Mask{}))
	}
}

func (r *reducer) watchPiece(p *part) {
	a := &p.access
	if p.kind == Writeback {
		r.watchWriteback(&r.units[p.node.runner.unit], p.op().Scope)
		return
	}
	if p.kind == SDMACopy {
		r.watchSources(p)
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
	if p.fills() && a.MType == memmodel.NC {
		r.concerns[a.L2] |= noInvalidate
	}
}

func (r *reducer) watchInvalidate(u *unit, s Scope) {
	if u.gpu >= 0 && s > Workgroup {
		r.concerns[u.l1] |= noFill
	}
	if u.gpu >= 0 && u.reachesL2(s) {
		r.concerns[u.l2] |= noFill
		r.eachDirty(func(line memmodel.Line, c *memmodel.Copy) {
			if c.Cache == u.l2 && c.Dirty == memmodel.Whole() {
				r.concerns[u.l2] |= noWriteback // it would leave a whole clean line
			}
		})
	}
}

func (r *reducer) watchWriteback(u *unit, s Scope) {
	if u.gpu < 0 || !u.reachesL2(s) {
		return
	}
	r.concerns[u.l2] |= noDirtying
	if !r.mem.Holds(u.l2) {
		return
	}
	r.eachDirty(func(line memmodel.Line, c *memmodel.Copy) {
		if c.Cache == u.l2 {
			r.watch(plainTouch(line, memmodel.Mask{}, c.Dirty))
			if c.Dirty == memmodel.Whole() {
				r.concerns[u.l2] |= noInvalidate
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
	case t.cache != memmodel.NoCache:
		return f.part != nil && (f.part.access.L1 == t.cache || f.part.access.L2 == t.cache)
	case t.write.Overlaps(f.write):
		return true
	case t.write.Overlaps(f.read):
		return !r.unheard(f.part, t)
	case t.read.Overlaps(f.write):
		return t.part == nil || f.data == nil || !r.quiet(t.part) || !r.sameOutcome(t.part, f)
	case t.part == nil || f.part == nil:
		return false
	}
	// Two loads through one L2 conflict if one fills what the other drops.
	a, b := &t.part.access, &f.part.access
	alike := a.Bypass == b.Bypass && a.MissL1 == b.MissL1 && !a.Stream && !b.Stream
	return a.L2 == b.L2 && !alike && (t.part.fills() || f.part.fills())
}

// unheard reports whether a poll cannot tell that a withheld write came first: it would only have spun until then,
// or it would go the same way with either value. No other write can come between, as that would be a conflict.
func (r *reducer) unheard(poll *part, write *touch) bool {
	if poll == nil || len(r.mem.Copies(write.line)) > 0 || write.part != nil && write.part.dirties() {
		return false
	}
	home := r.mem.Home(write.line)
	if !poll.flags.Empty() {
		return !poll.fills() && !poll.flags.And(write.write).Equal(home, poll.data)
	}
	if !r.quiet(poll) || !poll.path.Mask.Without(write.write).Empty() {
		return false
	}
	return r.quietTurn(poll.node.runner, r.outcome(poll, home)) || write.data != nil && r.sameOutcome(poll, write)
}

// sameOutcome reports whether a poll ends the same way before and after a write that covers it.
func (r *reducer) sameOutcome(poll *part, write *touch) bool {
	if len(r.mem.Copies(write.line)) > 0 || !poll.path.Mask.Without(write.write).Empty() {
		return false
	}
	before := r.outcome(poll, r.mem.Home(write.line))
	return !before.again && before.to == r.outcome(poll, write.data).to
}

// quiet reports whether a load is a poll that leaves no trace in a cache and holds no other wave up.
func (r *reducer) quiet(p *part) bool {
	return p.node.polls && !p.fills() && !r.facts.lines[p.path.Line].neighbor
}

// quietTurn reports whether an edge is a failed turn of a spin that invalidates nothing.
func (r *reducer) quietTurn(of *runner, e *edge) bool {
	u := &r.units[of.unit]
	return e.again && (e.invalidate <= Workgroup || u.gpu < 0 || !r.facts.fills[u.l2])
}
