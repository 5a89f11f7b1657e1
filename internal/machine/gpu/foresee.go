package gpu

import (
	"slices"

	"github.com/collsim/collsim/sim/memmodel"
)

// What the look-ahead does with each thing that it reaches: find whether it is stuck, and if not, check it against
// the watches and note what it writes.

func (r *reducer) lookAtHDPs() {
	for g := range r.devices {
		queue, cause := r.mem.Queued(memmodel.HDP(g)), int32(noMove)
		for i := range queue {
			w := &queue[i]
			first := 0 // the write whose draining this one waits for, or itself
			if !r.hdpInOrder() {
				first = slices.IndexFunc(queue, func(e memmodel.Write) bool { return e.Line == w.Line })
			}
			if i == 0 || !r.hdpInOrder() {
				cause = int32(slices.IndexFunc(r.moves[:r.enabledMoves], func(mv move) bool {
					return mv.action() == drain && int(mv.of) == g && int(mv.index) == first
				}))
			}
			if r.isWithheld(cause) {
				r.stuckHDP[g] = true
				continue
			}
			t := plainTouch(w.Line, memmodel.Mask{}, w.Mask)
			t.data = &w.Data
			r.foresee(&t, cause)
			r.addWrite(w.Line, w.Mask, &w.Data, cause)
		}
	}
}

func (r *reducer) lookAtPieces() {
	for _, list := range r.lists[:len(r.units)] {
		for i := range list {
			if p := &list[i]; p.phase == posted && r.isWithheld(p.scratch.move) {
				r.stuck = append(r.stuck, stuckPiece{piece: p, at: posted})
			}
		}
	}
	for _, list := range r.lists {
		for i := 0; i < len(list) && !r.clash; i++ {
			r.visits++
			r.lookAtPiece(list[:i], &list[i])
		}
	}
}

func (r *reducer) lookAtPiece(earlier []piece, p *piece) {
	withheld := r.isWithheld(p.scratch.move)
	at, cause := p.phase, r.causeOf(earlier, p)
	p.scratch.cause = cause
	switch {
	case p == r.entered:
		return
	case at == loaded:
		p.settled = r.epoch
		return
	case at == posted:
		if !withheld {
			r.foreseePart(p.part, cause)
		}
		return
	case p.kind == NICWrite && at == pending && !withheld && !r.sourceStuck(p.part):
		r.foreseeSources(p.part, cause)
		at = fetched
	case p.kind == NICWrite && at == pending:
		withheld = true
	}
	c := &r.cursors[p.actor()]
	counts := p.node.list == p.node.runner.unit
	waitedFor := p.marker() || counts && c.node != nil && r.retiredBy(p, c.node)
	switch {
	case withheld && p.postable && !r.isWithheld(p.scratch.post):
		r.stuck = append(r.stuck, stuckPiece{p, at, true})
		cause = p.scratch.post
	case withheld || r.isStuck(p.part, p):
		r.stuck = append(r.stuck, stuckPiece{p, at, false})
		if p.marker() {
			c.node = nil
		} else if i := r.units[p.node.runner.unit].counter(p.op()); counts {
			c.stuckAt[i] = min(c.stuckAt[i], int8(p.slot))
		}
	default:
		r.foreseePart(p.part, cause)
	}
	if waitedFor && cause != noMove {
		c.cause = cause
	}
}

// causeOf returns a move that must come before a piece is done.
func (r *reducer) causeOf(earlier []piece, p *piece) int32 {
	if p.scratch.move != noMove || p.phase == loaded {
		return p.scratch.move
	}
	for i := len(earlier) - 1; i >= 0 && p.blockers > 0; i-- {
		if e := &earlier[i]; !e.sibling(p) && r.follows(p.part, e.part, e.phase) {
			return e.scratch.cause
		}
	}
	if e := r.landingAhead(p.part); e != nil {
		return e.scratch.move
	}
	return noMove
}

// isStuck reports whether a part must wait for something that is stuck. inFlight is its piece, if it has one yet.
func (r *reducer) isStuck(p *part, inFlight *piece) bool {
	r.work += int64(len(r.stuck) / 128)
	for i := range r.stuck {
		s := &r.stuck[i]
		behind := s.node.list == p.node.list && (inFlight == nil || !inFlight.sibling(s.piece)) && r.follows(p, s.part, s.at)
		switch {
		case s.at == posted:
			behind = r.awaitsLanding(p, s.part)
		case s.mayPost:
			behind = behind && r.awaitsLanding(p, s.part)
		}
		if behind {
			return true
		}
	}
	if p.kind == SDMACopy {
		return r.sourceStuck(p)
	}
	reads := p.kind == Load || p.kind == NICRead || p.updates()
	return reads && p.access.Bypass && r.readStuck(p.node, p.access.Via)
}

func (r *reducer) sourceStuck(p *part) bool { return r.readStuck(p.node, p.sources[0].access.Via) }

// readStuck reports whether an instruction waits for an HDP that cannot empty, unless it got by before that was so.
func (r *reducer) readStuck(n *node, via memmodel.HDP) bool {
	if via == memmodel.NoHDP {
		return false
	}
	if r.entered == nil && !r.stuckHDP[via] {
		n.gotBy = r.epoch
	}
	return r.stuckHDP[via] && (r.entered == nil || n.gotBy != r.epoch)
}

