package machine_test

import (
	"context"
	"testing"

	"github.com/collsim/collsim/internal/check/litmus"
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/run"
)

// inTurn takes the oldest step or, to starve the others if it can, the newest.
type inTurn struct {
	m      *machine.Machine
	newest bool
	steps  []machine.Step
}

func (c *inTurn) Offer(s machine.Step, _ int) { c.steps = append(c.steps, s) }
func (*inTurn) Needed(*machine.Flight)        {}

func (c *inTurn) Next() (s machine.Step, ok bool) {
	for !ok && len(c.steps) > 0 {
		if last := len(c.steps) - 1; c.newest {
			s, c.steps = c.steps[last], c.steps[:last]
		} else {
			s, c.steps = c.steps[0], c.steps[1:]
		}
		ok = c.m.Holds(s)
	}
	return s, ok
}

func TestSingleRuns(t *testing.T) {
	// The flag is written only once the reader has cached it.
	const late, cached = "100: for load(z, system) == 0 {}; " + flag, " | 000: load(y); wait(); store(z, 1, system); "
	for _, c := range []struct {
		name, code string
		opts       run.Options
		ending     run.Ending
		stalled    bool
		outcome    string
	}{
		{name: "a spin lets its writer run", code: late + cached + "for load(y, system) == 0 {}; a = 1", outcome: "1"},
		{name: "a false assertion", code: "000: assert(load(x) == 1)", ending: run.Failed},
		{name: "a flag that nobody sets", code: "000: for load(y, system) == 0 {}", ending: run.Hung},
		{name: "a cached one, after its eviction", code: "000: for load(y) == 0 {}", ending: run.Hung, stalled: true},
		{name: "a barrier behind a spin", code: "000: for {} | 000: barrier()", ending: run.Hung},
		{name: "a spin through three states", code: "000: for load(y, system) != n+1 { n = (n + 1) % 3 }", ending: run.Hung},
		{name: "a spin that rewrites a value", code: "000: for load(y, system) == 0 { store(x, 1, system) }", ending: run.Hung},
		{name: "a stale flag", code: late + cached + "for load(y) == 0 {}; a = 1", stalled: true, outcome: "1"},
		{name: "a stale flag, with no evictions", code: late + cached + "for load(y) == 0 {}", opts: run.Options{NoEvictions: true}, ending: run.Hung},
		{name: "a stale flag, with an invalidate in the loop", code: late + cached + "for load(y) == 0 { invalidate(system) }; a = 1", outcome: "1"},
		{name: "a dirty flag", code: "000: store(y, 1); for load(x, system) == 0 {} | 100: for load(y, system) == 0 {}; " + data, stalled: true},
		{name: "a counted spin lets its writer run", code: late + cached + "for load(y, system) == 0 { n++ }; assert(n < 40)"},
		{name: "a counted spin reaches its limit", code: "000: for load(y, system) == 0 && n < 100 { n++ }; a = n", outcome: "100"},
		{name: "a counted spin with no end", code: "000: for load(y, system) == 0 { n++ }; assert(n > 0)", ending: run.TooLong},
		{name: "a restless loop lets its writer run", code: late + cached + "for load(y, system) == 0 { atomic_add(x, 1) }; a = 1", outcome: "1"},
		{name: "a restless loop with no end", code: "000: for load(y, system) == 0 { atomic_add(x, 1) }", ending: run.TooLong},
		{name: "a livelock with a way out", code: "000: for atomic_add(x, 1) != 0 { atomic_add(x, -1) }; atomic_add(x, -1) | 010: for atomic_add(x, 1) != 0 { atomic_add(x, -1) }; atomic_add(x, -1) | 020: for atomic_add(x, 1) != 0 { atomic_add(x, -1) }; atomic_add(x, -1); a = 1", outcome: "1"},
		{name: "two that undo each other's work", code: "000: for { store(x, 1, system); if load(x, system) == 1 { break } }; a = 1 | 010: for load(y, system) == 0 { store(x, 2, system); n++; if n == 60 { break } }", outcome: "1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			l := machine.NewLayout(litmus.Build(t, "gfx942", c.code))
			for _, newest := range []bool{false, true} {
				m := run.NewMachine(t.Context(), l, machine.Options{})
				c.opts.MostSteps = 2000
				r := run.Run(t.Context(), m, &inTurn{m: m, newest: newest}, c.opts)
				if r.Ending != c.ending || r.Stalled != c.stalled || outcome(m) != c.outcome {
					t.Errorf("newest first %t: %+v with %q, want ending %d, stalled %t, %q", newest, r, outcome(m), c.ending, c.stalled, c.outcome)
				}
				if stuck := r.Stalled || r.Ending == run.Hung; stuck != (r.StuckAt > 0) || r.StuckAt > r.Steps || (r.Steps >= 2000) != (r.Ending == run.TooLong) {
					t.Errorf("newest first %t: the steps of %+v do not fit its ending", newest, r)
				}
			}
		})
	}
}

func TestARunStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := run.NewMachine(ctx, machine.NewLayout(litmus.Build(t, "gfx942", "000: for { atomic_add(x, 1) }")), machine.Options{})
	if r := run.Run(ctx, m, &inTurn{m: m}, run.Options{OnStep: func(machine.Step) { cancel() }}); r.Ending != run.Stopped || r.Steps > 256 {
		t.Errorf("got %+v, want it stopped within 256 steps", r)
	}
}

func oldestFirst(t *testing.T, p *gpu.Program, opts run.Options) (run.Result, *machine.Machine) {
	m := run.NewMachine(t.Context(), machine.NewLayout(p), machine.Options{})
	opts.MostSteps = 2000
	return run.Run(t.Context(), m, &inTurn{m: m}, opts), m
}

const chores = "for i := 0; i < 30; i++ { store(z[i], 1, system); wait() }; "

func TestBuiltInPollsInSingleRuns(t *testing.T) {
	for _, c := range []struct {
		writer  string
		scope   gpu.Scope
		ending  run.Ending
		stalled bool
	}{{flag, gpu.System, run.Finished, false}, {flag, gpu.Wavefront, run.Finished, true}, {data, gpu.System, run.Hung, false}} {
		p := litmus.Build(t, "gfx942", "000: wait() | 100:"+chores+c.writer)
		p.Kernels[0].Blocks[0].Waves[0].Code = ops{poll(y, c.scope), waitFor(0, 0)}
		if r, _ := oldestFirst(t, p, run.Options{}); r.Ending != c.ending || r.Stalled != c.stalled {
			t.Errorf("%+v: got %+v", c, r)
		}
	}
}

func TestASpinWakesWhenItsFlagChanges(t *testing.T) {
	p := litmus.Build(t, "gfx942", "000: for load(y, system) == 0 {}; a = load(x, system) | 100:"+chores+flag+"; "+chores+data)
	// The writer alone takes 62 steps and its boundaries 2; a spin that never slept would take as many again.
	if r, m := oldestFirst(t, p, run.Options{}); r.Ending != run.Finished || outcome(m) != "0" || r.Steps > 75 {
		t.Errorf("got %+v with %s, want it to sleep, and then to read x before the writer's last store", r, outcome(m))
	}
}

func TestPatienceLetsAFiniteLoopRun(t *testing.T) {
	p := litmus.Build(t, "gfx942", "000: for load(y, system) == 0 && n < 9 { n++ }; a = n / 9 | 100:"+chores+flag)
	for patience, want := range map[int]string{0: "0", 20: "1"} {
		if r, m := oldestFirst(t, p, run.Options{Patience: patience}); r.Ending != run.Finished || outcome(m) != want {
			t.Errorf("patience %d: got %+v with %s, want %s", patience, r, outcome(m), want)
		}
	}
}
