package isa

import "math"

// Conversions between f32 and the 16-bit formats, on bits. Numbers come out as in internal/num. A NaN keeps its
// sign and as much of its payload as fits, since kernels use some as sentinels.

const (
	quietNaN = 0x7fc00000
	infinity = 0x7f800000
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
		rest = rest<<13 | quietNaN
	}
	return math.Float32frombits(sign | rest)
}

func narrowF16(f float32) uint32 {
	x := math.Float32bits(f)
	sign, rest := x>>16&0x8000, x&0x7fffffff
	switch {
	case rest > infinity:
		return sign | 0x7e00 | rest>>13&0x3ff
	case rest < (127-14)<<23: // adding a half rounds to the last place of a denormal
		return sign | (math.Float32bits(math.Float32frombits(rest)+0.5) - 0x3f000000)
	}
	return sign | min((rest-(127-15)<<23+0xfff+rest>>13&1)>>13, 0x7c00)
}

func widenBF16(x uint32) float32 { return math.Float32frombits(x << 16) }

func narrowBF16(f float32) uint32 {
	x := math.Float32bits(f)
	if x&0x7fffffff > infinity {
		return (x | quietNaN) >> 16
	}
	return (x + 0x7fff + x>>16&1) >> 16
}
