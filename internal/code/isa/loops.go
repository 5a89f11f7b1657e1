package isa

import (
	"math"
	"math/bits"
	"strings"
)

// A loop computes all lanes of a batch with no call for each, and so stands in for the formula of a common opcode.
// It reads a lane before it writes it, and writes nothing above the result's bits. TestLoopsEqualFormulas holds each
// to its formula.
type loop func(*batch)

// These are small enough for the compiler to inline, and f with them.

func map1(x *batch, f func(a uint32) uint32) {
	out := x.out.lo
	for i, a := range x.a.lo[:len(out)] {
		out[i] = f(a)
	}
}

func map2(x *batch, f func(a, b uint32) uint32) {
	out := x.out.lo
	b := x.b.lo[:len(out)]
	for i, a := range x.a.lo[:len(out)] {
		out[i] = f(a, b[i])
	}
}

func map3(x *batch, f func(a, b, c uint32) uint32) {
	out := x.out.lo
	b, c := x.b.lo[:len(out)], x.c.lo[:len(out)]
	for i, a := range x.a.lo[:len(out)] {
		out[i] = f(a, b[i], c[i])
	}
}

// mapWide is for a 64-bit result.
func mapWide(x *batch, f func(lane int) uint64) {
	lo := x.out.lo
	hi := x.out.hi[:len(lo)]
	for i := range lo {
		v := f(i)
		lo[i], hi[i] = uint32(v), uint32(v>>32)
	}
}

func join(lo, hi uint32) uint64 { return uint64(lo) | uint64(hi)<<32 }

// loops lists them by opcode.
func loops() map[string]loop {
	all := map[string]loop{}
	for _, group := range []map[string]loop{integerLoops(), wideLoops(), floatLoops()} {
		for names, l := range group {
			for name := range strings.FieldsSeq(names) {
				all["v_"+name] = l
			}
		}
	}
	return all
}

