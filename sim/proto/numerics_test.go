package proto

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/num"
)

func everyType() []num.DType {
	all := []num.DType{num.FP8E4M3.In(num.FNUZ), num.FP8E5M2.In(num.FNUZ)}
	for t := num.F32; t <= num.FP8E5M2; t++ {
		all = append(all, t)
	}
	return all
}

// The two arithmetics share no code, so each checks the other, on any bits at all.
func TestReferenceAgreesWithKernelArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, dtype := range everyType() {
		read := func(b []byte) value {
			if dtype.Float() {
				return value{number: number{real: dtype.Decode(b)}}
			}
			return value{number: number{whole: dtype.DecodeInt(b)}}
		}
		for reduction := num.Sum; reduction <= num.Avg; reduction++ {
			f := &folder{dtype: dtype, reduction: reduction, ranks: 3}
			kernel := num.Arithmetic{DType: dtype, Reduction: reduction, Ranks: 3, Saturate: true}
			a, b := make([]byte, dtype.Size()), make([]byte, dtype.Size())
			for range 5000 {
				for i := range a {
					a[i], b[i] = byte(r.Uint32()), byte(r.Uint32())
				}
				x, y := read(a), read(b)
				kernel.Combine(a, b)
				kernel.Complete(a)
				if want := f.finish(f.fold(x, y)); !want.matches(dtype, a) {
					t.Fatalf("%s %s of %v and %v is %s, want %v", typeName(dtype), reduction, x.number, y.number, dtype.Format(a), want.number)
				}
			}
		}
	}
}

func TestSearchDataStaysInRangeAndShowsFaults(t *testing.T) {
	const elements = 256
	for _, dtype := range everyType() {
		for reduction := num.Sum; reduction <= num.Avg; reduction++ {
			for _, n := range []int{2, 3, 8, 16, 64} {
				d := designer{dtype: dtype, ranks: int64(n), elements: elements, places: elements, exact: largestExact(dtype)}
				f := &folder{dtype: dtype, reduction: reduction, ranks: n, data: d.terms(reduction)}
				switch reduction {
				case num.Prod:
					f.data = d.factors()
				case num.Min, num.Max:
					f.data = d.extremes(reduction)
				}
				for range n {
					f.hosts = append(f.hosts, dtype)
				}
				// result folds the other ranks onto what arrived from rank 0.
				result := func(acc value, offset int64) value {
					for rank := 1; rank < n; rank++ {
						acc = f.fold(acc, f.term(rank, offset))
					}
					return f.finish(acc)
				}
				missing, stale := 0, 0
				for e := range int64(elements) {
					offset := e * int64(dtype.Size())
					first := f.term(0, offset)
					want := result(first, offset)
					wrapped := !dtype.Float() && math.Abs(want.exact.high-float64(want.whole)) >= 1 && d.exact/d.ranks >= 2
					if first.number == (number{}) || want.clamped != nil || !finite(want.real) || wrapped {
						t.Fatalf("%s %s on %d: element %d starts as %v and ends as %+v", typeName(dtype), reduction, n, e, first.number, want)
					}
					if result(value{}, offset).number != want.number {
						missing++
					}
					if result(f.term(0, offset/2), offset).number != want.number {
						stale++
					}
				}
				least := elements / 8
				if dtype == num.U8 && reduction == num.Prod {
					least = elements / n // most factors must be 1
				}
				if missing < elements/n || stale < least {
					t.Errorf("%s %s on %d: of %d elements, %d show when missing and %d when stale", typeName(dtype), reduction, n, elements, missing, stale)
				}
			}
		}
	}
}

func TestTrials(t *testing.T) {
	with := func(arch string, dtype num.DType, reduction num.Reduction, policy Policy, fill ...float64) setup {
		s := on(arch, Simple, size(256))
		s.Collective.DType, s.Collective.Reduce, s.Collective.Fill, s.Policy = dtype, reduction, fill, policy
		return s
	}
	for _, row := range []struct {
		setup
		output, cause string
		off           float64
		saturated     int
	}{
		{with("gfx950", num.FP8E4M3, num.Sum, Policy{}, 448, 18), "448", "", 18, 256},
		{with("gfx950", num.FP8E4M3, num.Sum, Policy{}, 448, 16), "448", "", 16, 0},
		{with("gfx950", num.FP8E4M3, num.Sum, Policy{FP8Saturate: toggleOff}, 448, 18), "NaN", "= 466 overflows OCP E4M3", math.Inf(1), 0},
		{with("gfx942", num.FP8E4M3, num.Prod, Policy{}, 2, 6), "12", "", 0, 0},
		{with("gfx942", num.FP8E4M3, num.Prod, Policy{FP8HostEncoding: encodingOCP}, 2, 6), "6", "gfx942 computes in FNUZ", 6, 0},
		{with("gfx942", num.FP8E5M2, num.Avg, Policy{}, 2, 6), "4", "", 0, 0},
		{with("gfx942", num.FP8E5M2, num.Avg, Policy{FP8AvgScale: scaleOCP}, 2, 6), "2", "as 0.25", 2, 0},
		{with("gfx942", num.BF16, num.Sum, Policy{}, 256, 1), "256", "", 1, 0},
		{with("gfx942", num.U8, num.Sum, Policy{}, 200, 100), "44", "", 256, 0},
		{with("gfx942", num.I64, num.Avg, Policy{}, -3, -4), "-3", "", 0.5, 0},
	} {
		trial := row.build(t).Trial(Reduced)
		verify.RunOnce(t.Context(), trial.Program)
		m := trial.Numerics()
		what, cause := trial.Wrong()
		if m == nil || trial.Reduced || len(m.Output) != 8 || m.Output[0] != row.output || m.MaxAbsError != row.off ||
			m.Saturated != row.saturated || !strings.Contains(cause, row.cause) || (what == "") != (row.cause == "") {
			t.Errorf("%+v: %+v, %q, %q", row.Collective, m, what, cause)
		}
	}
}

func TestBadFill(t *testing.T) {
	for _, fill := range [][]float64{{}, {1}, {1, 2, 3}, {1, 0.5}, {1, -1}, {1, 256}, {1, math.NaN()}} {
		s := on("gfx942", Simple)
		s.Collective.DType, s.Collective.Fill = num.U8, fill
		if _, err := s.try(); err == nil {
			t.Errorf("u8 took the fill %v", fill)
		}
	}
}
