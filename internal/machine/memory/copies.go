package memory

import (
	"math/bits"
	"slices"
)

// Copy is a line as one cache holds it.
type Copy struct {
	block
	Dirty Mask
	Cache Cache
	Via   HDP   // what a write-back passes through
	MType MType // UC in a first-level cache, which nothing probes
	Valid bool  // the bytes that are not dirty are present

	pulled, transient bool // as in the Access that made it
}

func (c *Copy) unprobed() bool { return c.Valid && (c.MType == UC || c.MType == NC) }

// census is what one cache holds, so that a write-back or an invalidate visits only the lines that it acts on.
type census struct {
	held         int32
	dirty, loose lineSet // loose lines are those that an invalidate drops
}

// A lineSet lists every line that is in it, and some that have left. count is exact.
type lineSet struct {
	lines []Line
	count int
}

func (s *lineSet) update(at Line, was, is bool) {
	if is && !was {
		s.count++
		s.lines = append(s.lines, at)
	} else if was && !is {
		s.count--
	}
}

// prune leaves exactly the members, in order.
func (s *lineSet) prune(member func(Line) bool) {
	if s.count == 0 {
		s.lines = s.lines[:0]
		return
	}
	slices.Sort(s.lines)
	if len(s.lines) > s.count {
		s.lines = slices.DeleteFunc(slices.Compact(s.lines), func(at Line) bool { return !member(at) })
	}
}

func (s *lineSet) bloated() bool { return len(s.lines) > 2*s.count+256 }

// Dirty returns the dirty lines of a cache, in order. The list is good until a line becomes dirty.
func (m *Memory) Dirty(cache Cache) []Line {
	dirty := &m.caches[cache].dirty
	dirty.prune(func(at Line) bool {
		c := m.line(at).second(cache)
		return c != nil && !c.Dirty.Empty()
	})
	return dirty.lines
}

// DirtyLines counts the dirty lines of a cache.
func (m *Memory) DirtyLines(cache Cache) int { return m.caches[cache].dirty.count }

// mark sets a copy's state, and keeps its cache's census.
func (m *Memory) mark(at Line, c *Copy, valid bool, dirty Mask) {
	of, wasLoose, wasDirty := &m.caches[c.Cache], c.unprobed(), !c.Dirty.Empty()
	c.Valid, c.Dirty = valid, dirty
	of.loose.update(at, wasLoose, c.unprobed())
	of.dirty.update(at, wasDirty, !dirty.Empty())
}

// count adds a whole copy to its cache's census, or takes it off.
func (m *Memory) count(at Line, c *Copy, in bool) {
	of := &m.caches[c.Cache]
	of.loose.update(at, !in && c.unprobed(), in && c.unprobed())
	of.dirty.update(at, !in && !c.Dirty.Empty(), in && !c.Dirty.Empty())
	if in {
		of.held++
	} else {
		of.held--
	}
}

// sweep bounds a cache's lists. No line may be open.
func (m *Memory) sweep(cache Cache) {
	of := &m.caches[cache]
	if of.dirty.bloated() {
		m.Dirty(cache)
	}
	if of.loose.bloated() {
		of.loose.prune(func(at Line) bool {
			c := m.Find(at, cache)
			return c != nil && c.unprobed()
		})
	}
}

// Tidy frees what the memory has no more use for. Call it now and then, between accesses.
func (m *Memory) Tidy() {
	for c := range m.caches {
		m.sweep(Cache(c))
	}
}

// second returns an L2's copy, or nil.
func (l *line) second(cache Cache) *Copy {
	for i := range l.l2s {
		if l.copies[i].Cache == cache {
			return &l.copies[i]
		}
	}
	return nil
}

// seek returns where a first-level cache's copy is, or would go.
func (l *line) seek(cache Cache) (int, bool) {
	low, high := int(l.l2s), len(l.copies)
	for low < high {
		if mid := (low + high) / 2; l.copies[mid].Cache < cache {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low, low < len(l.copies) && l.copies[low].Cache == cache
}

// first returns a first-level cache's copy, or nil.
func (l *line) first(cache Cache) *Copy {
	if i, ok := l.seek(cache); ok {
		return &l.copies[i]
	}
	return nil
}

func (m *Memory) insert(l *line, at Line, i int, c Copy) *Copy {
	if n := len(l.copies); n == cap(l.copies) {
		l.copies = m.regrow(l.copies)
	}
	l.copies = slices.Insert(l.copies, i, c)
	m.count(at, &l.copies[i], true)
	return &l.copies[i]
}

// regrow doubles the room of a list of copies, and keeps the old room for another line.
func (m *Memory) regrow(old []Copy) (grown []Copy) {
	class := bits.Len(uint(cap(old)))
	if spare := m.spareCopies[class]; len(spare) > 0 {
		grown, m.spareCopies[class] = spare[len(spare)-1], spare[:len(spare)-1]
	} else {
		grown = m.copies.Take(1<<class, slabSize)
	}
	grown = append(grown[:0], old...)
	if class > 0 {
		m.spareCopies[class-1] = append(m.spareCopies[class-1], old)
	}
	return grown
}

func (m *Memory) remove(l *line, at Line, i int) {
	m.count(at, &l.copies[i], false)
	m.blocks.drop(l.copies[i].block)
	l.copies = append(l.copies[:i], l.copies[i+1:]...)
}

// addSecond returns the copy in an access's L2, which is empty if it is new.
func (m *Memory) addSecond(l *line, a *Access) *Copy {
	if c := l.second(a.L2); c != nil {
		return c
	}
	l.l2s++
	return m.insert(l, a.Line, int(l.l2s-1), Copy{
		block: block{Data: &m.zero}, Cache: a.L2, Via: a.Via, MType: a.MType, pulled: a.Pulled, transient: a.Transient,
	})
}

func (m *Memory) addFirst(l *line, a *Access, content block) {
	i, _ := l.seek(a.L1)
	m.insert(l, a.Line, i, Copy{block: m.blocks.share(content), Cache: a.L1, Via: NoHDP, Valid: true})
}

func (m *Memory) dropFirst(l *line, at Line, cache Cache) {
	if i, ok := l.seek(cache); ok {
		m.remove(l, at, i)
	}
}
