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
	// The products are assumed to be exact, and their sum to be rounded once.
	for _, t := range []valueType{f16, bf16} {
		f := of(func(a, b, c uint64) uint64 {
			return f32.fromFloat(t.float(a)*t.float(b) + t.float(a>>16)*t.float(b>>16) + f32.float(c))
		}, f32, u32, u32, f32)
		for name := range strings.FieldsSeq(t.spell("v_dot2_f32_# v_dot2c_f32_#")) {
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
