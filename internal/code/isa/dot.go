package isa

import (
	"fmt"
	"strings"
)

// Instructions that sum over the elements of two registers, and add a third.

func addDots(table map[string]opcode) {
	for _, width := range []int{4, 8, 16} {
		n := 32 / width
		table[fmt.Sprintf("v_dot%d_u32_u%d", n, width)] = func(d *decoder) { d.dot(width, u32, false, false) }
		define(table, fmt.Sprintf("v_dot%d_i32_i%d v_dot%[1]dc_i32_i%[2]d", n, width), func(d *decoder) { d.dot(width, i32, true, true) })
		table[fmt.Sprintf("v_dot%d_i32_iu%d", n, width)] = func(d *decoder) {
			signed := d.mods.list("neg_lo", 0)
			d.dot(width, i32, signed[0] == 1, signed[1] == 1)
		}
	}
	for name, width := range map[string]int{"v_sad_u8": 8, "v_sad_u16": 16} {
		table[name] = func(d *decoder) {
			d.sumOver(width, u32, false, false, func(a, b uint64) uint64 { return max(a, b) - min(a, b) })
		}
	}
	// The products are assumed to be exact, and their sum to be rounded once. No mode applies, and denormals are flushed
	// (CDNA3 ISA guide, 6.4), but not by the f16 form: https://github.com/llvm/llvm-project/pull/205101
	for _, t := range []valueType{f16, bf16} {
		f := of(func(a, b, c uint64) uint64 {
			m := choose(t == f16, usualMode, 0)
			value := func(t valueType, x uint64) float64 { return t.float(m.input(t, x)) }
			return m.result(f32, f32.fromFloat(value(t, a)*value(t, b)+value(t, a>>16)*value(t, b>>16)+value(f32, c)))
		}, f32, u32, u32, f32)
		for name := range strings.FieldsSeq(t.spell("v_dot2_f32_# v_dot2c_f32_# v_dot2acc_f32_#")) {
			table[name] = func(d *decoder) {
				for _, o := range d.operands[:min(3, len(d.operands))] {
					if o.kind == decimal {
						d.refuse("an inline constant as a pair")
					}
				}
				d.vectorOp(f, false)
			}
		}
	}
}

func (d *decoder) dot(width int, t valueType, signedA, signedB bool) {
	d.sumOver(width, t, signedA, signedB, func(a, b uint64) uint64 { return a * b })
}

func (d *decoder) sumOver(width int, t valueType, signedA, signedB bool, term func(a, b uint64) uint64) {
	d.vectorOp(of(func(a, b, sum uint64) uint64 {
		for s := (selector{0, uint8(width)}); s.offset < 32; s.offset += s.bits {
			sum += term(s.extract(a, signedA), s.extract(b, signedB))
		}
		return sum
	}, t, u32, u32, t), false)
}
