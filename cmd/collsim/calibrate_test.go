package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/topo"
)

func execute(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	cmd := newRoot()
	cmd.SetArgs(args)
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&out)
	if err := cmd.Execute(); err != nil {
		t.Fatalf("%v: %v", args, err)
	}
	return out.String()
}

// A fit to the bench of a slower machine makes the built-in one as slow.
func TestCalibrateRoundTrip(t *testing.T) {
	slow, err := topo.Find(diag.Pos{}, "mi300x")
	if err != nil {
		t.Fatal(err)
	}
	slow.Timing.LaunchUS *= 2
	slowPath, fitPath := filepath.Join(t.TempDir(), "slow.yaml"), filepath.Join(t.TempDir(), "fit.yaml")
	if err := os.WriteFile(slowPath, slow.Encode(), 0o600); err != nil {
		t.Fatal(err)
	}
	bench := func(topology, format string) string {
		return execute(t, "", "bench", "allreduce", "-e", "256K", "-f", "4", "--set", "ranks=2", "--set", "topology="+topology, "--format", format)
	}
	parse := func(text string, into any) {
		if err := json.Unmarshal([]byte(text), into); err != nil {
			t.Fatal(err)
		}
	}
	for _, format := range []string{"text", "csv"} {
		var fit struct {
			Before struct{ Median float64 } `json:"error_before"`
			After  struct{ Median float64 } `json:"error_after"`
		}
		parse(execute(t, bench(slowPath, format), "calibrate", "-", "--topology", "mi300x", "-o", fitPath, "--format", "json"), &fit)
		if fit.Before.Median < 0.05 || fit.After.Median > fit.Before.Median/2 {
			t.Errorf("%s: the error went from %v to %v", format, fit.Before, fit.After)
		}
		var want, got struct{ Rows []struct{ US float64 } }
		parse(bench(slowPath, "json"), &want)
		parse(bench(fitPath, "json"), &got)
		if math.Abs(got.Rows[0].US/want.Rows[0].US-1) > 0.05 {
			t.Errorf("%s: the fitted file gives %v, want %v", format, got.Rows, want.Rows)
		}
	}
}
