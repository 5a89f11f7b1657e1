package text

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/machine/gpu"
)

const (
	stepLimit = 1 << 24 // between two instructions for the machine
	mostQueue = 255
)

// Grid is one launch of a kernel on one GPU.
type Grid struct {
	Rank, Workgroups, Waves, Launch int64
}

// Waves returns the waves of a grid, workgroup by workgroup.
func (r *Routine) Waves(g Grid) []gpu.Wave {
	shared := &dispatch{r, g}
	codes, waves := make([]code, g.Workgroups*g.Waves), make([]gpu.Wave, g.Workgroups*g.Waves)
	for i := range codes {
		codes[i] = code{shared, int32(i / int(g.Waves)), int32(i % int(g.Waves))}
		waves[i].Code = &codes[i]
	}
	return waves
}

// Thread returns the code of a host thread, which has the loop over launches.
func (r *Routine) Thread() gpu.Code { return &code{dispatch: &dispatch{Routine: r}} }

// dispatch is what all waves of a grid share.
type dispatch struct {
	*Routine
	grid Grid
}

// code is a routine as one wave runs it.
type code struct {
	*dispatch
	workgroup, wave int32
}

// coordinate returns a value in the order of expr.Coordinates.
func (c *code) coordinate(i int64) int64 {
	return [...]int64{c.grid.Rank, int64(c.workgroup), int64(c.wave), c.grid.Launch}[i]
}

// Source implements gpu.Code.
func (r *Routine) Source(site int) gpu.Source {
	if site < 0 || site >= len(r.code) {
		return gpu.Source{}
	}
	return gpu.Source{Pos: r.code[site].pos.String(), Text: r.code[site].text}
}

// Next implements gpu.Code.
func (c *code) Next(state string) (gpu.Op, string) {
	f := c.unpack(state)
	var anchor frame
	turns := 0
	for range stepLimit {
		pc := f.pc
		in := &c.code[pc]
		if tag, waits := f.awaited(in); waits {
			return gpu.Op{Kind: gpu.Use, Tag: tag, Site: pc}, c.pack(f)
		}
		err := f.checkShapes(in)
		switch {
		case err != nil:
		case in.code == opEnd:
			return c.end(f), c.pack(f)
		case in.code == opIssue:
			var op gpu.Op
			if op, err = c.issue(f, in); err != nil {
				break
			}
			f.pc++
			if len(op.Spans) == 0 || op.Spans[0].Len > 0 { // an empty slice takes no instruction
				return op, c.pack(f)
			}
		default:
			err = c.step(f, in)
		}
		if err != nil {
			return gpu.Op{Kind: gpu.Fail, Text: err.Error(), Site: pc}, c.pack(f)
		}
		if f.pc > pc {
			continue
		}
		// Brent's cycle test, at each jump backwards.
		if turns++; turns > 1 && c.same(f, &anchor) {
			return gpu.Op{Kind: gpu.Spin, Site: pc}, c.pack(f)
		} else if turns&(turns-1) == 0 {
			anchor = frame{pc: f.pc, regs: slices.Clone(f.regs)}
		}
	}
	text := fmt.Sprintf("a loop ran for %d steps without touching memory or repeating a state", stepLimit)
	return gpu.Op{Kind: gpu.Diverge, Text: text, Site: f.pc}, c.pack(f)
}

func (r *Routine) same(a, b *frame) bool {
	return a.pc == b.pc && !slices.ContainsFunc(r.live[a.pc], func(reg int) bool { return !a.regs[reg].equal(b.regs[reg]) })
}

// awaited returns the first load that an instruction needs and has not got.
func (f *frame) awaited(in *instruction) (tag int, waits bool) {
	if in.code <= opCoordinate || f.tags == 0 {
		return 0, false
	}
	for _, a := range in.args {
		v := f.get(a)
		if v.pending != 0 {
			return int(v.pending) - 1, true
		}
		for _, c := range v.elems {
			if c.pending != 0 {
				return int(c.pending) - 1, true
			}
		}
	}
	return 0, false
}

// checkShapes catches what the compiler could not: a register that holds a vector only on some paths.
func (f *frame) checkShapes(in *instruction) error {
	for i, a := range in.args {
		if f.regs[a.reg].elems != nil && in.needs(i) == scalar {
			return fmt.Errorf("%s has a vector where it needs a number", in.text)
		}
	}
	return nil
}

