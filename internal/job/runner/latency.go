package runner

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/collsim/collsim/internal/clock/timing"
	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/sim/proto"
)

// Latency is the estimate for one launch: the mean of many that run back to back, as rccl-tests measures it.
type Latency struct {
	US         float64
	AlgBW      float64 // GB/s; 0 for a program
	BusBW      float64
	Calibrated bool
	// Breakdown adds up to US.
	Breakdown []Share
	// ShortCuts names those that were taken.
	ShortCuts []string
}

// Share is the part of the critical path that one phase takes.
type Share struct {
	Phase timing.Phase
	US    float64
}

// add counts a run in, multiplied by a factor.
func (l *Latency) add(run timing.Result, factor float64) {
	if l.Breakdown == nil {
		l.Breakdown = make([]Share, len(run.Breakdown))
	}
	l.US += factor * run.Total.Microseconds()
	for phase, t := range run.Breakdown {
		l.Breakdown[phase] = Share{timing.Phase(phase), l.Breakdown[phase].US + factor*t.Microseconds()}
	}
}

// settle mends a phase that a line through two runs has taken below zero, at the cost of the others.
func (l *Latency) settle() {
	sum := 0.0
	for i := range l.Breakdown {
		l.Breakdown[i].US = max(l.Breakdown[i].US, 0)
		sum += l.Breakdown[i].US
	}
	for i := 0; i < len(l.Breakdown) && sum > 0; i++ {
		l.Breakdown[i].US *= l.US / sum
	}
}

// allShortCuts allows every short cut that the nodes do.
func allShortCuts(nodes []timing.Node) script.ShortCuts {
	alike := !slices.ContainsFunc(nodes, func(n timing.Node) bool { return !reflect.DeepEqual(n, nodes[0]) })
	symmetric := !slices.ContainsFunc(nodes, func(n timing.Node) bool { return !n.Symmetric() })
	return script.ShortCuts{MergeChannels: true, FoldNodes: alike, FoldRails: symmetric, ExtendTurns: true, ExtendLaunches: true}
}

// Estimate times a collective.
func Estimate(c *proto.Collective, nodes []timing.Node, trace func(timing.Span)) (*Latency, error) {
	return estimate(c, nodes, allShortCuts(nodes), trace)
}

func estimate(c *proto.Collective, nodes []timing.Node, allowed script.ShortCuts, trace func(timing.Span)) (*Latency, error) {
	terms, taken := c.Plans(allowed)
	if taken.FoldNodes {
		nodes = nodes[:1]
	}
	l := &Latency{ShortCuts: taken.Names()}
	for _, term := range terms {
		run, err := timing.Run(term.Plan, nodes, timing.Options{Launch: c.Params().LaunchMode, Trace: trace})
		if err != nil {
			return nil, err
		}
		l.add(run, term.Factor)
	}
	regime, measurable := c.Regime()
	l.Calibrated = measurable && !slices.ContainsFunc(nodes, func(n timing.Node) bool { return !slices.Contains(n.Calibrated, regime) })
	if l.settle(); l.US > 0 {
		l.AlgBW = float64(c.Params().Size) / l.US / 1e3
		l.BusBW = l.AlgBW * c.BusFactor()
	}
	return l, nil
}

// time returns nil for a program that cannot finish.
func (j *Job) time() (*Latency, error) {
	nodes := j.Scenario.Cluster.Timed()
	if j.collective != nil {
		return Estimate(j.collective, nodes, nil)
	}
	run, err := timing.RunProgram(context.TODO(), j.program, nodes[0], nil)
	if errors.As(err, new(*timing.Untimed)) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	l := &Latency{}
	l.add(*run, 1)
	return l, nil
}
