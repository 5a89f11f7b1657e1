package isa_test

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/collsim/collsim/internal/num"
)

type integer interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
}

func bit[T integer](b bool) T {
	if b {
		return 1
	}
	return 0
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func arith[T integer](a, b T) []T {
	n := uint64(b) & uint64(8*unsafe.Sizeof(a)-1)
	return []T{
		a + b, a - b, a * b, min(a, b), max(a, b), a >> n, a << n, a&^b ^ (a | 5),
		bit[T](a < b) + 2*bit[T](a >= 7) + 4*bit[T](a != b), pick(a < 0, -a, a),
	}
}

func divide[T integer](a, b T) []T {
	d := b&^3 | 2
	return []T{a / d, a % d, a / 7, a % 10}
}

func both[T integer](name string) []model {
	return []model{mapped("arith_"+name, noise, arith[T]), mapped("divide_"+name, noise, divide[T])}
}

func bits32(a, b uint32) []uint32 {
	return []uint32{
		uint32(bits.OnesCount32(a)), uint32(bits.LeadingZeros32(a)), uint32(bits.TrailingZeros32(a)), bits.Reverse32(a),
		bits.ReverseBytes32(a), bits.RotateLeft32(a, int(b&31)), a >> 5 & 0x7ff, uint32(int32(a<<7) >> 20), a&0xff00ff | b&^0xff00ff,
		uint32(uint64(a) * uint64(b) >> 32), uint32(int64(int32(a)) * int64(int32(b)) >> 32), (a & 0xffffff) * (b & 0xffffff),
	}
}

func integerModels() []model {
	models := []model{
		uniform("scalar_arith_i32", noise, arith[int32]), uniform("scalar_arith_i64", noise, arith[int64]),
		uniform("scalar_divide_u32", noise, divide[uint32]), uniform("scalar_divide_i64", noise, divide[int64]),
		mapped("bits32", noise, bits32), uniform("scalar_bits32", noise, bits32),
		mapped("bits64", noise, func(a, b uint64) []uint64 {
			high, _ := bits.Mul64(a, b)
			return []uint64{
				uint64(bits.OnesCount64(a)), uint64(bits.LeadingZeros64(a)), uint64(bits.TrailingZeros64(a)),
				bits.Reverse64(a), bits.ReverseBytes64(a), bits.RotateLeft64(a, int(b&63)), high,
			}
		}),
		mapped("widen", noise, func(a, b int16) []int64 {
			return []int64{int64(a), int64(uint16(a)), int64(int8(a)), int64(uint8(b)), int64(a) * int64(b), int64(max(-100, min(a, 100)))}
		}),
	}
	for _, pair := range [][]model{
		both[int8]("i8"), both[uint8]("u8"), both[int16]("i16"), both[uint16]("u16"),
		both[int32]("i32"), both[uint32]("u32"), both[int64]("i64"), both[uint64]("u64"),
	} {
		models = append(models, pair...)
	}
	return models
}

func singles(xs ...float64) []float32 {
	out := make([]float32, len(xs))
	for i, x := range xs {
		out[i] = float32(x)
	}
	return out
}

// narrow rounds to a type of at most 16 bits, and widen decodes one.
func narrow(t num.DType, xs ...float64) []uint16 {
	out := make([]uint16, len(xs))
	for i, x := range xs {
		var b [2]byte
		t.Encode(b[:], x)
		out[i] = uint16(b[0]) | uint16(b[1])<<8
	}
	return out
}

func widen(t num.DType, x uint16) float64  { return t.Decode([]byte{byte(x), byte(x >> 8)}) }
func round(t num.DType, x float64) float64 { return widen(t, narrow(t, x)[0]) }
func single(x float64) float64             { return float64(float32(x)) }

// in64 does f32 arithmetic in f64, where rounding twice is harmless for the basic operations.
func in64(f func(a, b float64) []float64) func(a, b float32) []float32 {
	return func(a, b float32) []float32 { return singles(f(float64(a), float64(b))...) }
}

func in16(t num.DType, f func(a, b float64) []float64) func(a, b uint16) []uint16 {
	return func(a, b uint16) []uint16 { return narrow(t, f(widen(t, a), widen(t, b))...) }
}

// packed applies a 16-bit model to both halves of a word.
func packed(f func(a, b uint16) []uint16) func(a, b uint32) []uint32 {
	return func(a, b uint32) (out []uint32) {
		high := f(uint16(a>>16), uint16(b>>16))
		for i, low := range f(uint16(a), uint16(b)) {
			out = append(out, uint32(low)|uint32(high[i])<<16)
		}
		return out
	}
}

func floatModels() []model {
	return []model{
		mapped("f32_arith", f32s, in64(func(a, b float64) []float64 {
			return []float64{a + b, a - b, a * b, a*b + a, -a * math.Abs(b), min(a, b), max(a, b), math.Copysign(a, b)}
		})),
		mapped("f32_divide", f32s, in64(func(a, b float64) []float64 { return []float64{a / b, 1 / a, math.Sqrt(math.Abs(a))} })),
		mapped("f32_round", f32s, in64(func(a, _ float64) []float64 {
			return []float64{math.Floor(a), math.Ceil(a), math.Trunc(a), math.RoundToEven(a), math.Round(a)}
		})),
		mapped("f32_compare", specials, func(x, y float32) (out []uint32) {
			a, b := float64(x), float64(y)
			for _, holds := range []bool{a < b, a >= b, a == b, !(a > b), math.IsNaN(a), math.IsInf(a, 0), math.IsNaN(a) || math.IsNaN(b)} {
				out = append(out, bit[uint32](holds))
			}
			return out
		}),
		mapped("f32_to_int", f32s, func(a, b float32) []int64 {
			return []int64{int64(a), int64(max(a, -a)), int64(a * 1e9), int64(b)}
		}),
		mapped("int_to_f32", noise, func(a, b int64) []float32 {
			return []float32{float32(a), float32(uint64(a)), float32(int32(a)), float32(uint32(a)), float32(uint8(b >> 8)), float32(int16(b))}
		}),
		mapped("f64_arith", f64s, func(a, b float64) []float64 {
			return []float64{a + b, a * b, math.FMA(a, b, a), max(a, b), math.Floor(a), pick(a < b, a, -b)}
		}),
		mapped("f64_divide", f64s, func(a, b float64) []float64 { return []float64{a / b, math.Sqrt(math.Abs(a))} }),
		mapped("f64_convert", f64s, func(a, b float64) []float64 {
			return []float64{single(a), float64(int32(a)), float64(int64(a * 1e9)), math.Trunc(math.Abs(b))}
		}),
		mapped("f16_arith", f16s, in16(num.F16, func(a, b float64) []float64 {
			return []float64{a + b, a - b, a * b, a / b, a*b + a, max(a, b), single(a*3 + b)}
		})),
		mapped("bf16_arith", bf16s, in16(num.BF16, func(a, b float64) []float64 {
			return []float64{a + b, a * b, min(a, b), single(a*3 + b)}
		})),
		uniform("scalar_f32", f32s, in64(func(a, b float64) []float64 {
			return []float64{a + b, a * b, a*b + a, float64(int32(a)), min(a, b), round(num.F16, a)}
		})),
		mapped("half2_arith", f16s, packed(in16(num.F16, func(a, b float64) []float64 { return []float64{a + b, a * b, a*b + a} }))),
		whole("float4_axpy", f32s, func(_ *buffers, a, b, out []float32) {
			for i := range 4 * total {
				out[i] = a[i]*2 + b[i]
			}
		}),
		perThread("fp8_round_trip", f32s, func(r *buffers, i int, a, b []float32) []float32 {
			encoding := pick(r.arch.Name == "gfx942", num.FNUZ, num.OCP)
			e4, e5, x, y := num.FP8E4M3.In(encoding), num.FP8E5M2.In(encoding), float64(a[i]), float64(b[i])
			return singles(round(e4, x), round(e4, y), round(e5, x), round(e5, y), round(e4, y), round(e5, x), float64(narrow(e4, x)[0]))
		}),
	}
}