func integerLoops() map[string]loop {
	const low24 = 1<<24 - 1
	return map[string]loop{
		"mov_b32 accvgpr_read_b32 accvgpr_write_b32 accvgpr_mov_b32": func(x *batch) { copy(x.out.lo, x.a.lo) },

		"add_u32 add_nc_u32":       func(x *batch) { map2(x, func(a, b uint32) uint32 { return a + b }) },
		"sub_u32 sub_nc_u32":       func(x *batch) { map2(x, func(a, b uint32) uint32 { return a - b }) },
		"subrev_u32 subrev_nc_u32": func(x *batch) { map2(x, func(a, b uint32) uint32 { return b - a }) },
		"mul_lo_u32":               func(x *batch) { map2(x, func(a, b uint32) uint32 { return a * b }) },
		"mul_hi_u32":               func(x *batch) { map2(x, func(a, b uint32) uint32 { return uint32(uint64(a) * uint64(b) >> 32) }) },
		"mul_u32_u24":              func(x *batch) { map2(x, func(a, b uint32) uint32 { return (a & low24) * (b & low24) }) },
		"min_u32":                  func(x *batch) { map2(x, func(a, b uint32) uint32 { return min(a, b) }) },
		"max_u32":                  func(x *batch) { map2(x, func(a, b uint32) uint32 { return max(a, b) }) },
		"min_i32":                  func(x *batch) { map2(x, func(a, b uint32) uint32 { return uint32(min(int32(a), int32(b))) }) },
		"max_i32":                  func(x *batch) { map2(x, func(a, b uint32) uint32 { return uint32(max(int32(a), int32(b))) }) },
		"not_b32":                  func(x *batch) { map1(x, func(a uint32) uint32 { return ^a }) },
		"and_b32":                  func(x *batch) { map2(x, func(a, b uint32) uint32 { return a & b }) },
		"or_b32":                   func(x *batch) { map2(x, func(a, b uint32) uint32 { return a | b }) },
		"xor_b32":                  func(x *batch) { map2(x, func(a, b uint32) uint32 { return a ^ b }) },
		"lshlrev_b32":              func(x *batch) { map2(x, func(a, b uint32) uint32 { return b << (a & 31) }) },
		"lshrrev_b32":              func(x *batch) { map2(x, func(a, b uint32) uint32 { return b >> (a & 31) }) },
		"ashrrev_i32":              func(x *batch) { map2(x, func(a, b uint32) uint32 { return uint32(int32(b) >> (a & 31)) }) },
		"pack_b32_f16":             func(x *batch) { map2(x, func(a, b uint32) uint32 { return a&0xffff | b<<16 }) },
		"mad_u32":                  func(x *batch) { map3(x, func(a, b, c uint32) uint32 { return a*b + c }) },
		"mad_u32_u24":              func(x *batch) { map3(x, func(a, b, c uint32) uint32 { return (a&low24)*(b&low24) + c }) },
		"add3_u32":                 func(x *batch) { map3(x, func(a, b, c uint32) uint32 { return a + b + c }) },
		"or3_b32":                  func(x *batch) { map3(x, func(a, b, c uint32) uint32 { return a | b | c }) },
		"and_or_b32":               func(x *batch) { map3(x, func(a, b, c uint32) uint32 { return a&b | c }) },
		"lshl_or_b32":              func(x *batch) { map3(x, func(a, b, c uint32) uint32 { return a<<(b&31) | c }) },
		"lshl_add_u32":             func(x *batch) { map3(x, func(a, b, c uint32) uint32 { return a<<(b&31) + c }) },
		"add_lshl_u32":             func(x *batch) { map3(x, func(a, b, c uint32) uint32 { return (a + b) << (c & 31) }) },
		"bfe_u32":                  func(x *batch) { map3(x, func(a, b, c uint32) uint32 { return a >> (b & 31) & (1<<(c&31) - 1) }) },
		"cndmask_b32": func(x *batch) {
			mask := x.maskIn
			map2(x, func(a, b uint32) uint32 {
				pick := -uint32(mask & 1)
				mask >>= 1
				return a&^pick | b&pick
			})
		},
		"add_co_u32 addc_co_u32 add_co_ci_u32": func(x *batch) { carrying(x, bits.Add32) },
		"sub_co_u32 subb_co_u32 sub_co_ci_u32": func(x *batch) { carrying(x, bits.Sub32) },
	}
}

func carrying(x *batch, f func(a, b, in uint32) (result, out uint32)) {
	for i, a := range x.a.lo {
		result, out := f(a, x.b.lo[i], uint32(x.maskIn>>(i&63)&1))
		x.out.lo[i] = result
		x.maskOut |= uint64(out) << (i & 63)
	}
}

func wideLoops() map[string]loop {
	return map[string]loop{
		"mov_b64": func(x *batch) {
			a := x.a
			mapWide(x, func(i int) uint64 { return a.wide(i) })
		},
		"add_nc_u64": func(x *batch) {
			a, b := x.a, x.b
			mapWide(x, func(i int) uint64 { return a.wide(i) + b.wide(i) })
		},
		"lshlrev_b64": func(x *batch) {
			n := len(x.out.lo)
			by, lo, hi := x.a.lo[:n], x.b.lo[:n], x.b.hi[:n]
			mapWide(x, func(i int) uint64 { return join(lo[i], hi[i]) << (by[i] & 63) })
		},
		"lshrrev_b64": func(x *batch) {
			n := len(x.out.lo)
			by, lo, hi := x.a.lo[:n], x.b.lo[:n], x.b.hi[:n]
			mapWide(x, func(i int) uint64 { return join(lo[i], hi[i]) >> (by[i] & 63) })
		},
		"lshl_add_u64": func(x *batch) {
			n := len(x.out.lo)
			aLo, aHi, by, cLo, cHi := x.a.lo[:n], x.a.hi[:n], x.b.lo[:n], x.c.lo[:n], x.c.hi[:n]
			mapWide(x, func(i int) uint64 { return join(aLo[i], aHi[i])<<(by[i]&7) + join(cLo[i], cHi[i]) })
		},
		"mad_u64_u32 mad_co_u64_u32 mad_nc_u64_u32": func(x *batch) {
			a, b, c := x.a.lo, x.b.lo, x.c
			mapWide(x, func(i int) uint64 {
				sum, carry := bits.Add64(uint64(a[i])*uint64(b[i]), c.wide(i), 0)
				x.maskOut |= carry << (i & 63)
				return sum
			})
		},
	}
}

