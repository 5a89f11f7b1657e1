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
func (t DType) format() *format { return &formats[t] }

var formats = [...]format{
	F32:      {exponent: 8, fraction: 23, bias: 127},
	F16:      {exponent: 5, fraction: 10, bias: 15},
	BF16:     {exponent: 8, fraction: 7, bias: 127},
	FP8E4M3:  {exponent: 4, fraction: 3, bias: 7, finiteOnly: true},
	FP8E5M2:  {exponent: 5, fraction: 2, bias: 15},
	e4m3FNUZ: {exponent: 4, fraction: 3, bias: 8, finiteOnly: true, unsignedZero: true},
	e5m2FNUZ: {exponent: 5, fraction: 2, bias: 16, finiteOnly: true, unsignedZero: true},
}

// The encoding of f64.
const (
	wideFraction = 52
	wideBias     = 1023
	wideSign     = 1 << 63
	wideInfinity = 0x7ff << wideFraction
)

func (f *format) sign() uint64 { return 1 << (f.exponent + f.fraction) }

// largest returns the code of the largest finite value. The next code is the infinity, or else the NaN.
func (f *format) largest() uint64 {
	switch {
	case f.unsignedZero:
		return f.sign() - 1
	case f.finiteOnly:
		return f.sign() - 2
	}
	return f.sign() - 1<<f.fraction - 1
}

// roundShift drops from 1 to 63 low bits, rounding to nearest even.
func roundShift(x uint64, n uint) uint64 { return (x + 1<<((n-1)&63) - 1 + x>>(n&63)&1) >> (n & 63) }

// encode rounds x to nearest even. With saturate, a finite x that is too large becomes the largest value.
func (f *format) encode(x float64, saturate bool) uint64 {
	bits := math.Float64bits(x)
	sign, size := f.sign()&uint64(int64(bits)>>63), bits&^wideSign
	var code uint64
	switch rebias := wideBias - f.bias; {
	case size > wideInfinity:
		return max(f.sign()-1, f.largest()+1)
	case size == wideInfinity:
		return sign | (f.largest() + 1)
	case int(size>>wideFraction) > rebias:
		// Codes rise with values, so a significand that rounds up carries into the exponent.
		code = roundShift(size-uint64(rebias)<<wideFraction, uint(wideFraction-f.fraction))
	default:
		below := rebias + 1 - int(size>>wideFraction)
		code = roundShift(size&(1<<wideFraction-1)|1<<wideFraction, uint(min(wideFraction-f.fraction+below, 63)))
	}
	if code == 0 && f.unsignedZero {
		return 0
	}
	if saturate {
		return sign | min(code, f.largest())
	}
	return sign | min(code, f.largest()+1)
}

func (f *format) decode(bits uint64) float64 {
	code := bits & (f.sign() - 1)
	var x float64
	switch {
	case code == f.largest()+1 && !f.finiteOnly:
		x = math.Inf(1)
	case code > f.largest(), f.unsignedZero && bits == f.sign():
		return math.NaN()
	case code>>f.fraction == 0:
		x = float64(int64(code)) * math.Float64frombits(uint64(wideBias+1-f.bias-f.fraction)<<wideFraction)
	default:
		x = math.Float64frombits(code<<(wideFraction-f.fraction) + uint64(wideBias-f.bias)<<wideFraction)
	}
	if bits&f.sign() != 0 {
		return -x
	}
	return x
}
