package sim_test

import (
	"context"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The values are promised, and each of the search's own has one.
func TestVerdictsAreThoseOfTheSearch(t *testing.T) {
	want := map[sim.Verdict]string{
		sim.Unchecked: "unchecked", sim.Pass: "pass", sim.Inconclusive: "inconclusive",
		sim.Stall: "stall", sim.Hang: "hang", sim.WrongData: "wrong-data", sim.Race: "race",
	}
	if n := len(verify.Pass.Names()); n != len(want) {
		t.Errorf("the search has %d verdicts, and this package %d", n, len(want))
	}
	for v, name := range want {
		if failed := v == sim.Stall || v == sim.Hang || v == sim.WrongData || v == sim.Race; v.String() != name || v.Failed() != failed {
			t.Errorf("%s prints as %s, and has Failed %t", name, v, v.Failed())
		}
	}
}

func TestResultAgreesWithItsJSON(t *testing.T) {
	s := must(sim.Load("one-wave-fence"))
	r := must(s.Run(t.Context()))
	var report struct {
		Verdict string
		Failure struct{ Summary string }
		Latency struct{ US float64 }
	}
	if err := json.Unmarshal(r.JSON, &report); err != nil {
		t.Fatal(err)
	}
	if r.Verdict != sim.WrongData || report.Verdict != "wrong-data" || r.Failure == "" || r.Failure != report.Failure.Summary ||
		math.Abs(r.Latency.Microseconds-report.Latency.US) > 1e-6 {
		t.Errorf("%s, %q, %v beside\n%s", r.Verdict, r.Failure, r.Latency, r.JSON)
	}
	if again := must(s.Run(t.Context())); !reflect.DeepEqual(r, again) {
		t.Errorf("a second run gives\n%s", again.JSON)
	}
}

func TestSetComesAfterTheCase(t *testing.T) {
	fix := sim.Case("fix: release and acquire")
	if r := must(must(sim.Load("one-wave-fence", fix)).Run(t.Context())); r.Verdict != sim.Pass || r.Failure != "" {
		t.Errorf("the fix gives %s: %s", r.Verdict, r.Failure)
	}
	if r := must(must(sim.Load("one-wave-fence", sim.Set("params.POST", "relaxed"), fix)).Run(t.Context())); !r.Verdict.Failed() {
		t.Errorf("the fix without its release gives %s", r.Verdict)
	}
}

func TestCancelledRunDoesNotPass(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := must(sim.Load("allreduce", sim.Set("policy.post_send_fence", "system")))
	if r := must(s.Run(ctx)); r.Verdict != sim.Inconclusive || r.Exhaustive {
		t.Errorf("verdict %s, exhaustive %t", r.Verdict, r.Exhaustive)
	}
}

func TestBadInput(t *testing.T) {
	dir := t.TempDir()
	path, text := filepath.Join(dir, "my.yaml"), []byte("topology: ours.yaml\ncollective: {op: allreduse}\n")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	failure := func(_ *sim.Scenario, err error) error { return err }
	for _, c := range []struct {
		err  error
		want string
	}{
		{failure(sim.Load(path)), "my.yaml:2"},
		{failure(sim.Parse(path, text)), filepath.Join(dir, "ours.yaml")},
		{failure(sim.Load("-")), "no such file"},
		{failure(sim.Load("allreduce", sim.Case("cheep fence"))), "cheap fence"},
		{failure(sim.Load("allreduce", sim.Set("rnks", "2"))), "ranks"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("error %v, want one with %q", c.err, c.want)
		}
	}
}

func TestRaces(t *testing.T) {
	const text = `{buffers: {data: {at: gpu0}}, kernels: [{at: gpu0, workgroups: 2, code: "store(data, wg)"}]}`
	for mode, want := range map[string]sim.Verdict{"report": sim.Pass, "fail": sim.Race} {
		r := must(must(sim.Parse("my.yaml", []byte(text), sim.Set("explore.races", mode))).Run(t.Context()))
		if r.Verdict != want || len(r.Races) != 1 || !strings.Contains(r.Races[0], "my.yaml:1") || (r.Failure != "") != want.Failed() {
			t.Errorf("%s: verdict %s, races %q, failure %q", mode, r.Verdict, r.Races, r.Failure)
		}
	}
}
