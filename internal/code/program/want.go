package program

import (
	"bytes"
	"fmt"
	"math"

	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// blockBytes is how much of a buffer is read at a time to check it.
const blockBytes = 64 << 10

// atEnd stands for a launch in a want that is checked once, when the run is over.
const atEnd = -1

// wanted is what one copy of a buffer must hold after a launch.
type wanted struct {
	*buffer
	rank    int64
	addr    gpu.Addr
	pattern []byte // repeated to the buffer's end
	launch  int64
}

// A miss is an element that is not as wanted.
type miss struct {
	offset int64
	// by is infinite if either value is not finite.
	by, allowed float64
}

// check returns what is wrong, or "". It tells the first wrong element or, with a tolerance, the one that is most so.
func (w *wanted) check(read func(gpu.Span) []byte) string {
	var worst miss
	elem, misses := w.ElementSize(), 0
	for offset := int64(0); offset < w.size(); offset += blockBytes {
		want := window(w.pattern, offset, min(blockBytes, w.size()-offset))
		got := read(gpu.Span{Addr: w.addr + gpu.Addr(offset), Len: len(want)})
		if bytes.Equal(got, want) {
			continue
		}
		for at := int64(0); at < int64(len(want)); at += elem {
			m, wrong := w.compare(got[at:][:elem], want[at:][:elem])
			if !wrong {
				continue
			}
			if m.offset = offset + at; w.spec.Tolerance == nil {
				return w.describe(m, 1, read)
			}
			if misses++; misses == 1 || m.by-m.allowed > worst.by-worst.allowed {
				worst = m
			}
		}
	}
	if misses == 0 {
		return ""
	}
	return w.describe(worst, misses, read)
}

// compare takes values and not bytes: 0 is -0, and a NaN is any other. No tolerance reaches a NaN or an infinity.
func (w *wanted) compare(have, want []byte) (m miss, wrong bool) {
	if bytes.Equal(have, want) {
		return m, false
	}
	x, y := w.Type.Decode(have), w.Type.Decode(want)
	switch {
	case !w.Type.Float():
		m.by = distance(w.Type, have, want)
	case x == y || math.IsNaN(x) && math.IsNaN(y):
		return m, false
	case math.IsNaN(x-y) || math.IsInf(x, 0) || math.IsInf(y, 0):
		return miss{by: math.Inf(1)}, true
	default:
		m.by = math.Abs(x - y)
	}
	if t := w.spec.Tolerance; t != nil {
		m.allowed = t.Abs + t.Rel*math.Abs(y)
	}
	return m, m.by > m.allowed
}

// distance subtracts before it rounds, so that large integers that differ are not taken for equal.
func distance(t num.DType, a, b []byte) float64 {
	x, y := t.DecodeInt(a), t.DecodeInt(b)
	if t.Signed() && x < y || !t.Signed() && uint64(x) < uint64(y) {
		x, y = y, x
	}
	return float64(uint64(x - y))
}

func (w *wanted) describe(m miss, misses int, read func(gpu.Span) []byte) string {
	elem := w.ElementSize()
	want := window(w.pattern, m.offset, elem)
	have := w.format(read(gpu.Span{Addr: w.addr + gpu.Addr(m.offset), Len: int(elem)})) // the story follows the last bytes read
	state := "ends as " + have
	if w.launch != atEnd {
		state = fmt.Sprintf("is %s after launch %d", have, w.launch)
	}
	text := fmt.Sprintf("%s %s, but %s wants %s", w.ElementName(w.rank, m.offset/elem), state, w.want.pos, w.format(want))
	if w.spec.Tolerance == nil {
		return text
	}
	if math.IsInf(m.by, 1) {
		text += ", and no tolerance covers a NaN or an infinity"
	} else {
		digits := 3
		for digits < 17 && fmt.Sprintf("%.*g", digits, m.by) == fmt.Sprintf("%.*g", digits, m.allowed) {
			digits++
		}
		text += fmt.Sprintf(": it is off by %.*g", digits, m.by)
		if size := math.Abs(w.Type.Decode(want)); size > 0 {
			text += fmt.Sprintf(" (rel %.3g)", m.by/size)
		}
		text += fmt.Sprintf(", and the tolerance allows %.*g", digits, m.allowed)
	}
	if misses > 1 {
		text += fmt.Sprintf("; it is the worst of %d that miss", misses)
	}
	return text
}
