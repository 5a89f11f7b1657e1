package engine

import (
	"context"
	"slices"
)

// Finding is the worst that a search met. Greater is worse.
type Finding uint8

// The findings.
const (
	Nothing Finding = iota
	Stalls          // a state from which only runs with an optional step finish
	Hangs           // a state from which no run finishes
	Fails
)

// Stop is why a search ended early.
type Stop uint8

// The reasons.
const (
	Complete Stop = iota
	OutOfStates
	OutOfWork
	OutOfMemory
	OutOfSteps // a run never repeated a state
	Cancelled
)

// Limits bound a search. Zero is no bound.
type Limits struct {
	States int
	Work   int64
	Bytes  int64
}

// Outcome is what a search found.
type Outcome struct {
	Finding Finding
	Path    []ID // leads to the finding
	Stop    Stop
	Count   int // of states or schedules
}

// Exhaustive visits every state that matters, depth first.
type Exhaustive struct {
	Limits
	// NoOptions leaves out the optional steps.
	NoOptions bool
	// OnPass is called as each pass begins, OnEnd in each state that finishes a run, and OnProgress now and then.
	OnPass, OnEnd func()
	OnProgress    func(states int)
}

type exhaustion struct {
	Exhaustive
	ctx     context.Context
	sys     System
	graph   graph
	steps   []Step // those still to take, of all frames
	frames  []frame
	lastJob int64
	out     Outcome
}

type frame struct {
	state int32
	base  int // of its steps
}

// Run searches from the system's present state, and returns to it.
func (e Exhaustive) Run(ctx context.Context, sys System) Outcome {
	x := exhaustion{Exhaustive: e, ctx: ctx, sys: sys}
	if e.Work > 0 {
		x.lastJob = sys.Work() + e.Work
	}
	sys.Push()
	defer sys.Pop()
	for {
		x.pass()
		sys.Rewind()
		x.out.Count = len(x.graph.states)
		if !sys.Learned() {
			return x.out
		}
		if x.halted() && x.out.Finding != Fails {
			return Outcome{Stop: x.out.Stop, Count: x.out.Count}
		}
	}
}

func (x *exhaustion) halted() bool {
	return x.out.Finding == Fails || x.out.Stop != Complete && x.out.Stop != OutOfSteps
}

func (x *exhaustion) pass() {
	x.out = Outcome{}
	x.graph.reset()
	x.sys.Survey()
	if x.OnPass != nil {
		x.OnPass()
	}
	x.graph.add(vertex{sum: x.sys.Hash()})
	x.descend(0, false)
	// A reduction may put a step off for ever round a cycle. Take every step at one state of each such cycle.
	for !x.halted() {
		traps := x.graph.traps(x.graph.reaching(func(v *vertex) bool { return v.whole }, true), true)
		if len(traps) == 0 {
			x.judge()
			return
		}
		for _, at := range traps {
			if x.halted() {
				return
			}
			x.sys.Rewind()
			for _, id := range x.graph.path(at) {
				x.sys.Apply(id)
			}
			x.descend(at, true)
		}
	}
}

func (x *exhaustion) judge() {
	for _, finding := range []Finding{Hangs, Stalls} {
		ends := x.graph.reaching(func(v *vertex) bool { return v.ends }, finding == Hangs)
		if traps := x.graph.traps(ends, finding == Hangs); len(traps) > 0 {
			x.out.Finding, x.out.Path = finding, x.graph.path(traps[0])
			return
		}
	}
}

// descend explores all that is new below a state, in which the system must be.
func (x *exhaustion) descend(at int32, whole bool) {
	for fresh := true; ; whole = false {
		base := len(x.steps)
		if fresh {
			x.expand(at, whole)
		}
		switch n := len(x.steps) - base; {
		case x.halted():
			for range x.frames {
				x.sys.Pop()
			}
			x.frames, x.steps = x.frames[:0], x.steps[:0]
			return
		case n > 1:
			x.sys.Push()
			x.frames = append(x.frames, frame{at, base})
		case n == 0 && len(x.frames) == 0:
			return
		case n == 0:
			top := x.frames[len(x.frames)-1]
			at = top.state
			x.sys.Rewind()
			if len(x.steps)-top.base == 1 {
				x.sys.Pop()
				x.frames = x.frames[:len(x.frames)-1]
			}
		}
		step := x.steps[len(x.steps)-1]
		x.steps = x.steps[:len(x.steps)-1]
		x.sys.Apply(step.ID)
		from := at
		at, fresh = x.graph.add(vertex{sum: x.sys.Hash(), parent: from, step: step.ID})
		x.graph.edges = append(x.graph.edges, edge{from, at, step.Class == Optional})
	}
}

// expand stacks the steps to take from a new state.
func (x *exhaustion) expand(at int32, whole bool) {
	x.checkLimits()
	v := &x.graph.states[at]
	if status := x.sys.Status(); status != Running {
		v.ends, v.whole = true, true
		switch {
		case status == Failed:
			x.out.Finding, x.out.Path = Fails, x.graph.path(at)
		case status == Diverged && x.out.Stop == Complete:
			x.out.Stop = OutOfSteps
		case status == Finished && x.OnEnd != nil:
			x.OnEnd()
		}
		return
	}
	base := len(x.steps)
	if whole {
		x.steps, v.whole = x.sys.Options(x.sys.Steps(x.steps)), true
	} else {
		x.steps, v.whole = x.sys.Ample(x.steps)
	}
	if x.NoOptions {
		x.steps = x.steps[:base+len(slices.DeleteFunc(x.steps[base:], func(s Step) bool { return s.Class == Optional }))]
	}
	slices.Reverse(x.steps[base:])
}

func (x *exhaustion) checkLimits() {
	const every = 64
	states := len(x.graph.states)
	switch {
	case x.States > 0 && states > x.States:
		x.out.Stop = OutOfStates
	case x.lastJob > 0 && x.sys.Work() > x.lastJob:
		x.out.Stop = OutOfWork
	case states%every != 0:
	case x.Bytes > 0 && x.graph.bytes()+x.sys.Bytes() > x.Bytes:
		x.out.Stop = OutOfMemory
	case x.ctx.Err() != nil:
		x.out.Stop = Cancelled
	case x.OnProgress != nil:
		x.OnProgress(states)
	}
}
