package verify

import (
	"context"
	"fmt"

	"github.com/collsim/collsim/internal/story"
	"github.com/collsim/collsim/internal/trace"
	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/gpu"
)

const shrinkWork = 1_500_000

// explain runs a finding's schedule again, on the machine with all its caches, and tells what happened.
func explain(m *gpu.Machine, found engine.Outcome) *Failure {
	if found.Finding != engine.Fails {
		m.Restart(true)
		path := found.Path[:engine.Replay(m, found.Path)]
		return &Failure{Story: story.Stuck(m.Events(), m.Waiters()), Schedule: path}
	}
	path, late := engine.Shrink(m, found.Path, shrinkWork)
	if path == nil {
		panic(fmt.Sprintf("verify: a failing schedule of %d steps does not fail again", len(found.Path)))
	}
	var run story.Run
	for _, id := range late {
		run.Late = append(run.Late, trace.Instr{Actor: id.Actor, Seq: id.Seq})
	}
	run.Good = goodRun(m)
	m.Restart(true)
	engine.Replay(m, path)
	run.Events, run.Fault = m.Events(), m.Fault()
	return &Failure{Story: story.Wrong(run), Schedule: path}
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
