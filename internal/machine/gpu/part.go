package gpu

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/sim/memmodel"
)

// A part is what never changes about a piece: the bytes of one instruction that are performed in one step.
// A write-back is one part with no bytes, and so is a wait for a device's queue.
type part struct {
	id    uint32
	index int32 // within its instruction
	kind  OpKind
	node  *node
	addr  Addr // of its line
	// path is its way by the rules; access is the way in use, which skips caches that cannot matter.
	path, access memmodel.Access
	data         *memmodel.Bytes // what it stores, or what a poll expects
	flags        memmodel.Mask
	chunks       []chunk
	sources      []source // of a copy
	postable     bool
	toGPU        bool
	route        uint32

	lone    bool   // no other wave writes or sees its line
	settled uint32 // the look-ahead in which it has a result already
}

// A chunk maps bytes of a line to bytes of the instruction's data.
type chunk struct{ offset, n, at int }

// A source is the bytes that a copy reads from one line; at is where they go in the destination's line.
type source struct {
	access memmodel.Access
	chunk
}

func (p *part) actor() int32 { return p.node.runner.actor }
func (p *part) op() *Op      { return &p.node.op }

// marker reports whether the part only waits for the requests that are ahead of it in a queue.
func (p *part) marker() bool { return p.kind == SDMAQuiet || p.kind == NICWait }

func (p *part) touchesMemory() bool { return p.kind != Writeback && !p.marker() }
func (p *part) writes() bool        { return p.touchesMemory() && p.kind != Load && p.kind != NICRead }
func (p *part) updates() bool       { return p.kind == Atomic || p.kind == SDMAAdd }

// spins reports whether a load is known to decide whether a spin goes on.
func (p *part) spins() bool {
	return !p.flags.Empty() || p.node.polls && slices.ContainsFunc(p.node.next.edges, func(e *edge) bool { return e.again })
}

// stray says what is wrong with an instruction's addresses, if anything.
func (m *Machine) stray(u *unit, op *Op) string {
	for _, s := range op.Spans {
		b := s.Addr.Buffer()
		if b < 0 || b >= len(m.prog.Buffers) {
			return fmt.Sprintf("access out of bounds: address %#x is in no buffer", uint64(s.Addr))
		}
		buffer := &m.prog.Buffers[b]
		switch end := s.Addr.Offset() + int64(s.Len); {
		case end > buffer.Size:
			return fmt.Sprintf("access out of bounds: bytes %d to %d of %s, which has %d", s.Addr.Offset(), end-1, buffer.Name, buffer.Size)
		case u.gpu >= 0 && m.prog.Link(u.gpu, buffer.Home) == Network:
			return fmt.Sprintf("access out of bounds: %s is on another node", buffer.Name)
		case (op.Kind == Atomic || op.Kind == SDMAAdd) && int(s.Addr)%s.Len != 0:
			return fmt.Sprintf("misaligned atomic at byte %d of %s", s.Addr.Offset(), buffer.Name)
		}
	}
	return ""
}

// split cuts a node's instruction into parts.
func (m *Machine) split(n *node) {
	u, op := &m.units[n.runner.unit], &n.op
	switch op.Kind {
	case Load, Store, Atomic:
		m.splitSpans(n, op.Spans, func(b *Buffer) route { return m.waveRoute(u, b, op) })
	case SDMAAdd, NICRead:
		m.splitSpans(n, op.Spans, func(b *Buffer) route { return m.dmaRoute(u, b) })
	case SDMACopy, NICWrite:
		m.splitSpans(n, op.Spans[:1], func(b *Buffer) route { return m.dmaRoute(u, b) })
		for _, p := range n.parts {
			m.addSources(p, u, op.Spans[1].Addr)
		}
	case Writeback, SDMAQuiet, NICWait:
		m.addPart(n)
	}
	for _, p := range n.parts {
		p.access = m.accessFor(p)
	}
}

func (m *Machine) addPart(n *node) *part {
	p := &part{id: uint32(len(m.parts)), index: int32(len(n.parts)), kind: n.op.Kind, node: n}
	m.parts, n.parts = append(m.parts, p), append(n.parts, p)
	m.learnedBytes += partBytes
	return p
}

// splitSpans groups bytes by the aligned block of the tearing size that they fall in.
func (m *Machine) splitSpans(n *node, spans []Span, routeTo func(*Buffer) route) {
	op, at := &n.op, 0
	blocks := map[Addr]*part{}
	for _, s := range spans {
		b := &m.prog.Buffers[s.Addr.Buffer()]
		r := routeTo(b)
		if op.Kind == Atomic || op.Kind == SDMAAdd {
			r.tear = max(r.tear, s.Len)
		}
		for a, end := s.Addr, s.Addr+Addr(s.Len); a < end; {
			block := a &^ Addr(r.tear-1)
			line, offset := m.locate(a)
			p := blocks[block]
			if p == nil {
				p = m.addPart(n)
				p.addr, p.path, p.postable, p.toGPU = a-Addr(offset), r.access, r.postable, !b.Home.Host
				p.path.Line = line
				p.route = uint32(digest.Of(uint64(m.units[n.runner.unit].gpu), uint64(b.Home.Index)<<1|one(b.Home.Host))) | 1
				blocks[block] = p
			}
			c := chunk{offset, int(min(end, block+Addr(r.tear)) - a), at}
			p.addChunk(c)
			a, at = a+Addr(c.n), at+c.n
		}
	}
	n.size = at
}

func one(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (p *part) addChunk(c chunk) {
	p.chunks = append(p.chunks, c)
	p.path.Mask = p.path.Mask.Or(memmodel.Range(c.offset, c.n))
	op := p.op()
	if p.kind != Store && op.Flags == nil {
		return
	}
	if p.data == nil {
		p.data = new(memmodel.Bytes)
	}
	copy(p.data[c.offset:], op.Data[c.at:c.at+c.n])
	for i := 0; op.Flags != nil && i < c.n; i++ {
		if op.Flags[c.at+i] {
			p.flags = p.flags.Or(memmodel.Range(c.offset+i, 1))
		}
	}
}

func (m *Machine) addSources(p *part, u *unit, from Addr) {
	c, path := p.chunks[0], m.dmaRoute(u, &m.prog.Buffers[from.Buffer()]).access
	m.eachLine(Span{from + Addr(c.at), c.n}, func(line memmodel.Line, offset, n, at int) {
		path.Line, path.Mask = line, memmodel.Range(offset, n)
		p.sources = append(p.sources, source{path, chunk{offset, n, c.offset + at}})
	})
}

// queueKey names an SDMA queue or a NIC's.
type queueKey struct{ gpu, thread, unit int }

// listOf returns the list that an instruction's pieces join.
func (m *Machine) listOf(r *runner, op *Op) int32 {
	key := queueKey{gpu: m.units[r.unit].gpu, unit: op.Unit}
	switch op.Kind {
	case SDMACopy, SDMAAdd, SDMAQuiet:
	case NICWrite, NICRead, NICWait:
		if op.Unit == 0 {
			key.thread = int(r.id)
		}
	default:
		return r.unit
	}
	list, ok := m.queues[key]
	if !ok {
		list = int32(len(m.lists))
		m.queues[key], m.lists = list, append(m.lists, nil)
	}
	return list
}
