package machine_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/litmus"
	"github.com/collsim/collsim/internal/check/proof"
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/engine"
)

// A rule is a litmus test and its twins.
// Its notation is that of litmus.Build.
type rule struct {
	name, code string
	twins      []twin
}

type twin struct {
	// setup is a chip and what differs from two xGMI peers with all buffers coarse, on gpu0.
	setup string
	// fill stands for each $ of the code.
	fill string
	// want is every outcome, with a digit for each register, or else a verdict.
	want string
}

func outcome(m *machine.Machine) (digits string) {
	for _, v := range m.Observed() {
		digits += fmt.Sprint(v)
	}
	return digits
}

func search(t *testing.T, p *gpu.Program, opts machine.Options) string {
	sys, seen := proof.New(machine.NewLayout(p), opts), map[string]bool{}
	found := engine.Exhaustive{Limits: engine.Limits{States: 20_000}, OnEnd: func() { seen[outcome(sys.Machine)] = true }}.Run(t.Context(), sys)
	switch {
	case found.Finding != engine.Nothing:
		return map[engine.Finding]string{engine.Stalls: "stall", engine.Hangs: "hang", engine.Fails: "fails"}[found.Finding]
	case found.Stop != engine.Complete:
		return "inconclusive"
	case len(p.Observe) == 0:
		return "pass"
	}
	return strings.Join(slices.Sorted(maps.Keys(seen)), " ")
}

// expect searches with and without merged steps, so that the reduction can neither hide a rule nor stand in for it.
func expect(t *testing.T, name string, p *gpu.Program, want string) {
	t.Helper()
	for _, literal := range []bool{true, false} {
		opts := machine.Options{Literal: literal}
		if got := search(t, p, opts); got != want {
			t.Fatalf("%s (literal: %t): got %s, want %s", name, literal, got, want)
		}
		for seed := range uint64(2) {
			m := walk(t, name, p, opts, seed)
			if got := outcome(m); m.Status() == engine.Finished && want[0] <= '9' && !slices.Contains(strings.Fields(want), got) {
				t.Fatalf("%s: a single run gave %s, want one of %s", name, got, want)
			}
		}
	}
}

func check(t *testing.T, rules []rule) {
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			for _, v := range r.twins {
				expect(t, v.setup+": "+v.fill, litmus.Build(t, v.setup, strings.ReplaceAll(r.code, "$", v.fill)), v.want)
			}
		})
	}
}
