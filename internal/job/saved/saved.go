// Package saved writes a failing schedule to a file, with all the input that it needs, and replays such a file.
package saved

import (
	"context"
	"errors"

	"github.com/collsim/collsim/internal/check/story"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/scenario"
	"github.com/collsim/collsim/internal/job/runner"
)

// Schedule is a failure and the question that it answers.
type Schedule struct {
	Source scenario.Source
	// Case is empty for the scenario itself.
	Case string
	// Sets are the arguments of --set.
	Sets    []string
	Files   []scenario.Attachment
	Witness runner.Witness
}

// New returns the schedule of a failed run of file, which was parsed with sets.
func New(file *scenario.File, sets []string, r *runner.Result) *Schedule {
	w := r.Witness
	if r.Failure != nil {
		w.Story = &r.Failure.Story
	} else { // a race has no steps
		w.Story = &story.Story{Summary: runner.RaceSummary(r.Races), Steps: []story.Step{}}
		if len(r.Races) > 0 {
			w.Story.Steps = []story.Step{runner.RaceStep(&r.Races[0].First), runner.RaceStep(&r.Races[0].Second)}
		}
	}
	return &Schedule{Source: file.Source, Case: r.Scenario.Case, Sets: sets, Files: file.Attachments(), Witness: w}
}

// Replay builds the scenario again, reading no file, and takes the saved steps. Errors call the schedule name.
func (s *Schedule) Replay(ctx context.Context, name string, workers int) (*runner.Replayed, error) {
	pos := diag.Pos{File: name}
	var caseName *string
	if s.Case != "" {
		caseName = &s.Case
	}
	parse := func(overrides scenario.Changes) (*scenario.File, error) {
		return scenario.ParseSealed(s.Source, overrides, s.Files)
	}
	job, err := runner.PrepareCase(parse, s.Sets, caseName)
	if err != nil {
		return nil, errors.Join(diag.Errorf(pos, "the scenario in this file does not load"), err)
	}
	r, err := job.Replay(ctx, s.Witness, workers)
	if err != nil {
		return nil, errors.Join(diag.Errorf(pos, "the scenario in this file does not run"), err)
	}
	return r, nil
}
