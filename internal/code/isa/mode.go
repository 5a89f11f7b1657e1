package isa

import "github.com/collsim/collsim/internal/machine/gpu"

// A mode is a wave's MODE register (CDNA4 ISA guide, 3.5). It is kept among the scalar registers, so a state has it
// wherever it may still be read.
type mode uint32

const (
	modeRegister = scc + 1

	roundingModes mode = 0xf
	denormalModes mode = 0xf0
	clampsNaN     mode = 1 << 8 // gfx9 only, as is the next
	ieee          mode = 1 << 9
	saturatesF16  mode = 1 << 23
	replays       mode = 1 << 25 // clang sets it for gfx1250's page faults

	// usualMode is the one that formulas and loops compute.
	usualMode = denormalModes | clampsNaN | ieee
)

type rounding uint8

const (
	nearest rounding = iota
	upward
	downward
	towardZero
)

// place is where a type's two bits lie in the fields for rounding and for denormals.
func place(t valueType) int { return choose(t == f32, 0, 2) }

func roundingBits(t valueType) mode { return 3 << place(t) }

// keepsInputs is the bit without which denormal sources count as zero. Integers have none.
func keepsInputs(t valueType) mode { return choose(t.isFloat(), mode(0x10)<<place(t), 0) }

func keepsResults(t valueType) mode { return keepsInputs(t) << 1 }

func (m mode) rounding(t valueType) rounding { return rounding(m >> place(t) & 3) }

// differs reports whether any of some bits is not as usual.
func (m mode) differs(bits mode) bool { return (m^usualMode)&bits != 0 }

func (m mode) input(t valueType, x uint64) uint64 {
	if m.differs(keepsInputs(t)) {
		return t.flush(x)
	}
	return x
}

func (m mode) result(t valueType, x uint64) uint64 {
	if m.differs(keepsResults(t)) {
		return t.flush(x)
	}
	return x
}

func (w *wave) mode() mode { return mode(w.scalar[modeRegister]) }

// modelledMode has the bits that a kernel may set.
func (k *Kernel) modelledMode() mode {
	return roundingModes | denormalModes | saturatesF16 | choose(k.gfx9, clampsNaN|ieee, replays)
}

// firstMode reads the descriptor. What that leaves out is as LLVM's assembler sets it, which flushes f32.
func (k *Kernel) firstMode() (m mode) {
	for _, field := range []struct {
		key                      string
		offset, width, otherwise int
	}{
		{"float_round_mode_32", 0, 2, 0}, {"float_round_mode_16_64", 2, 2, 0}, {"float_denorm_mode_32", 4, 2, 0},
		{"float_denorm_mode_16_64", 6, 2, 3}, {"dx10_clamp", 8, 1, 1}, {"ieee_mode", 9, 1, 1}, {"fp16_overflow", 23, 1, 0},
	} {
		value, given := k.descriptor[field.key]
		m |= mode(choose(given, uint64(value), uint64(field.otherwise))&lowBits(field.width)) << field.offset
	}
	return m & k.modelledMode()
}

// watch notes that an instruction depends on some bits of the mode, and returns those that the chip has.
func (d *decoder) watch(bits mode) mode {
	if bits &= d.modelledMode(); bits != 0 {
		d.in.uses.add(modeRegister)
	}
	return bits
}

func addModes(table map[string]opcode) {
	table["s_round_mode"] = func(d *decoder) { d.setMode(selector{0, 4}, d.want(1)[0]) }
	table["s_denorm_mode"] = func(d *decoder) { d.setMode(selector{4, 4}, d.want(1)[0]) }
}

func (d *decoder) setMode(field selector, value operand) {
	const unknown = "a bit of MODE other than those of floating point"
	from, others := d.source(value, u32), ^d.modelledMode()
	d.in.uses.add(modeRegister)
	d.in.kills.add(modeRegister)
	set := func(w *wave) { w.scalar[modeRegister] = uint32(field.insert(uint64(w.mode()), w.read(&from, 0))) }
	switch {
	case from.kind == integer:
		if d.in.compute = set; mode(field.insert(0, from.value))&others != 0 {
			d.refuse(unknown)
		}
	case from.kind != register || from.vector():
		d.refuse("its source is no scalar register")
	default:
		d.in.access = func(w *wave, op *gpu.Op) bool {
			set(w)
			return w.mode()&others != 0 && issue(op, &gpu.Op{Kind: gpu.Diverge, Text: "the wave sets " + unknown + ", which is not modelled"})
		}
	}
}
