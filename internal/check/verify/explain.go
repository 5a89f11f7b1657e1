package verify

import (
	"context"
	"fmt"

	"github.com/collsim/collsim/internal/check/story"
	"github.com/collsim/collsim/internal/check/trace"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/engine"
)

const (
	shrinkWork   = 1_000_000
	replayStates = 1_000_000
)

// explain shrinks a finding's schedule, and tells its story.
func explain(m *gpu.Machine, p *gpu.Program, opts gpu.Options, found engine.Outcome) *Failure {
	path, late := found.Path, []engine.ID(nil)
	if found.Finding == engine.Fails {
		if path, late = engine.Shrink(m, path, shrinkWork); path == nil {
			panic(fmt.Sprintf("verify: a failing schedule of %d steps does not fail again", len(found.Path)))
		}
	}
	// A fresh machine knows nothing from the search, so a replay tells the same story.
	failure, _ := tell(gpu.NewMachine(p, opts), path, late)
	return failure
}

// tell runs a schedule and leaves the machine at its end. It also returns how many steps fitted.
func tell(m *gpu.Machine, path, late []engine.ID) (*Failure, int) {
	run := story.Run{Good: goodRun(m)}
	for _, id := range late {
		run.Late = append(run.Late, trace.Instr{Actor: id.Actor, Seq: id.Seq})
	}
	m.Restart(true)
	taken := engine.Replay(m, path)
	f := &Failure{Schedule: path[:taken], Late: late, Events: m.Events()}
	if m.Status() == engine.Failed {
		run.Events, run.Fault = f.Events, m.Fault()
		f.Story = story.Wrong(run)
	} else {
		f.Story = story.Stuck(f.Events, m.Waiters())
	}
	m.StopRecording()
	return f, taken
}

// goodRun returns the record of the plain schedule, if that passes.
func goodRun(m *gpu.Machine) []trace.Event {
	path, status := engine.NewSampler(m, 0).PlainPath(context.Background())
	if status != engine.Finished {
		return nil
	}
	m.Restart(true)
	engine.Replay(m, path)
	return m.Events()
}

// Replay runs a saved schedule, and checks that it still ends in its verdict. A hang or a stall is proved anew.
// If it does not, the result is that of a new search, which need not fail.
func Replay(ctx context.Context, p *gpu.Program, want Verdict, path, late []engine.ID) (Result, error) {
	m := gpu.NewMachine(p, gpu.Options{})
	failure, taken := tell(m, path, late)
	ends := want == WrongData && m.Status() == engine.Failed
	if (want == Hang || want == Stall) && m.Status() == engine.Running {
		search := engine.Exhaustive{Limits: engine.Limits{States: replayStates}, NoOptions: want == Stall}
		ends = search.Run(ctx, m).Finding == engine.Hangs
	}
	if !ends || taken < len(path) {
		r := Search(ctx, p, Options{})
		r.Guided = true
		return r, nil
	}
	return Result{Verdict: want, Schedules: 1, Failure: failure}, nil
}
