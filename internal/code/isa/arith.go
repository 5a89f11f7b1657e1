package isa

import (
	"maps"
	"math"
	"math/bits"
	"slices"
)

// A function is the arithmetic of an instruction, on the bits of up to three sources.
type function func(a, b, c uint64) uint64

// A formula is a function with its types: the result's, then each source's.
type formula struct {
	types []valueType
	f     function
	// carry, if set, gives a lane's bit of a second result.
	carry func(a, b, c, result uint64) bool
	// modal is set if the types and the name do not tell what a mode does to it.
	modal modal
}

func of(f function, types ...valueType) formula { return formula{types: types, f: f} }

func (f formula) withCarry(carry func(a, b, c, result uint64) bool) formula {
	f.carry = carry
	return f
}

func same(t valueType, sources int) []valueType { return slices.Repeat([]valueType{t}, 1+sources) }

// inFloats lifts a function of values. Rounding a double again is exact for + - * / and sqrt in the narrower types.
func inFloats(t valueType, sources int, f func(a, b, c float64) float64) formula {
	return of(func(a, b, c uint64) uint64 { return t.fromFloat(f(t.float(a), t.float(b), t.float(c))) }, same(t, sources)...)
}

func convert(to, from valueType) formula {
	return of(func(a, _, _ uint64) uint64 { return to.fromFloat(from.float(a)) }, to, from)
}

func plus(a, b float64) float64 { return a + b }

// fused returns a*b+c so that rounding it to t rounds once: a product of narrow values is exact, and the sum is
// rounded to odd.
func fused(t valueType, a, b, c float64) float64 {
	if t == f64 {
		return math.FMA(a, b, c)
	}
	product := float64(a * b)
	sum := product + c
	back := sum - product
	lost := (product - (sum - back)) + (c - back)
	if lost != 0 && !math.IsNaN(lost) && math.Float64bits(sum)&1 == 0 {
		return math.Nextafter(sum, math.Inf(choose(lost > 0, 1, -1)))
	}
	return sum
}

// field extracts width bits from an offset.
func field(t valueType, x, offset, width uint64) uint64 {
	if width == 0 {
		return 0
	}
	if t.signed() {
		return signExtend(uint64(int64(x)>>offset), int(min(width, 64)))
	}
	return x >> offset & lowBits(int(width))
}

// leading counts the zeros above the first one, or gives -1.
func leading(x uint64, width int) uint64 {
	return choose(x == 0, ^uint64(0), uint64(bits.LeadingZeros64(x)-64+width))
}

func trailing(x uint64) uint64 { return choose(x == 0, ^uint64(0), uint64(bits.TrailingZeros64(x))) }

// leadingSigns counts the bits from the top that equal the sign, or gives -1.
func leadingSigns(x uint64, width int) uint64 {
	return leading(choose(int64(x) < 0, ^x, x)&lowBits(width), width)
}

// truthTable applies a function of three bits, given as a byte, to each bit.
func truthTable(table, a, b, c uint64) uint64 {
	pick := func(by, zero, one uint64) uint64 { return zero&^by | one&by }
	byC := func(rows uint64) uint64 { return pick(c, -(rows & 1), -(rows >> 1 & 1)) }
	return pick(a, pick(b, byC(table), byC(table>>2)), pick(b, byC(table>>4), byC(table>>6)))
}

// permute picks each byte of the result from the eight of two words, or makes it a sign or a constant.
func permute(high, low, selectors uint64) (x uint64) {
	both := high<<32 | low
	for i := range 4 {
		var b uint64
		switch s := selectors >> (8 * i) & 0xff; {
		case s < 8:
			b = both >> (8 * s) & 0xff
		case s < 12:
			b = 0xff * (both >> (16*(s-8) + 15) & 1)
		case s > 12:
			b = 0xff
		}
		x |= b << (8 * i)
	}
	return x
}

