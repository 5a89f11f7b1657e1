package flow

import "slices"

func (t *turn) readings() []*value {
	return slices.DeleteFunc(slices.Clone(t.members), func(v *value) bool { return !v.is(Clock) || t.claimed[v] })
}

// findClock finds the readings of a spin that it only compares, or leaves for later.
func (t *turn) findClock() (c Counter, found bool) {
	c.Clock = true
	for _, reading := range t.readings() {
		var used, scaled, restarts bool
		var tests []*value
		spread([]*value{reading}, func(v *value, to func(*value)) {
			switch {
			case v.is(Compare) && ordered(v.Holds):
				tests = append(tests, v)
			case v.is(Load, Store, Use, Branch):
				used = true
			default:
				scaled = scaled || v.is(Compute, Logic)
				restarts = restarts || v.joins() && v.at == t.header
				t.fed(v, to)
			}
		})
		for _, v := range tests {
			if !t.claimed[v] {
				c.Tests, t.claimed[v] = append(c.Tests, Test{Instr: v.at, Op: v.Op, scaled: scaled, Jumps: !scaled && !restarts}), true
			}
		}
		if t.claimed[reading] = true; used {
			continue
		}
		if gate := t.newGate(); gate != 0 {
			c.Steps, c.Gates = append(c.Steps, Step{Instr: reading.at, Op: reading.Op, Gate: gate}), c.Gates|gate
		}
	}
	for k := range c.Tests {
		c.Tests[k].gate = c.Gates
	}
	return c, len(c.Steps)+len(c.Tests) > 0
}

// findDelay finds the readings that decide when a loop without polls ends.
func (t *turn) findDelay() (d Delay) {
	if slices.ContainsFunc(t.members, func(v *value) bool { return v.is(Load) }) && t.outer != nil {
		return d // it may go through the flags of a spin, whose time limit this is
	}
	for _, v := range t.readings() {
		if t.deciding[v] {
			d.Readings, t.claimed[v] = append(d.Readings, v.at), true
		}
	}
	for _, v := range t.members {
		if len(d.Readings) > 0 && v.is(Compare) {
			t.claimed[v] = true
		}
	}
	return d
}

// outermostSpin returns the largest loop with polls that l is or lies in, or nil.
func (l *loop) outermostSpin() (spin *loop) {
	for ; l != nil; l = l.outer {
		if l.waits {
			spin = l
		}
	}
	return spin
}

// after lists the instructions that follow a loop.
func (g *graph) after(l *loop) (all []int) {
	for _, i := range l.body {
		for _, to := range g.next[i] {
			if !l.has(to) && !slices.Contains(all, to) {
				all = append(all, to)
			}
		}
	}
	return all
}
