package isa

import (
	"math/bits"

	"github.com/collsim/collsim/internal/code/flow"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// limitTag is that of every Limit. It is answered at once, so it is never among the pending loads.
const limitTag = 1 << 16

// findSpins marks the loads that poll, and takes the counters that only limit them out of a wave's state.
func (r *routine) findSpins(code []flow.Instr) {
	found := flow.Analyze(code)
	r.findStale(code, found.Counters)
	for _, i := range found.Polls {
		r.instrs[i].meaning.memory.template.Polls = true
	}
	for _, c := range found.Counters {
		limit := c.Describe(func(i int) string { return r.instrs[i].position() })
		for _, i := range c.Polls {
			if r.instrs[i].limit == "" {
				r.instrs[i].limit = limit
			}
		}
		for _, step := range c.Steps {
			if in := &r.instrs[step.Instr]; c.Clock {
				in.holdClock(step)
			} else {
				in.holdCount(step, c.Gates)
			}
		}
		for n := range c.Tests {
			r.instrs[c.Tests[n].Instr].askAtLimit(&c.Tests[n], c.Gates)
		}
	}
	for _, d := range found.Delays {
		r.hurry(d)
	}
	for _, d := range found.Delays {
		for _, i := range d.Exits {
			r.instrs[i].precede(func(w *wave) { w.scalar[pause] = 0 })
		}
	}
	for i, open := range found.Clears {
		r.instrs[i].precede(func(w *wave) { w.scalar[gates] &^= uint32(open) })
	}
	r.watchLeftovers(code, found.Counters)
	for i := range r.instrs {
		r.instrs[i].meaning.ops = nil
	}
}

// precede makes an instruction do something first.
func (in *instr) precede(first func(*wave)) {
	switch compute, access := in.compute, in.access; {
	case compute != nil:
		in.compute = func(w *wave) { first(w); compute(w) }
	case access != nil:
		in.access = func(w *wave, op *gpu.Op) bool { first(w); return access(w, op) }
	default:
		in.compute = first
	}
}

func (w *wave) shut(all flow.Gates) bool { return flow.Gates(w.scalar[gates])&all == all }

func registerOperand(o flow.Operand) operand {
	return operand{kind: choose(o.Size > 0, register, integer), reg: o.Var, count: o.Size, value: uint64(o.Const)}
}

// holdCount turns an addition into a copy while its counter stands still.
func (in *instr) holdCount(step flow.Step, all flow.Gates) {
	if all != 0 {
		in.uses.add(gates)
	}
	compute, size := in.compute, len(step.Op.Defs)
	from, to := registerOperand(step.Op.Args[step.Count]), operand{kind: register, reg: step.Op.Defs[0]}
	in.compute = func(w *wave) {
		if !w.shut(all) {
			compute(w)
			return
		}
		var counts [mostLanes]uint64
		active := choose(to.vector(), w.exec(), 1)
		eachLane(active, func(lane int) { counts[lane] = w.get(&from, lane, size) })
		compute(w) // for the other half of a dual instruction
		eachLane(active, func(lane int) { w.put(&to, lane, size, counts[lane]) })
	}
}

// A limitTest is a comparison of a counter or the clock with a limit.
type limitTest struct {
	*flow.Test
	operands [2]operand
	results  []int // the first register of each mask, or SCC
	compare  func(*wave)
}

// askAtLimit makes a comparison ask the machine, if the limit is far. The wave stays at it until the answer comes.
func (in *instr) askAtLimit(test *flow.Test, all flow.Gates) {
	t := &limitTest{Test: test, compare: in.compute, operands: [2]operand{registerOperand(test.Op.Args[0]), registerOperand(test.Op.Args[1])}}
	for _, reg := range test.Op.Defs {
		if len(t.results) == 0 || reg != t.results[len(t.results)-1]+1 {
			t.results = append(t.results, reg)
		}
	}
	if all != 0 {
		in.uses.add(gates)
	}
	in.compute, in.test = nil, t
	in.access = func(w *wave, op *gpu.Op) bool {
		var some [flow.Past + 1]bool
		if t.eachLane(w, func(_ int, s flow.Standing, _ uint64) { some[s] = true }); some != [len(some)]bool{} {
			w.scalar[gates] = uint32(t.After(flow.Gates(w.scalar[gates]), some[flow.Near]))
		}
		if !some[flow.Far] {
			t.compare(w)
			return false
		}
		w.pc--
		return issue(op, &gpu.Op{Kind: gpu.Limit, Tag: limitTag})
	}
}

func (t *limitTest) scalar() bool { return len(t.results) == 1 && t.results[0] == scc }

func (t *limitTest) eachLane(w *wave, f func(lane int, s flow.Standing, gain uint64)) {
	size := int(t.Op.Bits / 32)
	eachLane(choose(t.scalar(), 1, w.exec()), func(lane int) {
		s, gain := t.Judge([2]uint64{w.get(&t.operands[0], lane, size), w.get(&t.operands[1], lane, size)})
		f(lane, s, gain)
	})
}

// answer finishes the comparison that has asked whether its limit is reached.
func (w *wave) answer(reached bool) {
	t := w.instrs[w.pc].test
	var far uint64
	var gains [mostLanes]uint64
	if w.pc++; reached {
		t.eachLane(w, func(lane int, s flow.Standing, gain uint64) {
			far, gains[lane] = far|bit(s == flow.Far)<<lane, gain
		})
	}
	if far != 0 {
		t.catchUp(w, far, &gains)
	}
	w.work = w.workspaces.Get().(*workspace)
	t.compare(w)
	w.workspaces.Put(w.work)
	w.work = nil
	for n := 0; n < len(t.results) && len(t.Holders) == 0; n++ {
		size := choose(t.scalar(), 1, w.width/32)
		w.setScalar(t.results[n], size, w.getScalar(t.results[n], size)^far)
	}
}

// catchUp takes the count or the clock to the limit, where later code would notice.
func (t *limitTest) catchUp(w *wave, far uint64, gains *[mostLanes]uint64) {
	size, first := int(t.Op.Bits/32), gains[bits.TrailingZeros64(far)]
	if t.Jumps {
		w.setScalar(clock, 2, w.getScalar(clock, 2)+first)
	}
	for _, variable := range t.Holders {
		for lanes := choose(t.scalar(), w.exec()|bit(w.exec() == 0), far); lanes != 0; lanes &= lanes - 1 {
			lane := bits.TrailingZeros64(lanes)
			sum, shared := choose(t.scalar(), first, gains[lane]), false
			for n := range size {
				var word *uint32
				if word, shared = w.wordOf(variable+n, lane); word != nil && (shared || w.exec() != 0) {
					sum += uint64(*word)
					*word = uint32(sum)
				}
				sum >>= 32
			}
			if shared {
				break
			}
		}
	}
}