// step runs an instruction that touches only registers.
func (c *code) step(f *frame, in *instruction) (err error) {
	arg := func(i int) int64 { return f.get(in.args[i]).n }
	var v value
	next := f.pc + 1
	switch in.code {
	case opMove:
		v = f.get(in.args[0])
	case opVector:
		v.elems = make([]cell, len(in.args))
		for i, a := range in.args {
			v.elems[i] = f.get(a).cell
		}
	case opCoordinate:
		v.n = c.coordinate(arg(0))
	case opArith:
		if v.n, err = expr.Arith(in.operator, arg(0), arg(1)); err != nil {
			return fmt.Errorf("%s %w: it is %d %s %d", in.text, err, arg(0), in.operator, arg(1))
		}
	case opWrap:
		v.n = in.wrap.Wrap(arg(0))
	case opIndex:
		switch of, k := f.get(in.args[0]), arg(1); {
		case k >= 0 && k < int64(len(of.elems)):
			v.cell = of.elems[k]
		case of.elems != nil || of.n != 0 || k < 0: // a register that is still 0 reads as zeros
			return fmt.Errorf("%s is out of bounds: the index is %d and the length is %d", in.text, k, len(of.elems))
		}
	case opAddress:
		high := arg(1) + 1
		if in.slice {
			high = arg(2)
		}
		span, err := in.buffer.Span(arg(0), arg(1), high, in.slice)
		if err != nil {
			return err
		}
		v.elems = []cell{{n: int64(span.Addr)}, {n: int64(span.Len)}}
	case opJump:
		next = in.target
	case opJumpIfZero:
		if arg(0) == 0 {
			next = in.target
		}
	case opFail:
		return f.falseAssertion(in)
	}
	if f.pc = next; in.dst != 0 {
		f.regs[in.dst] = v
	}
	return nil
}

func (f *frame) falseAssertion(in *instruction) error {
	var values []string
	for i, label := range in.labels {
		if text := fmt.Sprintf("%s is %d", label, f.get(in.args[i]).n); !slices.Contains(values, text) {
			values = append(values, text)
		}
	}
	if len(values) == 0 {
		return errors.New(in.text + " fails")
	}
	return fmt.Errorf("%s fails: %s", in.text, strings.Join(values, ", "))
}

func (r *Routine) end(f *frame) gpu.Op {
	op := gpu.Op{Kind: gpu.End, Site: f.pc}
	for _, o := range r.observed {
		if f.regs[o.flag].n != 0 {
			op.Observed = append(op.Observed, gpu.Observation{Register: o.index, Value: f.regs[o.value].n})
		}
	}
	return op
}

// issue gives a template its operands: a unit if it has one, then its spans, then its data.
func (r *Routine) issue(f *frame, in *instruction) (gpu.Op, error) {
	op, args := in.op, in.args
	op.Site = f.pc
	spans := 0
	switch op.Kind {
	case gpu.Load, gpu.Store, gpu.Atomic, gpu.SDMAAdd, gpu.NICRead:
		spans = 1
	case gpu.SDMACopy, gpu.NICWrite:
		spans = 2
	}
	if most, what := r.unitLimit(op.Kind); what != "" {
		n := f.get(args[0]).n
		if n < 0 || n > most {
			return op, fmt.Errorf("%s is out of bounds: the %s is %d, not from 0 to %d", in.text, what, n, most)
		}
		op.Unit, args = int(n), args[1:]
	}
	for _, a := range args[:spans] {
		v := f.get(a).elems
		op.Spans = append(op.Spans, gpu.Span{Addr: gpu.Addr(v[0].n), Len: int(v[1].n)})
	}
	if spans == 2 && op.Spans[0].Len != op.Spans[1].Len {
		return op, fmt.Errorf("%s copies %d bytes into %d", in.text, op.Spans[1].Len, op.Spans[0].Len)
	}
	for _, a := range args[spans:] {
		v, size := f.get(a), in.buffer.Type.Size()
		count, data := op.Spans[0].Len/size, make([]byte, op.Spans[0].Len)
		if v.elems != nil && len(v.elems) != count {
			return op, fmt.Errorf("%s stores %d values into %d elements", in.text, len(v.elems), count)
		}
		for i := range count {
			if v.elems != nil {
				v.cell = v.elems[i]
			}
			in.buffer.Type.EncodeInt(data[i*size:], v.n)
		}
		op.Data = append(op.Data, data...)
	}
	if in.dst != 0 {
		r.expect(f, in, &op)
	}
	return op, nil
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
func (r *Routine) expect(f *frame, in *instruction, op *gpu.Op) {
	count := op.Spans[0].Len / in.buffer.Type.Size()
	if count == 0 || r.dropped(f.pc) {
		op.Tag, f.regs[in.dst] = -1, value{elems: []cell{}}
		return
	}
	op.Tag = bits.TrailingZeros64(^f.tags)
	f.tags |= 1 << op.Tag
	c := cell{pending: uint8(op.Tag + 1), dtype: in.buffer.Type}
	if !in.slice {
		f.regs[in.dst] = value{cell: c}
		return
	}
	elems := make([]cell, count)
	for i := range elems {
		elems[i] = c
		elems[i].n = int64(i)
	}
	f.regs[in.dst] = value{elems: elems}
}
