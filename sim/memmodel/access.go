package memmodel

// Access is the path of one piece: some bytes of one line, from one agent.
// Hosts, SDMA engines and NICs have no caches, and set Bypass and MissL1.
type Access struct {
	Line   Line
	Mask   Mask
	L1, L2 Cache
	Via    HDP
	MType  MType
	Bypass bool // goes round L2
	MissL1 bool
	Stream bool // a load that drops its clean line from L2 afterwards
	Pulled bool // anyone's access writes back the dirty bytes that this one leaves (gfx1250's RW)
	// Transient leaves no clean bytes in L2. That changes nothing if they are probed on every write of the home.
	Transient bool
}

// Dirties reports whether a store on this path stays in L2.
func (a *Access) Dirties() bool { return !a.Bypass && a.MType != CC }

// Fills reports whether a load on this path may leave a clean copy, or hit one.
func (a *Access) Fills() bool { return !a.MissL1 || !a.Bypass && !a.Transient }

// Level is where a load finds its line.
type Level uint8

// The levels.
const (
	InL1 Level = iota
	InL2
	AtHome
)

// Level returns where a load would find its line now.
func (m *Memory) Level(a *Access) Level {
	l := m.lines[a.Line]
	if len(l.copies) == 0 {
		return AtHome
	}
	if !a.MissL1 && l.find(a.L1) != nil {
		return InL1
	}
	if c := l.find(a.L2); c != nil && c.Valid && !a.Bypass {
		return InL2
	}
	return AtHome
}

// Waits reports whether a read must wait for an HDP to empty: on PCIe, reads do not pass writes.
func (m *Memory) Waits(a *Access) bool {
	return a.Via != NoHDP && len(m.hdps[a.Via]) > 0 && m.Level(a) == AtHome
}

// Peek returns the line that a load would read, or nil if the load would change a cache.
func (m *Memory) Peek(a *Access) *Bytes {
	l := m.lines[a.Line]
	if len(l.copies) == 0 && !a.Fills() {
		return &l.home
	}
	first, second := l.find(a.L1), l.find(a.L2)
	switch {
	case !a.MissL1 && first != nil:
		return &first.Data
	case !a.MissL1 || first != nil || l.pulls(a.L2):
		return nil
	case second == nil && (a.Bypass || a.Transient || a.Stream):
		return &l.home
	case second != nil && second.Valid && !a.Bypass && !a.Stream:
		return &second.Data
	}
	return nil
}

// Load reads the whole line as the access sees it.
func (m *Memory) Load(a *Access, into *Bytes) {
	if data := m.Peek(a); data != nil {
		*into = *data
		return
	}
	l := m.open(a.Line)
	defer m.close(a.Line)
	m.enter(l, a)
	if a.Bypass {
		m.leaveL2(l, a, NoHDP)
		*into = l.home
		return
	}
	c := l.fill(a)
	*into = c.Data
	c.Valid = !a.Stream
	if !a.MissL1 {
		l.copies = append(l.copies, Copy{Cache: a.L1, Via: NoHDP, Valid: true, Data: *into})
	}
}

// Store does a store's work in the caches, and reports whether the bytes go on to the home. If so, Send them.
func (m *Memory) Store(a *Access, data *Bytes) (onward bool) {
	if len(m.lines[a.Line].copies) == 0 && !a.Dirties() {
		return true
	}
	l := m.open(a.Line)
	defer m.close(a.Line)
	m.enter(l, a)
	if a.Bypass {
		m.leaveL2(l, a, a.Via)
		return true
	}
	if c := l.find(a.L1); c != nil && !a.MissL1 {
		a.Mask.Copy(&c.Data, data)
	}
	if a.Dirties() {
		m.dirty(l, a, data)
		return false
	}
	if c := l.find(a.L2); c != nil {
		a.Mask.Copy(&c.Data, data)
	}
	return true
}

// Send takes bytes that have left L2 to their home, or into its HDP. The tag comes back in Write.
func (m *Memory) Send(a *Access, data *Bytes, tag uint64) {
	m.send(m.open(a.Line), a.Via, Write{Line: a.Line, Mask: a.Mask, Data: *data, Tag: tag, from: a.L2})
	m.close(a.Line)
}

// Update ends a read-modify-write, straight after its Load. The access misses L1, and bypasses L2 unless it can
// leave dirty bytes there. It never enters an HDP: a PCIe atomic is not posted.
func (m *Memory) Update(a *Access, data *Bytes) {
	l := m.open(a.Line)
	if a.Bypass {
		m.land(l, a.Mask, data, a.L2)
	} else {
		m.dirty(l, a, data)
	}
	m.close(a.Line)
}

// Warm puts a line in every cache on the path that could hold it, unless it is there.
func (m *Memory) Warm(a *Access) {
	if a.Bypass || m.Level(a) == InL1 {
		return
	}
	l := m.open(a.Line)
	data := l.fill(a).Data
	l.copies = append(l.copies, Copy{Cache: a.L1, Via: NoHDP, Valid: true, Data: data})
	m.close(a.Line)
}

// enter does what any access does that gets past L1.
func (m *Memory) enter(l *line, a *Access) {
	if c := l.find(a.L1); c != nil && a.MissL1 {
		c.Valid = false
	}
	m.pull(l, a.L2)
}

func (m *Memory) leaveL2(l *line, a *Access, via HDP) {
	if c := l.find(a.L2); c != nil {
		m.clean(l, a.Line, c, via)
		c.Valid = false
	}
}

func (l *line) allocate(a *Access) *Copy {
	if c := l.find(a.L2); c != nil {
		return c
	}
	l.copies = append(l.copies, Copy{Cache: a.L2, Via: a.Via, MType: a.MType, pulled: a.Pulled, transient: a.Transient})
	return &l.copies[len(l.copies)-1]
}

// fill completes the L2's copy from the home, under its dirty bytes.
func (l *line) fill(a *Access) *Copy {
	c := l.allocate(a)
	if !c.Valid {
		Whole().Without(c.Dirty).Copy(&c.Data, &l.home)
		c.Valid = true
	}
	return c
}

// dirty leaves bytes in L2. A write miss fetches nothing.
func (m *Memory) dirty(l *line, a *Access, data *Bytes) {
	c := l.allocate(a)
	if !a.Mask.Without(c.Dirty).Empty() || !a.Mask.Equal(&c.Data, data) {
		m.Changes++
	}
	a.Mask.Copy(&c.Data, data)
	c.Dirty = c.Dirty.Or(a.Mask)
	if !a.Pulled {
		return
	}
	for i := range l.copies {
		if other := &l.copies[i]; other != c && other.MType == RW {
			other.Valid = false
		}
	}
}
