package isa

// The smaller and the larger of two values, as AMD's pseudocode has them:
// https://github.com/tinygrad/tinygrad/tree/master/tinygrad/runtime/autogen/amd

// A nanRule says which NaNs win over a number.
type nanRule uint8

const (
	signallingWins nanRule = iota // gfx9's min and max, in IEEE mode
	numberWins                    // gfx12's min_num and max_num
	nanWins                       // minimum and maximum
)

func less(t valueType, a, b uint64) bool { return choose(t.signed(), int64(a) < int64(b), a < b) }

// An order picks among values of a type.
type order struct {
	valueType
	nanRule
}

func (o order) min(a, b uint64) uint64 { return o.pick(a, b, false) }
func (o order) max(a, b uint64) uint64 { return o.pick(a, b, true) }

func (o order) pick(a, b uint64, larger bool) uint64 {
	if !o.isFloat() {
		return choose(less(o.valueType, a, b) == larger, b, a)
	}
	switch nanA, nanB := o.isNaN(a), o.isNaN(b); {
	case !nanA && !nanB:
		return choose(o.rank(a) < o.rank(b) == larger, b, a)
	case o.nanRule == numberWins:
		return choose(nanB, o.quiet(a), b)
	case o.quiet(a) != a:
		return o.quiet(a)
	case o.quiet(b) != b:
		return o.quiet(b)
	default:
		return choose(nanA == (o.nanRule == nanWins), a, b)
	}
}

// rank orders the floats that are numbers, with -0 below +0.
func (o order) rank(x uint64) int64 {
	magnitude := o.magnitude(x)
	return int64(choose(magnitude == x, magnitude, ^magnitude))
}

func (o order) median(a, b, c uint64) uint64 {
	if o.isFloat() && (o.isNaN(a) || o.isNaN(b) || o.isNaN(c)) {
		return o.min(o.min(a, b), c)
	}
	switch top := o.max(o.max(a, b), c); equal {
	case relation(o.valueType, top, a):
		return o.max(b, c)
	case relation(o.valueType, top, b):
		return o.max(a, c)
	}
	return o.max(a, b)
}

// formulas lists the operations that pick one of two or three values, by name without prefix.
func (o order) formulas() map[string]formula {
	two, three := same(o.valueType, 2), same(o.valueType, 3)
	low, high, suffix := "min", "max", "_#"
	switch o.nanRule {
	case numberWins:
		suffix = "_num_#"
	case nanWins:
		low, high = "minimum", "maximum"
	}
	all := map[string]formula{
		low + suffix:        of(func(a, b, _ uint64) uint64 { return o.min(a, b) }, two...),
		high + suffix:       of(func(a, b, _ uint64) uint64 { return o.max(a, b) }, two...),
		low + "3" + suffix:  of(func(a, b, c uint64) uint64 { return o.min(o.min(a, b), c) }, three...),
		high + "3" + suffix: of(func(a, b, c uint64) uint64 { return o.max(o.max(a, b), c) }, three...),
		low + high + suffix: of(func(a, b, c uint64) uint64 { return o.max(o.min(a, b), c) }, three...),
		high + low + suffix: of(func(a, b, c uint64) uint64 { return o.min(o.max(a, b), c) }, three...),
	}
	if o.nanRule != nanWins {
		all["med3"+suffix] = of(o.median, three...)
	}
	return all
}
