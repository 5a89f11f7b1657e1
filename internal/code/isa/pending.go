package isa

import (
	"encoding/binary"
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// A load reaches its registers only at its wait. Until then they hold zero, and to touch them is an early use.

// A load is an access whose result is on its way. Its site is 0 if the tag is free, and else the instruction's plus one.
type load struct {
	site int
	from *routine
	// lanes are those that the machine serves. The wave has itself read data for those in held. If the machine serves a
	// scalar load, held marks the words that the wave's own stores cover.
	lanes, held uint64
	data        []byte
	path        gpu.Path
	usedEarly   bool
}

func (p *load) instr() *instr { return &p.from.instrs[p.site-1] }

// A touch is some bits of neighbouring registers that an instruction reads or writes.
type touch struct {
	reg, count int16
	bits       uint32
	writes     bool
}

func touchOf(o operand, count int, writes bool) touch {
	return touch{int16(o.reg), int16(count), o.sel.mask(), writes}
}

func (s selector) mask() uint32 { return uint32(s.insert(0, 1<<32-1)) }

func (t touch) overlaps(u touch) bool {
	return t.reg < u.reg+u.count && u.reg < t.reg+t.count && t.bits&u.bits != 0
}

// digest has a bit for each register, which others share. Touches whose digests do not meet do not overlap.
func (t touch) digest() (d uint64) {
	const forScalars = 24
	for reg := t.reg; reg < t.reg+t.count; reg++ {
		d |= 1 << choose(reg < firstVGPR, reg%forScalars, forScalars+reg%(64-forScalars))
	}
	return d
}

// hazards is what an instruction has to do with pending loads.
type hazards struct {
	touched  uint64 // the digest of touches
	touches  []touch
	anyLanes bool // it touches lanes that are off

	// result is where a load goes, and follows has a bit for each path whose earlier loads return before it.
	result  touch
	fills   uint64 // the digest of result
	follows uint8
}

// touch notes an operand.
func (d *decoder) touch(o operand, count int, writes bool) {
	if o.kind == register && o.reg != null && d.fault == "" {
		t := touchOf(o, count, writes)
		d.in.touches, d.in.touched = append(d.in.touches, t), d.in.touched|t.digest()
	}
}

// noteResult completes the hazards of an access.
func (d *decoder) noteResult(a *access) {
	in := d.in
	for i := range in.touches {
		if t := &in.touches[i]; t.writes || a.kind == gpu.Store && int(t.reg) == a.data[0].reg {
			t.bits = a.half.mask()
		}
		if t := in.touches[i]; t.writes {
			in.result, in.fills = t, t.digest()
		}
	}
	switch {
	case a.flat:
		in.follows = 1<<gpu.Vector | 1<<gpu.LDS
	case a.template.Path != gpu.Scalar:
		in.follows = 1 << a.template.Path
	}
}

// usesEarly gives an EarlyUse for the first pending load whose registers an instruction touches, once for each load.
func (w *wave) usesEarly(in *instr, op *gpu.Op) bool {
	if w.served != 0 {
		return false // its first half has been judged
	}
	w.awaited = 0
	early := -1
	for tag := range w.pending {
		if p := &w.pending[tag]; p.site != 0 && !p.usedEarly {
			from := p.instr()
			if w.awaited |= from.fills; early < 0 && in.touched&from.fills != 0 && w.collides(in, from.result, p) {
				early = tag
			}
		}
	}
	if early < 0 {
		return false
	}
	w.pending[early].usedEarly = true
	return issue(op, &gpu.Op{Kind: gpu.EarlyUse, Site: in.site, Unit: w.pending[early].instr().site})
}

func (w *wave) collides(in *instr, result touch, p *load) bool {
	if p.path != gpu.Scalar && !in.anyLanes && (p.lanes|p.held)&w.exec() == 0 {
		return false
	}
	for _, t := range in.touches {
		if t.overlaps(result) && (!t.writes || in.follows>>p.path&1 == 0) {
			return true
		}
	}
	return false
}

// expect returns a tag for the result of the instruction that is being executed.
func (w *wave) expect(mask uint64) int {
	tag := 0
	for tag < len(w.pending) && w.pending[tag].site != 0 {
		tag++
	}
	if tag == len(w.pending) {
		w.pending = slices.Grow(w.pending, 1)[:tag+1]
	}
	p := &w.pending[tag]
	*p = load{site: w.pc, from: w.routine, lanes: mask, data: p.data[:0]}
	w.awaited |= w.instrs[w.pc-1].fills
	return tag
}

// await makes a load pending for some lanes that the machine serves, and for others whose bytes are in w.own.
func (a *access) await(w *wave, path gpu.Path, lanes, held uint64) (tag int) {
	if in := &w.instrs[w.pc-1]; in.fills&w.awaited != 0 {
		w.makeWay(in.result)
	}
	a.clear(w, lanes|held) // what the registers held until now must not tell two turns of a spin apart
	tag = w.expect(lanes)
	p := &w.pending[tag]
	if p.path, p.held = path, held; held != 0 {
		p.data, w.own = w.own, p.data
	}
	return tag
}

// makeWay writes what the wave holds for registers that a later load fills too, as a wait may deliver that one first.
func (w *wave) makeWay(later touch) {
	for tag := range w.pending {
		if p := &w.pending[tag]; p.site != 0 && p.path != gpu.Scalar && len(p.data) > 0 && p.instr().result.overlaps(later) {
			p.instr().deliver(w, p.held, p.data)
			p.data = p.data[:0]
		}
	}
}

// Deliver writes a result to its registers.
func (w *wave) Deliver(tag int, data []byte) {
	if tag == limitTag {
		w.answer(data[0] != 0)
		return
	}
	p := &w.pending[tag]
	in := p.instr()
	if p.lanes != 0 || p.held == 0 {
		in.deliver(w, p.lanes, data)
	}
	switch {
	case len(p.data) == 0:
	case p.path == gpu.Scalar && p.lanes != 0:
		words := p.data
		eachLane(p.held, func(i int) { w.scalar[int(in.result.reg)+i], words = binary.LittleEndian.Uint32(words), words[4:] })
	default:
		in.deliver(w, p.held, p.data)
	}
	*p = load{data: p.data[:0]}
	for len(w.pending) > 0 && w.pending[len(w.pending)-1].site == 0 {
		w.pending = w.pending[:len(w.pending)-1]
	}
	if len(w.pending) == 0 {
		w.awaited = 0
	}
}

// passScalar delivers the scalar loads that needed no machine, and reports whether that has scalar accesses to wait for.
func (w *wave) passScalar() bool {
	for tag := 0; tag < len(w.pending); tag++ {
		if p := &w.pending[tag]; p.site != 0 && p.path == gpu.Scalar && p.lanes == 0 {
			w.Deliver(tag, nil)
		}
	}
	waits := w.counters.scalar
	w.counters.scalar = false
	return waits
}
