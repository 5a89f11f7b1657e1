package memory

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
	l := m.line(a.Line)
	if !a.MissL1 && l.first(a.L1) != nil {
		return InL1
	}
	if c := l.second(a.L2); c != nil && c.Valid && !a.Bypass {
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
	l := m.line(a.Line)
	if len(l.copies) == 0 && !a.Fills() {
		return l.home.Data
	}
	first, second := l.first(a.L1), l.second(a.L2)
	switch {
	case !a.MissL1 && first != nil:
		return first.Data
	case !a.MissL1 || first != nil || l.pulls(a.L2):
		return nil
	case second == nil && (a.Bypass || a.Transient || a.Stream):
		return l.home.Data
	case second != nil && second.Valid && !a.Bypass && !a.Stream:
		return second.Data
	}
	return nil
}

// Preview returns what a load would read, and changes nothing.
func (m *Memory) Preview(a *Access) Bytes {
	l := m.line(a.Line)
	if c := l.first(a.L1); c != nil && !a.MissL1 {
		return *c.Data
	}
	own := l.second(a.L2)
	if own != nil && own.Valid && !a.Bypass && !l.pulls(a.L2) {
		return *own.Data
	}
	data := *l.home.Data
	for i := range l.l2s {
		if c := &l.copies[i]; c.pulledBy(a.L2) {
			c.Dirty.Copy(&data, c.Data)
		}
	}
	if own != nil {
		own.Dirty.Copy(&data, own.Data)
	}
	return data
}

// Load returns the whole line as the access sees it. The caller must not change it, nor keep it past the next change.
func (m *Memory) Load(a *Access) *Bytes {
	if data := m.Peek(a); data != nil {
		return data
	}
	l := m.open(a.Line)
	m.enter(l, a)
	from := l.home
	switch {
	case a.Bypass:
		m.leaveL2(l, a, NoHDP)
		from = l.home
	case a.Transient && l.second(a.L2) == nil:
	default:
		c := m.fill(l, a)
		from = c.block
		m.mark(a.Line, c, !a.Stream, c.Dirty)
	}
	if !a.Bypass && !a.MissL1 {
		m.addFirst(l, a, from)
	}
	m.close(l, a.Line)
	return from.Data
}

// Store does a store's work in the caches, and reports whether the bytes go on to the home. If so, Send them.
func (m *Memory) Store(a *Access, data *Bytes) (onward bool) {
	if len(m.line(a.Line).copies) == 0 && !a.Dirties() {
		return true
	}
	l := m.open(a.Line)
	m.enter(l, a)
	if c := l.first(a.L1); c != nil && !a.MissL1 {
		m.blocks.write(&c.block, a.Mask, data)
	}
	switch c := l.second(a.L2); {
	case a.Bypass:
		m.leaveL2(l, a, a.Via)
	case a.Dirties():
		m.dirty(l, a, data)
	case c != nil:
		m.blocks.write(&c.block, a.Mask, data)
	}
	m.close(l, a.Line)
	return !a.Dirties()
}

// Send takes bytes that have left L2 to their home, or into its HDP. The tag comes back in Write.
func (m *Memory) Send(a *Access, data *Bytes, tag uint64) {
	l := m.open(a.Line)
	m.send(l, a.Line, a.Via, a.Mask, data, a.L2, tag)
	m.close(l, a.Line)
}

// Update ends a read-modify-write, straight after its Load. The access misses L1, and bypasses L2 unless it can
// leave dirty bytes there. It never enters an HDP: a PCIe atomic is not posted.
func (m *Memory) Update(a *Access, data *Bytes) {
	l := m.open(a.Line)
	if a.Bypass {
		m.land(l, a.Line, a.Mask, data, a.L2)
	} else {
		m.dirty(l, a, data)
	}
	m.close(l, a.Line)
}

// Warm puts a line in every cache on the path that could hold it, unless it is there.
func (m *Memory) Warm(a *Access) {
	if a.Bypass || m.Level(a) == InL1 {
		return
	}
	l := m.open(a.Line)
	m.addFirst(l, a, m.fill(l, a).block)
	m.close(l, a.Line)
}

// enter does what any access does that gets past L1.
func (m *Memory) enter(l *line, a *Access) {
	if a.MissL1 {
		m.dropFirst(l, a.Line, a.L1)
	}
	m.pull(l, a.Line, a.L2)
}

func (m *Memory) leaveL2(l *line, a *Access, via HDP) {
	if c := l.second(a.L2); c != nil {
		m.clean(l, a.Line, c, via)
		m.mark(a.Line, c, false, Mask{})
	}
}

// fill completes the L2's copy from the home, under its dirty bytes.
func (m *Memory) fill(l *line, a *Access) *Copy {
	c := m.addSecond(l, a)
	switch {
	case c.Valid:
	case c.Dirty.Empty():
		m.blocks.replace(&c.block, l.home)
	default:
		m.blocks.write(&c.block, Whole().Without(c.Dirty), l.home.Data)
	}
	m.mark(a.Line, c, true, c.Dirty)
	return c
}

// dirty leaves bytes in L2. A write miss fetches nothing.
func (m *Memory) dirty(l *line, a *Access, data *Bytes) {
	c := m.addSecond(l, a)
	changes := !a.Mask.Without(c.Dirty).Empty() || !a.Mask.Equal(c.Data, data)
	m.blocks.write(&c.block, a.Mask, data)
	m.mark(a.Line, c, c.Valid, c.Dirty.Or(a.Mask))
	if changes {
		m.changed(a.Line)
	}
	for i := 0; a.Pulled && i < int(l.l2s); i++ {
		if other := &l.copies[i]; other != c && other.MType == RW {
			m.mark(a.Line, other, false, other.Dirty)
		}
	}
}
