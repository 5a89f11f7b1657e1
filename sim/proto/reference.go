package proto

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"strconv"
	"sync"

	"github.com/collsim/collsim/internal/num"
)

// The reference result is worked out on values and not on bytes, with rounding of its own, so that a fault in the
// kernels' arithmetic cannot hide in it.

// A number is an element: real if its type is floating-point, and whole otherwise.
type number struct {
	real  float64
	whole int64
}

// A value is a number with its history.
type value struct {
	number
	exact   wide      // what it would be with no rounding, wrapping or clamping
	clamped *overflow // the first step that saturated
}

// An overflow is a step whose result is beyond the type's range.
type overflow struct{ a, b, result float64 }

// A precision describes a floating-point type.
type precision struct {
	digits   int // binary, with the leading one
	smallest int // the exponent of the least subnormal
	largest  float64
	// saturates says that a finite result beyond the largest is clamped to it.
	saturates, noInfinity bool
}

func precisionOf(t num.DType) precision {
	switch t {
	case num.FP8E4M3:
		return precision{digits: 4, smallest: -9, largest: 448, saturates: true, noInfinity: true}
	case num.FP8E4M3.In(num.FNUZ):
		return precision{digits: 4, smallest: -10, largest: 240, saturates: true, noInfinity: true}
	case num.FP8E5M2:
		return precision{digits: 3, smallest: -16, largest: 57344, saturates: true}
	case num.FP8E5M2.In(num.FNUZ):
		return precision{digits: 3, smallest: -17, largest: 57344, saturates: true, noInfinity: true}
	case num.F16:
		return precision{digits: 11, smallest: -24, largest: 65504}
	case num.BF16:
		return precision{digits: 8, smallest: -133, largest: 0x1.fep127}
	case num.F32:
		return precision{digits: 24, smallest: -149, largest: math.MaxFloat32}
	}
	return precision{digits: 53, smallest: -1074, largest: math.MaxFloat64}
}

// nearest rounds to the type's digits, and of two takes the even one. It ignores the top of the range.
func (p precision) nearest(x float64) float64 {
	_, exponent := math.Frexp(x)
	return x - math.Remainder(x, math.Ldexp(1, max(exponent-p.digits, p.smallest)))
}

// overflows reports whether x is finite, and rounds to beyond the largest value.
func (p precision) overflows(x float64) bool {
	return math.Abs(x) > p.largest && math.Abs(p.nearest(x)) > p.largest
}

// round returns the value of the type that stands for x.
func (p precision) round(x float64) float64 {
	switch {
	case math.IsInf(x, 0) && p.noInfinity:
		return math.NaN()
	case math.IsInf(x, 0):
		return x
	case !p.overflows(x):
		return p.nearest(x)
	case p.saturates:
		return math.Copysign(p.largest, x)
	}
	return math.Copysign(math.Inf(1), x)
}

// A folder is the reference arithmetic on the inputs of one launch.
type folder struct {
	dtype     num.DType   // in rank 0's host encoding
	hosts     []num.DType // by rank
	reduction num.Reduction
	ranks     int
	launch    int
	data      source
}

func (in *instance) newFolder(data source, launch int) *folder {
	f := &folder{dtype: in.hostType(0), reduction: in.params.Reduce, ranks: len(in.gpus), launch: launch, data: data}
	for rank := range in.gpus {
		f.hosts = append(f.hosts, in.hostType(rank))
	}
	return f
}

// input returns the element at an offset of a rank's input, as its host wrote it.
func (f *folder) input(rank int, offset int64) value {
	x := f.data(f.launch, rank, offset/int64(f.dtype.Size()))
	if !f.dtype.Float() {
		return value{number: number{whole: int64(x)}, exact: wide{high: x}}
	}
	x = precisionOf(f.hosts[rank]).round(x)
	return value{number: number{real: x}, exact: wide{high: x}}
}

// term returns an input as it enters a reduction.
func (f *folder) term(rank int, offset int64) value {
	v := f.input(rank, offset)
	if f.reduction == num.Avg && f.dtype.Float() {
		scale := precisionOf(num.F32)
		if f.dtype == num.F64 {
			scale = precisionOf(num.F64)
		}
		v.real = precisionOf(f.dtype).round(scale.round(v.real * scale.round(1/float64(f.ranks))))
	}
	return v
}

