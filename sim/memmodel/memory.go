package memmodel

import (
	"math/bits"
	"unsafe"

	"github.com/collsim/collsim/internal/digest"
)

// Line numbers a line of memory.
type Line int32

// Cache numbers a cache of any level.
type Cache int32

// HDP numbers a GPU's host data path.
type HDP int32

// NoCache and NoHDP stand where a path has none.
const (
	NoCache Cache = -1
	NoHDP   HDP   = -1
)

// Copy is a line as one cache holds it.
type Copy struct {
	Cache Cache
	Via   HDP   // what a write-back passes through
	MType MType // UC in a first-level cache, which nothing probes
	Valid bool  // the bytes that are not dirty are present
	Dirty Mask
	Data  Bytes

	pulled, transient bool // as in the Access that made it
}

type line struct {
	home    Bytes
	copies  []Copy
	sum     digest.Sum
	summed  bool
	version uint64
	epoch   int // lines of an older epoch belong to a saved state, and are cloned before a change
}

// Memory is every home, cache and HDP. It can be saved and rewound at the cost of what changed.
type Memory struct {
	lines  []*line
	cached []uint64 // a bit for each line that has a copy
	held   []int32  // the number of copies in each cache
	loose  []int32  // and of those that an invalidate would drop
	hdps   [][]Write
	// Changes counts the writes that changed a byte, and the evictions. It is no part of the state.
	Changes uint64

	sum      digest.Sum // of the lines that are summed
	unsummed []Line

	versions uint64

	epoch int
	trail []undo
	marks []mark
	spare []*line
}

type undo struct {
	at  Line
	old *line
}

type mark struct {
	trail int
	hdps  [][]Write
}

// New makes a memory with the given content and empty caches.
func New(content []Bytes, caches, hdps int) *Memory {
	m := &Memory{
		lines:  make([]*line, len(content)),
		cached: make([]uint64, (len(content)+63)/64),
		held:   make([]int32, caches),
		loose:  make([]int32, caches),
		hdps:   make([][]Write, hdps),
	}
	lines := make([]line, len(content))
	for i := range lines {
		lines[i].home = content[i]
		lines[i].summed = true
		lines[i].sum = lines[i].digest(Line(i))
		m.lines[i] = &lines[i]
	}
	return m
}

// Home returns a line as its home has it. The caller must not change or keep it.
func (m *Memory) Home(at Line) *Bytes { return &m.lines[at].home }

// Version is a number that changes whenever a line does, at its home or in a cache. It is never 0.
func (m *Memory) Version(at Line) uint64 { return m.lines[at].version + 1 }

// Copies returns a line's cached copies. The caller must not change or keep them.
func (m *Memory) Copies(at Line) []Copy { return m.lines[at].copies }

// Find returns a cache's copy of a line, or nil.
func (m *Memory) Find(at Line, c Cache) *Copy { return m.lines[at].find(c) }

// Holds reports whether a cache has any line.
func (m *Memory) Holds(c Cache) bool { return c != NoCache && m.held[c] > 0 }

// NextCached returns the first line from at on that has a copy, or -1.
func (m *Memory) NextCached(at Line) Line {
	for w := int(at) / 64; w < len(m.cached); w++ {
		word := m.cached[w]
		if w == int(at)/64 {
			word &^= 1<<(at%64) - 1
		}
		if word != 0 {
			return Line(w*64 + bits.TrailingZeros64(word))
		}
	}
	return -1
}

func (l *line) find(c Cache) *Copy {
	for i := range l.copies {
		if l.copies[i].Cache == c {
			return &l.copies[i]
		}
	}
	return nil
}

// open returns a line that may be changed. Follow it with close.
func (m *Memory) open(at Line) *line {
	l := m.lines[at]
	m.count(l, -1)
	if l.epoch != m.epoch {
		m.trail = append(m.trail, undo{at, l})
		l = m.clone(l)
		m.lines[at] = l
	}
	m.versions++
	l.version = m.versions
	if l.summed {
		m.sum, l.summed = m.sum.Sub(l.sum), false
		m.unsummed = append(m.unsummed, at)
	}
	return l
}

