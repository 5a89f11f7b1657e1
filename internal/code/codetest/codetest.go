// Package codetest holds a gpu.InPlace to its contract, for the tests of the packages that implement one.
package codetest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Waves returns the code of each wave and host thread of a program.
func Waves(p *gpu.Program) []gpu.Code {
	var codes []gpu.Code
	for _, k := range p.Kernels {
		for _, b := range k.Blocks {
			for _, w := range b.Waves {
				codes = append(codes, w.Code)
			}
		}
	}
	for _, t := range p.Threads {
		codes = append(codes, t.Code)
	}
	return codes
}

// Agree steps every wave of a program in place and by packed states, on several goroutines at once, and checks that
// both ways give the same instructions and states. value gives each loaded byte. It returns how many it compared.
func Agree(t *testing.T, p *gpu.Program, value func(*rand.Rand) byte) int {
	t.Helper()
	var group sync.WaitGroup
	var compared atomic.Int64
	for seed := range uint64(2) {
		group.Go(func() {
			r := rand.New(rand.NewPCG(seed, 0))
			var context gpu.Context
			for i, code := range Waves(p) {
				context = code.(gpu.InPlace).Start(context)
				n, err := agree(code, context, func() byte { return value(r) })
				if compared.Add(int64(n)); err != nil {
					t.Errorf("wave %d, instruction %d: %v", i, n, err)
					return
				}
			}
		})
	}
	group.Wait()
	return int(compared.Load())
}

func agree(code gpu.Code, context gpu.Context, value func() byte) (int, error) {
	const most, mostPending = 300, 40
	var got gpu.Op
	var loads []gpu.Op
	state := ""
	for n := range most {
		var want gpu.Op
		want, state = code.Next(state)
		// The caller owns these, so a context that kept them would go wrong.
		clear(got.Spans)
		clear(got.Data)
		if context.Next(&got); fmt.Sprint(got) != fmt.Sprint(want) {
			return n, fmt.Errorf("in place it is %+v, and packed %+v", got, want)
		}
		arrived := max(len(loads)-mostPending, 0)
		switch {
		case want.Kind == gpu.End || want.Kind == gpu.Fail || want.Kind == gpu.Spin || want.Kind == gpu.Diverge:
			return n, nil
		case want.Kind == gpu.Load || want.Returns:
			loads = append(loads, want)
		case want.Kind == gpu.Wait:
			arrived = len(loads)
		case want.Kind == gpu.Use:
			arrived = 1 + slices.IndexFunc(loads, func(l gpu.Op) bool { return l.Tag == want.Tag })
		}
		for _, l := range loads[:arrived] {
			var data []byte
			for _, s := range l.Spans {
				for range s.Len {
					data = append(data, value())
				}
			}
			state = code.Deliver(state, l.Tag, data)
			context.Deliver(l.Tag, data)
			clear(data)
		}
		if loads = loads[arrived:]; context.State() != state {
			return n, fmt.Errorf("in place the state is %q, and packed %q", context.State(), state)
		}
	}
	return most, nil
}

// Allocations counts those of a wave from start to end, in the memory of one before it. Each load gives data at once.
func Allocations(code gpu.Code, data []byte) float64 {
	var context gpu.Context
	var op gpu.Op
	return testing.AllocsPerRun(2, func() {
		context = gpu.Start(code, context)
		for context.Next(&op); op.Kind != gpu.End && op.Kind != gpu.Fail; context.Next(&op) {
			if op.Kind == gpu.Load || op.Returns {
				n := 0
				for _, s := range op.Spans {
					n += s.Len
				}
				context.Deliver(op.Tag, data[:n])
			}
		}
	})
}
