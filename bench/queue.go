package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/collsim/collsim/sim/engine"
	akita "github.com/sarchlab/akita/v4/sim"
)

const (
	holds    = 1_000_000
	maxDelay = 1_000_000 // picoseconds
)

// A model fills a queue, and returns a function that does n holds on it and returns the time reached.
// A hold takes the earliest event and schedules it again after a uniform delay.
type model func(pending int, delays *rand.PCG) func(n int) int64

func delay(p *rand.PCG) int64 { return 1 + int64(p.Uint64()%maxDelay) }

func ourModel(pending int, delays *rand.PCG) func(int) int64 {
	var q engine.Queue[int]
	for i := range pending {
		q.Push(engine.Time(delay(delays)), i)
	}
	return func(n int) int64 {
		for range n {
			event, _ := q.Pop()
			q.Push(q.Now()+engine.Time(delay(delays)), event)
		}
		return int64(q.Now())
	}
}

// akitaEvent is reused and has no ID, unlike Akita's EventBase, so that only the queue is measured.
type akitaEvent struct{ at akita.VTimeInSec }

func (e *akitaEvent) Time() akita.VTimeInSec { return e.at }
func (*akitaEvent) Handler() akita.Handler   { return nil }
func (*akitaEvent) IsSecondary() bool        { return false }

func akitaModel(pending int, delays *rand.PCG) func(int) int64 {
	q := akita.NewEventQueue()
	for range pending {
		q.Push(&akitaEvent{akita.VTimeInSec(delay(delays))})
	}
	return func(n int) int64 {
		var now akita.VTimeInSec
		for range n {
			event := q.Pop().(*akitaEvent)
			now = event.at
			event.at += akita.VTimeInSec(delay(delays))
			q.Push(event)
		}
		return int64(now)
	}
}

// A pace is the best of a few runs of a model.
type pace struct {
	perSecond float64
	allocs    uint64 // in one run
	reached   int64
}

func (p pace) String() string {
	return fmt.Sprintf("%.1f M events/s, %g allocations/event", p.perSecond/1e6, float64(p.allocs)/holds)
}

func (b *bench) hold(m model, pending int) pace {
	run := m(pending, rand.NewPCG(1, 2))
	run(2 * pending) // reach the steady state
	p := pace{allocs: ^uint64(0)}
	for range b.runs {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		start := time.Now()
		p.reached = run(holds)
		p.perSecond = max(p.perSecond, holds/time.Since(start).Seconds())
		runtime.ReadMemStats(&after)
		p.allocs = min(p.allocs, after.Mallocs-before.Mallocs)
	}
	return p
}

func (b *bench) queues(_ context.Context, t *table) {
	for _, pending := range []int{1000, 100_000} {
		work := fmt.Sprintf("%d pending", pending)
		ours, peer := b.hold(ourModel, pending), b.hold(akitaModel, pending)
		if ours.reached != peer.reached {
			t.fail(work, fmt.Errorf("the same delays took our queue to %d ps and Akita's to %d", ours.reached, peer.reached))
			continue
		}
		ratio := ours.perSecond / peer.perSecond
		t.add(row{work, ours.String(), peer.String(), fmt.Sprintf("%.1fx", ratio), "4x, no allocation", ratio >= 4 && ours.allocs == 0})
	}
}
