package isa_test

import (
	"math"
	"math/bits"

	"github.com/collsim/collsim/internal/num"
)

func hashes(a, b uint64) []uint64 {
	mix := func(x uint64) uint64 {
		x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
		return x ^ x>>27
	}
	crc := uint32(a)
	for range 8 {
		crc = crc>>1 ^ crc&1*0xedb88320
	}
	return []uint64{mix(a) + mix(b), uint64(crc)}
}

func idiomModels() []model {
	clamp := func(x int64) int32 { return int32(max(math.MinInt32, min(x, math.MaxInt32))) }
	return []model{
		mapped("hashes", noise, hashes), uniform("scalar_hashes", noise, hashes),
		mapped("euclid", noise, func(a, b uint32) []uint32 {
			for a, b = a&0xfff, b&0xff; b != 0; {
				a, b = b, a%b
			}
			return []uint32{a}
		}),
		mapped("saturate_u32", noise, func(a, b uint32) []uint32 { return []uint32{a + min(b, ^a), a - min(a, b), max(a, b) - min(a, b)} }),
		mapped("saturate_i32", noise, func(a, b int32) []int32 {
			return []int32{clamp(int64(a) + int64(b)), clamp(int64(a) - int64(b)), max(a, b, a^b), min(a, b, 9)}
		}),
		mapped("carries", noise, func(a, b uint64) []uint64 {
			high, low := bits.Mul64(a, 3)
			return []uint64{high + bit[uint64](low+b < low), bit[uint64](a+b < a), uint64(int64(a) >> 40), uint64(int64(a) / 1000)}
		}),
		mapped("packed_bytes", noise, func(a, b [4]uint8) [][4]uint8 {
			out := make([][4]uint8, 3)
			for k := range a {
				out[0][k], out[1][k], out[2][k] = a[k]+b[k], max(a[k], b[k]), a[k]*b[3-k]
			}
			return out
		}),
		mapped("packed_shorts", noise, func(a, b [2]int16) [][2]int16 {
			return [][2]int16{{a[0] - b[0], a[1] - b[1]}, {min(a[0], b[0]), min(a[1], b[1])}, {a[0] * b[1], a[1] * b[0]}, {a[0] >> 3, a[1] >> 3}}
		}),
		mapped("byte_dot", noise, func(a, b [4]uint8) []uint32 {
			dot := uint32(0)
			for k := range a {
				dot += uint32(a[k]) * uint32(b[k])
			}
			return []uint32{dot}
		}),
		mapped("nibbles", noise, func(a, b uint32) []float32 {
			return []float32{float32(a>>4&15) - 8, float32(a>>28)/4 + float32(b&15), float32(int8(a >> 16))}
		}),
		mapped("clamps", f32s, in64(func(a, b float64) []float64 {
			return []float64{min(max(a, 0), 1), max(a, b, 2), a * 8, a - math.Floor(a), pick(a > 0, a, b/8)}
		})),
		mapped("half_to_int", f16s, func(x, y uint16) []int32 {
			a, b := widen(num.F16, x), widen(num.F16, y)
			halves := narrow(num.F16, float64(int32(a)), max(a, -b))
			return []int32{int32(a), int32(math.Abs(b)), bit[int32](a < b), int32(halves[0]), int32(halves[1])}
		}),
		mapped("bf16_by_hand", f32s, func(a, b float32) []uint32 {
			return []uint32{uint32(narrow(num.BF16, float64(a))[0]) | math.Float32bits(b)&0xffff0000}
		}),
		mapped("long_to_f64", noise, func(a, b int64) []float64 {
			return []float64{float64(a), float64(uint64(a)), float64(int32(b)), float64(uint32(b))}
		}),
		mapped("bf16_pairs", bf16s, packed(in16(num.BF16, func(a, b float64) []float64 { return []float64{a + b, a * b} }))),
		mapped("mixed_dot", f16s, func(a, b [4]uint16) []float32 {
			dot := 0.0
			for k := range a {
				dot = single(widen(num.F16, a[k])*widen(num.F16, b[k]) + dot)
			}
			return singles(dot)
		}),
		whole("byte_copy", noise, func(_ *buffers, a, _, out []byte) { copy(out, a[1:][:15*total]) }),
		perThread("first_above", noise, func(_ *buffers, i int, a, b []uint32) []uint32 {
			k := uint32(0)
			for k < 12 && b[k] <= a[i] {
				k++
			}
			return []uint32{k}
		}),
		perThread("lds_vectors", noise, func(_ *buffers, i int, a, b []uint32) []uint32 {
			v := a[4*mirror(i):]
			return []uint32{v[0] + v[3], v[1] ^ v[2], uint32(int8(b[mirror(i)]))}
		}),
		mapped("byte_atomics", noise, func(a, _ uint32) []uint8 { return []uint8{uint8(a)} }),
		mapped("exchanges", noise, func(a, b uint64) []uint64 { return []uint64{1 + a, b} }),
		whole("wide_float_atomics", noise, func(_ *buffers, a, _ []uint32, out []float64) {
			for i, x := range a[:total] {
				out[i%50] += float64(x % 1000)
			}
		}),
		whole("last_block", noise, func(_ *buffers, a, _, out []uint32) {
			out[1] = a[0] + a[total-1]
			copy(out[2:], a[:total])
		}),
		mapped("buffer_access", noise, func(a, _ uint32) []uint32 { return []uint32{a + 1} }),
	}
}

