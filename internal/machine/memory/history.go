package memory

import "github.com/collsim/collsim/internal/digest"

// history lets a proof save and rewind the memory at the cost of what changed, and fingerprint it likewise.
type history struct {
	sum      digest.Sum // of the summed lines, less what they were at first
	unsummed []Line
	versions uint64

	epoch       int
	trail       []undo
	trailCopies []Copy
	marks       []mark
}

// A note is what the history keeps for one line.
type note struct {
	sum      digest.Sum
	version  uint64
	epoch    int // a line of an older epoch belongs to a saved state, and goes on the trail before a change
	unsummed bool
}

type undo struct {
	at Line
	note
	home           block
	copies         int // where they begin in trailCopies
	l2s, queuedFor int32
}

type mark struct {
	trail int
	hdps  [][]*Write
}

func (m *Memory) noteOf(at Line) *note {
	m.line(at)
	return &m.pages[uint32(at)/pageLines].notes[uint32(at)%pageLines]
}

// Version is a number that changes whenever a line does, at its home or in a cache. It is never 0.
func (m *Memory) Version(at Line) uint64 { return m.noteOf(at).version + 1 }

// remember prepares for a change to a line.
func (m *Memory) remember(l *line, at Line) {
	n := m.noteOf(at)
	if n.sum == (digest.Sum{}) {
		n.sum = l.digest(at)
	}
	if n.epoch != m.epoch && len(m.marks) > 0 {
		m.trail = append(m.trail, undo{at, *n, m.blocks.share(l.home), len(m.trailCopies), l.l2s, l.queued})
		for i := range l.copies {
			m.blocks.share(l.copies[i].block)
		}
		m.trailCopies, n.epoch = append(m.trailCopies, l.copies...), m.epoch
	}
	m.versions++
	if n.version = m.versions; !n.unsummed {
		m.sum, n.unsummed = m.sum.Sub(n.sum), true
		m.unsummed = append(m.unsummed, at)
	}
}

// Push saves the state on a stack.
func (m *Memory) Push() {
	m.resum()
	n := len(m.marks)
	if n < cap(m.marks) {
		m.marks = m.marks[:n+1]
	} else {
		m.marks = append(m.marks, mark{})
	}
	k := &m.marks[n]
	if k.hdps == nil {
		k.hdps = make([][]*Write, len(m.hdps))
	}
	k.trail = len(m.trail)
	copyQueues(k.hdps, m.hdps)
	m.epoch++
}

// Rewind returns to the state on top of the stack, and leaves it there.
func (m *Memory) Rewind() {
	k := &m.marks[len(m.marks)-1]
	for i := len(m.trail) - 1; i >= k.trail; i-- {
		m.restore(&m.trail[i])
	}
	m.trail, m.unsummed = m.trail[:k.trail], m.unsummed[:0]
	copyQueues(m.hdps, k.hdps)
	m.epoch++
}

func (m *Memory) restore(u *undo) {
	l, n := m.line(u.at), m.noteOf(u.at)
	for len(l.copies) > 0 {
		m.remove(l, u.at, len(l.copies)-1)
	}
	for i, c := range m.trailCopies[u.copies:] {
		m.insert(l, u.at, i, c)
	}
	m.blocks.drop(l.home)
	l.home, l.l2s, l.queued, m.trailCopies = u.home, u.l2s, u.queuedFor, m.trailCopies[:u.copies]
	if !n.unsummed {
		m.sum = m.sum.Sub(n.sum)
	}
	m.sum, *n = m.sum.Add(u.sum), u.note
	m.index(l, u.at)
}

// Pop forgets the state on top of the stack.
func (m *Memory) Pop() {
	m.resum()
	m.marks = m.marks[:len(m.marks)-1]
}

func copyQueues(dst, src [][]*Write) {
	for i := range src {
		dst[i] = append(dst[i][:0], src[i]...)
	}
}

// Hash fingerprints the state. With ordered false, an HDP's writes to different lines may stand in any order.
func (m *Memory) Hash(ordered bool) digest.Sum {
	m.resum()
	sum := m.sum
	for h, queue := range m.hdps {
		for i, w := range queue {
			ahead := 0
			for j := range i {
				if ordered || queue[j].Line == w.Line {
					ahead++
				}
			}
			s := digest.Sum{Hi: uint64(h)}.Word(uint64(ahead)<<32 | uint64(w.Line)).Word(uint64(w.from))
			sum = sum.Add(Digest(s, w.Mask, &w.Data))
		}
	}
	return sum
}

func (m *Memory) resum() {
	for _, at := range m.unsummed {
		n := m.noteOf(at)
		n.sum, n.unsummed = m.line(at).digest(at), false
		m.sum = m.sum.Add(n.sum)
	}
	m.unsummed = m.unsummed[:0]
}

func (l *line) digest(at Line) digest.Sum {
	sum := digest.Sum{Lo: uint64(at)}.Bytes(l.home.Data[:])
	for i := range l.copies {
		c := &l.copies[i]
		s := digest.Sum{Lo: uint64(at), Hi: uint64(c.Cache) + 1}.Word(c.Dirty.lo).Word(c.Dirty.hi)
		if c.Valid {
			sum = sum.Add(s.Bytes(c.Data[:]))
		} else {
			sum = sum.Add(Digest(s, c.Dirty, c.Data))
		}
	}
	return sum
}

// Digest extends a fingerprint by some bytes of a line.
func Digest(s digest.Sum, m Mask, data *Bytes) digest.Sum {
	for !m.Empty() {
		var from, to int
		from, to, m = m.Cut()
		s = s.Word(uint64(from)).Bytes(data[from:to])
	}
	return s
}
