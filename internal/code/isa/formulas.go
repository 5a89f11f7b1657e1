package isa

import (
	"fmt"
	"math"
	"math/bits"
	"strings"
)

// The arithmetic of the vector ALU. Results are exact, so that clamp can saturate them.

func addIntegers(row vectorRow) {
	for _, t := range []valueType{u16, i16, u32, i32, u64, i64} {
		row(t.spell("add_# add_nc_#"), func(a, b, _ uint64) uint64 { return a + b }, t, t, t)
		row(t.spell("sub_# sub_nc_#"), func(a, b, _ uint64) uint64 { return a - b }, t, t, t)
		row(t.spell("subrev_# subrev_nc_#"), func(a, b, _ uint64) uint64 { return b - a }, t, t, t)
		row(t.spell("mul_lo_# mul_#"), func(a, b, _ uint64) uint64 { return a * b }, t, t, t)
		row(t.spell("mad_# mad_legacy_#"), func(a, b, c uint64) uint64 { return a*b + c }, same(t, 3)...)
		o := order{valueType: t}
		row(t.spell("add_min_#"), func(a, b, c uint64) uint64 { return o.min(t.clamp(a+b), c) }, same(t, 3)...)
		row(t.spell("add_max_#"), func(a, b, c uint64) uint64 { return o.max(t.clamp(a+b), c) }, same(t, 3)...)
		for name, f := range o.formulas() {
			row(t.spell(name), f.f, f.types...)
		}
	}
	for _, set := range [][4]valueType{{u16, u24, u32, u64}, {i16, i24, i32, i64}} {
		short, narrow, t, wide := set[0], set[1], set[2], set[3]
		mad, high := func(a, b, c uint64) uint64 { return a*b + c }, func(a, b, _ uint64) uint64 { return a * b >> 32 }
		row(t.spell("mul_hi_#"), high, t, t, t)
		row(fmt.Sprintf("mul_hi_%s_%s", t, narrow), high, t, narrow, narrow)
		row(fmt.Sprintf("mul_%s_%s", t, narrow), mad, t, narrow, narrow)
		row(fmt.Sprintf("mad_%s_%s", t, narrow), mad, t, narrow, narrow, t)
		row(fmt.Sprintf("mad_%s_%s", t, short), mad, t, short, short, t)
		row(fmt.Sprintf("mad_nc_%s_%s", wide, t), mad, wide, t, t, wide)
		row(t.spell("bfe_#"), func(a, b, c uint64) uint64 { return field(t, a, b&31, c&31) }, t, t, u32, u32)
	}
	row("add3_u32", func(a, b, c uint64) uint64 { return a + b + c }, same(u32, 3)...)
	row("xad_u32", func(a, b, c uint64) uint64 { return a ^ b + c }, same(u32, 3)...)
	row("sad_u32", func(a, b, c uint64) uint64 { return max(a, b) - min(a, b) + c }, same(u32, 3)...)
	for name, low := range map[string]int64{"ashr_pk_i8_i32": -128, "ashr_pk_u8_i32": 0} {
		narrow := func(x, by uint64) uint64 { return uint64(min(max(int64(x)>>(by&31), low), low+255)) & 0xff }
		row(name, func(a, b, c uint64) uint64 { return narrow(a, c) | narrow(b, c)<<8 }, u16, i32, i32, u32)
	}
	row("sat_pk_u8_i16", func(a, _, _ uint64) uint64 {
		return uint64(min(max(int16(a), 0), 255)) | uint64(min(max(int16(a>>16), 0), 255))<<8
	}, u16, u32)
	row("lshl_add_u32", func(a, b, c uint64) uint64 { return a<<(b&31) + c }, same(u32, 3)...)
	row("lshl_add_u64", func(a, b, c uint64) uint64 { return a<<(b&7) + c }, u64, u64, u32, u64)
	row("add_lshl_u32", func(a, b, c uint64) uint64 { return (a + b) << (c & 31) }, same(u32, 3)...)
}

