package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/gpu"
)

// Default budgets. Work is in the machine's units, of which a core does a few million a second.
const (
	// An exhaustive search first samples a little: that finds most failures sooner, and teaches the machine the program.
	scoutSchedules = 6
	scoutWork      = 300_000

	sampleSchedules = 2000
	sampleWork      = 3_000_000

	autoWork = 4_000_000

	exhaustiveStates = 20_000_000
	exhaustiveWork   = 1_000_000_000
	exhaustiveBytes  = 3 << 30
)

type search struct {
	ctx      context.Context
	opts     Options
	machine  *gpu.Machine
	sampler  *engine.Sampler
	worst    engine.Outcome
	result   Result
	diverged bool
}

// Search gives the verdict on a program. If ctx ends first, it returns what is known by then.
func Search(ctx context.Context, p *gpu.Program, opts Options) Result {
	if opts.Mode == Off {
		return Result{Verdict: Unchecked}
	}
	s := newSearch(ctx, p, opts)
	switch opts.Mode {
	case Sample:
		s.sampleFully()
	case Exhaustive:
		s.sample(scoutSchedules, scoutWork)
		limits := exhaustiveLimits(opts.States)
		if stop := s.exhaust(limits); stop != engine.Complete {
			s.result.Limit = limitText(stop, limits)
		}
	default:
		s.sample(min(scoutSchedules, cmp.Or(opts.Schedules, math.MaxInt)), scoutWork)
		limits := engine.Limits{States: opts.States, Bytes: exhaustiveBytes}
		if opts.States == 0 {
			limits.Work = autoWork
		}
		if s.exhaust(limits); !s.result.Exhaustive {
			s.sampleFully()
		}
	}
	return s.conclude()
}

func exhaustiveLimits(states int) engine.Limits {
	if states > 0 {
		return engine.Limits{States: states, Bytes: exhaustiveBytes}
	}
	return engine.Limits{States: exhaustiveStates, Work: exhaustiveWork, Bytes: exhaustiveBytes}
}

// RunOnce runs one plain schedule, in which every write lands at once.
func RunOnce(p *gpu.Program) Result {
	s := newSearch(context.Background(), p, Options{})
	s.note(s.sampler.Plain(s.ctx))
	s.result.Schedules = 1
	s.machine.Restart(false)
	return s.conclude()
}

func newSearch(ctx context.Context, p *gpu.Program, opts Options) *search {
	m := gpu.NewMachine(p, opts.Machine)
	return &search{ctx: ctx, opts: opts, machine: m, sampler: engine.NewSampler(m, opts.Seed)}
}

func (s *search) note(out engine.Outcome) {
	if out.Finding > s.worst.Finding {
		s.worst = out
	}
	s.diverged = s.diverged || out.Stop == engine.OutOfSteps
}

func (s *search) over() bool { return s.worst.Finding == engine.Fails || s.ctx.Err() != nil }

func (s *search) sample(schedules int, work int64) {
	if !s.over() {
		out := s.sampler.Run(s.ctx, schedules, work)
		s.note(out)
		s.result.Schedules = out.Count
	}
}

func (s *search) sampleFully() {
	if s.opts.Schedules > 0 {
		s.sample(s.opts.Schedules, 0)
	} else {
		s.sample(sampleSchedules, sampleWork)
	}
}

func (s *search) exhaust(limits engine.Limits) engine.Stop {
	if s.over() {
		return engine.Complete
	}
	outcomes := map[string][]int64{}
	s.machine.SkipPrivateCaching(true)
	defer s.machine.SkipPrivateCaching(false)
	out := engine.Exhaustive{
		Limits: limits,
		OnPass: func() { clear(outcomes) },
		OnEnd: func() {
			if seen := s.machine.Observed(); len(seen) > 0 {
				outcomes[fmt.Sprint(seen)] = seen
			}
		},
	}.Run(s.ctx, s.machine)
	s.note(out)
	s.result.States = out.Count
	if s.result.Exhaustive = out.Stop == engine.Complete && out.Finding != engine.Fails; s.result.Exhaustive {
		s.result.Outcomes = slices.SortedFunc(maps.Values(outcomes), slices.Compare)
	}
	return out.Stop
}

func limitText(stop engine.Stop, limits engine.Limits) string {
	switch stop {
	case engine.OutOfStates:
		return fmt.Sprintf("the search needs more than %d states (explore.states)", limits.States)
	case engine.OutOfMemory:
		return fmt.Sprintf("the search needs more than %d MiB of memory", limits.Bytes>>20)
	case engine.OutOfSteps:
		return "a loop ran past the step limit without repeating a state"
	case engine.Cancelled:
		return "the search was stopped before its end"
	}
	return "the search ran out of its default budget (set explore.states to go further)"
}

func (s *search) conclude() Result {
	r := s.result
	switch {
	case s.worst.Finding != engine.Nothing:
		r.Verdict, r.Limit = verdictOf(s.worst.Finding), ""
		r.Failure = explain(s.machine, s.worst)
	case r.Exhaustive:
		r.Verdict = Pass
	case s.ctx.Err() != nil:
		r.Verdict, r.Limit = Inconclusive, limitText(engine.Cancelled, engine.Limits{})
	case s.diverged:
		r.Verdict, r.Limit = Inconclusive, limitText(engine.OutOfSteps, engine.Limits{})
	case r.Limit != "":
		r.Verdict = Inconclusive
	default:
		r.Verdict = Pass
	}
	return r
}

func verdictOf(f engine.Finding) Verdict {
	return [...]Verdict{engine.Nothing: Pass, engine.Stalls: Stall, engine.Hangs: Hang, engine.Fails: WrongData}[f]
}
