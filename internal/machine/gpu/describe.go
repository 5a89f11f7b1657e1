package gpu

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/collsim/collsim/sim/memmodel"
)

const defaultElem = 4

func (l *layout) elem(a Addr) int { return cmp.Or(l.prog.Buffers[a.Buffer()].Elem, defaultElem) }

// place names bytes as elements of their buffer.
func (l *layout) place(s Span) string {
	b, elem := &l.prog.Buffers[s.Addr.Buffer()], int64(l.elem(s.Addr))
	from, to := s.Addr.Offset()/elem, (s.Addr.Offset()+int64(s.Len)+elem-1)/elem
	switch {
	case b.Size <= elem:
		return b.Name
	case to-from == 1:
		return fmt.Sprintf("%s[%d]", b.Name, from)
	}
	return fmt.Sprintf("%s[%d:%d]", b.Name, from, to)
}

// show prints the first few elements of some bytes that start at an address.
func (l *layout) show(a Addr, data []byte) string {
	const mostShown = 3
	elem, format := l.elem(a), l.prog.Buffers[a.Buffer()].Format
	if len(data) < elem || int(a)%elem != 0 {
		return fmt.Sprintf("bytes %x", data[:min(len(data), wordSize)])
	}
	var shown []string
	for ; len(data) >= elem && len(shown) < mostShown; data = data[elem:] {
		if format != nil {
			shown = append(shown, format(data[:elem]))
		} else {
			shown = append(shown, strconv.FormatUint(widen(data[:elem]), 10))
		}
	}
	if len(data) > 0 {
		shown = append(shown, "...")
	}
	if len(shown) == 1 {
		return shown[0]
	}
	return "{" + strings.Join(shown, ", ") + "}"
}

// extent returns the whole elements from the first to the last of some bytes of the line at an address.
func (l *layout) extent(line Addr, mask memmodel.Mask) (from, to int) {
	from, to, mask = mask.Cut()
	for !mask.Empty() {
		_, to, mask = mask.Cut()
	}
	elem := l.elem(line)
	return from / elem * elem, min((to+elem-1)/elem*elem, memmodel.LineSize)
}

func (l *layout) placeIn(line Addr, mask memmodel.Mask) string {
	from, to := l.extent(line, mask)
	return l.place(Span{line + Addr(from), to - from})
}

func (l *layout) showIn(line Addr, mask memmodel.Mask, data *memmodel.Bytes) string {
	from, to := l.extent(line, mask)
	return l.show(line+Addr(from), data[from:to])
}

func (l *layout) lineAddr(line memmodel.Line) Addr {
	b := 0
	for l.firstLine[b+1] <= line {
		b++
	}
	return l.prog.Address(b) + Addr(line-l.firstLine[b])*memmodel.LineSize
}

func (l *layout) homeName(a Addr) string {
	if l.prog.Buffers[a.Buffer()].LDS {
		return "LDS"
	}
	if home := l.prog.Buffers[a.Buffer()].Home; !home.Host {
		return fmt.Sprintf("gpu%d's memory", home.Index)
	}
	return "host memory"
}

// bits describes an access's scope and hint.
func (op *Op) bits() string {
	var bits []string
	if op.Scope > Wavefront {
		bits = append(bits, op.Scope.String()+" scope")
	}
	if op.NT {
		bits = append(bits, "nt")
	}
	if op.Relaxed {
		bits = append(bits, "relaxed ordering")
	}
	if len(bits) == 0 {
		return ""
	}
	return " (" + strings.Join(bits, ", ") + ")"
}

// target names the bytes that an instruction's first run of spans covers.
func (l *layout) target(op *Op) Span {
	s := op.Spans[0]
	for _, next := range op.Spans[1:] {
		if next.Addr != s.Addr+Addr(s.Len) {
			break
		}
		s.Len += next.Len
	}
	return s
}

// describe says what a wave does with an instruction.
func (l *layout) describe(op *Op) string {
	if op.counts() && op.Kind != Writeback && len(op.Spans) == 0 {
		return "makes an access that reaches no buffer"
	}
	switch op.Kind {
	case Load:
		return "issues a load of " + l.place(l.target(op)) + op.bits()
	case Store:
		s := l.target(op)
		return fmt.Sprintf("issues a store of %s to %s%s", l.show(s.Addr, op.Data[:s.Len]), l.place(s), op.bits())
	case Atomic:
		return "issues an atomic on " + l.place(l.target(op)) + op.bits()
	case Wait:
		return "waits for its own accesses"
	case Barrier:
		return "passes a barrier"
	case Writeback:
		return "issues an L2 write-back" + op.bits()
	case Invalidate:
		return "invalidates its caches" + op.bits()
	case HDPFlush:
		return fmt.Sprintf("flushes gpu%d's HDP", op.Unit)
	case SDMACopy:
		return fmt.Sprintf("submits a copy of %s to %s on SDMA queue %d", l.place(op.Spans[1]), l.place(op.Spans[0]), op.Unit)
	case SDMAAdd:
		return fmt.Sprintf("submits an add to %s on SDMA queue %d", l.place(op.Spans[0]), op.Unit)
	case SDMAQuiet:
		return fmt.Sprintf("waits for what SDMA queue %d holds", op.Unit)
	case NICWrite:
		return fmt.Sprintf("has the NIC write %s to %s%s", l.place(op.Spans[1]), l.place(op.Spans[0]), op.bits())
	case NICRead:
		return "has the NIC read " + l.place(op.Spans[0])
	case NICWait:
		return "waits for the NIC's completions"
	case Spin:
		return "loops for ever without a memory access"
	case End:
		return "ends"
	}
	return op.Text
}