func single(x uint32) float32 { return math.Float32frombits(x) }
func word(f float32) uint32   { return math.Float32bits(f) }

// extreme picks one of two floats: by the order only for NaNs and for zeros of two signs.
func extreme(x *batch, rule nanRule, larger bool) {
	map2(x, func(a, b uint32) uint32 {
		switch {
		case single(a) < single(b):
			return choose(larger, b, a)
		case single(a) > single(b):
			return choose(larger, a, b)
		case a == b && a<<1 <= infinity<<1:
			return a
		}
		return uint32(order{f32, rule}.pick(uint64(a), uint64(b), larger))
	})
}

// An f32 holds the sum or product of 16-bit floats well enough for a second rounding to be exact.
func floatLoops() map[string]loop {
	return map[string]loop{
		"add_f32":     func(x *batch) { map2(x, func(a, b uint32) uint32 { return word(single(a) + single(b)) }) },
		"sub_f32":     func(x *batch) { map2(x, func(a, b uint32) uint32 { return word(single(a) - single(b)) }) },
		"subrev_f32":  func(x *batch) { map2(x, func(a, b uint32) uint32 { return word(single(b) - single(a)) }) },
		"mul_f32":     func(x *batch) { map2(x, func(a, b uint32) uint32 { return word(single(a) * single(b)) }) },
		"max_f32":     func(x *batch) { extreme(x, signallingWins, true) },
		"min_f32":     func(x *batch) { extreme(x, signallingWins, false) },
		"max_num_f32": func(x *batch) { extreme(x, numberWins, true) },
		"min_num_f32": func(x *batch) { extreme(x, numberWins, false) },
		"fma_f32 fmac_f32 fmaak_f32 fmamk_f32": func(x *batch) {
			map3(x, func(a, b, c uint32) uint32 {
				return word(float32(fused(f32, float64(single(a)), float64(single(b)), float64(single(c)))))
			})
		},
		"add_f16":      func(x *batch) { map2(x, func(a, b uint32) uint32 { return narrowF16(widenF16(a) + widenF16(b)) }) },
		"sub_f16":      func(x *batch) { map2(x, func(a, b uint32) uint32 { return narrowF16(widenF16(a) - widenF16(b)) }) },
		"mul_f16":      func(x *batch) { map2(x, func(a, b uint32) uint32 { return narrowF16(widenF16(a) * widenF16(b)) }) },
		"add_bf16":     func(x *batch) { map2(x, func(a, b uint32) uint32 { return narrowBF16(widenBF16(a) + widenBF16(b)) }) },
		"cvt_f32_f16":  func(x *batch) { map1(x, func(a uint32) uint32 { return word(widenF16(a)) }) },
		"cvt_f16_f32":  func(x *batch) { map1(x, func(a uint32) uint32 { return narrowF16(single(a)) }) },
		"cvt_f32_bf16": func(x *batch) { map1(x, func(a uint32) uint32 { return word(widenBF16(a)) }) },
		"cvt_f32_u32":  func(x *batch) { map1(x, func(a uint32) uint32 { return word(float32(a)) }) },
		"cvt_f32_i32":  func(x *batch) { map1(x, func(a uint32) uint32 { return word(float32(int32(a))) }) },
		"cvt_pk_f16_f32": func(x *batch) {
			map2(x, func(a, b uint32) uint32 { return narrowF16(single(a)) | narrowF16(single(b))<<16 })
		},
		"cvt_pk_bf16_f32": func(x *batch) {
			map2(x, func(a, b uint32) uint32 { return narrowBF16(single(a)) | narrowBF16(single(b))<<16 })
		},
	}
}
