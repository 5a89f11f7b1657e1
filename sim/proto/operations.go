package proto

import (
	"encoding/binary"

	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// operations returns those of an instruction that is not a bulk move.
func operations(in *script.Instr, register uint64) []gpu.Op {
	op := gpu.Op{Scope: in.Scope}
	cell := []gpu.Span{{Addr: in.Cell, Len: counterBytes}}
	update := func(rmw gpu.RMW, operand uint64) {
		op.Kind, op.RMW, op.Spans, op.Data = gpu.Atomic, rmw, cell, word(operand)
	}
	switch in.Kind {
	case script.Await, script.Read:
		op.Kind, op.Spans = gpu.Load, cell
		return []gpu.Op{op, {Kind: gpu.Use}}
	case script.Post:
		op.Kind, op.Spans, op.Data = gpu.Store, cell, word(in.Value)
	case script.Signal:
		update(gpu.Add, 1)
	case script.Mark:
		update(gpu.Or, in.Value)
	case script.Unmark:
		update(gpu.And, ^register)
	case script.Wait:
		op.Kind, op.Loads, op.Stores = gpu.Wait, in.Loads, in.Stores
	case script.NICWrite:
		return nicWrite(in)
	case script.NICRead:
		op = gpu.Op{Kind: gpu.NICRead, Unit: in.Unit, Spans: []gpu.Span{{Addr: in.Cell, Len: 1}}}
	case script.SDMACopy:
		op = gpu.Op{Kind: gpu.SDMACopy, Unit: in.Unit, Spans: copySpans(&in.Move)}
	default:
		op.Unit = in.Unit
		op.Kind = map[script.Kind]gpu.OpKind{
			script.Barrier: gpu.Barrier, script.Writeback: gpu.Writeback, script.Invalidate: gpu.Invalidate,
			script.HDPFlush: gpu.HDPFlush, script.NICWait: gpu.NICWait, script.SDMAQuiet: gpu.SDMAQuiet,
		}[in.Kind]
	}
	return []gpu.Op{op}
}

func word(x uint64) []byte { return binary.LittleEndian.AppendUint64(nil, x) }

func copySpans(m *script.Move) []gpu.Span {
	length := int(m.Dsts[0].Lines.Wire(m.Bytes))
	return []gpu.Span{{Addr: m.Dsts[0].Addr, Len: length}, {Addr: m.Srcs[0].Addr, Len: length}}
}

// nicWrite checks the source's flags, posts the write, and tells the far end to expect it.
func nicWrite(in *script.Instr) (ops []gpu.Op) {
	m, src := &in.Move, &in.Move.Srcs[0]
	spans := copySpans(m)
	if m.Bytes > 0 && src.Lines.Flags > 0 {
		whole := cut{spans: []gpu.Span{{Len: spans[1].Len}}}
		ops = append(ops, gpu.Op{
			Kind: gpu.Load, Spans: spans[1:], Flags: whole.flags(src.Lines), Data: pack(src.Lines, make([]byte, m.Bytes), src.Flag),
		})
	}
	if m.Bytes > 0 {
		ops = append(ops, gpu.Op{Kind: gpu.NICWrite, Unit: in.Unit, Relaxed: in.Relaxed, Spans: spans})
	}
	if in.Cell != 0 {
		ops = append(ops, gpu.Op{Kind: gpu.Store, Spans: []gpu.Span{{Addr: in.Cell, Len: counterBytes}}, Data: word(in.Value)})
	}
	return ops
}
