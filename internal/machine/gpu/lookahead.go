package gpu

import (
	"math"
	"slices"

	"github.com/collsim/collsim/sim/memmodel"
)

// The look-ahead finds all that could happen while some steps are withheld, and perhaps more. Nothing in it is ever
// undone: a byte may hold any value that it holds anywhere now or that a store which was reached could give it, and a
// wave goes along every edge whose values are possible. A wave stops where it waits for something that is stuck.

type lookahead struct {
	epoch uint32 // counts the sets that were tried
	round uint32 // counts the walks over the automata
	clash bool
	cause int32 // the move to withhold, in the hope of preventing the clash

	stuck    []stuckPiece
	stuckHDP []bool
	entered  *piece   // a withheld write that is taken to be in its HDP
	cursors  []cursor // by actor: where each wave starts
	blocked  []cursor // at a barrier or at an edge that may yet open
	progress []progress
	gpus     []launch
	gpuCause []int32
	moved    bool
	visits   int64

	writes    []futureWrite
	lastWrite []lastWrite // by line
}

// A stuckPiece cannot get past its phase, or, if it mayPost, can do no more than be posted.
type stuckPiece struct {
	*piece
	at      phase
	mayPost bool
}

// A cursor is a wave on its way.
type cursor struct {
	node *node
	edge *edge
	// stuckAt is the place of the oldest stuck instruction on each counter.
	stuckAt places
	// request is the wave's latest stuck request to a device.
	request  *part
	barriers int32 // passed so far
	cause    int32
	// An edge that lacked a value of this line stays shut while this is the last write of it.
	lacks memmodel.Line
	since lastWrite
}

// places holds a place on each counter.
type places [counterKinds]int8

const notStuck = math.MaxInt8

func noneStuck() places { return places{notStuck, notStuck, notStuck, notStuck} }

func (p places) later(q places) places {
	for c := range p {
		p[c] = max(p[c], q[c])
	}
	return p
}

// sighting is the most that a look-ahead has allowed a wave at a node.
type sighting struct {
	round    uint32
	stuckAt  places
	request  *part
	barriers int32
}

// progress is how far a runner can get.
type progress struct {
	epoch    uint32
	arrivals int32 // at barriers
	ended    bool
	cause    int32
}

type futureWrite struct {
	mask  memmodel.Mask
	data  *memmodel.Bytes // nil for any value
	cause int32
	prior int32
}

type lastWrite struct {
	epoch uint32
	index int32
}

func (l *lookahead) init(m *Machine) {
	l.stuckHDP, l.gpuCause = make([]bool, len(m.devices)), make([]int32, len(m.devices))
	l.cursors, l.progress = make([]cursor, m.actors), make([]progress, len(m.runners))
	l.lastWrite = make([]lastWrite, m.lines())
}

func (r *reducer) begin() {
	r.epoch++
	r.clash, r.cause = false, noMove
	r.writes, r.entered = r.writes[:0], nil
	clear(r.stuckHDP)
	r.reset()
}

func (r *reducer) conflict(cause int32) {
	if !r.clash {
		r.clash, r.cause = true, cause
	}
}

func (r *reducer) look() {
	const visitsPerUnit = 10
	r.visits = int64(2 * len(r.waves))
	r.round++
	r.gpus, r.stuck, r.blocked = append(r.gpus[:0], r.launches...), r.stuck[:0], r.blocked[:0]
	for a := range r.cursors {
		r.cursors[a] = cursor{node: r.waves[a].node, stuckAt: noneStuck(), cause: r.issueMove[a]}
	}
	r.lookAtHDPs()
	r.lookAtPieces()
	for g, l := range r.gpus {
		if r.gpuCause[g] = r.boundaryMove[g]; !l.running {
			continue
		}
		for _, w := range r.kernels[r.kernelOn(g)] {
			p := r.progressOf(w)
			p.ended = p.ended || r.waves[w.actor].node == nil
		}
	}
	for a := 0; a < len(r.cursors) && !r.clash; a++ {
		if !r.isWithheld(r.issueMove[a]) {
			r.walk(r.cursors[a])
		}
	}
	for r.moved = true; r.moved && !r.clash; {
		r.moved = false
		r.retry()
		for g := range r.gpus {
			r.crossBoundary(g)
		}
	}
	r.work += 1 + r.visits/visitsPerUnit
}

// lookPastEntry goes on from a look-ahead in which a write was withheld from its empty HDP, to what could follow once
// it is in there and until it lands. If neither finds a conflict, it may as well enter and land at once.
func (r *reducer) lookPastEntry(p *piece) {
	r.entered, r.stuckHDP[p.access.Via] = p, true
	r.look()
}

func (r *reducer) progressOf(w *runner) *progress {
	p := &r.progress[w.id]
	if p.epoch != r.epoch {
		*p = progress{epoch: r.epoch, cause: noMove}
	}
	return p
}

// walk follows a wave as far as it can go for now.
func (r *reducer) walk(c cursor) {
	for c.node != nil && !r.clash && r.sight(&c) {
		n := c.node
		r.visits++
		switch n.op.Kind {
		case End:
			p := r.progressOf(n.runner)
			p.ended, p.cause, r.moved = true, c.cause, true
			return
		case Fail, Diverge, Spin:
			return
		case Barrier:
			if p := r.progressOf(n.runner); p.arrivals <= c.barriers {
				p.arrivals, p.cause, r.moved = c.barriers+1, c.cause, true
			}
			if !r.passBarrier(&c) {
				r.blocked = append(r.blocked, c)
				return
			}
		case Wait:
			if !c.passWait() {
				return
			}
			if n.takes > 0 {
				r.branch(c)
				return
			}
		default:
			if !r.lookAtIssue(&c) {
				return
			}
		}
		c.node = n.next
	}
}

