package text

import (
	"encoding/binary"
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// A cell is a number, or element n of the load whose tag is pending-1, which has not been delivered.
type cell struct {
	n       int64
	pending uint8
	dtype   num.DType
}

// A value is what a register holds: a cell or a vector. It owns elems, and keeps their memory while it is a cell.
type value struct {
	cell
	vector bool
	elems  []cell
}

// resized returns s with n elements. Those beyond its length hold whatever they last did.
func resized[T any](s []T, n int) []T { return slices.Grow(s, max(n-len(s), 0))[:n] }

func (v *value) setCell(c cell) { v.cell, v.vector, v.elems = c, false, v.elems[:0] }

// setVector returns the elements, for the caller to set.
func (v *value) setVector(n int) []cell {
	v.cell, v.vector, v.elems = cell{}, true, resized(v.elems, n)
	return v.elems
}

func (v *value) set(to *value) {
	if to.vector {
		copy(v.setVector(len(to.elems)), to.elems)
	} else {
		v.setCell(to.cell)
	}
}

// setSpan holds a span as a vector of its address and its length.
func (v *value) setSpan(s gpu.Span) {
	elems := v.setVector(2)
	elems[0], elems[1] = cell{n: int64(s.Addr)}, cell{n: int64(s.Len)}
}

func (v *value) span() gpu.Span {
	return gpu.Span{Addr: gpu.Addr(v.elems[0].n), Len: int(v.elems[1].n)}
}

func (v *value) equal(w *value) bool {
	return v.cell == w.cell && v.vector == w.vector && slices.Equal(v.elems, w.elems)
}

// A context is a wave's state, unpacked. It implements gpu.Context.
type context struct {
	wave *code
	pc   int
	tags uint64 // of the loads that have not been delivered, even if no register wants them any more
	// Only the live registers mean anything. Register 0, which a constant names, stays 0.
	regs []value

	// The anchor is an earlier state of the current call of Next, by which it sees a spin.
	anchorPC int
	anchor   []value // the live registers
	packed   []byte
}

func (x *context) start(wave *code) {
	x.wave, x.pc, x.tags, x.regs = wave, 0, 0, resized(x.regs, wave.registers)
	for _, reg := range wave.live[0] {
		x.regs[reg].setCell(cell{})
	}
}

func (x *context) cell(a *operand) cell {
	if a.reg == 0 {
		return cell{n: a.n}
	}
	return x.regs[a.reg].cell
}

// State implements gpu.Context. It keeps only live registers, so states that will behave alike are equal.
func (x *context) State() string {
	b := binary.AppendUvarint(binary.AppendUvarint(x.packed[:0], uint64(x.pc)), x.tags)
	put := func(c cell) {
		if b = append(binary.AppendVarint(b, c.n), c.pending); c.pending != 0 {
			b = append(b, byte(c.dtype))
		}
	}
	for _, reg := range x.wave.live[x.pc] {
		v := &x.regs[reg]
		if !v.vector {
			b = append(b, 0)
			put(v.cell)
			continue
		}
		b = binary.AppendUvarint(b, uint64(len(v.elems)+1))
		for _, c := range v.elems {
			put(c)
		}
	}
	x.packed = b
	return string(b)
}

// unpack takes a context that has just started to a packed state.
func (x *context) unpack(state string) {
	if state == "" {
		return
	}
	x.packed = append(x.packed[:0], state...)
	b := x.packed
	unsigned := func() uint64 {
		u, n := binary.Uvarint(b)
		b = b[n:]
		return u
	}
	take := func() cell {
		i, n := binary.Varint(b)
		c := cell{n: i, pending: b[n]}
		if b = b[n+1:]; c.pending != 0 {
			c.dtype, b = num.DType(b[0]), b[1:]
		}
		return c
	}
	x.pc, x.tags = int(unsigned()), unsigned()
	for _, reg := range x.wave.live[x.pc] {
		v, length := &x.regs[reg], unsigned()
		if length == 0 {
			v.setCell(take())
			continue
		}
		for i := range v.setVector(int(length - 1)) {
			v.elems[i] = take()
		}
	}
}
