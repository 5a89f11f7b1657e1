package adversary

import (
	"context"
	"sync"

	"github.com/collsim/collsim/internal/check/race"
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/memory"
	"github.com/collsim/collsim/internal/machine/run"
	"github.com/collsim/collsim/internal/machine/schedule"
	"github.com/collsim/collsim/sim/engine"
)

// Sample is one schedule that was run.
type Sample struct {
	run.Result
	// Policy gives the same schedule again.
	Policy schedule.Policy
	// Fault is why it failed, if it did.
	Fault machine.Fault
	Work  int64
	Races []race.Race

	targets schedule.Targets
}

// Finding is the worst that the schedule showed.
func (s *Sample) Finding() engine.Finding {
	switch {
	case s.Ending == run.Failed || s.Fault.Refusal() != nil:
		return engine.Fails
	case s.Ending == run.Hung:
		return engine.Hangs
	case s.Stalled:
		return engine.Stalls
	}
	return engine.Nothing
}

// Sampler runs the schedules of one program. They count in the order that they were dealt, so a seed gives the same
// result for any number of workers.
type Sampler struct {
	Layout  *machine.Layout
	Machine machine.Options
	Workers int
	// Watch, if set, gives an observer of the first schedule.
	Watch func(*machine.Machine) machine.Observer
	// FindRaces runs the race analysis on every schedule.
	FindRaces bool
	// OnProgress is called after each schedule.
	OnProgress func(schedules int)

	// Count is how many schedules have run to their end, and Work what they cost.
	Count int
	Work  int64
	// Worst is the first with the worst finding, and FoundAfter its number.
	Worst      Sample
	FoundAfter int
	Races      []race.Race
	// Longest is the steps of the longest schedule that ended. TooLong says that another did not, which ends the sampling.
	Longest int
	TooLong bool

	planner *schedule.Planner
	dealt   []schedule.Policy // and not yet counted
}

// NewSampler returns one for a program.
func NewSampler(l *machine.Layout, opts machine.Options, seed uint64) *Sampler {
	return &Sampler{Layout: l, Machine: opts, planner: schedule.NewPlanner(seed)}
}

// Extras is what else to learn from a schedule.
type Extras struct {
	learn, races bool
	watch        func(*machine.Machine) machine.Observer
}

// Once runs one schedule on a machine of its own.
func Once(ctx context.Context, l *machine.Layout, opts machine.Options, p schedule.Policy, x Extras) *Sample {
	m := run.NewMachine(ctx, l, opts)
	s, c := &Sample{Policy: p}, NewChooser(m, p)
	var observers []machine.Observer
	if x.watch != nil {
		observers = append(observers, x.watch(m))
	}
	var detector *race.Detector
	if x.races {
		detector = race.New(m)
		observers = append(observers, detector)
	}
	if x.learn {
		c.targets = &s.targets
	}
	s.Result = run.Run(ctx, m, c, run.Options{Observers: observers})
	if x.races {
		s.Races = detector.Races()
	}
	// A step runs its wave's code, as a proof's does not, and making a machine costs too.
	const unitsPerStep, linesPerUnit, leastWork = 2, 256, 64
	s.Fault, s.Work = m.Fault(), unitsPerStep*m.Work+leastWork+int64(len(l.Caches)+l.Lines()/linesPerUnit)
	return s
}

// Run samples until there have been so many schedules in all or, if work is not 0, they have cost so much in all.
// The fixed schedules are run whatever they cost.
func (s *Sampler) Run(ctx context.Context, schedules int, work int64) {
	s.batch(ctx, min(schedules, schedule.Fixed), 0)
	s.batch(ctx, schedules, work) // these rest on what the fixed ones have shown
}

func (s *Sampler) wantsMore(schedules int, work int64) bool {
	return s.Count < schedules && s.Worst.Ending != run.Failed && !s.TooLong && (work == 0 || s.Work < work)
}

// workers is how many schedules run at once: fewer than were offered, if so many would not fit in memory.
func (s *Sampler) workers() int {
	const mostBytes, lineBytes = 2 << 30, 768
	lines := 1
	for _, b := range s.Layout.Program.Buffers {
		if !b.LDS {
			lines += int(b.Size / memory.LineSize)
		}
	}
	return max(1, min(s.Workers, mostBytes/lineBytes/lines))
}

func (s *Sampler) batch(parent context.Context, schedules int, work int64) {
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	var lock sync.Mutex
	var workers sync.WaitGroup
	next, done := s.Count, map[int]*Sample{}
	// take deals the next schedule, unless those that are running are likely to spend the budget.
	take := func() (int, bool) {
		likely := s.Work + int64(next-s.Count)*s.Work/int64(max(s.Count, 1))
		if ctx.Err() != nil || next >= schedules || !s.wantsMore(schedules, work) || next > s.Count && work > 0 && likely >= work {
			return 0, false
		}
		if next-s.Count == len(s.dealt) {
			s.dealt = append(s.dealt, s.planner.Next())
		}
		next++
		return next - 1, true
	}
	for range s.workers() {
		workers.Go(func() {
			lock.Lock()
			defer lock.Unlock()
			for n, ok := take(); ok; n, ok = take() {
				policy := s.dealt[n-s.Count]
				x := Extras{learn: n < schedule.Fixed, races: s.FindRaces}
				if n == 0 {
					x.watch = s.Watch
				}
				lock.Unlock()
				sample := Once(ctx, s.Layout, s.Machine, policy, x)
				lock.Lock()
				for done[n] = sample; done[s.Count] != nil && done[s.Count].Ending != run.Stopped && s.wantsMore(schedules, work); {
					s.count(done[s.Count])
					delete(done, s.Count-1)
				}
				if !s.wantsMore(schedules, work) {
					cancel()
				}
			}
		})
	}
	workers.Wait()
	// Once time is up, a failure counts even if a schedule before it has not ended.
	for n := s.Count; n < next && parent.Err() != nil; n++ {
		s.note(done[n], n+1)
	}
}

func (s *Sampler) count(sample *Sample) {
	s.Count, s.Work, s.dealt = s.Count+1, s.Work+sample.Work, s.dealt[1:]
	s.note(sample, s.Count)
	if s.TooLong = sample.Ending == run.TooLong; !s.TooLong {
		s.Longest = max(s.Longest, sample.Steps)
	}
	if s.Count <= schedule.Fixed {
		if s.planner.Merge(&sample.targets); s.planner.Length == 0 || sample.Steps < s.planner.Length {
			s.planner.Length = sample.Steps
		}
	}
	if s.OnProgress != nil {
		s.OnProgress(s.Count)
	}
}

func (s *Sampler) note(sample *Sample, number int) {
	s.Races = race.Merge(s.Races, sample.Races...)
	if sample.Finding() > s.Worst.Finding() {
		s.Worst, s.FoundAfter = *sample, number
	}
}
