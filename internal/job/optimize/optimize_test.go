package optimize

import (
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/input/scenario"
	"github.com/collsim/collsim/internal/job/runner"
	"github.com/collsim/collsim/sim/proto"
)

func optimized(t *testing.T, name string, set ...string) *Result {
	t.Helper()
	src, err := scenario.Read(name, nil)
	if err != nil {
		t.Fatal(err)
	}
	changes, err := scenario.ParseChanges(set)
	if err != nil {
		t.Fatal(err)
	}
	file, err := scenario.Parse(src, changes)
	if err != nil {
		t.Fatal(err)
	}
	job, err := runner.Prepare(file, nil)
	if err != nil {
		t.Fatal(err)
	}
	r, err := Run(t.Context(), job, 2)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func fenceOf(r *Result) any {
	return r.Best.Settings[slices.IndexFunc(r.Best.Settings, func(s proto.Setting) bool { return s.Key == "policy.post_send_fence" })].ByNode[0]
}

func TestTheWritebackStaysOnlyWherePostedStoresNeedIt(t *testing.T) {
	if fence := fenceOf(optimized(t, "allreduce", "ranks=2")); fence != "agent" && fence != "system" {
		t.Errorf("with posted stores the fence is %v", fence)
	}
	r := optimized(t, "allreduce", "ranks=2", "assume.store_ack=home")
	weaker := slices.ContainsFunc(r.Policies, func(c PolicyChange) bool { return c.Weaker })
	if !weaker || r.Best.Latency.US >= r.Shipped.Latency.US {
		t.Errorf("without them the winner takes %v us against %v, with %+v", r.Best.Latency.US, r.Shipped.Latency.US, r.Policies)
	}
}

func TestAnOverFencedProgramLosesEverySeqCst(t *testing.T) {
	r := optimized(t, "over-fenced")
	code := strings.Join(r.Code, "")
	if strings.Contains(code, "seq_cst") || !strings.Contains(code, "release") || r.Best.Latency.US >= r.Given.Latency.US {
		t.Errorf("%v us against %v:\n%s", r.Best.Latency.US, r.Given.Latency.US, code)
	}
}

func TestARepairPassesAndIsSmall(t *testing.T) {
	for _, name := range []string{"one-wave-fence", "bare-barrier", "dropped-writeback-wait", "nt-poll-stale-line", "tail-without-acquire"} {
		if r := optimized(t, name); !r.Given.Verdict.Failed() || r.Best == nil || r.Best.Verdict != verify.Pass || len(r.Diff) > 2 {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestNoFenceMendsACopyInFlight(t *testing.T) {
	if r := optimized(t, "signal-passes-sdma-put"); r.Best != nil {
		t.Errorf("repaired by %+v", r.Diff)
	}
}

func TestAWeakeningAllowsNoNewOutcome(t *testing.T) {
	r := optimized(t, "over-fenced", "observe=[a, b]", "kernels.1.code='a = load(flag, seq_cst); b = load(data, seq_cst)'")
	if len(r.Best.Outcomes) != 3 || !strings.Contains(r.Code[1], "acquire") {
		t.Errorf("outcomes %v of %q", r.Best.Outcomes, r.Code)
	}
}
