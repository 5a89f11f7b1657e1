package memory

import (
	"cmp"
	"slices"
)

// Write is bytes on their way through an HDP. It does not change once it is there.
type Write struct {
	Line Line
	Mask Mask
	Data Bytes
	Tag  uint64 // the sender's name for it, or 0 for a write-back; no part of the state

	from   Cache
	ticket int32
}

// Ticket numbers the writes that have entered an HDP, in that order.
func Ticket(w *Write) int32 { return w.ticket }

// Queued returns the writes in an HDP, oldest first. The caller must not change or keep the list.
func (m *Memory) Queued(h HDP) []*Write { return m.hdps[h] }

// FindQueued returns the place in an HDP of the write with a ticket.
func (m *Memory) FindQueued(h HDP, ticket int32) (int, bool) {
	return slices.BinarySearchFunc(m.hdps[h], ticket, func(w *Write, t int32) int { return cmp.Compare(w.ticket, t) })
}

// QueuedFor counts the writes to a line that are in an HDP.
func (m *Memory) QueuedFor(at Line) int { return int(m.line(at).queued) }

// Drain lands the i-th write of an HDP.
func (m *Memory) Drain(h HDP, i int) {
	queue := m.hdps[h]
	w := queue[i]
	if i < len(queue)/2 {
		copy(queue[1:], queue[:i])
		m.hdps[h] = queue[1:]
	} else {
		m.hdps[h] = slices.Delete(queue, i, i+1)
	}
	l := m.open(w.Line)
	l.queued--
	m.land(l, w.Line, w.Mask, &w.Data, w.from)
	m.close(l, w.Line)
}

func (m *Memory) send(l *line, at Line, via HDP, mask Mask, data *Bytes, from Cache, tag uint64) {
	if via == NoHDP {
		m.land(l, at, mask, data, from)
		return
	}
	m.tickets++
	l.queued++
	w := &m.writes.Take(1, slabSize)[0]
	*w = Write{Line: at, Mask: mask, Data: *data, Tag: tag, from: from, ticket: m.tickets}
	m.hdps[via] = append(m.hdps[via], w)
	if m.Watcher != nil {
		m.Watcher.Entered(via, w)
	}
}

// land writes the home, and probes the other L2s. Nothing probes an L1 or an NC line.
func (m *Memory) land(l *line, at Line, mask Mask, data *Bytes, from Cache) {
	m.pull(l, at, from)
	if !mask.Equal(l.home.Data, data) {
		m.blocks.write(&l.home, mask, data)
		m.changed(at)
	}
	for i := range l.l2s {
		if c := &l.copies[i]; c.Cache != from && (c.MType == RW || c.MType == CC) {
			m.mark(at, c, false, c.Dirty)
		}
	}
}

func (c *Copy) pulledBy(asker Cache) bool { return c.pulled && c.Cache != asker && !c.Dirty.Empty() }

func (l *line) pulls(asker Cache) bool {
	for i := range l.l2s {
		if l.copies[i].pulledBy(asker) {
			return true
		}
	}
	return false
}

// pull writes back the dirty bytes that hardware keeps coherent for the asker.
func (m *Memory) pull(l *line, at Line, asker Cache) {
	for i := range l.l2s {
		if c := &l.copies[i]; c.pulledBy(asker) {
			m.clean(l, at, c, NoHDP)
		}
	}
}

// clean writes a copy's dirty bytes back. A line that was only ever partly written leaves nothing to hit.
func (m *Memory) clean(l *line, at Line, c *Copy, via HDP) {
	dirty := c.Dirty
	if dirty.Empty() {
		return
	}
	if m.Watcher != nil {
		m.Watcher.Cleaned(at, c, via)
	}
	m.mark(at, c, c.Valid || dirty == Whole(), Mask{})
	m.send(l, at, via, dirty, c.Data, c.Cache, 0)
}

// Evict drops a line from a cache, writing back its dirty bytes.
func (m *Memory) Evict(at Line, cache Cache) {
	l := m.open(at)
	if c := l.second(cache); c != nil {
		m.clean(l, at, c, c.Via)
		m.mark(at, c, false, Mask{})
	}
	m.dropFirst(l, at, cache)
	m.close(l, at)
	m.changed(at)
}

// Writeback cleans every dirty line of an L2. The lines stay.
func (m *Memory) Writeback(l2 Cache) {
	for _, at := range m.Dirty(l2) {
		l := m.open(at)
		if c := l.second(l2); c != nil {
			m.clean(l, at, c, c.Via)
		}
		m.close(l, at)
	}
}

// Invalidate drops the clean bytes that no probe keeps fresh: all of an L1, and an L2's NC lines.
func (m *Memory) Invalidate(cache Cache) {
	if !m.Invalidates(cache) {
		return
	}
	loose := &m.caches[cache].loose
	for _, at := range loose.lines {
		if c := m.Find(at, cache); c == nil || !c.unprobed() {
			continue
		}
		l := m.open(at)
		if c := l.second(cache); c != nil {
			m.mark(at, c, false, c.Dirty)
		}
		m.dropFirst(l, at, cache)
		m.close(l, at)
	}
	loose.lines = loose.lines[:0]
}

// Invalidates reports whether Invalidate would drop anything.
func (m *Memory) Invalidates(cache Cache) bool {
	return cache != NoCache && m.caches[cache].loose.count > 0
}
