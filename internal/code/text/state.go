package text

import (
	"encoding/binary"
	"slices"

	"github.com/collsim/collsim/internal/num"
)

// A cell is a number, or element n of the load whose tag is pending-1, which has not been delivered.
type cell struct {
	n       int64
	pending uint8
	dtype   num.DType
}

// A value is a cell or, if elems is not nil, a vector. Registers may share elems.
type value struct {
	cell
	elems []cell
}

func whole(n int64) value { return value{cell: cell{n: n}} }

func (v value) equal(w value) bool {
	return v.cell == w.cell && (v.elems == nil) == (w.elems == nil) && slices.Equal(v.elems, w.elems)
}

// A frame is a wave's state, unpacked.
type frame struct {
	pc   int
	tags uint64 // of the loads that have not been delivered, even if no register wants them any more
	regs []value
}

func (f *frame) get(a operand) value {
	if a.reg == 0 {
		return whole(a.n)
	}
	return f.regs[a.reg]
}

// pack keeps only live registers, so states that will behave alike are equal.
func (r *Routine) pack(f *frame) string {
	b := binary.AppendUvarint(make([]byte, 0, 64), uint64(f.pc))
	b = binary.AppendUvarint(b, f.tags)
	put := func(c cell) {
		if b = append(binary.AppendVarint(b, c.n), c.pending); c.pending != 0 {
			b = append(b, byte(c.dtype))
		}
	}
	for _, reg := range r.live[f.pc] {
		v := f.regs[reg]
		if v.elems == nil {
			b = append(b, 0)
			put(v.cell)
			continue
		}
		b = binary.AppendUvarint(b, uint64(len(v.elems)+1))
		for _, c := range v.elems {
			put(c)
		}
	}
	return string(b)
}

func (r *Routine) unpack(state string) *frame {
	f := &frame{regs: make([]value, r.registers)}
	if state == "" {
		return f
	}
	b := []byte(state)
	unsigned := func() uint64 {
		x, n := binary.Uvarint(b)
		b = b[n:]
		return x
	}
	take := func() cell {
		x, n := binary.Varint(b)
		c := cell{n: x, pending: b[n]}
		if b = b[n+1:]; c.pending != 0 {
			c.dtype, b = num.DType(b[0]), b[1:]
		}
		return c
	}
	f.pc, f.tags = int(unsigned()), unsigned()
	for _, reg := range r.live[f.pc] {
		v, length := &f.regs[reg], unsigned()
		if length == 0 {
			v.cell = take()
			continue
		}
		v.elems = make([]cell, length-1)
		for i := range v.elems {
			v.elems[i] = take()
		}
	}
	return f
}

// Deliver implements gpu.Code.
func (r *Routine) Deliver(state string, tag int, data []byte) string {
	if tag < 0 {
		return state
	}
	f := r.unpack(state)
	f.tags &^= 1 << tag
	fill := func(c *cell) {
		if int(c.pending) == tag+1 {
			*c = cell{n: c.dtype.DecodeInt(data[int(c.n)*c.dtype.Size():])}
		}
	}
	for _, reg := range r.live[f.pc] {
		v := &f.regs[reg]
		fill(&v.cell)
		for i := range v.elems {
			fill(&v.elems[i])
		}
	}
	return r.pack(f)
}
