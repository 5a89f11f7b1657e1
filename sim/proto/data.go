package proto

import (
	"math/rand/v2"

	"github.com/collsim/collsim/internal/num"
)

// A source gives the inputs, as values that the element type holds exactly.
type source func(launch, rank int, element int64) float64

// searchData returns inputs on which a wrong read shows. None is 0, which is what an unwritten FIFO holds, and no
// step of their reduction overflows.
func (in *instance) searchData() source {
	t, n := in.params.DType, int64(len(in.gpus))
	bytes, _ := in.userBytes()
	elements := bytes / int64(t.Size())
	exact := largestExact(t)
	draw := func(launch, rank int, element, most int64) float64 {
		var r rand.PCG
		r.Seed(uint64(element), uint64(launch)<<32|uint64(rank))
		r.Uint64()
		return float64(1 + r.Uint64()%uint64(max(most, 1)))
	}
	switch in.params.Reduce {
	case num.Prod:
		// Two ranks, which change with the element, give factors above 1.
		return func(launch, rank int, element int64) float64 {
			if (element+int64(rank))%n > 1 {
				return 1
			}
			return 1 + draw(launch, rank, element, 10)
		}
	case num.Min, num.Max:
		// Where the type allows it, a missing element's 0 beats every input.
		sign := 1.0
		if in.params.Reduce == num.Max && t.Signed() {
			sign = -1
		}
		return func(launch, rank int, element int64) float64 { return sign * draw(launch, rank, element, exact) }
	}
	// The sum of k inputs at one place is k*base + k*n*n*place + less than n*n, from which k and the place can be read
	// back. So no two partial sums that a slot holds are equal.
	if base := n * n * n * (elements*int64(in.launches) + 1); n*base+base <= exact {
		return func(launch, rank int, element int64) float64 {
			return float64(base + n*n*(int64(launch)*elements+element) + int64(rank))
		}
	}
	// The type has too few values for that. A missing element still always shows, and a stale one unless it happens to
	// be equal; the smallest stale piece that tears off a line is then caught in some other schedule.
	return func(launch, rank int, element int64) float64 { return draw(launch, rank, element, exact/n) }
}

// largestExact returns a bound up to which a type holds every whole number.
func largestExact(t num.DType) int64 {
	if t.Float() {
		return 1 << min(precisionOf(t).digits, 40)
	}
	return 1<<min(8*t.Size()-1, 40) - 1
}