// sight records a visit, and reports whether it allows anything new.
func (r *reducer) sight(c *cursor) bool {
	s := &c.node.seen
	if s.round == r.round {
		if p := r.progressOf(c.node.runner); c.barriers > s.barriers && p.arrivals != math.MaxInt32 {
			p.arrivals, r.moved = math.MaxInt32, true // it may go round a loop with a barrier in it
		}
		if c.stuckAt.later(s.stuckAt) == s.stuckAt && c.barriers >= s.barriers &&
			(s.request == nil || s.request == c.request) {
			return false
		}
		if c.barriers < s.barriers {
			r.progressOf(c.node.runner).arrivals, r.moved = math.MaxInt32, true
		}
		c.stuckAt = c.stuckAt.later(s.stuckAt)
		c.barriers = min(c.barriers, s.barriers)
		if c.request != s.request {
			c.request = nil
		}
	}
	*s = sighting{r.round, c.stuckAt, c.request, c.barriers}
	return true
}

func (c *cursor) passWait() bool {
	for i, n := range c.node.retire {
		switch {
		case c.stuckAt[i] == notStuck:
		case int(c.stuckAt[i]) < n:
			return false
		default:
			c.stuckAt[i] -= int8(n)
		}
	}
	return true
}

func (r *reducer) passBarrier(c *cursor) bool {
	cause := c.cause
	for _, w := range c.node.runner.group {
		p := r.progressOf(w)
		if !p.ended && p.arrivals <= c.barriers {
			return false
		}
		if cause == noMove {
			cause = p.cause
		}
	}
	c.barriers, c.cause = c.barriers+1, cause
	return true
}

// branch follows the edges of a wait.
func (r *reducer) branch(c cursor) {
	var taken *node
	for _, e := range c.node.edges {
		if e.again && r.quietTurn(c.node.runner, e) && r.quiet(e.results[0].part) {
			continue
		}
		next := c
		if e.to == taken {
			continue
		}
		if next.edge = e; r.passEdge(&next) {
			taken = e.to
			r.walk(next)
		} else {
			r.blocked = append(r.blocked, next)
		}
	}
}

// passEdge moves a cursor along its edge if the flags and small values on it are possible.
func (r *reducer) passEdge(c *cursor) bool {
	cause := c.cause
	for _, res := range c.edge.results {
		p, want, mask := res.part, res.part.data, res.part.flags
		r.visits++
		switch {
		case p.kind != Load || p.settled == r.epoch:
			continue
		case !mask.Empty():
		case p.path.Mask.Count() <= wordSize:
			want, mask = &r.line, p.path.Mask
			r.values.unpack(mask, res.value, want)
		default:
			continue
		}
		by, ok := r.possible(p.path.Line, mask, want)
		if !ok {
			c.lacks, c.since = p.path.Line, r.lastWrite[p.path.Line]
			return false
		}
		if cause == noMove {
			cause = by
		}
	}
	c.node, c.edge, c.cause = c.edge.to, nil, cause
	return true
}

// possible reports whether each of some bytes could be read with the wanted value, and what would bring that about.
func (r *reducer) possible(line memmodel.Line, lacking memmodel.Mask, want *memmodel.Bytes) (int32, bool) {
	lacking = lacking.Differing(r.mem.Home(line), want)
	copies := r.mem.Copies(line)
	for i := range copies {
		lacking = lacking.Differing(&copies[i].Data, want)
	}
	if lacking.Empty() || r.lastWrite[line].epoch != r.epoch {
		return noMove, lacking.Empty()
	}
	for i := r.lastWrite[line].index; i >= 0; i = r.writes[i].prior {
		w := &r.writes[i]
		given := lacking.And(w.mask)
		if w.data != nil {
			given = given.Without(given.Differing(w.data, want))
		}
		if lacking = lacking.Without(given); lacking.Empty() {
			return w.cause, true
		}
	}
	return noMove, false
}

// retry lets blocked cursors through where they now can pass.
func (r *reducer) retry() {
	for i := 0; i < len(r.blocked) && !r.clash; {
		switch b := &r.blocked[i]; {
		case b.edge != nil && b.since != r.lastWrite[b.lacks] && r.passEdge(b):
		case b.edge == nil && r.passBarrier(b):
			b.node = b.node.next
		default:
			i++
			continue
		}
		c, last := r.blocked[i], len(r.blocked)-1
		r.blocked[i], r.blocked = r.blocked[last], r.blocked[:last]
		r.walk(c)
	}
}

// crossBoundary ends a GPU's kernel if it can end, and starts the next.
func (r *reducer) crossBoundary(g int) {
	l, d := &r.gpus[g], &r.devices[g]
	if l.next == len(d.kernels) || r.isWithheld(r.boundaryMove[g]) {
		return
	}
	k := d.kernels[l.next]
	if !l.running {
		l.running, r.moved = true, true
		r.lookAtStart(d, k, r.gpuCause[g])
		return
	}
	for _, w := range r.kernels[k] {
		p := r.progressOf(w)
		if !p.ended {
			return
		}
		if r.gpuCause[g] == noMove {
			r.gpuCause[g] = p.cause
		}
	}
	if !slices.ContainsFunc(r.stuck, func(s stuckPiece) bool { return slices.Contains(d.units, s.node.list) }) {
		*l, r.moved = launch{next: l.next + 1}, true
		r.lookAtEnd(d, k, r.gpuCause[g])
	}
}
