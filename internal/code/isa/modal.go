package isa

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
)

// What a mode other than the usual one does to arithmetic (CDNA3 ISA guide, 6.2.2 and 6.4).

// A modal is a function as any mode computes it. It is needed only if one of the watched bits is not as usual.
type modal struct {
	watches mode
	under   func(m mode, a, b, c uint64) uint64
}

// named reports whether the opcode has one of some infixes.
func (d *decoder) named(infixes ...string) bool {
	return slices.ContainsFunc(infixes, func(infix string) bool { return strings.Contains(d.name, infix) })
}

// stem is the first word of an opcode after those that name its unit: add, of v_pk_add_f16.
func (d *decoder) stem() string {
	name := d.name
	for _, prefix := range []string{"v_", "s_", "pk_"} {
		name = strings.TrimPrefix(name, prefix)
	}
	stem, _, _ := strings.Cut(name, "_")
	return stem
}

// modal derives an instruction's from its name and types.
func (d *decoder) modal(f formula, sources [3]source) modal {
	in, out := [3]valueType{sources[0].valueType, sources[1].valueType, sources[2].valueType}, f.types[0]
	var m modal
	switch stem := d.stem(); {
	case f.modal.under != nil:
		m = f.modal
	case !out.isFloat() && !in[0].isFloat(), d.named("cndmask", "dot", "div_scale", "cvt_f32_bf16", "ubyte", "_fp8", "_bf8"):
		return m // these move or widen bits, or know no mode
	case stem == "mad":
		m = unfusedModal(out)
	case stem == "pack", d.named("cvt_pk") && d.named("f16_f32"):
		m = pairModal(f.f, in[0], choose(d.named("bf16"), bf16, f16))
	default:
		m = floatOp{f: f.f, in: in, out: out, stem: choose(d.named("fixup"), "fixup", stem)}.modal()
	}
	m.watches = d.watch(m.watches)
	return m
}

// A floatOp is a function with a floating-point source or result.
type floatOp struct {
	f    function
	in   [3]valueType
	out  valueType
	stem string
}

func (o floatOp) modal() modal {
	watches := keepsInputs(o.in[0]) | keepsInputs(o.in[1]) | keepsInputs(o.in[2]) | keepsResults(o.out)
	// LLVM sets the rounding of doubles for a conversion from one.
	rounded, miss := choose(o.in[0] == f64, f64, o.out), o.miss()
	if miss != nil {
		watches |= roundingBits(rounded)
	}
	if o.out == f16 {
		watches |= saturatesF16
	}
	picks := o.out.isFloat() && (o.stem == "min" || o.stem == "max" || o.stem == "min3" || o.stem == "max3" || o.stem == "med3")
	if picks {
		watches |= ieee
	}
	return modal{watches, func(m mode, a, b, c uint64) uint64 {
		a, b, c = m.input(o.in[0], a), m.input(o.in[1], b), m.input(o.in[2], c)
		if picks && m&ieee == 0 { // a signalling NaN gives way as a quiet one does
			a, b, c = o.out.quiet(a), o.out.quiet(b), o.out.quiet(c)
		}
		result := o.f(a, b, c)
		directed, saturates := miss != nil && m.rounding(rounded) != nearest, o.out == f16 && m&saturatesF16 != 0
		if !directed && !saturates {
			return m.result(o.out, result)
		}
		if x, y, z := o.in[0].float(a), o.in[1].float(b), o.in[2].float(c); o.finite(x, y, z) {
			if directed {
				result = o.round(m.rounding(rounded), miss, x, y, z, result)
			}
			if saturates {
				result = saturateF16(result)
			}
		}
		return m.result(o.out, result)
	}}
}

// finite reports whether the exact result is, so that an infinity can only be an overflow.
func (o floatOp) finite(a, b, c float64) bool {
	switch o.stem {
	case "fixup":
		a = choose(b == 0, math.NaN(), 0)
	case "rcp", "rsq", "log":
		a = choose(a == 0, math.NaN(), a)
	}
	return a-a == 0 && b-b == 0 && c-c == 0
}

func saturateF16(x uint64) uint64 { return x - bit(f16.magnitude(x) == f16.infinity()) }

