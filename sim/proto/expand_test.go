package proto

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/codetest"
	"github.com/collsim/collsim/internal/machine/gpu"
)

func TestInPlaceAgreesWithPackedStates(t *testing.T) {
	halves := func(s *setup) { s.Policy.AccessWidth = width8 }
	full := func(s *setup) { s.scale, s.Collective.Size = Full, 3000 }
	for i, s := range []setup{
		on("gfx942", Simple, ranks(3)), on("gfx950", Simple, full), on("gfx1201", LL, size(4096)), on("gfx942", LL, full),
		on("gfx1250", LL128, full), on("gfx942", LL128, halves), on("gfx950", GIN, size(4096)),
	} {
		if n := codetest.Agree(t, s.program(t), func(r *rand.Rand) byte { return byte(r.IntN(8) / 7) }); n < 40 {
			t.Errorf("setup %d: only %d instructions were compared", i, n)
		}
	}
}

func TestInPlaceDoesNotAllocate(t *testing.T) {
	for _, protocol := range []Protocol{LL, LL128, Simple} {
		p := on("gfx942", protocol, func(s *setup) { s.scale, s.Collective.Size = Full, 8192 }).program(t)
		if n := codetest.Allocations(codetest.Waves(p)[0], bytes.Repeat([]byte{1}, 1024)); n > 0 {
			t.Errorf("a wave of %s allocates %v times", protocol, n)
		}
	}
}

// Under -race this finds state that the waves or the checks of one program share.
func TestRunsShareAProgram(t *testing.T) {
	for _, protocol := range []Protocol{LL, LL128, Simple, GIN} {
		s := on("gfx942", protocol, ranks(3))
		for _, p := range []*gpu.Program{s.program(t), s.build(t).Trial(Reduced).Program} {
			var runs sync.WaitGroup
			for range 3 {
				runs.Go(func() {
					if got := verify.RunOnce(t.Context(), p); got.Verdict != verify.Pass {
						t.Errorf("%s: %s: %+v", protocol, got.Verdict, got.Failure)
					}
				})
			}
			runs.Wait()
		}
	}
}
