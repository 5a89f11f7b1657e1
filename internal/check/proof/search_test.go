package proof

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/engine"
)

// search exhausts a program, with no sampling. It returns the verdict and, unless that is wrong data, every outcome.
func search(ctx context.Context, text string, literal bool, mostStates int) (results []string, out engine.Outcome) {
	p, outcomes := parse(text), map[string]bool{}
	var memory []string
	if p.final {
		p.Final = func(read func(gpu.Span) []byte, _ []int64) string {
			memory = nil
			for _, b := range p.Buffers {
				memory = append(memory, fmt.Sprint(b.Name, "=", valueOf(read(p.span(b.Name+".01")))))
			}
			return ""
		}
	}
	s := New(machine.NewLayout(&p.Program), machine.Options{Literal: literal})
	s.SkipPrivateCaching(true)
	out = engine.Exhaustive{
		Limits: engine.Limits{States: mostStates},
		OnPass: func() { clear(outcomes) },
		OnEnd: func() {
			var seen []string
			for i, v := range s.Observed() {
				seen = append(seen, fmt.Sprint(p.Observe[i], "=", v))
			}
			if seen = append(seen, memory...); len(seen) > 0 {
				outcomes[strings.Join(seen, " ")] = true
			}
		},
	}.Run(ctx, s)
	if out.Finding == engine.Fails {
		clear(outcomes)
	}
	verdicts := []string{engine.Nothing: "pass", engine.Stalls: "stall", engine.Hangs: "hang", engine.Fails: "wrong-data"}
	return append([]string{verdicts[out.Finding]}, slices.Sorted(maps.Keys(outcomes))...), out
}
