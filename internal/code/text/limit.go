package text

import (
	"github.com/collsim/collsim/internal/code/flow"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// limitTag is that of every Limit. No load has it.
const limitTag = 64

// counting is the part that an instruction plays in counting the turns of a spin.
type counting struct {
	clears flow.Gates
	gates  flow.Gates // of its counter
	step   *flow.Step
	test   *flow.Test
}

// holdCounters takes the counters that only limit a spin out of a wave's state.
func (r *Routine) holdCounters(found flow.Spins) {
	part := func(pc int) *counting {
		if r.code[pc].counting == nil {
			r.code[pc].counting = &counting{}
		}
		return r.code[pc].counting
	}
	for _, c := range found.Counters {
		limit := c.Describe(func(pc int) string { return r.code[pc].pos.String() })
		for _, pc := range c.Polls {
			if r.code[pc].limit == "" {
				r.code[pc].limit = limit
			}
		}
		for n, step := range c.Steps {
			part(step.Instr).step, part(step.Instr).gates = &c.Steps[n], c.Gates
		}
		for n, test := range c.Tests {
			part(test.Instr).test = &c.Tests[n]
		}
	}
	for pc, gates := range found.Clears {
		part(pc).clears = gates
	}
	if len(found.Counters) > 0 {
		r.gates = r.registers
		r.registers++
		for pc := range r.live {
			r.live[pc] = append(r.live[pc], r.gates)
		}
	}
}

// count does what counting asks of an instruction. That is then done, or waits for the answer to op, or has yet to run.
func (x *context) count(in *instruction, op *gpu.Op) (done, asks bool) {
	c, register := in.counting, &x.regs[x.wave.gates]
	gates := flow.Gates(register.n) &^ c.clears
	switch {
	case c.step != nil && gates&c.gates == c.gates:
		x.regs[in.dst].setCell(x.cell(&in.args[c.step.Count]))
		x.pc, done = x.pc+1, true
	case c.test != nil:
		standing, _ := x.judge(in)
		if gates, asks = c.test.After(gates, standing == flow.Near), standing == flow.Far; asks {
			restart(op, gpu.Limit, x.pc).Tag = limitTag
		}
	}
	register.n = int64(gates)
	return done, asks
}

func (x *context) judge(in *instruction) (flow.Standing, uint64) {
	return in.counting.test.Judge([2]uint64{uint64(x.cell(&in.args[0]).n), uint64(x.cell(&in.args[1]).n)})
}

// answer finishes the comparison that has asked whether its limit is reached.
func (x *context) answer(reached bool) {
	in := &x.wave.code[x.pc]
	_, gain := x.judge(in)
	holders := in.counting.test.Holders
	for n := 0; reached && n < len(holders); n++ {
		x.regs[holders[n]].n += int64(gain)
	}
	if x.step(in) == nil && reached && len(holders) == 0 {
		x.regs[in.dst].n ^= 1
	}
}
