package num

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestF32AgreesWithGo(t *testing.T) {
	r, b := rand.New(rand.NewPCG(1, 2)), make([]byte, 4)
	for range 100_000 {
		x := math.Ldexp(r.NormFloat64(), r.IntN(300)-160)
		if F32.Encode(b, x); F32.bits(b) != uint64(math.Float32bits(float32(x))) || F32.Decode(b) != float64(float32(x)) {
			t.Fatalf("%g became %x", x, b)
		}
	}
}

func TestEveryNarrowCodeComesBack(t *testing.T) {
	for _, dtype := range []DType{F16, BF16, FP8E4M3, FP8E5M2, I8, U8} {
		b := make([]byte, dtype.Size())
		for code := range uint64(1) << (8 * dtype.Size()) {
			dtype.put(b, code)
			x := dtype.Decode(b)
			if dtype.Encode(b, x); dtype.bits(b) != code && !math.IsNaN(x) {
				t.Fatalf("%s: %#x is %g, which becomes %x", dtype, code, x, b)
			}
		}
	}
}

func TestRoundingAndWrapping(t *testing.T) {
	for _, row := range []struct {
		dtype DType
		x     float64
		want  string
	}{
		{F16, 2049, "2048"}, {F16, 2051, "2052"}, {F16, 65519, "65504"}, {F16, 65520, "+Inf"}, {BF16, 257, "256"},
		{FP8E4M3, 464, "448"}, {FP8E4M3, 466, "NaN"}, {FP8E5M2, 61440, "+Inf"},
		{I8, 130, "-126"}, {U8, -1, "255"}, {I32, -2.5, "-2"}, {U64, -1, "18446744073709551615"},
	} {
		b := make([]byte, 8)
		if row.dtype.Encode(b, row.x); row.dtype.Format(b) != row.want {
			t.Errorf("%g as %s is %s, want %s", row.x, row.dtype, row.dtype.Format(b), row.want)
		}
	}
}
