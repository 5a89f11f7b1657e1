package engine

import (
	"context"
	"slices"

	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/internal/machine/schedule"
)

// Sampler runs whole schedules of any System under an adversary. The same seed gives the same schedules. It looks at
// every enabled step each time, so it suits small systems.
type Sampler struct {
	// OnProgress is called after each schedule.
	OnProgress func(schedules int)
	// MostSteps, MostWork and MostBytes end a run that never repeats a state, and with it the sampling.
	MostSteps int
	MostWork  int64
	MostBytes int64
	// FoundAfter is the number of the schedule that gave the worst finding.
	FoundAfter int

	sys          System
	planner      *schedule.Planner
	out          Outcome
	spent        bool // a run was cut off
	bytesAtStart int64
	workAtStart  int64
	steps        []Step
	path         []ID
	demoted      map[int32]int
	stuckAt      map[digest.Sum]bool
	passed       map[digest.Sum]int
	offered      map[ID]int
}

// NewSampler samples from the system's present state.
func NewSampler(sys System, seed uint64) *Sampler {
	return &Sampler{
		MostSteps: 400_000, MostWork: 100_000_000, MostBytes: 200 << 20, sys: sys, planner: schedule.NewPlanner(seed),
		demoted: map[int32]int{}, stuckAt: map[digest.Sum]bool{}, passed: map[digest.Sum]int{}, offered: map[ID]int{},
	}
}

// Run samples until there have been so many schedules in all, or this call has done so much work (if not 0).
// It returns the worst finding so far, and leaves the system as it was.
func (s *Sampler) Run(ctx context.Context, schedules int, work int64) Outcome {
	s.sys.Push()
	defer s.sys.Pop()
	start := s.sys.Work()
	for s.out.Count < schedules && s.out.Finding != Fails && !s.spent && (work == 0 || s.sys.Work()-start < work) {
		p := s.planner.Next()
		s.schedule(ctx, &p)
		s.sys.Rewind()
		if ctx.Err() != nil {
			s.out.Stop = Cancelled
			break
		}
		s.out.Count++
		if s.OnProgress != nil {
			s.OnProgress(s.out.Count)
		}
	}
	return s.out
}

// Plain runs one schedule in which every write lands at once, and leaves the system at its end.
func (s *Sampler) Plain(ctx context.Context) Outcome {
	s.schedule(ctx, new(schedule.Plain(0)))
	s.out.Count++
	return s.out
}

// PlainPath runs that schedule, and returns its steps and how it ended.
func (s *Sampler) PlainPath(ctx context.Context) ([]ID, Status) {
	s.Plain(ctx)
	return s.path, s.sys.Status()
}

// Bounds on one schedule.
const (
	// patience is how many steps a policy may take, beyond twice the shortest run, before it must sometimes play fair.
	patience = 2000
	// fairEvery is how often it then does, and how often the run is checked for a cycle.
	fairEvery = 64
	// idleTurns is how many steps of spinning actors, for each, are taken before asking whether they are stuck.
	idleTurns = 32
	// probeStates bounds that question.
	probeStates = 100_000
)

func (s *Sampler) found(f Finding, path []ID) {
	if f > s.out.Finding {
		s.out.Finding, s.out.Path, s.FoundAfter = f, slices.Clone(path), s.out.Count+1
	}
}

func (s *Sampler) take(id ID) {
	s.sys.Apply(id)
	s.path = append(s.path, id)
}