// classOf returns the bit that v_cmp_class has for a value.
func classOf(t valueType, x uint64) int {
	v, magnitude, fraction := t.float(x), t.magnitude(x), t.fraction()
	rank := 2 // normal
	switch {
	case math.IsNaN(v):
		return int(x >> (fraction - 1) & 1)
	case math.IsInf(v, 0):
		rank = 3
	case magnitude == 0:
		rank = 0
	case magnitude>>fraction == 0:
		rank = 1
	}
	return choose(math.Signbit(v), 5-rank, 6+rank)
}

// floatFormulas lists what the scalar and the vector ALU both do with a floating-point type, by name without prefix.
func floatFormulas(t valueType) map[string]formula {
	unary := func(f func(float64) float64) formula {
		return inFloats(t, 1, func(a, _, _ float64) float64 { return f(a) })
	}
	binary := func(f func(a, b float64) float64) formula {
		return inFloats(t, 2, func(a, b, _ float64) float64 { return f(a, b) })
	}
	// The hardware's are approximations, which the compiler refines where it must; these are exact. Those of f32 flush
	// denormals in every mode (CDNA4 ISA guide, 12.8).
	approximate := func(f func(float64) float64) formula {
		exact := unary(f)
		if t != f32 {
			return exact
		}
		return of(func(a, _, _ uint64) uint64 { return t.flush(exact.f(t.flush(a), 0, 0)) }, t, t)
	}
	fraction := unary(func(a float64) float64 { return a - math.Floor(a) }).f
	all := map[string]formula{
		"add_#": binary(plus), "sub_#": binary(func(a, b float64) float64 { return a - b }),
		"subrev_#": binary(func(a, b float64) float64 { return b - a }), "mul_#": binary(func(a, b float64) float64 { return a * b }),
		"fma_# fmac_# fmaak_# fmamk_#": inFloats(t, 3, func(a, b, c float64) float64 { return fused(t, a, b, c) }),
		"floor_#":                      unary(math.Floor), "ceil_#": unary(math.Ceil), "trunc_#": unary(math.Trunc), "rndne_#": unary(math.RoundToEven),
		"fract_#":           of(func(a, _, _ uint64) uint64 { x := fraction(a, 0, 0); return x - bit(t.float(x) == 1) }, t, t),
		"rcp_# rcp_iflag_#": approximate(func(a float64) float64 { return 1 / a }), "sqrt_#": approximate(math.Sqrt),
		"rsq_#": approximate(func(a float64) float64 { return 1 / math.Sqrt(a) }), "exp_#": approximate(math.Exp2), "log_#": approximate(math.Log2),
		"sin_#": unary(func(a float64) float64 { return math.Sin(2 * math.Pi * a) }), "tanh_#": unary(math.Tanh),
		"cos_#": unary(func(a float64) float64 { return math.Cos(2 * math.Pi * a) }),
	}
	for _, rule := range []nanRule{signallingWins, numberWins, nanWins} {
		maps.Copy(all, order{t, rule}.formulas())
	}
	return all
}

// conversions lists cvt_TO_FROM for each pair of types.
func conversions() map[string]formula {
	all := map[string]formula{}
	for _, to := range []valueType{u32, i32, u16, i16, f16, bf16, f32, f64} {
		for _, from := range []valueType{u32, i32, u16, i16, f16, bf16, f32, f64} {
			if to != from {
				all["cvt_"+to.String()+"_"+from.String()] = convert(to, from)
			}
		}
	}
	all["cvt_f32_bf16"] = of(func(a, _, _ uint64) uint64 { return a << 16 }, f32, bf16)
	return all
}

// truncatedHalf converts an f32 to an f16, rounding towards zero.
func truncatedHalf(x uint64) uint64 {
	nearest := f16.fromFloat(f32.float(x))
	return nearest - bit(math.Abs(f16.float(nearest)) > math.Abs(f32.float(x)))
}
