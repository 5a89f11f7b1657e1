package isa

import "math"

// Conversions between f32 and the 16-bit formats, on bits. They give what internal/num does, without a double between.

const (
	quietNaN  = 0x7fc00000
	infinity  = 0x7f800000
	narrowNaN = 0x7fff
)

func widenF16(x uint32) float32 {
	sign, rest := x&0x8000<<16, x&0x7fff
	switch {
	case rest-0x400 < 0x7800:
		rest = rest<<13 + (127-15)<<23
	case rest < 0x400:
		rest = math.Float32bits(float32(rest) * 0x1p-24)
	case rest == 0x7c00:
		rest = infinity
	default:
		sign, rest = 0, quietNaN
	}
	return math.Float32frombits(sign | rest)
}

func narrowF16(f float32) uint32 {
	x := math.Float32bits(f)
	sign, rest := x>>16&0x8000, x&0x7fffffff
	switch {
	case rest > infinity:
		return narrowNaN
	case rest < (127-14)<<23: // adding a half rounds to the last place of a denormal
		return sign | (math.Float32bits(math.Float32frombits(rest)+0.5) - 0x3f000000)
	}
	return sign | min((rest-(127-15)<<23+0xfff+rest>>13&1)>>13, 0x7c00)
}

func widenBF16(x uint32) float32 {
	if x&0x7fff > infinity>>16 {
		return math.Float32frombits(quietNaN)
	}
	return math.Float32frombits(x << 16)
}

func narrowBF16(f float32) uint32 {
	x := math.Float32bits(f)
	if x&0x7fffffff > infinity {
		return narrowNaN
	}
	return (x + 0x7fff + x>>16&1) >> 16
}
