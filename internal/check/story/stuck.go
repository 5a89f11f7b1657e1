package story

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/collsim/collsim/internal/check/trace"
)

// Stuck tells who waits for what in a run that cannot go on.
func Stuck(events []trace.Event, waiters []trace.Waiter) Story {
	const mostWaiters = 6
	if len(waiters) == 0 {
		return Story{Summary: "the run cannot finish", Steps: []Step{}}
	}
	t := newTeller(events)
	cycle := waitCycle(waiters)
	// First those whose value exists but is stuck, then the cycle, then other spins; barriers only follow from these.
	rank := func(w trace.Waiter) int {
		return slices.Index([]bool{w.Newer != nil, slices.Contains(cycle, w.Actor), len(w.For) == 0, w.Spins, true}, true)
	}
	waiters = slices.SortedStableFunc(slices.Values(waiters), func(a, b trace.Waiter) int { return cmp.Compare(rank(a), rank(b)) })
	names := map[int32]string{}
	for i := range events {
		names[events[i].Actor] = events[i].Who
	}
	for _, w := range waiters {
		names[w.Actor] = w.Who
	}

	var s Story
	var tail []Step
	for i := range waiters[:min(len(waiters), mostWaiters)] {
		w := &waiters[i]
		step := Step{Actor: w.Who, Text: t.tellWaiter(w, i == 0, names), Source: w.Source, Instruction: w.Instruction}
		if i == 0 {
			s.Summary, step.Role = w.Who+" "+step.Text, Outcome
		}
		tail = append(tail, step)
	}
	if more := len(waiters) - mostWaiters; more > 0 {
		tail = append(tail, Step{Actor: "others", Text: fmt.Sprintf("%d more waves wait too", more)})
	}
	if len(cycle) > 0 && waiters[0].Newer == nil {
		for _, actor := range cycle {
			s.Cycle = append(s.Cycle, names[actor])
		}
		s.Summary = fmt.Sprintf("a cycle of waits: %s waits for %s", s.Cycle[0], strings.Join(slices.Concat(s.Cycle[1:], s.Cycle[:1]), ", which waits for "))
	}
	s.Steps = append(t.steps(len(tail)), tail...)
	return s
}

// tellWaiter says what a wave waits for; in full, it also picks the events that led there.
func (t *teller) tellWaiter(w *trace.Waiter, full bool, names map[int32]string) string {
	if !w.Spins {
		if len(w.For) > 0 {
			return w.Text + " for " + names[w.For[0]]
		}
		return w.Text
	}
	text := "spins: it " + w.Text
	end := len(t.events)
	if w.Newer != nil {
		issue, _ := t.missed(&w.Event, end)
		if full {
			t.tellMiss(&w.Event, end)
		}
		return text + ", while " + t.missText(&w.Event, issue)
	}
	writer := t.writerOf(&w.Event, end)
	if writer < 0 {
		return text + ", which nobody has written"
	}
	if full {
		t.pick(writer, essential)
		t.pick(t.last(writer, func(e *trace.Event) bool {
			return e.Kind == trace.Write && e.Line == w.Line && e.Mask.Overlaps(w.Mask)
		}), context)
	}
	return text + ", last written by " + t.events[writer].Who
}

// waitCycle returns a shortest cycle of waiters through the first that is on one.
func waitCycle(waiters []trace.Waiter) []int32 {
	g := simple.NewDirectedGraph()
	for _, w := range waiters {
		g.AddNode(simple.Node(w.Actor))
	}
	for _, w := range waiters {
		// One edge each keeps the path, and so the report, the same on every run.
		if i := slices.IndexFunc(w.For, func(a int32) bool { return g.Node(int64(a)) != nil }); i >= 0 {
			g.SetEdge(g.NewEdge(simple.Node(w.Actor), simple.Node(w.For[i])))
		}
	}
	for _, w := range waiters {
		for _, next := range graph.NodesOf(g.From(int64(w.Actor))) {
			if back, _ := path.DijkstraFrom(next, g).To(int64(w.Actor)); len(back) > 0 {
				cycle := []int32{w.Actor}
				for _, n := range back[:len(back)-1] {
					cycle = append(cycle, int32(n.ID()))
				}
				return cycle
			}
		}
	}
	return nil
}
