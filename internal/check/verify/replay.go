package verify

import (
	"context"
	"slices"

	"github.com/collsim/collsim/internal/check/adversary"
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/run"
	"github.com/collsim/collsim/internal/machine/schedule"
	"github.com/collsim/collsim/sim/engine"
)

// Replay runs a saved schedule, and checks that it still ends in its verdict. If it does not fit step for step, as
// after a change to the rules, it serves as a guide: each fixed adversarial schedule goes on from where it leads. If
// none of those fails, the result is that of a new search.
func Replay(ctx context.Context, p *gpu.Program, want Verdict, path, late []engine.ID) Result {
	s := newSearch(ctx, p, Options{})
	if i := slices.Index(verdicts(), want); i > 0 {
		t, done := newTeller(ctx, s.layout, s.machine)
		defer done()
		if told := t.tell(path, late, engine.Finding(i)); told.Failure != nil && told.Misfits == 0 {
			return Result{Verdict: want, Schedules: 1, Failure: told.Failure}
		}
	}
	planner := schedule.NewPlanner(0)
	for n := 1; n <= schedule.Fixed && s.worst.Finding != engine.Fails && ctx.Err() == nil; n++ {
		var taken []engine.ID
		m := run.NewMachine(ctx, s.layout, s.machine)
		ran := adversary.Sample{Result: run.Run(ctx, m, adversary.NewGuide(m, path, planner.Next()), run.Options{
			OnStep: func(step machine.Step) { taken = append(taken, m.ID(step)) },
		})}
		if ran.Fault = m.Fault(); ran.Ending != run.Failed {
			taken = taken[:ran.StuckAt]
		}
		s.result.Schedules = n
		s.note(finding{Finding: ran.Finding(), path: taken, spins: true, fault: m.Fault(), after: n})
	}
	var r Result
	if s.worst.Finding == engine.Nothing {
		r = Search(ctx, p, Options{})
	} else {
		r = s.conclude()
	}
	r.Guided = true
	return r
}
