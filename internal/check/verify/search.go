package verify

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/engine"
)

// A budget is what a search may spend by default. Work is in the machine's units, of which a core does a few million
// a second.
type budget struct {
	// A search first samples a little: that finds most failures sooner, and teaches the machine the program.
	scoutSchedules int
	scoutWork      int64
	schedules      int
	sampleWork     int64
	// autoWork is for an attempt to exhaust the states, and exhaustiveWork for a demand to.
	autoWork, exhaustiveWork int64
}

func (e Effort) budget() budget {
	return [...]budget{
		Full:     {6, 200_000, 20_000, 4_000_000, 4_000_000, 1_000_000_000},
		Modest:   {4, 100_000, 5000, 1_000_000, 1_000_000, 1_000_000},
		Glance:   {8, 100_000, 2000, 200_000, 200_000, 200_000},
		Thorough: {6, 200_000, 50_000, 16_000_000, 24_000_000, 1_000_000_000},
	}[e]
}

const (
	mostStates = 20_000_000
	mostBytes  = 1 << 30 // the collector may need as much again
	askedBytes = 2 << 30 // where explore.states asks for more than the default
)

type search struct {
	program  *gpu.Program
	budget   budget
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
	if opts.Mode != Sample {
		s.sample(opts.Scout, 0)
		s.sample(min(s.budget.scoutSchedules, cmp.Or(opts.Schedules, math.MaxInt)), s.budget.scoutWork)
		limits := s.limits()
		if stop := s.exhaust(limits); stop != engine.Complete && opts.Mode == Exhaustive {
			s.result.Limit = limitText(stop, limits)
		}
	}
	if opts.Mode != Exhaustive && !s.result.Exhaustive {
		s.sampleFully()
	}
	return s.conclude()
}

func (s *search) limits() engine.Limits {
	switch {
	case s.opts.States > 0:
		return engine.Limits{States: s.opts.States, Bytes: askedBytes}
	case s.opts.Mode == Exhaustive && !s.diverged: // after a schedule that never ended, a long search will not either
		return engine.Limits{States: mostStates, Work: s.budget.exhaustiveWork, Bytes: mostBytes}
	}
	return engine.Limits{Work: s.budget.autoWork, Bytes: mostBytes}
}

func (s *search) report(stage string, schedules, states int) {
	if s.opts.Progress != nil {
		s.opts.Progress(Progress{stage, schedules, states})
	}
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
	s := &search{ctx: ctx, program: p, opts: opts, budget: opts.Effort.budget(), machine: m, sampler: engine.NewSampler(m, opts.Seed)}
	if p.Bounded {
		s.sampler.MostSteps, s.sampler.MostWork, s.sampler.MostBytes = math.MaxInt, math.MaxInt64, mostBytes
	}
	s.sampler.OnProgress = func(schedules int) { s.report("sampling", schedules, s.result.States) }
	return s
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
		start := s.machine.Work()
		out := s.sampler.Run(s.ctx, schedules, work)
		if ran := int64(out.Count - s.result.Schedules); ran > 0 {
			s.result.Costly = (s.machine.Work()-start)/ran > Modest.budget().sampleWork
		}
		if out.Finding > s.worst.Finding {
			s.result.FoundAfter = s.sampler.FoundAfter
		}
		s.note(out)
		s.result.Schedules = out.Count
	}
}

func (s *search) sampleFully() {
	if s.opts.Schedules > 0 {
		s.sample(s.opts.Schedules, 0)
	} else {
		s.sample(s.budget.schedules, s.budget.sampleWork)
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
		Limits:     limits,
		OnProgress: func(states int) { s.report("exhausting", s.result.Schedules, states) },
		OnPass:     func() { clear(outcomes) },
		OnEnd: func() {
			if seen := s.machine.Observed(); len(seen) > 0 {
				outcomes[fmt.Sprint(seen)] = seen
			}
		},
	}.Run(s.ctx, s.machine)
	if out.Finding > s.worst.Finding {
		s.result.FoundAfter = s.result.Schedules
	}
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
		return "a schedule ran past the step limit without repeating a state: a loop does not end, or the program is too large"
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
		if s.opts.Effort != Glance {
			r.Failure = explain(s.machine, s.program, s.opts.Machine, s.worst)
		}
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
