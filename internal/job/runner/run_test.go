package runner

import (
	"context"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/clock/timing"
	"github.com/collsim/collsim/internal/input/scenario"
)

const oneStore = `
buffers: {data: {at: gpu0}}
kernels: [{at: gpu0, code: "store(data, 1)"}]`

func TestAStoppedRunSaysWhyItHasNoLatency(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, text := range []string{oneStore, "collective: {op: allreduce}"} {
		r, err := jobOf(t, text).Run(ctx, 1)
		if err != nil || r.Verdict != verify.Inconclusive || r.Latency != nil || r.NoLatency != timing.Stopped {
			t.Errorf("%s: %+v, error %v", text, r, err)
		}
	}
}

func TestAStoppedSearchKeepsItsFailureAndTheLatency(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := jobOf(t, oneStore).answer(ctx, 1, func(_ context.Context, r *Result) error {
		cancel()
		r.Verdict = verify.Hang
		return nil
	})
	if err != nil || r.Verdict != verify.Hang || r.Latency == nil || r.Latency.US <= 0 {
		t.Errorf("%+v, error %v", r, err)
	}
}

func TestBounds(t *testing.T) {
	for _, c := range []struct {
		expect  string
		verdict verify.Verdict
		timed   Timed
		want    Tally
	}{
		{"pass", verify.Pass, Timed{Latency: &Latency{US: 10}}, Tally{OK: 1}},
		{"pass", verify.Pass, Timed{Latency: &Latency{US: 11}}, Tally{Differ: 1}},
		{"hang", verify.Hang, Timed{NoLatency: timing.Hangs}, Tally{Differ: 1}},
		{"pass", verify.Pass, Timed{NoLatency: timing.TooLong}, Tally{Inconclusive: 1}},
		{"pass", verify.Inconclusive, Timed{NoLatency: timing.Stopped}, Tally{Inconclusive: 1}},
		{"pass", verify.WrongData, Timed{NoLatency: timing.Stopped}, Tally{Differ: 1}},
		{"wrong-data", verify.WrongData, Timed{NoLatency: timing.Fails}, Tally{OK: 1}},
		{"pass", verify.Pass, Timed{NoLatency: timing.Fails}, Tally{Inconclusive: 1}},
	} {
		s := jobOf(t, oneStore, "max_latency_us=10", "expect="+c.expect).Scenario
		if got := Count([]*Result{resultOf(s, c.verdict, c.timed)}); got != c.want {
			t.Errorf("%s where %s is expected, with %+v: %+v, want %+v", c.verdict, c.expect, c.timed, got, c.want)
		}
	}
}

func resultOf(s *scenario.Scenario, v verify.Verdict, timed Timed) *Result {
	return &Result{Resolved: Resolved{Scenario: s}, Result: verify.Result{Verdict: v}, Timed: timed}
}
