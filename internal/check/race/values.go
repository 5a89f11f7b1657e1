package race

import (
	"slices"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// A read that synchronises takes its order from the write whose bytes it got. With caches and HDPs that need not be the
// last, so a line keeps the values that may still be read, newest last.

type value struct {
	mark
	// data is nil if every later read gets these bytes, or newer ones.
	data   *memory.Bytes
	link   *link // of a read-modify-write
	reader *wave // that last saw it
}

// A link is a write in a chain of read-modify-writes, each of which passes on what those before it knew. Its clock is
// worked out only when someone reads the chain, which most counters' updates never see.
type link struct {
	before *link
	mark
	line            memory.Line
	chain, position uint32
	clock           *clock
}

// A source is some of the bytes that a read got, and the chain that a read-modify-write of them extends.
type source struct {
	mask memory.Mask
	link *link
}

func (a *access) publish() *clock {
	if a.published == nil {
		a.published = a.whole()
	}
	return a.published
}

// resolve gives a link, and those before it, their clocks.
func (d *Detector) resolve(last *link) *clock {
	todo := d.links[:0]
	for l := last; l != nil && l.clock == nil; l = l.before {
		todo = append(todo, l)
	}
	for _, l := range slices.Backward(todo) {
		var known *clock
		if b := l.before; b != nil {
			known, l.chain, l.position = b.clock, b.chain, b.position+1
		} else {
			l.chain, l.position = d.nextChain, 1
			d.nextChain++
		}
		by := l.by
		l.clock, l.before = join(by.clock, known).with(waveName(by.wave.Wave), by.time).with(by.wave.group.name, by.passed).with(l.chain, l.position), nil
		by.sightings = append(by.sightings, sighting{chain: l.chain, position: l.position, line: l.line, mask: l.mask, atHome: !l.is(dirties)})
	}
	d.links = todo
	return last.clock
}

// read finds the writes whose bytes a piece got, and takes order from those that it synchronises with.
func (d *Detector) read(e *machine.Event) {
	in, a := e.Instr, d.flights[e.Flight.Index]
	d.sources = d.sources[:0]
	if e.Missed || in.Copies() || !isPoll(in, e.Piece) && !a.updates() && a.scope == gpu.Wavefront {
		return
	}
	r := mark{e.Access.Mask, a, wayOf(e.Access, a.path, reads|flagIf(polls, isPoll(in, e.Piece)))}
	values, rest := d.shadows.of(e.Access.Line).values, r.mask
	for i := len(values) - 1; i >= 0 && !rest.Empty(); i-- {
		v := &values[i]
		if !v.mask.Overlaps(rest) {
			continue
		}
		got, pieces := v.match(rest, e.Data)
		if rest = rest.Without(got); got.Empty() || !r.is(polls) && !synchronise(&v.mark, &r) {
			continue
		}
		if a.updates() && v.link == nil {
			v.link = &link{mark: v.mark, line: e.Access.Line}
		}
		if d.sources = append(d.sources, source{got, v.link}); !in.Delivers() && in.Op.Flags == nil {
			continue
		}
		if v.link != nil {
			a.acquired = join(a.acquired, d.resolve(v.link))
		} else {
			a.acquired = join(a.acquired, v.by.publish())
		}
		d.sight(v, &r, e.Access.Line, pieces)
	}
	if a.updates() {
		d.before, d.sources = *e.Data, append(d.sources, source{mask: r.mask})
	}
}

// match returns those of some bytes that a read got from this value, and all of the write's pieces that they lie in.
func (v *value) match(among memory.Mask, read *memory.Bytes) (got, pieces memory.Mask) {
	for offset, size := 0, int(v.tear); offset < memory.LineSize; offset += size {
		piece := v.mask.And(memory.Range(offset, size))
		if both := piece.And(among); !both.Empty() && (v.data == nil || both.Equal(v.data, read)) {
			got, pieces = got.Or(both), pieces.Or(piece)
		}
	}
	return got, pieces
}

// sight lets a read vouch for the pieces of a write that it has seen.
func (d *Detector) sight(v *value, r *mark, line memory.Line, pieces memory.Mask) {
	w, reader := v.by, r.by
	for i := len(w.sightings) - 1; v.reader == reader.wave && i >= max(0, len(w.sightings)-4); i-- {
		if s := &w.sightings[i]; s.line == line && s.reader != nil && s.reader.wave == reader.wave && pieces.Without(s.mask).Empty() {
			return // an earlier turn of the spin has
		}
	}
	atHome := !v.is(dirties) || r.is(bypasses) || w.wave.CU.L2 != reader.wave.CU.L2
	v.reader, w.sightings = reader.wave, append(w.sightings, sighting{reader: reader, line: line, mask: pieces, atHome: atHome})
}

// write adds the value of a piece that has been performed.
func (d *Detector) write(e *machine.Event) {
	a, line := d.flights[e.Flight.Index], e.Access.Line
	m := mark{e.Access.Mask, a, wayOf(e.Access, a.path, writes)}
	m.tear = e.Piece.Tear
	sh := d.shadows.of(line)
	seenByAll := !m.is(dirties) && (m.via < 0 || a.updates()) && len(d.m.Memory.Copies(line)) == 0 && d.m.Memory.QueuedFor(line) == 0
	if !a.updates() {
		d.addValue(sh, value{mark: m}, e.Data, seenByAll)
		return
	}
	if e.Instr.Op.RMW == gpu.CompareSwap && m.mask.Equal(&d.before, e.Data) {
		return // it failed, and tells nobody anything
	}
	rest := m.mask
	for _, s := range d.sources {
		if m.mask, rest = s.mask.And(rest), rest.Without(s.mask); !m.mask.Empty() {
			l := &d.newLinks.Take(1, slabSize)[0]
			*l = link{before: s.link, mark: m, line: line}
			d.addValue(sh, value{mark: m, link: l}, e.Data, seenByAll)
		}
	}
}

func (d *Detector) addValue(sh *shadow, v value, data *memory.Bytes, seenByAll bool) {
	const mostValues = 96 // a cache may hold a line's words as they were long ago
	if seenByAll {
		for i := range sh.values {
			sh.values[i].mask = sh.values[i].mask.Without(v.mask)
		}
		sh.values = slices.DeleteFunc(sh.values, func(old value) bool { return old.mask.Empty() })
	}
	if n := len(sh.values); n > 0 && v.link == nil {
		if last := &sh.values[n-1]; last.by == v.by && last.link == nil && (last.data == nil) == seenByAll {
			if last.mask = last.mask.Or(v.mask); !seenByAll {
				v.mask.Copy(last.data, data)
			}
			return
		}
	}
	if len(sh.values) == mostValues {
		sh.values = dropHidden(sh.values)
	}
	if !seenByAll {
		v.data = &d.newData.Take(1, slabSize)[0]
		*v.data = *data
	}
	sh.values = add(&d.shadows.values, sh.values, v)
}

// dropHidden removes the oldest value that later ones have replaced entirely.
func dropHidden(values []value) []value {
	var later memory.Mask
	oldest := 0
	for i, v := range slices.Backward(values) {
		if v.mask.Without(later).Empty() {
			oldest = i
		}
		later = later.Or(v.mask)
	}
	return slices.Delete(values, oldest, oldest+1)
}
