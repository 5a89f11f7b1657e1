package num

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
)

func narrowFloats() []DType { return []DType{F32, F16, BF16, FP8E4M3, FP8E5M2, e4m3FNUZ, e5m2FNUZ} }

// Between two adjacent values, a number goes to the nearer, and from the middle to the even one.
func TestRoundingBetweenAdjacentValues(t *testing.T) {
	for _, dtype := range narrowFloats() {
		f := dtype.format()
		for code := uint64(0); code < f.largest(); code += 1 + f.largest()>>16&^1 {
			low, high := f.decode(code), f.decode(code+1)
			middle := (low + high) / 2
			for x, want := range map[float64]uint64{
				low: code, math.Nextafter(middle, 0): code, middle: code + code&1, math.Nextafter(middle, high): code + 1,
				-high: f.sign() | (code + 1),
			} {
				if got := f.encode(x, false); got != want {
					t.Fatalf("%s: %g is %#x, want %#x", dtype, x, got, want)
				}
			}
			if dtype == F32 && low != float64(math.Float32frombits(uint32(code))) {
				t.Fatalf("%#x is %g", code, low)
			}
		}
	}
}

func TestEncodeAllIsEncode(t *testing.T) {
	xs := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, math.MaxFloat64, 448, 464, 465, 65504, 65520}
	r := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		xs = append(xs, math.Ldexp(float64(r.IntN(8192)-4096), r.IntN(320)-170))
	}
	for _, dtype := range append(narrowFloats(), F64, I32) {
		size := dtype.Size()
		all, one := make([]byte, len(xs)*size), make([]byte, size)
		dtype.EncodeAll(all, xs)
		for i, x := range xs {
			if dtype.Encode(one, x); !bytes.Equal(one, all[i*size:][:size]) {
				t.Fatalf("%s: %g is %x alone, and %x among others", dtype, x, one, all[i*size:][:size])
			}
		}
	}
}