// close forgets the copies that hold nothing.
func (m *Memory) close(at Line) {
	l := m.lines[at]
	for i := len(l.copies) - 1; i >= 0; i-- {
		c := &l.copies[i]
		c.Valid = c.Valid && !c.transient
		if !c.Valid && c.Dirty.Empty() {
			l.copies = append(l.copies[:i], l.copies[i+1:]...)
		}
	}
	m.count(l, 1)
	m.index(at)
}

func (m *Memory) count(l *line, by int32) {
	for i := range l.copies {
		c := &l.copies[i]
		if m.held[c.Cache] += by; c.unprobed() {
			m.loose[c.Cache] += by
		}
	}
}

func (m *Memory) index(at Line) {
	m.cached[at/64] &^= 1 << (at % 64)
	if len(m.lines[at].copies) > 0 {
		m.cached[at/64] |= 1 << (at % 64)
	}
}

func (m *Memory) clone(l *line) *line {
	var c *line
	if n := len(m.spare); n > 0 {
		c, m.spare = m.spare[n-1], m.spare[:n-1]
	} else {
		c = new(line)
	}
	c.home, c.sum, c.summed, c.epoch = l.home, l.sum, l.summed, m.epoch
	c.copies = append(c.copies[:0], l.copies...)
	return c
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
		k.hdps = make([][]Write, len(m.hdps))
	}
	k.trail = len(m.trail)
	copyQueues(k.hdps, m.hdps)
	m.epoch++
}

// Rewind returns to the state on top of the stack, and leaves it there.
func (m *Memory) Rewind() {
	k := &m.marks[len(m.marks)-1]
	for i := len(m.trail) - 1; i >= k.trail; i-- {
		u := m.trail[i]
		now := m.lines[u.at]
		m.count(now, -1)
		m.count(u.old, 1)
		if now.summed {
			m.sum = m.sum.Sub(now.sum)
		}
		m.sum = m.sum.Add(u.old.sum)
		m.lines[u.at] = u.old
		m.index(u.at)
		m.spare = append(m.spare, now)
	}
	m.trail, m.unsummed = m.trail[:k.trail], m.unsummed[:0]
	copyQueues(m.hdps, k.hdps)
	m.epoch++
}

// Pop forgets the state on top of the stack.
func (m *Memory) Pop() {
	m.resum()
	m.marks = m.marks[:len(m.marks)-1]
}

func copyQueues(dst, src [][]Write) {
	for i := range src {
		dst[i] = append(dst[i][:0], src[i]...)
	}
}

// Hash fingerprints the state. With ordered false, an HDP's writes to different lines may stand in any order.
func (m *Memory) Hash(ordered bool) digest.Sum {
	m.resum()
	sum := m.sum
	for h, queue := range m.hdps {
		for i := range queue {
			w, ahead := &queue[i], 0
			for j := range i {
				if ordered || queue[j].Line == w.Line {
					ahead++
				}
			}
			s := digest.Sum{Hi: uint64(h)}.Word(uint64(ahead)<<32 | uint64(w.Line)).Word(uint64(w.from))
			sum = sum.Add(masked(s, w.Mask, &w.Data))
		}
	}
	return sum
}

func (m *Memory) resum() {
	for _, at := range m.unsummed {
		l := m.lines[at]
		l.sum, l.summed = l.digest(at), true
		m.sum = m.sum.Add(l.sum)
	}
	m.unsummed = m.unsummed[:0]
}

func (l *line) digest(at Line) digest.Sum {
	sum := digest.Sum{Lo: uint64(at)}.Bytes(l.home[:])
	for i := range l.copies {
		c := &l.copies[i]
		s := digest.Sum{Lo: uint64(at), Hi: uint64(c.Cache) + 1}.Word(c.Dirty.lo).Word(c.Dirty.hi)
		if c.Valid {
			sum = sum.Add(s.Bytes(c.Data[:]))
		} else {
			sum = sum.Add(masked(s, c.Dirty, &c.Data))
		}
	}
	return sum
}

func masked(s digest.Sum, m Mask, data *Bytes) digest.Sum {
	for !m.Empty() {
		var from, to int
		from, to, m = m.Cut()
		s = s.Word(uint64(from)).Bytes(data[from:to])
	}
	return s
}

// Bytes estimates the memory in use.
func (m *Memory) Bytes() int64 {
	return int64(len(m.lines)+len(m.trail)+len(m.spare)) * int64(unsafe.Sizeof(line{})+unsafe.Sizeof(Copy{}))
}