func (s *Sampler) schedule(ctx context.Context, p *schedule.Policy) {
	s.path, s.bytesAtStart, s.workAtStart = s.path[:0], s.sys.Bytes(), s.sys.Work()
	clear(s.demoted)
	clear(s.stuckAt)
	clear(s.offered)
	clear(s.passed)
	fairFrom, idle := patience+2*s.planner.Length, 0
	if s.planner.Length == 0 {
		fairFrom *= fairEvery
	}
	for s.sys.Status() == Running {
		n := len(s.path)
		if n%1024 == 0 && (ctx.Err() != nil || s.overgrown()) {
			return
		}
		if p.Evicts() && s.evict(p) {
			continue
		}
		s.steps = s.sys.Some(s.steps[:0])
		overdue := n >= fairFrom && n%fairEvery == 0
		step := s.choose(p, overdue || idle > 0)
		if idle++; step != nil && !step.Idle {
			idle = 0
		}
		if step == nil || idle > idleTurns*len(s.steps) || overdue && s.circling() {
			idle = 0
			if !s.unstick(ctx, p, step == nil) {
				return
			}
			continue
		}
		if p.Rerank(n); p.Demotes(n + 1) {
			s.demoted[step.Actor] = n + 1
		}
		if s.out.Count < schedule.Fixed {
			s.planner.Note(step)
		}
		s.take(step.ID)
	}
	if s.planner.Length == 0 || len(s.path) < s.planner.Length {
		s.planner.Length = len(s.path)
	}
	switch s.sys.Status() {
	case Failed:
		s.found(Fails, s.path)
	case Diverged:
		s.out.Stop = OutOfSteps
	}
}

// circling reports whether the run keeps coming back to this state.
func (s *Sampler) circling() bool {
	const often = 16
	sum := s.sys.Hash()
	s.passed[sum]++
	return s.passed[sum]%often == 0
}

func (s *Sampler) overgrown() bool {
	if len(s.path) < s.MostSteps && s.sys.Work()-s.workAtStart < s.MostWork && s.sys.Bytes() < s.bytesAtStart+s.MostBytes {
		return false
	}
	s.out.Stop, s.spent = OutOfSteps, true
	return true
}

// choose returns the step with the highest priority, or nil if there is none.
func (s *Sampler) choose(p *schedule.Policy, fair bool) *Step {
	var best *Step
	var top uint64
	for i := range s.steps {
		step, demoted := &s.steps[i], 0
		if len(s.demoted) > 0 {
			demoted = s.demoted[step.Actor]
		}
		priority := p.Priority(step, demoted)
		if fair {
			priority = p.Draw(uint64(len(s.path)), schedule.Word(step.ID))
		}
		if best == nil || priority > top {
			best, top = step, priority
		}
	}
	return best
}

// evict may take an optional step. Each is considered when it comes up, and not again while it stays on offer.
func (s *Sampler) evict(p *schedule.Policy) bool {
	s.steps = s.sys.Options(s.steps[:0])
	now := len(s.path) + 2
	for _, step := range s.steps {
		last := s.offered[step.ID]
		s.offered[step.ID] = now
		if last < now-1 && p.TakesOption(now, step.ID) {
			s.take(step.ID)
			return true
		}
	}
	return false
}

// unstick judges a state in which nothing seems to move, and reports whether the run can go on.
// Only an exhaustive search of what follows declares a stall or a hang.
func (s *Sampler) unstick(ctx context.Context, p *schedule.Policy, still bool) bool {
	sum := s.sys.Hash()
	again := s.stuckAt[sum]
	s.stuckAt[sum] = true
	options := s.sys.Options(nil)
	if again || len(options) == 0 {
		return s.probe(ctx, false)
	}
	if still {
		s.found(Stalls, s.path)
	} else if s.out.Finding < Stalls && !s.probe(ctx, true) && s.out.Finding != Stalls {
		return false
	}
	for range options {
		if s.steps = s.sys.Options(s.steps[:0]); len(s.steps) == 0 {
			break
		}
		s.take(s.steps[p.Draw(0, uint64(len(s.path)))%uint64(len(s.steps))].ID)
	}
	return true
}

// probe searches on from here, and reports whether it found nothing and so the run should go on.
func (s *Sampler) probe(ctx context.Context, noOptions bool) bool {
	out := Exhaustive{Limits: Limits{States: probeStates}, NoOptions: noOptions}.Run(ctx, s.sys)
	if noOptions && out.Finding == Hangs {
		out.Finding = Stalls
	}
	s.found(out.Finding, slices.Concat(s.path, out.Path))
	// Where the search saw every way on from here, this schedule has nothing to add.
	return out.Finding == Nothing && (noOptions || out.Stop != Complete)
}
