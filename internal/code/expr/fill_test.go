package expr

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/num"
)

func formula(t testing.TB, text string) *Formula {
	t.Helper()
	var faults syntax.Faults
	f := NewScope(8, &faults).Formula(syntax.Text{Value: text}, []string{"i", "rank"})
	if f == nil {
		t.Fatal(faults.Err())
	}
	return f
}

func randomFormula(r *rand.Rand, depth int) string {
	pick := func(words string) string {
		all := strings.Fields(words)
		return all[r.IntN(len(all))]
	}
	switch n := r.IntN(8); {
	case depth == 0 || n == 0:
		return pick("i i i (i%6) (i%101) (i-600) (i<<31) rank ranks 0 1 2 7 4294967295 0.5 3.0")
	case n == 1:
		return pick("- ^ ! u8 i8 i32 u64") + "(" + randomFormula(r, depth-1) + ")"
	}
	return "(" + randomFormula(r, depth-1) + " " + pick("+ + - * * / / % % & | ^ &^ << >> < == >= && && || ||") + " " + randomFormula(r, depth-1) + ")"
}

// oneByOne is Fill by Eval.
func oneByOne(f *Formula, dst []byte, t num.DType) (int64, error) {
	for i := range len(dst) / t.Size() {
		in := Inputs{Vars: []int64{int64(i), 3}}
		switch x, at := f.Eval(&in), dst[i*t.Size():]; {
		case !x.IsFloat:
			t.EncodeInt(at, x.Int)
		case t.Float() || isWhole(x.Float):
			t.Encode(at, x.Float)
		default:
			in.Fail("%s is not a value of type %s", x, t)
		}
		if in.Err != nil {
			return int64(i), in.Err
		}
	}
	return 0, nil
}

func TestFillIsEvalOnEachElement(t *testing.T) {
	const count = 2*blockSize + 77
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		text, dtype := randomFormula(r, 3), []num.DType{num.I64, num.U8, num.F16, num.F64}[r.IntN(4)]
		f, got, want := formula(t, text), make([]byte, count*dtype.Size()), make([]byte, count*dtype.Size())
		gotEnd, wantEnd := fmt.Sprint(f.Fill(got, dtype, []int64{0, 3})), fmt.Sprint(oneByOne(f, want, dtype))
		if gotEnd != wantEnd {
			t.Fatalf("%s as %s ends with %s, want %s", text, dtype, gotEnd, wantEnd)
		}
		if wantEnd != "0 <nil>" {
			continue
		}
		if !bytes.Equal(got, want) {
			t.Fatalf("%s as %s has other values", text, dtype)
		}
		if period := int(f.Period(count, []int64{0, 3})) * dtype.Size(); !bytes.HasPrefix(want, want[period:]) {
			t.Fatalf("%s as %s does not repeat after %d bytes", text, dtype, period)
		}
	}
}

func TestPeriod(t *testing.T) {
	for text, want := range map[string]int64{
		"rank + 1": 1, "i": 1000, "i % 4 * (i % 6)": 12, "i % (rank + 2)": 5, "i % 101 + i % 103": 1000, "i % 0": 1000, "i % 5 + i": 1000,
	} {
		if got := formula(t, text).Period(1000, []int64{0, 3}); got != want {
			t.Errorf("%s repeats after %d, want %d", text, got, want)
		}
	}
}

func BenchmarkFill(b *testing.B) {
	const count = 1 << 16
	for _, dtype := range []num.DType{num.U32, num.F32, num.F16, num.FP8E4M3} {
		b.Run(dtype.String(), func(b *testing.B) {
			f, dst := formula(b, "rank + 3*i % 101"), make([]byte, count*dtype.Size())
			for b.Loop() {
				if _, err := f.Fill(dst, dtype, []int64{0, 3}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/count, "ns/element")
		})
	}
}
