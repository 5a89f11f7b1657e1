package runner

import (
	"context"

	"github.com/collsim/collsim/internal/check/story"
	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/sim/proto"
)

// Trial is the one plain run of a collective on the scenario's own data.
type Trial struct {
	Instance
	// Numerics is nil if the run has no output.
	Numerics *proto.Numerics
	// Decided says that the result's failure comes from this run, and not from the search.
	Decided bool
}

// try runs the trial, and makes the verdict the worse of its own and the search's.
func (j *Job) try(ctx context.Context, r *Result) {
	at := j.subject()
	t := at.collective.Trial(at.scale)
	run := verify.RunOnce(ctx, t.Program)
	r.Trial = &Trial{Instance: Instance{Reduced: t.Reduced, Shape: t.Shape}, Numerics: t.Numerics()}

	if at.name != "" {
		r.Trial.Numerics = nil // the sums of a few ranks are not the scenario's
	}
	defer func() {
		if r.Trial.Decided {
			r.Witness = Witness{Instance: ownData, Verdict: r.Verdict}
		}
	}()
	what, causes := t.Wrong()
	if causes != "" && isRight(ctx, t.Control()) {
		// No ordering is at fault, so this says more than any story of the search.
		r.Verdict, r.Limit, r.Trial.Decided = verify.WrongData, "", true
		r.Failure = &verify.Failure{Story: story.Story{Summary: what + ". " + causes, Steps: []story.Step{}}}
		return
	}
	if what != "" && r.Verdict < verify.WrongData {
		run = verify.RunOnce(ctx, t.Strict())
	}
	if run.Verdict > r.Verdict {
		r.Verdict, r.Limit, r.Failure, r.Trial.Decided = run.Verdict, run.Limit, run.Failure, run.Verdict.Failed()
	}
}

func isRight(ctx context.Context, t *proto.Trial) bool {
	return verify.RunOnce(ctx, t.Strict()).Verdict == verify.Pass
}
