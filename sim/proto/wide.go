package proto

import "math"

// A wide is a number of about 106 binary digits, held as the sum of two. It stands for an exact result.
type wide struct{ high, low float64 }

// sumOf adds without rounding (Knuth's two-sum).
func sumOf(a, b float64) wide {
	s := a + b
	if !finite(s) {
		return wide{high: s}
	}
	t := s - a
	return wide{s, (a - (s - t)) + (b - t)}
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (a wide) plus(b wide) wide {
	s := sumOf(a.high, b.high)
	return sumOf(s.high, s.low+a.low+b.low)
}

// The conversions below keep the compiler from fusing, so that every processor prints the same figures.

func (a wide) times(b wide) wide {
	p := float64(a.high * b.high)
	if !finite(p) {
		return wide{high: p}
	}
	return sumOf(p, math.FMA(a.high, b.high, -p)+float64(a.high*b.low)+float64(a.low*b.high))
}

func (a wide) over(n float64) wide {
	q := a.high / n
	if !finite(q) {
		return wide{high: q}
	}
	return sumOf(q, (math.FMA(-q, n, a.high)+a.low)/n)
}

// distance is the absolute difference. Like infinities, and two NaNs, are at none; otherwise these are infinitely far.
func (a wide) distance(b wide) float64 {
	switch {
	case finite(a.high) && finite(b.high):
		return math.Abs(a.plus(wide{-b.high, -b.low}).high)
	case a.high == b.high, math.IsNaN(a.high) && math.IsNaN(b.high):
		return 0
	}
	return math.Inf(1)
}
