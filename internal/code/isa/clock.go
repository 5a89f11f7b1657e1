package isa

import "github.com/collsim/collsim/internal/code/flow"

// Each wave has one clock, which its readings advance. The opcodes are those that clang 22 makes of
// __builtin_readcyclecounter and __builtin_readsteadycounter.

func addClocks(table map[string]opcode) {
	define(table, "s_memtime s_memrealtime s_get_shader_cycles_u64", func(d *decoder) { d.readClock(2, 0) })
}

func (d *decoder) readClock(count, shift int) {
	dst := d.set(d.want(1)[0], count)
	for _, reg := range []int{clock, clock + 1, pause} {
		d.in.uses.add(reg)
	}
	d.in.clock = func(w *wave, gain uint64) {
		now := w.getScalar(clock, 2) + gain
		w.setScalar(clock, 2, now)
		w.put(&dst, 0, count, (now+uint64(w.scalar[pause])*flow.DelayTick)>>shift)
	}
	read := d.in.clock
	d.in.compute = func(w *wave) { read(w, flow.Tick) }
}

// holdClock lets a reading in a spin advance the clock only in the first turn, or while a limit is near.
func (in *instr) holdClock(step flow.Step) {
	in.uses.add(gates)
	in.compute = func(w *wave) {
		in.clock(w, choose[uint64](w.shut(step.Gate), 0, flow.Tick))
		w.scalar[gates] |= uint32(step.Gate)
	}
}

// hurry makes a delay pass in few turns.
func (r *routine) hurry(d flow.Delay) {
	for _, i := range d.Readings {
		read := r.instrs[i].clock
		if r.instrs[i].compute = func(w *wave) { read(w, flow.DelayTick) }; len(d.Exits) > 0 {
			r.instrs[i].compute = func(w *wave) { w.scalar[pause]++; read(w, 0) }
		}
	}
}
