package text

import (
	"fmt"
	"math/bits"

	"github.com/collsim/collsim/internal/machine/gpu"
)

const (
	mostQueue  = 255
	mostLoaded = 1 << 24 // elements in one vector, each of which takes a cell
)

// issue sets op to an instruction's template, with its operands: a unit if it has one, then its spans, then its data.
func (x *context) issue(in *instruction, op *gpu.Op) error {
	args, spans, data := in.args, op.Spans[:0], op.Data[:0]
	*op = in.op
	op.Site, op.Spans, op.Data = x.pc, spans, data
	refs := 0
	switch op.Kind {
	case gpu.Load, gpu.Store, gpu.Atomic, gpu.SDMAAdd, gpu.NICRead:
		refs = 1
	case gpu.SDMACopy, gpu.NICWrite:
		refs = 2
	}
	if most, what := x.wave.unitLimit(op.Kind); what != "" {
		n := x.cell(&args[0]).n
		if n < 0 || n > most {
			return fmt.Errorf("%s is out of bounds: the %s is %d, not from 0 to %d", in.text, what, n, most)
		}
		op.Unit, args = int(n), args[1:]
	}
	for i := range refs {
		op.Spans = append(op.Spans, x.regs[args[i].reg].span())
	}
	if refs == 2 && op.Spans[0].Len != op.Spans[1].Len {
		return fmt.Errorf("%s copies %d bytes into %d", in.text, op.Spans[1].Len, op.Spans[0].Len)
	}
	for i := refs; i < len(args); i++ {
		if err := x.appendData(in, &args[i], op); err != nil {
			return err
		}
	}
	if in.dst != 0 {
		return x.expect(in, op)
	}
	return nil
}

// appendData encodes a vector for the first span, or a number for each of its elements.
func (x *context) appendData(in *instruction, a *operand, op *gpu.Op) error {
	t, v, c := in.buffer.Type, &x.regs[a.reg], x.cell(a)
	count, at := op.Spans[0].Len/t.Size(), len(op.Data)
	if v.vector && len(v.elems) != count {
		return fmt.Errorf("%s stores %d values into %d elements", in.text, len(v.elems), count)
	}
	op.Data = resized(op.Data, at+op.Spans[0].Len)
	for i := range count {
		if v.vector {
			c = v.elems[i]
		}
		t.EncodeInt(op.Data[at+i*t.Size():], c.n)
	}
	return nil
}

// unitLimit returns the highest Unit of an instruction that has one, and what it counts.
func (r *Routine) unitLimit(kind gpu.OpKind) (int64, string) {
	switch kind {
	case gpu.HDPFlush:
		return int64(r.gpus - 1), "rank"
	case gpu.SDMACopy, gpu.SDMAAdd, gpu.SDMAQuiet:
		return mostQueue, "queue"
	}
	return 0, ""
}

// expect leaves a load's destination pending. A counter holds 63 instructions, so a tag is always free.
func (x *context) expect(in *instruction, op *gpu.Op) error {
	dst, count := &x.regs[in.dst], op.Spans[0].Len/in.buffer.Type.Size()
	switch {
	case count == 0 || in.dropped:
		op.Tag = -1
		dst.setVector(0)
		return nil
	case count > mostLoaded:
		return fmt.Errorf("%s loads %d elements, and a vector holds at most %d", in.text, count, mostLoaded)
	}
	op.Tag = bits.TrailingZeros64(^x.tags)
	x.tags |= 1 << op.Tag
	c := cell{pending: uint8(op.Tag + 1), dtype: in.buffer.Type}
	if !in.slice {
		dst.setCell(c)
		return nil
	}
	for i := range dst.setVector(count) {
		c.n = int64(i)
		dst.elems[i] = c
	}
	return nil
}

// Deliver implements gpu.Context.
func (x *context) Deliver(tag int, data []byte) {
	if tag < 0 {
		return
	}
	if tag == limitTag {
		x.answer(data[0] != 0)
		return
	}
	x.tags &^= 1 << tag
	fill := func(c *cell) {
		if int(c.pending) == tag+1 {
			*c = cell{n: c.dtype.DecodeInt(data[int(c.n)*c.dtype.Size():])}
		}
	}
	for _, reg := range x.wave.live[x.pc] {
		v := &x.regs[reg]
		fill(&v.cell)
		for i := range v.elems {
			fill(&v.elems[i])
		}
	}
}
