package engine

import (
	"math/rand/v2"
	"testing"
)

// The plain queue is a list, searched for its first earliest event.
func TestQueueAgreesWithAPlainList(t *testing.T) {
	type timed struct {
		at Time
		id int
	}
	for seed := range uint64(50) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var q Queue[int]
		var plain []timed
		for id := 0; id < 2000 || len(plain) > 0; id++ {
			if id < 2000 && rng.IntN(5) < 3 {
				at := q.Now() + Time(rng.Int64N(1<<rng.IntN(int(seed)+1)))
				if len(plain) > 0 && rng.IntN(4) == 0 {
					at = plain[rng.IntN(len(plain))].at
				}
				q.Push(at, id)
				plain = append(plain, timed{at, id})
				continue
			}
			got, ok := q.Pop()
			if ok != (len(plain) > 0) {
				t.Fatalf("seed %d: Pop says %v with %d events", seed, ok, len(plain))
			}
			if !ok {
				continue
			}
			first := 0
			for i, e := range plain {
				if e.at < plain[first].at {
					first = i
				}
			}
			if want := plain[first]; got != want.id || q.Now() != want.at || q.size != len(plain)-1 {
				t.Fatalf("seed %d: popped %d at %d, leaving %d; want %v", seed, got, q.Now(), q.size, want)
			}
			plain = append(plain[:first], plain[first+1:]...)
		}
	}
}

func TestQueueRefusesThePast(t *testing.T) {
	var q Queue[int]
	q.Push(5, 0)
	q.Pop()
	defer func() {
		if recover() == nil {
			t.Error("an event before Now was accepted")
		}
	}()
	q.Push(4, 0)
}

// holdModel fills a queue and returns a step that pops one event and pushes another.
func holdModel(size int) func() {
	var q Queue[int]
	rng := rand.NewPCG(1, 2)
	for i := range size {
		q.Push(Time(rng.Uint64()>>44), i)
	}
	return func() {
		e, _ := q.Pop()
		q.Push(q.Now()+Time(rng.Uint64()>>44), e)
	}
}

func TestQueueDoesNotAllocate(t *testing.T) {
	step := holdModel(1000)
	steps := func() {
		for range 10000 {
			step()
		}
	}
	if n := testing.AllocsPerRun(5, steps); n != 0 {
		t.Errorf("%v allocations in 10,000 events", n)
	}
}

func BenchmarkQueue(b *testing.B) {
	step := holdModel(1024)
	for b.Loop() {
		step()
	}
}
