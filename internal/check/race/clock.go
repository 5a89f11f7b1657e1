package race

// A clock maps names to times. It is a trie that never changes, so clocks share all that they have in common, and a
// join costs what differs between them. nil is the clock that is 0 everywhere.
type clock struct {
	shift uint8 // of a name's digit at this level
	kids  *[fanOut]*clock
	times *[fanOut]uint32 // at shift 0
}

const (
	digitBits = 4
	fanOut    = 1 << digitBits
)

func leaf(times [fanOut]uint32) *clock {
	n := &struct {
		clock
		all [fanOut]uint32
	}{all: times}
	n.times = &n.all
	return &n.clock
}

func branch(shift uint8, kids [fanOut]*clock) *clock {
	n := &struct {
		clock
		all [fanOut]*clock
	}{clock{shift: shift}, kids}
	n.kids = &n.all
	return &n.clock
}

func (c *clock) get(name uint32) uint32 {
	for c != nil && name>>c.shift < fanOut {
		if c.shift == 0 {
			return c.times[name]
		}
		c, name = c.kids[name>>c.shift], name&(1<<c.shift-1)
	}
	return 0
}

// with returns the clock with a name at least at a time.
func (c *clock) with(name, time uint32) *clock {
	if c.get(name) >= time {
		return c
	}
	return c.set(name, time)
}

// set relies on a child's being allowed to lie several levels down, where it holds only small names.
func (c *clock) set(name, time uint32) *clock {
	var shift uint8
	for name>>shift >= fanOut || c != nil && shift < c.shift {
		shift += digitBits
	}
	if shift == 0 {
		var times [fanOut]uint32
		if c != nil {
			times = *c.times
		}
		times[name] = time
		return leaf(times)
	}
	kids := c.kidsAt(shift)
	kids[name>>shift] = kids[name>>shift].set(name&(1<<shift-1), time)
	return branch(shift, kids)
}

func (c *clock) kidsAt(shift uint8) [fanOut]*clock {
	if c != nil && c.shift == shift {
		return *c.kids
	}
	return [fanOut]*clock{c}
}

// join returns the later of two times for each name. Where it can it returns b, or else a, so pass the newer as b.
func join(a, b *clock) *clock {
	switch {
	case a == nil || a == b:
		return b
	case b == nil:
		return a
	}
	shift := max(a.shift, b.shift)
	if shift == 0 {
		times := *a.times
		for i, t := range b.times {
			times[i] = max(times[i], t)
		}
		switch times {
		case *b.times:
			return b
		case *a.times:
			return a
		}
		return leaf(times)
	}
	kids, others, isA, isB := a.kidsAt(shift), b.kidsAt(shift), true, true
	for i, other := range others {
		if kids[i] != other {
			both := join(kids[i], other)
			kids[i], isA, isB = both, isA && both == kids[i], isB && both == other
		}
	}
	switch {
	case isB:
		return b
	case isA:
		return a
	}
	return branch(shift, kids)
}
