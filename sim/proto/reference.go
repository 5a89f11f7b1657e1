package proto

import (
	"fmt"
	"math"
	"strconv"
	"sync"

	"github.com/collsim/collsim/internal/num"
)

// The reference result is worked out on values and not on bytes, with rounding of its own, so that a fault in the
// kernels' arithmetic cannot hide in it.

// A value is an element: real if its type is floating-point, and whole otherwise.
type value struct {
	real  float64
	whole int64
}

// A precision describes a floating-point type.
type precision struct {
	digits   int // binary, with the leading one
	smallest int // the exponent of the least subnormal
	largest  float64
}

func precisionOf(t num.DType) precision {
	switch t {
	case num.F16:
		return precision{11, -24, 65504}
	case num.BF16:
		return precision{8, -133, 0x1.fep127}
	case num.F32:
		return precision{24, -149, math.MaxFloat32}
	}
	return precision{53, -1074, math.MaxFloat64}
}

// round returns the nearest value of the type, and of two the even one.
func (p precision) round(x float64) float64 {
	_, exponent := math.Frexp(x)
	unit := math.Ldexp(1, max(exponent-p.digits, p.smallest))
	if math.IsInf(x, 0) {
		return x
	}
	if x -= math.Remainder(x, unit); math.Abs(x) > p.largest {
		return math.Copysign(math.Inf(1), x)
	}
	return x
}

// A folder is the reference arithmetic on the inputs of one launch.
type folder struct {
	dtype     num.DType
	reduction num.Reduction
	ranks     int
	launch    int
	data      source
}

// input returns the element at an offset of a rank's input.
func (f *folder) input(rank int, offset int64) value {
	x := f.data(f.launch, rank, offset/int64(f.dtype.Size()))
	if f.dtype.Float() {
		return value{real: x}
	}
	return value{whole: int64(x)}
}

// term returns an input as it enters a reduction.
func (f *folder) term(rank int, offset int64) value {
	v := f.input(rank, offset)
	if f.reduction == num.Avg {
		wide := precisionOf(num.F32)
		if f.dtype == num.F64 {
			wide = precisionOf(num.F64)
		}
		v.real = precisionOf(f.dtype).round(wide.round(v.real * wide.round(1/float64(f.ranks))))
	}
	return v
}

func (f *folder) fold(a, b value) value {
	less := a.real < b.real || a.whole < b.whole
	if f.dtype == num.U64 {
		less = uint64(a.whole) < uint64(b.whole)
	}
	switch f.reduction {
	case num.Min, num.Max:
		if less == (f.reduction == num.Min) {
			return a
		}
		return b
	case num.Prod:
		return f.narrow(value{a.real * b.real, a.whole * b.whole})
	}
	return f.narrow(value{a.real + b.real, a.whole + b.whole})
}

// finish turns the fold of all terms into the result.
func (f *folder) finish(v value) value {
	switch {
	case f.reduction != num.Avg:
	case f.dtype == num.U64:
		v.whole = int64(uint64(v.whole) / uint64(f.ranks))
	default:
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

// matches reports whether an element, as the host reads it, is v. All NaNs are equal.
func (f *folder) matches(element []byte, v value) bool {
	if !f.dtype.Float() {
		return f.dtype.DecodeInt(element) == v.whole
	}
	x := f.dtype.Decode(element)
	return x == v.real || math.IsNaN(x) && math.IsNaN(v.real)
}

func (f *folder) format(v value) string {
	switch {
	case f.dtype.Float():
		return strconv.FormatFloat(v.real, 'g', -1, max(8*f.dtype.Size(), 32))
	case f.dtype.Signed():
		return strconv.FormatInt(v.whole, 10)
	}
	return strconv.FormatUint(uint64(v.whole), 10)
}

// checker returns the judge of one kernel's output.
func (in *instance) checker(data source, launch, rank int) func(output []byte) string {
	t := in.params.DType
	f := &folder{dtype: t, reduction: in.params.Reduce, ranks: len(in.gpus), launch: launch, data: data}
	elem := int64(t.Size())
	reference := sync.OnceValue(func() []value {
		_, bytes := in.userBytes()
		channels, want := in.listChannels(&in.shape, false), make([]value, bytes/elem)
		for i := range want {
			offset := int64(i) * elem
			want[i] = in.schedule.expect(&in.shape, channels[offset%in.blockBytes/in.channelBytes], rank, offset, f)
		}
		return want
	})
	start := in.users[launch][rank].output
	name := in.memory.Buffers[start.Buffer()].Name
	return func(output []byte) string {
		first, wrong := "", 0
		for i, want := range reference() {
			at := in.user.Locate(int64(i) * elem)
			if f.matches(output[at:], want) {
				continue
			}
			if wrong++; wrong == 1 {
				first = fmt.Sprintf("%s[%d] is %s, want %s", name, (start.Offset()+at)/elem, t.Format(output[at:]), f.format(want))
			}
		}
		if wrong > 1 {
			return fmt.Sprintf("%s (%d of %d elements are wrong)", first, wrong, len(reference()))
		}
		return first
	}
}