// lookAtIssue reports whether the wave can go on past the instruction.
func (r *reducer) lookAtIssue(c *cursor) bool {
	n := c.node
	u := &r.units[n.runner.unit]
	switch n.op.Kind {
	case Invalidate:
		r.foreseeInvalidate(u, n.op.Scope, c.cause)
	case HDPFlush:
		if r.entering[n.op.Unit] {
			r.conflict(c.cause)
		}
		return !r.readStuck(n, memmodel.HDP(n.op.Unit))
	}
	for _, first := range r.issues {
		if first.list == n.list && first.runner != n.runner && r.ordered(n, first) {
			r.conflict(c.cause)
		}
	}
	ahead := c.request
	for _, p := range n.parts {
		r.visits++
		if p.kind == NICWrite {
			r.foreseeSources(p, c.cause)
		}
		switch {
		case !r.isStuck(p, nil) && (ahead == nil || ahead.node.list != n.list || !r.follows(p, ahead, fetched)):
			r.foreseePart(p, c.cause)
		case p.marker():
			return false
		case n.list == n.runner.unit:
			i := u.counter(&n.op)
			c.stuckAt[i] = min(c.stuckAt[i], int8(len(n.queue[i])))
		default:
			c.request = p
		}
	}
	return true
}

// ordered reports whether one instruction would have to follow another that was issued before it.
func (r *reducer) ordered(later, earlier *node) bool {
	for _, l := range later.parts {
		for _, e := range earlier.parts {
			if r.follows(l, e, pending) {
				return true
			}
		}
	}
	return false
}

func (r *reducer) foresee(t *touch, cause int32) {
	if r.clashes(t) {
		r.conflict(cause)
	}
}

func (r *reducer) foreseeSources(p *part, cause int32) {
	for i := range p.sources {
		a := &p.sources[i].access
		t := plainTouch(a.Line, a.Mask, memmodel.Mask{})
		r.foresee(&t, cause)
		r.foreseePath(a.Via, cause)
	}
}

func (r *reducer) foreseePath(via memmodel.HDP, cause int32) {
	if via != memmodel.NoHDP && r.entering[via] {
		r.conflict(cause)
	}
}

func (r *reducer) foreseeConcern(c memmodel.Cache, what concern, cause int32) {
	if c != memmodel.NoCache && r.concerns[c]&what != 0 {
		r.conflict(cause)
	}
}

func (r *reducer) foreseePart(p *part, cause int32) {
	for _, store := range r.posts {
		if r.awaitsLanding(p, store) {
			r.conflict(cause)
		}
	}
	switch {
	case p.kind == Writeback:
		r.foreseeWriteback(&r.units[p.node.runner.unit], p.op().Scope, cause)
		return
	case p.marker(), p.lone && len(p.sources) == 0 && !p.writes():
		return
	case p.kind == SDMACopy:
		r.foreseeSources(p, cause)
	}
	a := &p.access
	r.foreseePath(a.Via, cause)
	if a.Via != memmodel.NoHDP && r.stuckHDP[a.Via] && r.hdpInOrder() && p.writes() && !p.updates() && a.Bypass && len(r.touches) == 1 {
		return // it queues behind the one write that is withheld
	}
	t := touchOf(p)
	r.foresee(&t, cause)
	if p.writes() {
		r.addWrite(a.Line, a.Mask, p.data, cause)
	}
	if p.dirties() {
		r.foreseeConcern(a.L2, noDirtying, cause)
	}
	if p.fills() && !a.MissL1 {
		r.foreseeConcern(a.L1, noFill, cause)
	}
	if p.fills() && a.MType == memmodel.NC {
		r.foreseeConcern(a.L2, noFill, cause)
	}
}

func (r *reducer) addWrite(line memmodel.Line, mask memmodel.Mask, data *memmodel.Bytes, cause int32) {
	prior := int32(-1)
	if last := r.lastWrite[line]; last.epoch == r.epoch {
		prior = last.index
	}
	r.lastWrite[line] = lastWrite{r.epoch, int32(len(r.writes))}
	r.writes, r.moved = append(r.writes, futureWrite{mask, data, cause, prior}), true
}

func (r *reducer) foreseeInvalidate(u *unit, s Scope, cause int32) {
	if s > Workgroup {
		r.foreseeConcern(u.l1, noInvalidate, cause)
	}
	if u.reachesL2(s) {
		r.foreseeConcern(u.l2, noInvalidate, cause)
	}
}

func (r *reducer) foreseeWriteback(u *unit, s Scope, cause int32) {
	if u.reachesL2(s) {
		r.foreseeConcern(u.l2, noWriteback, cause)
	}
}

func (r *reducer) lookAtStart(d *device, k int, cause int32) {
	if r.warm() && r.writing {
		r.conflict(cause)
	}
	for _, u := range d.units {
		r.foreseeInvalidate(&r.units[u], d.acquire, cause)
	}
	for _, w := range r.kernels[k] {
		r.walk(cursor{node: w.entry, stuckAt: noneStuck(), cause: cause})
	}
}

func (r *reducer) lookAtEnd(d *device, k int, cause int32) {
	for _, u := range d.units {
		r.foreseeWriteback(&r.units[u], d.release, cause)
	}
	r.eachLine(r.prog.Kernels[k].Output, func(line memmodel.Line, offset, n, _ int) {
		t := plainTouch(line, memmodel.Range(offset, n), memmodel.Mask{})
		r.foresee(&t, cause)
	})
}