func withConstants[T any](decode func(T) float64, encode func(...float64) []T) func(a, _ [2]T) [][2]T {
	return func(a, _ [2]T) (out [][2]T) {
		x, y := decode(a[0]), decode(a[1])
		for _, pair := range [][]float64{{4 * x, 4 * y}, {x + 1, y + 0.5}, {x, y + 2}, {-3 * x, -3 * y}, {y - x, x - y}} {
			out = append(out, [2]T(encode(pair...)))
		}
		return out
	}
}

func builtinModels() []model {
	halves := func(t num.DType) func(a, _ [2]uint16) [][2]uint16 {
		return withConstants(func(x uint16) float64 { return widen(t, x) }, func(xs ...float64) []uint16 { return narrow(t, xs...) })
	}
	return []model{
		mapped("constants_f16", f16s, halves(num.F16)), mapped("constants_bf16", bf16s, halves(num.BF16)),
		mapped("constants_f32", f32s, withConstants(func(x float32) float64 { return float64(x) }, singles)),
		perThread("indexed_registers", noise, func(_ *buffers, i int, a, b []uint32) []uint32 {
			v := [16]uint32(a[i/4*16:])
			v[b[0]&15] = 5
			return []uint32{v[b[1]&15], v[b[i]&15], a[b[2]&15]}
		}),
		lanes("swizzles", func(t int, a, _ []int32) []int32 { return []int32{a[t^3], a[t^7], a[t&^7|3], a[t&^31|(t&7|8)^2]} }),
		perThread("buffer_range", noise, func(_ *buffers, i int, a, b []uint32) []uint32 { return pick(i < 150, []uint32{a[i], b[i]}, nil) }),
		mapped("dots", noise, func(a, b [4]uint8) []int32 {
			out := []int32{3, 1}
			for k := range a {
				out[0] += int32(int8(a[k])) * int32(int8(b[k]))
				out[1] += int32(max(a[k], b[k]) - min(a[k], b[k]))
			}
			return out
		}),
		mapped("truncated_halves", f32s, func(a, b uint32) [][2]uint16 {
			cut := func(x uint32) float64 { return float64(math.Float32frombits(x &^ 0x1fff)) }
			return [][2]uint16{[2]uint16(narrow(num.F16, cut(a), cut(b)))}
		}),
		mapped("three_memories", noise, func(a, _ uint32) []uint32 { return [][]uint32{{13, 3}, {3, 13}, {3, 3, 10}}[a%3] }),
	}
}
