package memmodel

// Write is bytes on their way through an HDP.
type Write struct {
	Line Line
	Mask Mask
	Data Bytes
	Tag  uint64 // the sender's name for it, or 0 for a write-back; no part of the state
	from Cache
}

// Queued returns the writes in an HDP, oldest first. The caller must not change or keep them.
func (m *Memory) Queued(h HDP) []Write { return m.hdps[h] }

// Drain lands the i-th write of an HDP.
func (m *Memory) Drain(h HDP, i int) {
	w := &m.hdps[h][i]
	m.land(m.open(w.Line), w.Mask, &w.Data, w.from)
	m.close(w.Line)
	m.hdps[h] = append(m.hdps[h][:i], m.hdps[h][i+1:]...)
}

func (m *Memory) send(l *line, via HDP, w Write) {
	if via == NoHDP {
		m.land(l, w.Mask, &w.Data, w.from)
	} else {
		m.hdps[via] = append(m.hdps[via], w)
	}
}

// land writes the home, and probes the other L2s. Nothing probes an L1 or an NC line.
func (m *Memory) land(l *line, mask Mask, data *Bytes, from Cache) {
	m.pull(l, from)
	if !mask.Equal(&l.home, data) {
		m.Changes++
	}
	mask.Copy(&l.home, data)
	for i := range l.copies {
		if c := &l.copies[i]; c.Cache != from && (c.MType == RW || c.MType == CC) {
			c.Valid = false
		}
	}
}

func (c *Copy) pulledBy(asker Cache) bool { return c.pulled && c.Cache != asker && !c.Dirty.Empty() }

func (l *line) pulls(asker Cache) bool {
	for i := range l.copies {
		if l.copies[i].pulledBy(asker) {
			return true
		}
	}
	return false
}

// pull writes back the dirty bytes that hardware keeps coherent for the asker.
func (m *Memory) pull(l *line, asker Cache) {
	for i := range l.copies {
		if c := &l.copies[i]; c.pulledBy(asker) {
			m.clean(l, 0, c, NoHDP)
		}
	}
}

// clean writes a copy's dirty bytes back. A line that was only ever partly written leaves nothing to hit.
func (m *Memory) clean(l *line, at Line, c *Copy, via HDP) {
	dirty := c.Dirty
	if dirty.Empty() {
		return
	}
	c.Dirty, c.Valid = Mask{}, c.Valid || dirty == Whole()
	m.send(l, via, Write{Line: at, Mask: dirty, Data: c.Data, from: c.Cache})
}

// Evict drops a line from a cache, writing back its dirty bytes.
func (m *Memory) Evict(at Line, cache Cache) {
	l := m.open(at)
	c := l.find(cache)
	m.clean(l, at, c, c.Via)
	c.Valid = false
	m.close(at)
	m.Changes++
}

// Writeback cleans every dirty line of an L2. The lines stay.
func (m *Memory) Writeback(l2 Cache) {
	for at := m.nextIn(l2, 0); at >= 0; at = m.nextIn(l2, at+1) {
		if !m.Find(at, l2).Dirty.Empty() {
			l := m.open(at)
			c := l.find(l2)
			m.clean(l, at, c, c.Via)
			m.close(at)
		}
	}
}

// Invalidate drops the clean bytes that no probe keeps fresh: all of an L1, and an L2's NC lines.
func (m *Memory) Invalidate(cache Cache) {
	for at := m.nextIn(cache, 0); at >= 0 && m.Invalidates(cache); at = m.nextIn(cache, at+1) {
		if m.Find(at, cache).unprobed() {
			m.open(at).find(cache).Valid = false
			m.close(at)
		}
	}
}

// Invalidates reports whether Invalidate would drop anything.
func (m *Memory) Invalidates(cache Cache) bool { return cache != NoCache && m.loose[cache] > 0 }

func (c *Copy) unprobed() bool { return c.Valid && (c.MType == UC || c.MType == NC) }

// nextIn returns the first line from at on that a cache holds, or -1.
func (m *Memory) nextIn(cache Cache, at Line) Line {
	if !m.Holds(cache) {
		return -1
	}
	for at = m.NextCached(at); at >= 0 && m.Find(at, cache) == nil; {
		at = m.NextCached(at + 1)
	}
	return at
}
