package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/clock/timing"
	"github.com/collsim/collsim/internal/code/script"
)

// Timeline is what each wave and device did in the timed run.
type Timeline struct {
	Lanes []Lane
	// Note says what it leaves out.
	Note string
}

// Lane is one wave, thread or device.
type Lane struct {
	Device, Name string
	Spans        []Span
}

// Span is one thing that took time.
type Span struct {
	Name           string
	Phase          timing.Phase
	StartUS, EndUS float64
}

const mostSpans = 200_000

type timelineBuilder struct {
	Timeline
	index map[[2]string]int
	spans int
}

func (b *timelineBuilder) add(device, lane string, s timing.Span) {
	if b.spans++; b.spans > mostSpans {
		return
	}
	if b.index == nil {
		b.index = map[[2]string]int{}
	}
	i, ok := b.index[[2]string{device, lane}]
	if !ok {
		i, b.index[[2]string{device, lane}] = len(b.Lanes), len(b.Lanes)
		b.Lanes = append(b.Lanes, Lane{Device: device, Name: lane})
	}
	b.Lanes[i].Spans = append(b.Lanes[i].Spans, Span{s.Step, s.Phase, s.Start.Microseconds(), s.End.Microseconds()})
}

// addActor takes a program's span, whose actor is named as in a story.
func (b *timelineBuilder) addActor(who string, s timing.Span) {
	device, lane, ok := strings.Cut(who, ".")
	if !ok {
		lane = who
	}
	b.add(device, lane, s)
}

func (b *timelineBuilder) finish(notes ...string) *Timeline {
	if b.spans > mostSpans {
		notes = append(notes, fmt.Sprintf("only the first %d spans", mostSpans))
	}
	byNumber := func(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
	slices.SortStableFunc(b.Lanes, func(x, y Lane) int { return cmp.Or(byNumber(x.Device, y.Device), byNumber(x.Name, y.Name)) })
	b.Note = strings.Join(notes, "; ")
	return &b.Timeline
}

// recordCollective runs the first of the collective's plans again. If ctx ends, it keeps what it has.
func (j *Job) recordCollective(ctx context.Context) (*Timeline, error) {
	var b timelineBuilder
	nodes := j.Scenario.Cluster.Timed()
	terms, taken := j.collective.Plans(allShortCuts(nodes))
	plan := terms[0].Plan
	if taken.FoldNodes {
		nodes = nodes[:1]
	}
	team := make([]int, len(plan.Groups)) // counts the earlier groups of the same workgroup
	seen := map[[3]int]int{}
	for i, g := range plan.Groups {
		if key := [3]int{g.GPU, g.Workgroup, g.Launch}; !g.Proxy {
			team[i] = seen[key]
			seen[key] += g.Waves
		}
	}
	_, err := timing.Run(ctx, plan, nodes, timing.Options{Launch: j.Params.LaunchMode, Trace: func(s timing.Span) {
		g := &plan.Groups[s.Group]
		b.add(fmt.Sprint("gpu", g.GPU), laneName(g, team[s.Group], s.LastWave), s)
	}})
	notes := append([]string{"the first and last wave of each group"}, taken.Names()...)
	if _, stopped := errors.AsType[*timing.Untimed](err); stopped {
		notes, err = append(notes, "only what ran before it was stopped"), nil
	}
	return b.finish(notes...), err
}

func laneName(g *script.Group, firstWave int, last bool) string {
	if g.Proxy {
		return g.Name
	}
	if last {
		firstWave += g.Waves - 1
	}
	return fmt.Sprintf("wg%d.wave%d", g.Workgroup, firstWave)
}
