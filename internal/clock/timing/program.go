package timing

import (
	"context"
	"slices"

	"github.com/collsim/collsim/internal/check/trace"
	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/memmodel"
)

// A program is timed on the very machine that the search uses: the clock is one more chooser. Each step is given a
// duration when it is first enabled, and the one that ends first is taken.

type programRun struct {
	*run
	machine *gpu.Machine
	queue   engine.Queue[*errand]
	now     clock
	booked  map[engine.ID]*errand
	round   int
	// begun holds when an instruction's first piece was enabled. The others were too, though not yet offered.
	begun  map[engine.ID]clock
	issued map[int32]issued
	free   map[*server]engine.Time // links serve pieces in turn
	l2Free map[int]engine.Time
	trace  func(who string, s Span)
}

type errand struct {
	trace.Errand
	id         engine.ID
	start, end clock
	phase      Phase
	offered    int // the last round in which it was
}

// issued is how far a wave's instructions have been paid for.
type issued struct {
	seq uint32
	at  engine.Time
}

// RunProgram times a program. If there is no latency, the error is an *Untimed. One that fails is timed up to there.
func RunProgram(ctx context.Context, p *gpu.Program, node Node, record func(who string, s Span)) (*Result, error) {
	const mostWork, mostIdle = 4_000_000, 1 << 14
	r := &programRun{
		run: newRun(&script.Plan{Memory: p}, nil), machine: gpu.NewMachine(p, gpu.Options{}), trace: record,
		booked: map[engine.ID]*errand{}, begun: map[engine.ID]clock{}, issued: map[int32]issued{},
		free: map[*server]engine.Time{}, l2Free: map[int]engine.Time{},
	}
	if err := r.build([]Node{node}, script.MPI); err != nil {
		return nil, err
	}
	var steps []engine.Step
	var res Result
	idle := 0
	for m := r.machine; m.Status() == engine.Running; res.Events++ {
		steps = m.Some(steps[:0])
		if len(steps) == 0 || res.Events%1024 == 1023 { // a stale spin ends with an eviction, which is taken to be free
			if options := m.Options(nil); len(options) > 0 {
				m.Apply(options[int(res.Events/1024)%len(options)].ID)
				continue
			}
		}
		if idle++; slices.ContainsFunc(steps, func(s engine.Step) bool { return !s.Idle }) {
			idle = 0
		}
		switch {
		case len(steps) == 0 || idle > mostIdle:
			return nil, &Untimed{Hangs}
		case m.Work()+4*res.Events > mostWork:
			return nil, &Untimed{TooLong}
		case ctx.Err() != nil:
			return nil, &Untimed{Stopped}
		}
		r.book(steps)
		r.take()
	}
	if r.machine.Status() == engine.Diverged {
		return nil, &Untimed{TooLong}
	}
	res.Total, res.Breakdown, res.Launches = r.now.at, r.now.spent, 1
	return &res, nil
}

func (r *programRun) book(steps []engine.Step) {
	r.round++
	for _, step := range steps {
		e := r.booked[step.ID]
		if e == nil {
			e = &errand{Errand: r.machine.Errand(step.ID), id: step.ID}
			r.price(e)
			e.end.until(r.now.at, e.phase)
			r.booked[step.ID] = e
			r.queue.Push(e.end.at, e)
		}
		e.offered = r.round
	}
}

// take applies the enabled step that ends first. One that is no longer enabled is booked anew when it is.
func (r *programRun) take() {
	for {
		e, _ := r.queue.Pop()
		if delete(r.booked, e.id); e.offered != r.round {
			continue
		}
		r.now = e.end
		if r.trace != nil && e.end.at > e.start.at && (e.id.Part == 0 || e.Work == trace.Draining) && e.Work != trace.Evicting {
			name := [...]string{trace.Launching: "launch", trace.Ending: "end the kernel", trace.Draining: "land a write", trace.Evicting: ""}[e.Work]
			if e.Describe != nil {
				name = e.Describe()
			}
			r.trace(e.Who, Span{Step: name, Phase: e.phase, Start: e.start.at, End: e.end.at})
		}
		r.machine.Apply(e.id)
		return
	}
}

