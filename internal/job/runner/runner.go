// Package runner takes a scenario to its result: it builds the kernels, searches them and times them.
package runner

import (
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/input/scenario"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/proto"
)

// Job is a scenario whose input has been checked.
type Job struct {
	Resolved
	// Explain asks a run to find what its verdict rests on.
	Explain bool
	// Effort scales the search's default budgets.
	Effort verify.Effort
	// Progress, if set, is called often during a search.
	Progress func(verify.Progress)

	// Exactly one of these is set.
	collective *proto.Collective
	program    *gpu.Program
}

// Prepare loads a case of a file or, if c is nil, the scenario itself.
func Prepare(file *scenario.File, c *scenario.Case) (*Job, error) {
	s, err := file.Load(c)
	if err != nil {
		return nil, err
	}
	return New(s)
}

// New checks a scenario and builds its kernels.
func New(s *scenario.Scenario) (_ *Job, err error) {
	j := &Job{Resolved: Resolved{Scenario: s, Settings: machineSettings(s), Unused: s.Unused, Hypotheses: hypotheses(s)}}
	if s.Program != nil {
		err = j.buildProgram()
	} else {
		err = j.buildCollective()
	}
	if err != nil {
		return nil, s.Locate(err)
	}
	j.Warnings = append(j.Warnings, s.Cluster.Warnings()...)
	j.Settings = append(j.Settings, assumeSettings(s)...)
	j.Settings = append(j.Settings, setting("explore.seed", s.Explore.Seed))
	return j, nil
}

// PrepareAll loads the scenario itself and then each of its cases.
func PrepareAll(file *scenario.File) ([]*Job, error) {
	jobs, errs := make([]*Job, 1+len(file.Cases)), make([]error, 1+len(file.Cases))
	var g errgroup.Group // cases may each wait for the compiler
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i := range jobs {
		g.Go(func() error {
			var c *scenario.Case
			if i > 0 {
				c = &file.Cases[i-1]
			}
			jobs[i], errs[i] = Prepare(file, c)
			return nil
		})
	}
	if err := errors.Join(g.Wait(), errors.Join(errs...)); err != nil {
		return nil, err
	}
	return jobs, nil
}

func (j *Job) buildCollective() error {
	s := j.Scenario
	c, err := proto.New(*s.Collective, s.Cluster.GPUs, s.Assume)
	if err != nil {
		return err
	}
	j.collective, j.Params, j.Warnings, j.Unused = c, new(c.Params()), c.Warnings(), c.Unused()
	j.Settings = append(j.Settings, c.Settings()...)
	return nil
}

func (j *Job) buildProgram() (err error) {
	s := j.Scenario
	for _, p := range s.Program.Params {
		j.Settings = append(j.Settings, setting("params."+p.Name, typed(p.Value.Value)))
	}
	j.program, j.Warnings, err = program.BuildWithWarnings(s.Program, s.Cluster.GPUs, s.Assume)
	return err
}

// Run searches the job and times it, side by side if there is more than one worker.
func (j *Job) Run(ctx context.Context, workers int) (*Result, error) {
	r := &Result{Resolved: j.Resolved}
	var g errgroup.Group
	g.SetLimit(workers)
	var searchErr, timeErr error // kept apart, so that their order does not depend on who finishes first
	g.Go(func() error { searchErr = j.search(ctx, r, workers); return nil })
	g.Go(func() error { r.Latency, timeErr = j.time(); return nil })
	if err := errors.Join(g.Wait(), searchErr, timeErr); err != nil {
		return nil, j.Scenario.Locate(err)
	}
	return r, nil
}

// RunAll runs jobs on some workers, and returns the results in the order of the jobs.
func RunAll(ctx context.Context, jobs []*Job, workers int) ([]*Result, error) {
	results, errs := make([]*Result, len(jobs)), make([]error, len(jobs))
	var g errgroup.Group
	g.SetLimit(workers)
	for i, job := range jobs {
		g.Go(func() error {
			results[i], errs[i] = job.Run(ctx, 1)
			return nil
		})
	}
	if err := errors.Join(g.Wait(), errors.Join(errs...)); err != nil {
		return nil, err
	}
	return results, nil
}
