package isa

import (
	"math"

	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// An element is a type of the numbers that lie end to end in a lane's registers.
type element struct {
	bits  int
	value func(x uint64) float64
	// round is the inverse. It has no other answer to an overflow than to saturate, unless the type has a NaN.
	round func(x float64, saturate bool) uint64
}

func (t valueType) element() element {
	return element{t.bits(), t.float, func(x float64, _ bool) uint64 { return t.fromFloat(x) }}
}

// integerElement wraps round unless it saturates.
func integerElement(bits int, signed bool) element {
	s := selector{0, uint8(bits)}
	return element{bits, func(x uint64) float64 { return float64(int64(s.extract(x, signed))) }, func(x float64, saturate bool) uint64 {
		return choose(saturate, i32.fromFloat(x), uint64(int64(x)))
	}}
}

// byteFloat is E4M3 or E5M2. If it saturates, it does so with an infinity too (CDNA3 ISA guide, 7.2).
func byteFloat(t num.DType) element {
	return element{8, func(x uint64) float64 { return decode(t, x) }, func(x float64, saturate bool) uint64 {
		var b [1]byte
		if saturate {
			t.EncodeSaturating(b[:], min(max(x, -math.MaxFloat32), math.MaxFloat32))
		} else {
			t.Encode(b[:], x)
		}
		return uint64(b[0])
	}}
}

// smallFloat is a type of under a byte, which has denormals but no infinity and no NaN. Its edges are those of rocjitsu.
func smallFloat(exponent, fraction int) element {
	sign, bias := uint64(1)<<(exponent+fraction), 1<<(exponent-1)-1
	value := func(x uint64) float64 {
		e := int(x & (sign - 1) >> fraction)
		magnitude := math.Ldexp(float64(x&lowBits(fraction)|bit(e > 0)<<fraction), max(e, 1)-bias-fraction)
		return choose(x&sign != 0, -magnitude, magnitude)
	}
	largest := value(sign - 1)
	return element{1 + exponent + fraction, value, func(x float64, _ bool) uint64 {
		if math.IsNaN(x) {
			return 0
		}
		magnitude := min(math.Abs(x), largest)
		_, e := math.Frexp(magnitude)
		e = choose(magnitude == 0, 1, max(e-1+bias, 1))
		return sign*bit(math.Signbit(x)) | (uint64(e-1)<<fraction + uint64(math.RoundToEven(math.Ldexp(magnitude, bias+fraction-e))))
	}}
}

// element returns the type that an opcode names.
func (k *Kernel) element(name string) element {
	switch name {
	case "fp8", "bf8":
		return byteFloat(choose(name == "fp8", num.FP8E4M3, num.FP8E5M2).In(choose(gpu.ChipOf(k.arch).FNUZ, num.FNUZ, num.OCP)))
	case "fp6":
		return smallFloat(2, 3)
	case "bf6":
		return smallFloat(3, 2)
	case "fp4":
		return smallFloat(2, 1)
	case "xf32": // the guide says rounded and elsewhere truncated, and rocjitsu truncates
		return element{bits: 32, value: func(x uint64) float64 { return f32.float(x &^ 0x1fff) }}
	case "i8", "iu8":
		return integerElement(8, name == "i8")
	case "iu4":
		return integerElement(4, false)
	case "i32":
		return integerElement(32, true)
	}
	return map[string]valueType{"f16": f16, "bf16": bf16, "f32": f32, "f64": f64}[name].element()
}

// powerOfTwo is the value of an E8M0 scale.
func powerOfTwo(x uint64) float64 {
	return choose(uint8(x) == 0xff, math.NaN(), math.Ldexp(1, int(uint8(x))-127))
}

func registersFor(items, bits int) int { return (items*bits + 31) / 32 }

// item reads the nth number of so many bits in a lane's registers, from reg on.
func (w *wave) item(reg, lane, n, bits int) uint64 {
	reg, shift := reg+n*bits/32, n*bits%32
	x := uint64(w.lanesOf(reg)[lane])
	if shift+bits > 32 {
		x |= uint64(w.lanesOf(reg + 1)[lane]) << 32
	}
	return x >> shift & lowBits(bits)
}

// setItem writes one, and keeps the bits around it.
func (w *wave) setItem(reg, lane, n, bits int, x uint64) {
	reg, shift := reg+n*bits/32, n*bits%32
	mask := lowBits(bits) << shift
	for x = x << shift & mask; mask != 0; reg, mask, x = reg+1, mask>>32, x>>32 {
		word := &w.lanesOf(reg)[lane]
		*word = *word&^uint32(mask) | uint32(x)
	}
}
