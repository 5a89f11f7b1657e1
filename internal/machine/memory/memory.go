package memory

import (
	"math/bits"
	"sort"
	"unsafe"

	"github.com/collsim/collsim/internal/slab"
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

type line struct {
	home   block
	copies []Copy // the L2s', and then the first-level caches' in order
	l2s    int32
	queued int32 // writes in an HDP
}

// Lines come into being a page at a time, when one is first used.
const pageLines = 32

type page struct {
	lines [pageLines]line
	notes *[pageLines]note // only if the memory remembers
}

// Extent is the initial content of some lines. Memory borrows it, and never changes it.
type Extent struct {
	First Line
	Data  []byte
}

// Shape is what a memory is made of.
type Shape struct {
	Lines, Caches, HDPs int
	// Content is in order of lines. The rest is zero.
	Content []Extent
}

// A Watcher is told of what happens in the course of an access. It must not change the memory.
type Watcher interface {
	// Changed says that a write has changed a byte of a line, or that a copy of it was evicted.
	Changed(Line)
	// Cleaned says that a copy's dirty bytes are about to leave it.
	Cleaned(Line, *Copy, HDP)
	Entered(HDP, *Write)
}

// Memory is every home, cache and HDP. An access costs what it touches, and a line that is never used costs nothing.
type Memory struct {
	Watcher Watcher
	// Changes counts the writes that changed a byte, and the evictions. It is no part of the state.
	Changes uint64

	content []Extent
	pages   []*page
	cached  []uint64 // a bit for each line that has a copy
	caches  []census
	hdps    [][]*Write
	tickets int32

	zero        Bytes
	blocks      pool
	copies      slab.Of[Copy]
	spareCopies [32][][]Copy // by the logarithm of their room
	writes      slab.Of[Write]
	pagesMade   int

	*history // nil unless the memory remembers
}

// New makes a memory with empty caches. Only one that remembers can be saved, rewound and hashed.
func New(s Shape, remember bool) *Memory {
	m := &Memory{
		content: s.Content, pages: make([]*page, (s.Lines+pageLines-1)/pageLines), cached: make([]uint64, (s.Lines+63)/64),
		caches: make([]census, s.Caches), hdps: make([][]*Write, s.HDPs), blocks: pool{users: make([]int32, 1)},
	}
	if remember {
		m.history = &history{}
	}
	return m
}

func (m *Memory) line(at Line) *line {
	p := m.pages[uint32(at)/pageLines]
	if p == nil {
		p = m.makePage(at / pageLines)
	}
	return &p.lines[uint32(at)%pageLines]
}

func (m *Memory) makePage(number Line) *page {
	p, first := new(page), number*pageLines
	if m.history != nil {
		p.notes = new([pageLines]note)
	}
	for i := range p.lines {
		p.lines[i].home.Data = &m.zero
	}
	ends := func(e *Extent) Line { return e.First + Line((len(e.Data)+LineSize-1)/LineSize) }
	from := sort.Search(len(m.content), func(i int) bool { return ends(&m.content[i]) > first })
	for i := from; i < len(m.content) && m.content[i].First < first+pageLines; i++ {
		e := &m.content[i]
		for at := max(first, e.First); at < min(first+pageLines, ends(e)); at++ {
			data := e.Data[int(at-e.First)*LineSize:]
			if len(data) < LineSize {
				data = append(make([]byte, 0, LineSize), data...)[:LineSize]
			}
			p.lines[at-first].home.Data = (*Bytes)(data)
		}
	}
	m.pages[number] = p
	m.pagesMade++
	return p
}

// Home returns a line as its home has it. The caller must not change or keep it.
func (m *Memory) Home(at Line) *Bytes { return m.line(at).home.Data }

// Copies returns a line's cached copies. The caller must not change or keep them.
func (m *Memory) Copies(at Line) []Copy { return m.line(at).copies }

// L2Copies returns those of them that L2s hold.
func (m *Memory) L2Copies(at Line) []Copy {
	l := m.line(at)
	return l.copies[:l.l2s]
}

// Find returns a cache's copy of a line, or nil.
func (m *Memory) Find(at Line, cache Cache) *Copy {
	l := m.line(at)
	if c := l.second(cache); c != nil {
		return c
	}
	return l.first(cache)
}

// Holds reports whether a cache has any line.
func (m *Memory) Holds(c Cache) bool { return c != NoCache && m.caches[c].held > 0 }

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

// Forget frees lines that no cache holds and that nobody will use again, such as the LDS of a workgroup that has ended.
func (m *Memory) Forget(first, end Line) {
	for at := first; at < end && m.history == nil; {
		number, next := at/pageLines, min(end, at-at%pageLines+pageLines)
		for p := m.pages[number]; p != nil && at < next; at++ {
			m.blocks.replace(&p.lines[at%pageLines].home, block{Data: &m.zero})
		}
		if at = next; number*pageLines >= first && next%pageLines == 0 && m.pages[number] != nil {
			m.pages[number] = nil
			m.pagesMade--
		}
	}
}

// open returns a line that may be changed. Follow it with close.
func (m *Memory) open(at Line) *line {
	l := m.line(at)
	if m.history != nil {
		m.remember(l, at)
	}
	return l
}

// close forgets the copies that hold nothing.
func (m *Memory) close(l *line, at Line) {
	for i := l.l2s - 1; i >= 0; i-- {
		c := &l.copies[i]
		if c.transient && c.Valid {
			m.mark(at, c, false, c.Dirty)
		}
		if !c.Valid && c.Dirty.Empty() {
			m.remove(l, at, int(i))
			l.l2s--
		}
	}
	m.index(l, at)
}

func (m *Memory) index(l *line, at Line) {
	word, bit := &m.cached[uint32(at)/64], uint64(1)<<(uint32(at)%64)
	if *word &^= bit; len(l.copies) > 0 {
		*word |= bit
	}
}

func (m *Memory) changed(at Line) {
	if m.Changes++; m.Watcher != nil {
		m.Watcher.Changed(at)
	}
}

// Bytes estimates the memory in use.
func (m *Memory) Bytes() int64 {
	perLine := unsafe.Sizeof(line{}) + 2*unsafe.Sizeof(Copy{})
	n := m.pagesMade*pageLines*int(perLine) + len(m.blocks.users)*LineSize
	if m.history != nil {
		n += (m.pagesMade*pageLines + cap(m.trail)) * int(unsafe.Sizeof(undo{}))
	}
	return int64(n)
}
