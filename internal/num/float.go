package num

import "math"

// format is a binary floating-point encoding of at most 32 bits.
type format struct {
	exponent, fraction int // widths in bits
	bias               int
	// finiteOnly says that the top exponent holds numbers, but for one NaN, and that there is no infinity.
	finiteOnly bool
	// unsignedZero says that the one NaN has the code of -0.
	unsignedZero bool
}

// format returns the encoding of a floating-point type narrower than f64.
func (t DType) format() format {
	switch t {
	case F16:
		return format{exponent: 5, fraction: 10, bias: 15}
	case BF16:
		return format{exponent: 8, fraction: 7, bias: 127}
	case FP8E4M3:
		return format{exponent: 4, fraction: 3, bias: 7, finiteOnly: true}
	case FP8E5M2:
		return format{exponent: 5, fraction: 2, bias: 15}
	case e4m3FNUZ:
		return format{exponent: 4, fraction: 3, bias: 8, finiteOnly: true, unsignedZero: true}
	case e5m2FNUZ:
		return format{exponent: 5, fraction: 2, bias: 16, finiteOnly: true, unsignedZero: true}
	}
	return format{exponent: 8, fraction: 23, bias: 127}
}

func (f format) sign() uint64 { return 1 << (f.exponent + f.fraction) }

// largest returns the code of the largest finite value. The next code is the infinity, or else the NaN.
func (f format) largest() uint64 {
	switch {
	case f.unsignedZero:
		return f.sign() - 1
	case f.finiteOnly:
		return f.sign() - 2
	}
	return f.sign() - 1<<f.fraction - 1
}

// encode rounds x to nearest even. With saturate, a finite x that is too large becomes the largest value.
func (f format) encode(x float64, saturate bool) uint64 {
	if math.IsNaN(x) {
		return max(f.sign()-1, f.largest()+1)
	}
	var sign uint64
	if math.Signbit(x) {
		sign, x = f.sign(), -x
	}
	if math.IsInf(x, 0) {
		return sign | (f.largest() + 1)
	}
	// Codes rise with values, so a significand that rounds up carries into the exponent.
	e := max(math.Ilogb(x), 1-f.bias)
	code := uint64(e+f.bias-1)<<f.fraction + uint64(math.RoundToEven(math.Ldexp(x, f.fraction-e)))
	if code == 0 && f.unsignedZero {
		return 0
	}
	if saturate {
		return sign | min(code, f.largest())
	}
	return sign | min(code, f.largest()+1)
}

func (f format) decode(bits uint64) float64 {
	code := bits & (f.sign() - 1)
	var x float64
	switch e := int(code >> f.fraction); {
	case code == f.largest()+1 && !f.finiteOnly:
		x = math.Inf(1)
	case code > f.largest(), f.unsignedZero && bits == f.sign():
		return math.NaN()
	case e == 0:
		x = math.Ldexp(float64(code), 1-f.bias-f.fraction)
	default:
		x = math.Ldexp(float64(code&(1<<f.fraction-1)|1<<f.fraction), e-f.bias-f.fraction)
	}
	if bits&f.sign() != 0 {
		return -x
	}
	return x
}
