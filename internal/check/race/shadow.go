package race

import (
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
	"github.com/collsim/collsim/internal/slab"
)

// A way is how an access reaches one line.
type way struct {
	via   int16 // an HDP
	mtype memory.MType
	path  gpu.Path
	tear  uint8
	flags wayFlags
}

type wayFlags uint16

const (
	reads wayFlags = 1 << iota
	writes
	polls
	bypasses
	missesL1
	dirties
	pulled
	postable
	// superseded marks a write that a later one has replaced without coming after it.
	superseded
)

// unqueued is the path of a device's access, and of a load's write into LDS. Nothing keeps its order with those.
const unqueued gpu.Path = 255

func (w way) is(f wayFlags) bool { return w.flags&f != 0 }

func flagIf(f wayFlags, on bool) wayFlags {
	if on {
		return f
	}
	return 0
}

func wayOf(a *memory.Access, path gpu.Path, does wayFlags) way {
	does |= flagIf(bypasses, a.Bypass) | flagIf(missesL1, a.MissL1) | flagIf(pulled, a.Pulled) | flagIf(dirties, does&writes != 0 && a.Dirties())
	return way{via: int16(a.Via), mtype: a.MType, path: path, flags: does}
}

// A mark is what one access did to some bytes of a line. Bytes that are alike share one.
type mark struct {
	mask memory.Mask
	by   *access
	way
}

// A shadow is a line's last writes, the reads since, and where its values came from.
type shadow struct {
	writes, reads []mark
	values        []value
}

const pageLines = 32

type shadows struct {
	pages  []*[pageLines]shadow
	marks  slab.Of[mark]
	values slab.Of[value]
}

func (s *shadows) of(line memory.Line) *shadow {
	page := &s.pages[uint32(line)/pageLines]
	if *page == nil {
		*page = new([pageLines]shadow)
	}
	return &(*page)[uint32(line)%pageLines]
}

func (s *shadows) forget(first, end memory.Line) {
	for at := first; at < end; {
		number := at / pageLines
		next := min(end, (number+1)*pageLines)
		if page := s.pages[number]; page != nil && next-at < pageLines {
			clear(page[at%pageLines:][:next-at])
		} else {
			s.pages[number] = nil
		}
		at = next
	}
}

// slabSize is the most values in one allocation.
const slabSize = 256

// add appends to a list, which is most often the only entry.
func add[T any](s *slab.Of[T], list []T, entry T) []T {
	if cap(list) == 0 {
		list = s.Take(1, slabSize)[:0]
	}
	return append(list, entry)
}

func (s *shadows) addRead(sh *shadow, m mark) {
	const many = 16
	if n := len(sh.reads); n >= many && n == cap(sh.reads) {
		sh.reads = thin(sh.reads)
		sh.reads = slices.Grow(sh.reads, len(sh.reads))
	}
	sh.reads = add(&s.marks, sh.reads, m)
}

// thin drops the reads that a later one stands for: it is of the same bytes, and comes after the other is done.
func thin(all []mark) []mark {
	type reader struct {
		wave   *wave
		stream uint32
		mask   memory.Mask
	}
	later := map[reader]*access{}
	for i := len(all) - 1; i >= 0; i-- {
		m := &all[i]
		a, own := m.by, reader{wave: m.by.wave, mask: m.mask}
		stream := own
		if k := a.wave.kernel; k != nil {
			stream = reader{stream: k.stream, mask: m.mask}
		}
		if b, c := later[own], later[stream]; a.request == nil && (b != nil && b.knows(a.done) || c != nil && c.knowsEnd(a.wave)) {
			m.by = nil
			continue
		}
		if later[own] = a; later[stream] == nil {
			later[stream] = a
		}
	}
	return slices.DeleteFunc(all, func(m mark) bool { return m.by == nil })
}

// addWrite makes a write the last. One that it synchronises with but does not come after stays too, since which of the
// two is last is up to the schedule.
func (s *shadows) addWrite(sh *shadow, m mark) {
	const mostSuperseded = 4
	room := mostSuperseded
	for i := len(sh.writes) - 1; i >= 0; i-- {
		old := &sh.writes[i]
		if old.mask.Overlaps(m.mask) && (m.by.updates() || m.by.scope > gpu.Wavefront) && !m.by.knows(old.by.moment) {
			old.flags |= flagIf(superseded, old.mask.Without(m.mask).Empty())
			if room -= int(flagIf(1, old.is(superseded))); room >= 0 {
				continue
			}
		}
		old.mask = old.mask.Without(m.mask)
	}
	for i := range sh.reads {
		sh.reads[i].mask = sh.reads[i].mask.Without(m.mask)
	}
	empty := func(m mark) bool { return m.mask.Empty() }
	sh.reads, sh.writes = slices.DeleteFunc(sh.reads, empty), add(&s.marks, slices.DeleteFunc(sh.writes, empty), m)
}
