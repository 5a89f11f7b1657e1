package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/proto"
)

// Witness is what it takes, beside the scenario, to bring a failure about again.
type Witness struct {
	// Instance is empty for the whole, or names a slice or the run on the scenario's own data.
	Instance string         `json:"instance,omitempty"`
	Verdict  verify.Verdict `json:"verdict"`
	Schedule []engine.ID    `json:"schedule"`
	// Late lists the steps of the schedule that cannot come sooner.
	Late []engine.ID `json:"late,omitempty"`
}

// ownData is the instance of a failure that needs no particular schedule, only the scenario's data.
const ownData = "own data"

func witness(instance string, r *verify.Result) Witness {
	if r.Failure == nil {
		return Witness{}
	}
	return Witness{Instance: instance, Verdict: r.Verdict, Schedule: r.Failure.Schedule, Late: r.Failure.Late}
}

// Replay runs a witness. It is an error if the schedule does not fit, or does not end in its verdict.
func (j *Job) Replay(ctx context.Context, w Witness) (*Result, error) {
	r := &Result{Resolved: j.Resolved}
	at, known := j.findSubject(w.Instance)
	switch {
	case w.Instance == ownData && j.collective != nil:
		if j.try(r); r.Verdict != w.Verdict || !r.Verdict.Failed() {
			return nil, fmt.Errorf("the run does not end in %s", w.Verdict)
		}
		r.Instance, r.Schedules = r.Trial.Instance, 1
	case !known:
		return nil, fmt.Errorf("the scenario has no instance %q", w.Instance)
	default:
		program, shape, err := at.build(j.Scenario.Assume)
		if err != nil {
			return nil, j.Scenario.Locate(err)
		}
		r.Instance = Instance{Reduced: at.collective != nil && at.scale == proto.Reduced, Shape: shape}
		if r.Result, err = verify.Replay(ctx, program, w.Verdict, w.Schedule, w.Late); err != nil {
			return nil, err
		}
	}
	var err error
	r.Witness = w
	r.Timed, err = j.time(ctx)
	return r, err
}

func (j *Job) findSubject(name string) (subject, bool) {
	if at := j.subject(); at.name == name || j.collective == nil {
		return at, at.name == name
	}
	for _, slice := range slices.Concat(j.collective.Slices()...) {
		if slice.Name == name {
			return sliceSubject(slice), true
		}
	}
	return subject{}, false
}