// fold is one step of a reduction. A NaN wins a min or a max.
func (f *folder) fold(a, b value) value {
	v := value{clamped: cmp.Or(a.clamped, b.clamped)}
	switch f.reduction {
	case num.Min, num.Max:
		less := a.real < b.real || a.whole < b.whole
		if f.dtype == num.U64 {
			less = uint64(a.whole) < uint64(b.whole)
		}
		if math.IsNaN(a.real) || !math.IsNaN(b.real) && less == (f.reduction == num.Min) {
			return a
		}
		return b
	case num.Prod:
		v.number, v.exact = number{a.real * b.real, a.whole * b.whole}, a.exact.times(b.exact)
	default:
		v.number, v.exact = number{a.real + b.real, a.whole + b.whole}, a.exact.plus(b.exact)
	}
	if p := precisionOf(f.dtype); v.clamped == nil && p.saturates && p.overflows(v.real) {
		v.clamped = &overflow{a.real, b.real, v.real}
	}
	return f.narrow(v)
}

// finish turns the fold of all terms into the result.
func (f *folder) finish(v value) value {
	if f.reduction != num.Avg {
		return v
	}
	if v.exact = v.exact.over(float64(f.ranks)); f.dtype == num.U64 {
		v.whole = int64(uint64(v.whole) / uint64(f.ranks))
	} else {
		v.whole /= int64(f.ranks)
	}
	return v
}

func (f *folder) narrow(v value) value {
	switch f.dtype {
	case num.I8:
		v.whole = int64(int8(v.whole))
	case num.U8:
		v.whole = int64(uint8(v.whole))
	case num.I32:
		v.whole = int64(int32(v.whole))
	case num.U32:
		v.whole = int64(uint32(v.whole))
	case num.I64, num.U64:
	default:
		v.real = precisionOf(f.dtype).round(v.real)
	}
	return v
}

// matches reports whether an element, read as t, is v. All NaNs are equal.
func (v number) matches(t num.DType, element []byte) bool {
	if !t.Float() {
		return t.DecodeInt(element) == v.whole
	}
	x := t.Decode(element)
	return x == v.real || math.IsNaN(x) && math.IsNaN(v.real)
}

func (v number) format(t num.DType) string {
	switch {
	case t.Float():
		return strconv.FormatFloat(v.real, 'g', -1, max(8*t.Size(), 32))
	case t.Signed():
		return strconv.FormatInt(v.whole, 10)
	}
	return strconv.FormatUint(uint64(v.whole), 10)
}

// expected yields the reference for each element of a rank's output, with the element's place in the buffer.
func (in *instance) expected(data source, launch, rank int) iter.Seq2[int64, value] {
	return func(yield func(int64, value) bool) {
		f, channels := in.newFolder(data, launch), in.listChannels(&in.shape, false)
		_, bytes := in.userBytes()
		for offset := int64(0); offset < bytes; offset += int64(f.dtype.Size()) {
			ch := channels[offset%in.blockBytes/in.channelBytes]
			if !yield(in.user.Locate(offset), in.schedule.expect(&in.shape, ch, rank, offset, f)) {
				return
			}
		}
	}
}

// checker returns the judge of one kernel's output.
func (in *instance) checker(data source, launch, rank int) func(output []byte) string {
	t := in.hostType(rank)
	elem := int64(t.Size())
	reference := sync.OnceValue(func() (want []number) {
		for _, v := range in.expected(data, launch, rank) {
			want = append(want, v.number)
		}
		return want
	})
	start := in.users[launch][rank].output
	name := in.memory.Buffers[start.Buffer()].Name
	return func(output []byte) string {
		first, wrong := "", 0
		for i, want := range reference() {
			at := in.user.Locate(int64(i) * elem)
			if want.matches(t, output[at:]) {
				continue
			}
			if wrong++; wrong == 1 {
				first = fmt.Sprintf("%s[%d] is %s, want %s", name, (start.Offset()+at)/elem, t.Format(output[at:]), want.format(t))
			}
		}
		if wrong > 1 {
			return fmt.Sprintf("%s (%d of %d elements are wrong)", first, wrong, len(reference()))
		}
		return first
	}
}
