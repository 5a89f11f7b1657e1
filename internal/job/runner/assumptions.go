package runner

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/collsim/collsim/internal/check/race"
	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Dependence is another value of an assumption, under which the verdict is different.
type Dependence struct {
	Key, Value string
	Verdict    verify.Verdict
	Text       string
	// Hypothesis says that the value in force is our conjecture.
	Hypothesis bool
}

// Sequential is whether a failure is also one of sequentially consistent memory.
type Sequential uint8

// The answers.
const (
	NotTried Sequential = iota
	FailsToo
	NeedsWeak
)

// Text says it in a sentence.
func (s Sequential) Text() string {
	return [...]string{
		NotTried:  "",
		FailsToo:  "It fails on sequentially consistent memory too, so caches and reordering are not to blame.",
		NeedsWeak: "It needs weak memory: no failure was found on sequentially consistent memory.",
	}[s]
}

// An alternative is one value of one assumption.
type alternative struct {
	key, value string
	// strength orders a key's values: a greater one allows fewer behaviours.
	strength int
	// means completes "if ...".
	means string
	set   func(*gpu.Assumptions)
}

func alternatives() []alternative {
	type as = gpu.Assumptions
	return []alternative{
		{"store_ack", "posted", 0, "a store to a peer or the host counts as done before it lands", func(a *as) { a.StoreAck = gpu.AckPosted }},
		{"store_ack", "home", 1, "a store counts as done only once it has landed", func(a *as) { a.StoreAck = gpu.AckHome }},
		{"tear", "8", 0, "accesses tear at 8 bytes, which is all that is promised", func(a *as) { a.Tear = gpu.Tear8 }},
		{"tear", "auto", 1, "accesses tear at each path's usual size", func(a *as) { a.Tear = gpu.TearAuto }},
		{"tear", "128", 2, "whole cache lines stay together", func(a *as) { a.Tear = gpu.Tear128 }},
		{"writeback_covers", "wave", 0, "a write-back waits only for its own wave's accesses", func(a *as) { a.WritebackCovers = gpu.CoversWave }},
		{"writeback_covers", "cu", 1, "a write-back waits for the accesses of its whole CU", func(a *as) { a.WritebackCovers = gpu.CoversCU }},
		{"hdp_order", "any", 0, "writes leave an HDP in any order", func(a *as) { a.HDPOrder = gpu.HDPAny }},
		{"hdp_order", "fifo", 1, "writes leave an HDP in order", func(a *as) { a.HDPOrder = gpu.HDPFIFO }},
		{"kernel_boundary", "none", 0, "kernels begin and end with no work on L2", func(a *as) { a.KernelBoundary = gpu.BoundaryNone }},
		{"kernel_boundary", "agent", 1, "kernels begin and end with agent-scope fences", func(a *as) { a.KernelBoundary = gpu.BoundaryAgent }},
		{"kernel_boundary", "system", 2, "kernels begin and end with system-scope fences", func(a *as) { a.KernelBoundary = gpu.BoundarySystem }},
		{"caches", "warm", 0, "caches already hold lines when a kernel starts", func(a *as) { a.Caches = gpu.Warm }},
		{"caches", "cold", 1, "caches start empty", func(a *as) { a.Caches = gpu.Cold }},
	}
}

// worthTrying reports whether an alternative could change a verdict: a weaker value a pass, a stronger one a failure.
func (j *Job) worthTrying(alt alternative, failed bool) bool {
	base := j.Scenario.Assume
	if alt.key == "tear" { // its default depends on the path
		other := base
		alt.set(&other)
		return other != base && (failed || other.Tear == gpu.Tear8)
	}
	return slices.ContainsFunc(j.Scenario.Cluster.GPUs, func(d gpu.Device) bool {
		return slices.ContainsFunc(alternatives(), func(now alternative) bool {
			inForce := base.On(d.Arch)
			same := inForce
			now.set(&same)
			return now.key == alt.key && same == inForce && now.strength != alt.strength && (alt.strength > now.strength) == failed
		})
	})
}

// probe finds what the verdict rests on, by searching again under each other assumption.
func (j *Job) probe(ctx context.Context, r *Result, at subject, workers int) error {
	failed := r.Verdict.Failed()
	subjects := []subject{at}
	if at.collective != nil && !failed && len(j.Scenario.Cluster.GPUs) > 3 {
		// A weaker machine breaks a link, however many there are.
		subjects = nil
		for _, sizes := range j.collective.Slices() {
			subjects = append(subjects, sliceSubject(sizes[0]))
		}
	}
	if r.Costly && (failed || at.collective == nil) {
		r.Warnings = append(slices.Clip(r.Warnings), "other assumptions were not tried, as one schedule takes long; set them with --set assume.KEY=VALUE")
		return nil
	}
	opts := j.options(" under other assumptions", 1)
	opts.Mode, opts.Effort, opts.Schedules, opts.States, opts.Progress = verify.Auto, verify.Glance, 0, 0, nil
	if failed {
		// The same seed and as many schedules would find the same failure, if it were still there.
		opts.Scout = 2 * r.FoundAfter
	}

	alts := slices.DeleteFunc(alternatives(), func(alt alternative) bool { return !j.worthTrying(alt, failed) })
	found := make([]verify.Result, len(alts))
	var sequential verify.Result
	var g errgroup.Group
	g.SetLimit(workers)
	for i, alt := range alts {
		g.Go(func() (err error) {
			assume := j.Scenario.Assume
			alt.set(&assume)
			found[i], err = worstOf(ctx, subjects, assume, opts)
			return err
		})
	}
	if failed {
		g.Go(func() (err error) {
			strong := opts
			strong.Machine.Sequential = true
			if strong.Races == race.Fail { // the question is whether a schedule goes wrong
				strong.Races = race.Report
			}
			sequential, err = worstOf(ctx, subjects, j.Scenario.Assume, strong)
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return err
	}
	if ctx.Err() != nil {
		r.Warnings = append(slices.Clip(r.Warnings), "the search was stopped before other assumptions were tried")
		return nil
	}

	r.Probed = true
	switch {
	case sequential.Verdict.Failed():
		r.Sequential = FailsToo
	case sequential.Verdict == verify.Pass:
		r.Sequential = NeedsWeak
	}
	for i, alt := range alts {
		known := slices.ContainsFunc(r.DependsOn, func(d Dependence) bool { return d.Key == alt.key })
		if v := found[i].Verdict; v != verify.Inconclusive && !known && (v < r.Verdict) == failed && v != r.Verdict {
			r.DependsOn = append(r.DependsOn, j.dependence(alt, &found[i]))
		}
	}
	return nil
}

func (j *Job) dependence(alt alternative, found *verify.Result) Dependence {
	d := Dependence{Key: alt.key, Value: alt.value, Verdict: found.Verdict, Hypothesis: alt.key == "store_ack" && len(j.Hypotheses) > 0}
	outcome := "it fails with " + found.Verdict.String()
	if found.Verdict == verify.Pass {
		outcome = "it passes"
		if !found.Exhaustive {
			outcome += " (sampled)"
		}
	}
	d.Text = fmt.Sprintf("If %s (assume.%s: %s), %s.", alt.means, alt.key, alt.value, outcome)
	if d.Hypothesis {
		d.Text += " The default here, posted stores, is our hypothesis and not a documented fact."
	}
	return d
}
