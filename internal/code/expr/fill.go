package expr

import (
	"fmt"
	"go/token"
	"math"
	"math/bits"
	"slices"

	"github.com/collsim/collsim/internal/num"
)

// blockSize is how many elements are evaluated together: enough to hide the walk of the formula, and few enough to
// stay in the processor's first cache.
const blockSize = 512

// Period returns after how many steps of its first variable, from 0, the formula is known to repeat; at most limit.
func (f *Formula) Period(limit int64, vars []int64) int64 {
	switch {
	case !f.varies:
		return 1
	case f.kind == variable:
		return limit
	case f.kind == operation && f.op == token.REM && f.args[0].kind == variable && !f.args[1].varies:
		if n := f.args[1].Eval(&Inputs{Vars: vars}).Int; n > 0 {
			return min(n, limit)
		}
	}
	period := int64(1)
	for _, arg := range f.args {
		own := arg.Period(limit, vars)
		step := own / gcd(own, period)
		if own == limit || step > limit/period {
			return limit
		}
		period *= step
	}
	return period
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// Fill sets each element of dst to the value of a formula that reads no buffer, with vars[0] counting
// up. After a fault it returns the first element at fault.
func (f *Formula) Fill(dst []byte, t num.DType, vars []int64) (int64, error) {
	b := block{vars: slices.Clone(vars), first: vars[0]}
	for size := t.Size(); len(dst) > 0; b.first += int64(b.n) {
		b.n = min(blockSize, len(dst)/size)
		isFloat := b.eval(f, 0, nil)
		out := b.level(0)
		switch {
		case t.Float():
			t.EncodeAll(dst, out.asFloats(isFloat))
		case isFloat:
			b.failed = b.failed || slices.ContainsFunc(out.floats, func(x float64) bool { return !isWhole(x) })
			fallthrough
		default:
			t.EncodeInts(dst, out.asInts(isFloat))
		}
		if b.failed {
			return b.firstFault(f, t)
		}
		dst = dst[b.n*size:]
	}
	return 0, nil
}

func isWhole(x float64) bool { return x == math.Trunc(x) && math.Abs(x) < math.MaxInt64 }

// A block evaluates a formula for n adjacent elements at once.
type block struct {
	vars   []int64
	first  int64
	n      int
	levels []column // by depth in the formula
	failed bool     // firstFault says where and why
}

// A column holds a value for each element, in one of its slices.
type column struct {
	ints   []int64
	floats []float64
}

func (c column) asFloats(isFloat bool) []float64 {
	if !isFloat {
		for k, x := range c.ints {
			c.floats[k] = float64(x)
		}
	}
	return c.floats
}

func (c column) asInts(isFloat bool) []int64 {
	if isFloat {
		for k, x := range c.floats {
			c.ints[k] = int64(x)
		}
	}
	return c.ints
}

func (c column) asTruths(isFloat bool) []int64 {
	for k := range c.ints {
		c.ints[k] = Truth(isFloat && c.floats[k] != 0 || !isFloat && c.ints[k] != 0)
	}
	return c.ints
}

func (b *block) level(depth int) column {
	for len(b.levels) <= depth { // no block is longer than the first
		b.levels = append(b.levels, column{make([]int64, b.n), make([]float64, b.n)})
	}
	return column{b.levels[depth].ints[:b.n], b.levels[depth].floats[:b.n]}
}

func (b *block) firstFault(f *Formula, t num.DType) (int64, error) {
	in := Inputs{Vars: b.vars}
	for i := b.first; i < b.first+int64(b.n); i++ {
		in.Vars[0] = i
		if x := f.Eval(&in); x.IsFloat && !t.Float() && !isWhole(x.Float) {
			in.Fail("%s is not a value of type %s", x, t)
		}
		if in.Err != nil {
			return i, in.Err
		}
	}
	panic(fmt.Sprintf("expr: %s fails in the block from %d, but at none of its elements", f.text, b.first))
}

// A mask is 0 for the elements that && or || skip, where a fault is none. nil skips nothing.
type mask []int64

func (b *block) fail(live mask, k int) { b.failed = b.failed || live == nil || live[k] != 0 }

func (b *block) failAll(live mask) {
	b.failed = b.failed || live == nil || slices.Contains(live, 1)
}

// eval leaves a formula's values at a level, and may use those below.
func (b *block) eval(f *Formula, depth int, live mask) (isFloat bool) {
	out := b.level(depth)
	switch {
	case !f.varies:
		in := Inputs{Vars: b.vars}
		x := f.Eval(&in)
		if in.Err != nil {
			b.failAll(live)
		}
		if x.IsFloat {
			spread(out.floats, x.Float)
		} else {
			spread(out.ints, x.Int)
		}
		return x.IsFloat
	case f.kind == variable:
		for k := range out.ints {
			out.ints[k] = b.first + int64(k)
		}
	case f.kind == converted:
		for k, x := range out.asInts(b.eval(f.args[0], depth, live)) {
			out.ints[k] = f.to.Wrap(x)
		}
	case f.op == token.LAND || f.op == token.LOR:
		b.logical(f, depth, live)
	default:
		left, right, other := b.eval(f.args[0], depth, live), b.eval(f.args[1], depth+1, live), b.level(depth+1)
		if left || right {
			return b.floats(f.op, out, out.asFloats(left), other.asFloats(right), live)
		}
		if f.args[1].varies || !divideAll(f.op, out.ints, other.ints[0]) {
			b.ints(f.op, out.ints, other.ints, live)
		}
	}
	return false
}

func spread[T any](to []T, x T) {
	to[0] = x
	for n := 1; n < len(to); n *= 2 {
		copy(to[n:], to[:n])
	}
}

func (b *block) logical(f *Formula, depth int, live mask) {
	left, undecided := b.level(depth).asTruths(b.eval(f.args[0], depth, live)), b.level(depth+1).ints
	goesOn := Truth(f.op == token.LAND)
	for k, x := range left {
		undecided[k] = Truth(x == goesOn && (live == nil || live[k] != 0))
	}
	for k, y := range b.level(depth + 2).asTruths(b.eval(f.args[1], depth+2, undecided)) {
		if undecided[k] != 0 {
			left[k] = y
		}
	}
}

// ints applies an operator in place. Those that init and want mostly use have loops of their own.
func (b *block) ints(op token.Token, xs, ys []int64, live mask) {
	ys = ys[:len(xs)]
	switch op {
	case token.ADD:
		for k, y := range ys {
			xs[k] += y
		}
	case token.SUB:
		for k, y := range ys {
			xs[k] -= y
		}
	case token.MUL:
		for k, y := range ys {
			xs[k] *= y
		}
	case token.AND:
		for k, y := range ys {
			xs[k] &= y
		}
	case token.XOR:
		for k, y := range ys {
			xs[k] ^= y
		}
	default:
		for k, y := range ys {
			var err error
			if xs[k], err = Arith(op, xs[k], y); err != nil {
				b.fail(live, k)
			}
		}
	}
}

// divideAll does / or % by one divisor, if that is small, by multiplying: Lemire, Kaser and Kurz, "Faster remainder by
// direct computation", 2019.
func divideAll(op token.Token, xs []int64, by int64) bool {
	if op != token.QUO && op != token.REM || by < 2 || by > math.MaxUint32 {
		return false
	}
	inverse := math.MaxUint64/uint64(by) + 1
	for k, x := range xs {
		high, _ := bits.Mul64(inverse, uint64(x))
		quotient := int64(high)
		if uint64(x) > math.MaxUint32 {
			quotient = x / by
		}
		if xs[k] = quotient; op == token.REM {
			xs[k] = x - quotient*by
		}
	}
	return true
}

func (b *block) floats(op token.Token, out column, xs, ys []float64, live mask) (isFloat bool) {
	ys = ys[:len(xs)]
	switch {
	case IsComparison(op):
		for k, y := range ys {
			out.ints[k] = compare(op, xs[k], y)
		}
		return false
	case op == token.ADD:
		for k, y := range ys {
			xs[k] += y
		}
	case op == token.SUB:
		for k, y := range ys {
			xs[k] -= y
		}
	case op == token.MUL:
		for k, y := range ys {
			xs[k] *= y
		}
	case op == token.QUO:
		for k, y := range ys {
			if xs[k] /= y; y == 0 {
				b.fail(live, k)
			}
		}
	default:
		b.failAll(live)
	}
	return true
}
