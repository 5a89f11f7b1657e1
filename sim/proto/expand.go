package proto

import (
	"encoding/binary"

	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// An expander turns the script of a group into the wave-wide operations that the machine runs.
type expander struct {
	group      *script.Group
	memory     *gpu.Program
	dialect    *dialect
	protocol   Protocol
	arithmetic num.Arithmetic

	waveBytes   int64 // of payload, that a wave takes in each round of a bulk move
	accessBytes int64 // the most that one instruction covers

	sites   map[site]int
	sources []gpu.Source

	// The call that was last emitted, plus one, and its instructions. So one program serves one search at a time.
	emitted int
	instrs  []script.Instr
}

// A wave is one of a group's waves. It implements gpu.Code.
type wave struct {
	*expander
	index int
}

// A cursor is all of a wave's state: where it is, and the bytes that it has loaded and still needs.
type cursor struct {
	call, instr  int
	round, phase int // within the instruction
	register     int
	data         string
}

func parseCursor(state string) (c cursor) {
	for _, field := range []*int{&c.call, &c.instr, &c.round, &c.phase, &c.register} {
		x, n := binary.Uvarint([]byte(state[:min(len(state), binary.MaxVarintLen64)]))
		*field, state = int(x), state[n:]
	}
	c.data = state
	return c
}

func (c cursor) String() string {
	var head []byte
	for _, field := range []int{c.call, c.instr, c.round, c.phase, c.register} {
		head = binary.AppendUvarint(head, uint64(field))
	}
	return string(head) + c.data
}

// Deliver needs no tag: results come in order, and are only looked at after the last.
func (wave) Deliver(state string, _ int, data []byte) string { return state + string(data) }

func (w wave) Next(state string) (gpu.Op, string) {
	for c := parseCursor(state); c.call < w.group.Calls; c = (cursor{call: c.call + 1}) {
		for instrs := w.instructions(c.call); c.instr < len(instrs); c = (cursor{call: c.call, instr: c.instr + 1, register: c.register}) {
			if in := &instrs[c.instr]; w.plays(in.Role) && (in.When == 0 || in.When&uint64(c.register) != 0) {
				if op, ok := w.expand(in, &c); ok {
					c.phase++
					return op, c.String()
				}
			}
		}
	}
	return gpu.Op{Kind: gpu.End, Site: -1}, state
}

func (e *expander) instructions(call int) []script.Instr {
	if e.emitted != call+1 {
		e.emitted, e.instrs = call+1, e.group.Emit(call, e.instrs[:0])
	}
	return e.instrs
}

func (w wave) plays(role script.Role) bool {
	return role == script.Every || role == script.First && w.index == 0 || role == script.Last && w.index == w.group.Waves-1
}

// expand returns the operation at a cursor, or false if the instruction is over.
func (w wave) expand(in *script.Instr, c *cursor) (gpu.Op, bool) {
	switch in.Kind {
	case script.Bulk:
		return w.bulk(in, c)
	case script.Await:
		return w.await(in, c)
	}
	ops := operations(in, uint64(c.register))
	if c.phase == len(ops) {
		if in.Kind == script.Read {
			c.register = int(binary.LittleEndian.Uint64([]byte(c.data)))
		}
		return gpu.Op{}, false
	}
	op := ops[c.phase]
	op.Site = w.sites[siteOf(in.Step, &op)]
	if op.Kind == gpu.Use {
		op.Site = w.sites[siteOf(in.Step, &ops[0])]
	}
	return op, true
}

// await loops over a load and its use. It drops each value, so every turn has the same states.
func (w wave) await(in *script.Instr, c *cursor) (gpu.Op, bool) {
	const load, use, test = 0, 1, 2
	if c.phase == test {
		if binary.LittleEndian.Uint64([]byte(c.data)) >= in.Value {
			return gpu.Op{}, false
		}
		c.phase, c.data = load, ""
	}
	op := operations(in, 0)[0]
	op.Site = w.sites[siteOf(in.Step, &op)]
	if c.phase == use {
		op = gpu.Op{Kind: gpu.Use, Site: op.Site}
	}
	return op, true
}

// bulk goes through a move in rounds, in each of which the waves take adjacent shares.
func (w wave) bulk(in *script.Instr, c *cursor) (gpu.Op, bool) {
	for ; ; c.round, c.phase = c.round+1, 0 {
		offset := w.shareAt(in, c.round)
		if offset >= in.Move.Bytes {
			return gpu.Op{}, false
		}
		bytes := min(w.waveBytes, in.Move.Bytes-offset)
		steps, firstStore := w.share(in, offset, bytes)
		if c.phase == len(steps) {
			continue
		}
		if c.phase == firstStore {
			c.data = string(w.compute(&in.Move, bytes, c.data))
		}
		s := steps[c.phase]
		switch s.op.Kind {
		case gpu.Load:
			if s.op.Flags = s.cut.flags(s.ref.Lines); s.op.Flags != nil {
				s.op.Data = s.cut.gather(pack(s.ref.Lines, make([]byte, bytes), s.ref.Flag))
			}
		case gpu.Store:
			s.op.Data = s.cut.gather(pack(s.ref.Lines, []byte(c.data), s.ref.Flag))
		}
		if c.phase == len(steps)-1 {
			c.data = ""
		}
		s.op.Site = w.sites[s.site]
		return s.op, true
	}
}

// shareAt returns where the wave's share of a move begins in a round.
func (w wave) shareAt(in *script.Instr, round int) int64 {
	if in.Role != script.Every {
		return int64(round) * w.waveBytes
	}
	return int64(round*w.group.Waves+w.index) * w.waveBytes
}

// A shareStep is one operation on a share, still without its data.
type shareStep struct {
	op   gpu.Op
	site site
	ref  *script.Ref
	cut  cut
}

// share lists the operations on one share: all the loads, their use, and then the stores.
func (e *expander) share(in *script.Instr, offset, bytes int64) (steps []shareStep, firstStore int) {
	m := &in.Move
	add := func(kind gpu.OpKind, ref *script.Ref) {
		for _, c := range cuts(ref, bytes, e.accessBytes) {
			if kind == gpu.Store && ref.Release && c.high {
				for _, op := range e.dialect.release {
					steps = append(steps, shareStep{op: op, site: siteOf(in.Step, &op)})
				}
			}
			op := gpu.Op{Kind: kind, Scope: ref.Scope, NT: ref.NT, Spans: c.at(ref.Addr + gpu.Addr(ref.Lines.Locate(offset)))}
			if kind == gpu.Load {
				op.Tag = len(steps)
			}
			steps = append(steps, shareStep{op, siteOf(in.Step, &op), ref, c})
		}
	}
	for i := range m.NSrcs {
		add(gpu.Load, &m.Srcs[i])
	}
	if last := len(steps) - 1; last >= 0 {
		steps = append(steps, shareStep{op: gpu.Op{Kind: gpu.Use, Tag: last}, site: steps[last].site})
	}
	firstStore = len(steps)
	for i := range m.NDsts {
		add(gpu.Store, &m.Dsts[i])
	}
	return steps, firstStore
}

// compute reduces what a share's loads returned.
func (e *expander) compute(m *script.Move, bytes int64, loaded string) []byte {
	result := make([]byte, bytes)
	for i := range m.NSrcs {
		ref := &m.Srcs[i]
		wire := make([]byte, extent(ref.Lines, bytes))
		for _, c := range cuts(ref, bytes, e.accessBytes) {
			loaded = c.scatter(wire, loaded)
		}
		payload := unpack(ref.Lines, wire, bytes)
		if ref.Term {
			e.arithmetic.Scale(payload)
		}
		if i == 0 {
			result = payload
		} else {
			e.arithmetic.Combine(result, payload)
		}
	}
	if m.Completes {
		e.arithmetic.Complete(result)
	}
	return result
}
