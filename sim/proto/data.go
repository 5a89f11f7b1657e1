package proto

import (
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// A source gives the inputs. Each host rounds them to the element type.
type source func(launch, rank int, element int64) float64

// validateData checks collective.fill.
func (c *Collective) validateData() error {
	const key = "collective.fill"
	fill, t := c.params.Fill, c.params.DType
	if fill != nil && len(fill) != len(c.gpus) {
		return diag.Keyf(key, "%s for %d ranks", count(len(fill), "constant", "constants"), len(c.gpus)).
			WithHint("give one for each rank, or leave the key out for seeded data")
	}
	var errs []error
	for rank, x := range fill {
		host, element := c.hostType(rank), make([]byte, t.Size())
		host.EncodeSaturating(element, x)
		switch written := host.Decode(element); {
		case t.Float():
			if precisionOf(host).overflows(x) || math.IsInf(x, 0) && written != x {
				c.warn("collective.fill: %g is beyond the range of %s, so rank %d's host writes %g", x, typeName(host), rank, written)
			}
		case written != x:
			errs = append(errs, diag.Keyf(key, "%s cannot hold rank %d's %g", t, rank, x).
				WithHint("give a whole number in the type's range, or change collective.dtype"))
		case math.Abs(x) >= 1<<53:
			errs = append(errs, diag.Keyf(key, "rank %d's %g is too large to be read exactly", rank, x).
				WithHint("stay below 2^53"))
		}
	}
	return errors.Join(errs...)
}

// fill writes a rank's input at its home, in its host's encoding.
func (in *instance) fill(input gpu.Addr, data source, launch, rank int) {
	b, t := &in.memory.Buffers[input.Buffer()], in.hostType(rank)
	b.Init, b.Format = make([]byte, b.Size), t.Format
	if in.hasOutput(rank) {
		in.memory.Buffers[in.users[launch][rank].output.Buffer()].Format = t.Format
	}
	bytes, _ := in.userBytes()
	for offset := int64(0); offset < bytes; offset += int64(t.Size()) {
		t.EncodeSaturating(b.Init[input.Offset()+in.user.Locate(offset):], data(launch, rank, offset/int64(t.Size())))
	}
}

// Streams of draw that all ranks share. Each rank has the one of its own number too.
const (
	levelStream = -1 - iota
	scaleStream
)

// draw returns a whole number from 1 to most, which its arguments decide.
func draw(launch, stream int, element, most int64) float64 {
	var r rand.PCG
	r.Seed(uint64(element), uint64(launch)<<32|uint64(uint32(stream)))
	r.Uint64()
	return float64(1 + r.Uint64()%uint64(max(most, 1)))
}

// ownData returns the scenario's own inputs: its constants, or else seeded ones. Those use every digit of a
// floating-point type, so that steps round, and stay within the range of every FP8 encoding.
func (in *instance) ownData() source {
	const steps = 1 << 52
	n := float64(len(in.gpus))
	if in.params.Fill != nil {
		return func(_, rank int, _ int64) float64 { return in.params.Fill[rank] }
	}
	if !in.params.DType.Float() {
		return in.searchData()
	}
	low, high := 0.5, 2.0
	switch {
	case !in.params.Op.reduces():
	case in.params.Reduce == num.Prod:
		low, high = max(low, 1-2/n), min(high, 1+2/n)
	case in.params.Reduce == num.Sum && in.params.DType.FP8():
		high = min(high, 64/n)
		low = high / 4
	}
	return func(launch, rank int, element int64) float64 {
		return low + (high-low)*(draw(launch, rank, element, steps)/steps)
	}
}

// searchData returns inputs on which a wrong read shows. None is 0, which is what an unwritten FIFO holds, and no
// step of their reduction overflows or underflows.
func (in *instance) searchData() source {
	t := in.params.DType
	bytes, _ := in.userBytes()
	d := designer{dtype: t, ranks: int64(len(in.gpus)), elements: bytes / int64(t.Size()), exact: largestExact(t)}
	d.places = d.elements * int64(in.launches)
	switch r := in.params.Reduce; {
	case !in.params.Op.reduces():
		return d.copies()
	case r == num.Prod:
		return d.factors()
	case r == num.Min, r == num.Max:
		return d.extremes(r)
	}
	return d.terms(in.params.Reduce)
}

// A designer makes search data. A type with enough values gives each place, an element of a launch, values of its own.
// A narrow type draws them: a stale element may then happen to be right, and is caught at another place.
type designer struct {
	dtype                   num.DType
	ranks, elements, places int64
	exact                   int64
}

func (d designer) place(launch int, element int64) int64 { return int64(launch)*d.elements + element }

// spread multiplies the inputs of each place by one power of two, which makes more values and rounds no step. At 1/16
// to 8 it keeps whole numbers up to 16 normal in every FP8 encoding.
func (d designer) spread(data source) source {
	if !d.dtype.Float() {
		return data
	}
	return func(launch, rank int, element int64) float64 {
		return math.Ldexp(data(launch, rank, element), int(draw(launch, scaleStream, element, 8))-5)
	}
}

func (d designer) copies() source {
	if d.places*d.ranks <= d.exact {
		return func(launch, rank int, element int64) float64 {
			return float64(1 + d.place(launch, element)*d.ranks + int64(rank))
		}
	}
	return d.spread(func(launch, rank int, element int64) float64 { return draw(launch, rank, element, d.exact) })
}

// factors lets a few ranks, which change with the element, give 2 to 11, and the rest 1. Signs are drawn.
func (d designer) factors() source {
	few := int64(max(2, bits.Len64(uint64(d.exact))/4))
	return func(launch, rank int, element int64) float64 {
		x, r := 1.0, int64(draw(launch, rank, element, 20))-1
		if (element+int64(rank))%d.ranks < few {
			x = float64(2 + r/2)
		}
		if d.dtype.Signed() && r%2 == 1 {
			return -x
		}
		return x
	}
}

// extremes lets the ranks win in turn, and an earlier place beat a later one. A missing element's 0 beats every input
// too, except in an unsigned max, where it shows at the places that the lost ranks win.
func (d designer) extremes(r num.Reduction) source {
	return d.orient(r, func(launch, rank int, element int64) float64 {
		level := float64(1 + d.place(launch, element))
		if 2*d.places > d.exact {
			level = draw(launch, levelStream, element, d.exact/2)
		}
		if (element+int64(launch+rank))%d.ranks == 0 {
			return 2*level - 1
		}
		return 2 * level
	})
}

// orient turns the inputs of a min into those of r.
func (d designer) orient(r num.Reduction, data source) source {
	if 2*d.places > d.exact {
		data = d.spread(data)
	}
	if r == num.Min {
		return data
	}
	var top float64
	if !d.dtype.Signed() {
		top = float64(d.exact + 1)
	}
	return func(launch, rank int, element int64) float64 { return top - data(launch, rank, element) }
}

// terms returns the inputs of a sum or an average.
func (d designer) terms(r num.Reduction) source {
	n, most := d.ranks, d.exact/d.ranks
	// The sum of k inputs at one place is k*base + k*n*n*place + less than n*n, from which k and the place can be read
	// back. So no two partial sums that a slot holds are equal.
	if d.places+1 <= d.exact/(n+1)/n/n/n {
		base := n * n * n * (d.places + 1)
		return func(launch, rank int, element int64) float64 {
			return float64(base + n*n*d.place(launch, element) + int64(rank))
		}
	}
	switch {
	case d.dtype.Float():
		scale := 1.0
		if r == num.Avg { // about n, so that a scaled input stays normal
			scale = math.Ldexp(1, bits.Len64(uint64(min(n, d.exact)))-1)
		}
		return d.spread(func(launch, rank int, element int64) float64 {
			if most == 0 { // so many ones would be rounded away, so they get signs
				return scale * (2*draw(launch, rank, element, 2) - 3)
			}
			return scale * draw(launch, rank, element, most)
		})
	case most < 2:
		// Bytes, on so many ranks that inputs which differ must wrap. That loses nothing: the reference wraps alike.
		most = d.exact
	case r == num.Avg:
		// The sum is a multiple of n, so the division cannot hide a missing input.
		return func(launch, _ int, element int64) float64 { return draw(launch, levelStream, element, most) }
	}
	return func(launch, rank int, element int64) float64 { return draw(launch, rank, element, most) }
}

// largestExact returns a bound up to which a type holds every whole number.
func largestExact(t num.DType) int64 {
	if t.Float() {
		return 1 << min(precisionOf(t).digits, 40)
	}
	width := 8 * t.Size()
	if t.Signed() {
		width--
	}
	return 1<<min(width, 40) - 1
}