func (r *programRun) price(e *errand) {
	here := &r.hosts[0]
	if e.GPU >= 0 {
		here = &r.devices[e.GPU].site
	}
	cost := &here.fabric.costs
	e.start, e.phase = r.startOf(e, cost), Transfer
	var took engine.Time
	switch e.Work {
	case trace.Launching:
		took, e.phase = cost.launch, Launch
	case trace.Draining:
		took = cost.memory / 2
	case trace.Flushing:
		took, e.phase = cost.flush, Flush
	case trace.Posting:
		took = cost.l2
	case trace.Invalidating, trace.WritingBack:
		took, e.phase = r.maintenance(e, here), Fence
	case trace.Copying:
		took = cost.packet + r.carry(e, r.homes[e.Buffers[len(e.Buffers)-1]], r.homes[e.Buffers[0]])
	case trace.Sending:
		took = cost.proxy + r.carry(e, r.homes[e.Buffers[len(e.Buffers)-1]], r.homes[e.Buffers[0]]) + cost.pcie
	case trace.Reading, trace.Writing:
		if took = r.access(e, here); e.Poll {
			e.phase = Waiting
		}
	}
	e.end = e.start
	e.end.spend(took, e.phase)
}

// startOf returns when a step can begin: a wave issues one instruction after another.
func (r *programRun) startOf(e *errand, cost *costs) clock {
	start, instr := r.now, e.id
	instr.Part = 0
	if e.Describe == nil {
		return start
	}
	if begun, ok := r.begun[instr]; ok && e.id.Part > 0 && !e.Poll {
		return begun
	}
	if last := r.issued[e.id.Actor]; e.id.Seq >= last.seq {
		start.until(last.at+engine.Time(e.id.Seq+1-last.seq)*cost.instruction, Transfer)
		r.issued[e.id.Actor] = issued{e.id.Seq + 1, start.at}
	}
	r.begun[instr] = start
	return start
}

// carry returns how long a piece takes from one site to another, queueing included.
func (r *programRun) carry(e *errand, from, to *site) engine.Time {
	way, end := from.fabric.route(from.vertex, to.vertex), e.start.at
	for _, link := range way.links {
		r.free[link] = max(r.free[link], e.start.at) + link.pace.of(float64(e.Bytes))
		end = max(end, r.free[link])
	}
	return end - e.start.at + way.latency
}

// access is a round trip: a store is done when its acknowledgement is back, and is taken to land no sooner.
func (r *programRun) access(e *errand, here *site) engine.Time {
	cost, home := &here.fabric.costs, r.homes[e.Buffers[0]]
	switch {
	case e.Level == memmodel.InL1:
		return cost.l2 / 2 // 57 against 102 ns on MI300X: RRZE-HPC/gpu-benches
	case e.Level == memmodel.InL2:
		return cost.l2
	case e.GPU < 0 && home == here:
		return cost.l2 // assumed of a CPU's own memory
	case e.Work == trace.Reading:
		return cost.memory + r.carry(e, home, here) + here.fabric.route(here.vertex, home.vertex).latency
	}
	return cost.memory + r.carry(e, here, home) + here.fabric.route(home.vertex, here.vertex).latency
}

// maintenance queues at an L2. A write-back then waits for its farthest line.
func (r *programRun) maintenance(e *errand, here *site) engine.Time {
	cost := &here.fabric.costs
	if e.Level == memmodel.InL1 {
		return cost.instruction
	}
	r.l2Free[e.Cache] = max(r.l2Free[e.Cache], e.start.at) + cost.service
	took := r.l2Free[e.Cache] - e.start.at
	if e.Work == trace.Invalidating {
		return took
	}
	farthest := cost.l2
	for _, b := range e.Buffers {
		farthest = max(farthest, cost.memory+2*here.fabric.route(here.vertex, r.homes[b].vertex).latency)
	}
	return took + farthest
}