func addBits(row vectorRow) {
	for _, set := range [][2]valueType{{u16, i16}, {u32, i32}, {u64, i64}} {
		t, amount := set[0], uint64(set[0].bits()-1)
		named := func(name string) string { return strings.ReplaceAll(name, "#", fmt.Sprint(t.bits())) }
		row(named("mov_b# accvgpr_read_b# accvgpr_write_b# accvgpr_mov_b#"), func(a, _, _ uint64) uint64 { return a }, t, t)
		row(named("not_b#"), func(a, _, _ uint64) uint64 { return ^a }, t, t)
		row(named("and_b#"), func(a, b, _ uint64) uint64 { return a & b }, t, t, t)
		row(named("or_b#"), func(a, b, _ uint64) uint64 { return a | b }, t, t, t)
		row(named("xor_b#"), func(a, b, _ uint64) uint64 { return a ^ b }, t, t, t)
		row(named("xnor_b#"), func(a, b, _ uint64) uint64 { return ^(a ^ b) }, t, t, t)
		row(named("lshlrev_b#"), func(a, b, _ uint64) uint64 { return b << (a & amount) }, t, u32, t)
		row(named("lshrrev_b#"), func(a, b, _ uint64) uint64 { return b >> (a & amount) }, t, u32, t)
		row(named("ashrrev_i#"), func(a, b, _ uint64) uint64 { return uint64(int64(b) >> (a & amount)) }, set[1], u32, set[1])
	}
	for name, f := range map[string]function{
		"or3_b32":       func(a, b, c uint64) uint64 { return a | b | c },
		"xor3_b32":      func(a, b, c uint64) uint64 { return a ^ b ^ c },
		"and_or_b32":    func(a, b, c uint64) uint64 { return a&b | c },
		"lshl_or_b32":   func(a, b, c uint64) uint64 { return a<<(b&31) | c },
		"bfi_b32":       func(a, b, c uint64) uint64 { return a&b | ^a&c },
		"alignbit_b32":  func(a, b, c uint64) uint64 { return (a<<32 | b) >> (c & 31) },
		"alignbyte_b32": func(a, b, c uint64) uint64 { return (a<<32 | b) >> (8 * (c & 3)) },
		"perm_b32":      permute,
	} {
		row(name, f, same(u32, 3)...)
	}
	row("bfm_b32", func(a, b, _ uint64) uint64 { return lowBits(int(a&31)) << (b & 31) }, u32, u32, u32)
	row("bcnt_u32_b32", func(a, b, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) + b }, u32, u32, u32)
	row("bfrev_b32", func(a, _, _ uint64) uint64 { return bits.Reverse64(a) >> 32 }, u32, u32)
	row("ffbh_u32 clz_i32_u32", func(a, _, _ uint64) uint64 { return leading(a, 32) }, u32, u32)
	row("ffbh_i32 cls_i32", func(a, _, _ uint64) uint64 { return leadingSigns(a, 32) }, u32, i32)
	row("ffbl_b32 ctz_i32_b32", func(a, _, _ uint64) uint64 { return trailing(a) }, u32, u32)
}

func addFloats(row vectorRow) {
	for _, t := range []valueType{f16, bf16, f32, f64} {
		for names, f := range floatFormulas(t) {
			row(t.spell(names), f.f, f.types...)
			if len(f.types) == 2 {
				row("s_"+strings.Join(strings.Fields(t.spell(names)), " s_"), f.f, f.types...) // gfx12's, with a scalar result
			}
		}
		for names, f := range map[string]func(a, b, c float64) float64{
			"div_fmas_# fma_legacy_#": func(a, b, c float64) float64 { return fused(t, a, b, c) },
			"div_fixup_#":             func(_, b, c float64) float64 { return c / b },
		} {
			row(t.spell(names), inFloats(t, 3, f).f, same(t, 3)...)
		}
		row(t.spell("ldexp_#"), func(a, b, _ uint64) uint64 { return t.fromFloat(math.Ldexp(t.float(a), int(int64(b)))) },
			t, t, choose(t.bits() == 16, i16, i32))
		row(t.spell("frexp_mant_#"), func(a, _, _ uint64) uint64 { m, _ := math.Frexp(t.float(a)); return t.fromFloat(m) }, t, t)
		exponent := choose(t.bits() == 16, i16, i32)
		row(t.spell("frexp_exp_"+exponent.String()+"_#"), func(a, _, _ uint64) uint64 { _, e := math.Frexp(t.float(a)); return uint64(e) }, exponent, t)
	}
	unfused := unfusedModal(f16).under
	row("mad_f16 mad_legacy_f16", func(a, b, c uint64) uint64 { return unfused(usualMode, a, b, c) }, same(f16, 3)...)
	for name, f := range conversions() {
		row(name, f.f, f.types...)
	}
	for n := range 4 {
		row(fmt.Sprint("cvt_f32_ubyte", n), func(a, _, _ uint64) uint64 { return f32.fromFloat(float64(a >> (8 * n) & 0xff)) }, f32, u32)
	}
	for _, pair := range [][2]valueType{{f16, f32}, {bf16, f32}, {u16, u32}, {i16, i32}, {u16, f32}, {i16, f32}} {
		half := convert(pair[0], pair[1]).f
		row(fmt.Sprintf("cvt_pk_%s_%s", pair[0], pair[1]), func(a, b, _ uint64) uint64 { return half(a, 0, 0)&0xffff | half(b, 0, 0)<<16 },
			u32, pair[1], pair[1])
	}
	row("cvt_pkrtz_f16_f32 cvt_pk_rtz_f16_f32", func(a, b, _ uint64) uint64 { return truncatedHalf(a) | truncatedHalf(b)<<16 }, u32, f32, f32)
	row("pack_b32_f16", func(a, b, _ uint64) uint64 { return a | b<<16 }, u32, f16, f16)
	row("cvt_flr_i32_f32 cvt_floor_i32_f32", func(a, _, _ uint64) uint64 { return i32.fromFloat(math.Floor(f32.float(a))) }, i32, f32)
}
