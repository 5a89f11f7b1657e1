package isa

import (
	"math"
)

// extract returns the selected bits.
func (s selector) extract(x uint64, signed bool) uint64 {
	switch {
	case s.bits == 0:
		return x
	case signed:
		return signExtend(x>>s.offset, int(s.bits))
	}
	return x >> s.offset & lowBits(int(s.bits))
}

// insert returns old with the selected bits replaced.
func (s selector) insert(old, x uint64) uint64 {
	if s.bits == 0 {
		return x
	}
	mask := lowBits(int(s.bits)) << s.offset
	return old&^mask | x<<s.offset&mask
}

// A source is an operand with the type that it is read as.
type source struct {
	operand
	valueType
}

// source notes that an operand is read, and gives a constant its bits.
func (d *decoder) source(o operand, t valueType) source {
	switch {
	case o.kind == decimal && t.isFloat():
		o.kind, o.value = integer, t.fromFloat(math.Float64frombits(o.value))
	case o.kind == decimal:
		as := map[int]valueType{16: f16, 24: f32, 32: f32, 64: f64}[t.bits()]
		o.kind, o.value = integer, as.fromFloat(math.Float64frombits(o.value))
	case o.kind == integer && t == f64 && o.value>>32 == 0 && o.value > 64:
		o.value <<= 32 // a literal is the high half of a double
	case o.kind == integer && t == i64 && o.value>>32 == 0 && d.gfx9:
		o.value = signExtend(o.value, 32) // CDNA3 ISA guide, 6.2.1.1
	case o.kind == absent:
		d.refuse("a source is missing")
	}
	return source{d.use(o, t.registers()), t}
}

func (w *wave) read(s *source, lane int) uint64 {
	return s.modify(w.get(&s.operand, lane, s.registers()))
}

// modify applies a source's selection, signs and type to its bits.
func (s *source) modify(x uint64) uint64 {
	if s.sel.bits > 0 || s.abs || s.neg {
		sign := uint64(1) << (s.bits() - 1)
		x = s.sel.extract(x, s.sext)&^(sign*bit(s.abs)) ^ sign*bit(s.neg)
	}
	return s.normalize(x)
}

func (d *decoder) sources(ops []operand, types []valueType) (all [3]source) {
	for i, t := range types {
		all[i] = d.source(ops[i], t)
	}
	return all
}