// terms writes a sum as x*y + z.
func (o floatOp) terms(a, b, c float64) (x, y, z float64, isSum bool) {
	switch o.stem {
	case "add":
		return a, 1, b, true
	case "sub":
		return a, 1, -b, true
	case "subrev":
		return b, 1, -a, true
	case "fma", "fmac", "fmaak", "fmamk", "div":
		return a, b, c, true
	}
	return a, b, 0, false
}

// A miss gives the sign of the exact result less a rounded one, r.
type miss func(a, b, c, r float64) int

// miss is nil if the result is exact, or an approximation that no mode rounds.
func (o floatOp) miss() miss {
	switch _, _, _, isSum := o.terms(0, 0, 0); {
	case !o.out.isFloat():
	case isSum, o.stem == "mul":
		return func(a, b, c, r float64) int {
			x, y, z, _ := o.terms(a, b, c)
			return compareExact(o.out, x, y, z, r)
		}
	case o.stem == "cvt":
		return func(a, _, _, r float64) int { return cmp.Compare(a, r) }
	case o.stem == "ldexp":
		return func(a, b, _, r float64) int { return cmp.Compare(a, math.Ldexp(r, -int(b))) }
	case o.stem == "fixup":
		return func(_, b, c, r float64) int { return compareExact(o.out, -r, b, c, 0) * cmp.Compare(b, 0) }
	}
	return nil
}

// compareExact compares x*y + z with r.
func compareExact(t valueType, x, y, z, r float64) int {
	if t != f64 {
		return cmp.Compare(fused(t, x, y, z), r)
	}
	const allExponents = 4400 // bits from the largest product to the last place of the least
	sum := new(big.Float).SetPrec(allExponents).Mul(big.NewFloat(x), big.NewFloat(y))
	return sum.Add(sum, big.NewFloat(z)).Cmp(big.NewFloat(r))
}

// round moves a result that was rounded to nearest to its neighbour, if that lies in the direction asked for.
func (o floatOp) round(to rounding, miss miss, a, b, c float64, result uint64) uint64 {
	r := o.out.float(result)
	sign := choose(math.Signbit(r), -1, 1)
	wanted, exact := choose(to == towardZero, -sign, choose(to == upward, 1, -1)), -sign
	if !math.IsInf(r, 0) {
		exact = miss(a, b, c, r)
	}
	if exact == wanted {
		return result + uint64(wanted*sign)
	}
	if x, y, z, isSum := o.terms(a, b, c); isSum && exact == 0 && r == 0 && to == downward {
		return o.out.fromFloat(-math.FMA(-x, y, -z)) // terms that cancel give -0
	}
	return result
}

// pairModal is for a result of two 16-bit floats, whose rounding the opcode fixes.
func pairModal(f function, from, to valueType) modal {
	return modal{keepsInputs(from) | keepsResults(to) | saturatesF16, func(m mode, a, b, _ uint64) uint64 {
		half := func(source, x uint64) uint64 {
			if to == f16 && m&saturatesF16 != 0 && from.magnitude(source) < from.infinity() {
				x = saturateF16(x)
			}
			return m.result(to, x)
		}
		both := f(m.input(from, a), m.input(from, b), 0)
		return half(a, both&0xffff) | half(b, both>>16&0xffff)<<16
	}}
}

// unfusedModal is v_mad_f16's: two operations, which flush denormals in every mode.
func unfusedModal(t valueType) modal {
	step := func(stem string, f func(a, b, _ float64) float64) modal {
		return floatOp{f: inFloats(t, 2, f).f, in: [3]valueType{t, t}, out: t, stem: stem}.modal()
	}
	mul, add := step("mul", func(a, b, _ float64) float64 { return a * b }), step("add", func(a, b, _ float64) float64 { return a + b })
	return modal{add.watches, func(m mode, a, b, c uint64) uint64 {
		m &^= denormalModes
		return add.under(m, mul.under(m, a, b, 0), c, 0)
	}}
}

// scaled applies an output modifier. gfx9 ignores it unless denormals are flushed and IEEE mode is off.
func scaled(m mode, gfx9 bool, t valueType, x uint64, by float64) uint64 {
	if !t.isFloat() || gfx9 && m&(ieee|keepsResults(t)) != 0 {
		return x
	}
	x = m.result(t, t.fromFloat(t.float(x)*by))
	return choose(gfx9 && t.magnitude(x) == 0, 0, x)
}
