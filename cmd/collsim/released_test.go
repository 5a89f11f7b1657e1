package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/report"
)

// Each folder of testdata/released holds what one release exported and stored. Add folders; never edit one.
func TestReleases(t *testing.T) {
	dirs, err := filepath.Glob(filepath.Join("testdata", "released", "*"))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("%d releases, error %v", len(dirs), err)
	}
	for _, dir := range dirs {
		for name, test := range map[string]func(*testing.T, string){
			"api": apiCompiles, "schedules": schedulesReplay, "merge": sweepMerges, "resume": sweepResumes, "topology": topologyLoads,
		} {
			t.Run(filepath.Base(dir)+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(t, dir)
			})
		}
	}
}

// mustExit runs collsim in this process, and requires an exit status.
func mustExit(t *testing.T, want exitCode, args ...string) (stdout []byte, stderr string) {
	t.Helper()
	var out, notes bytes.Buffer
	cmd := newRoot()
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(&notes)
	var got exitCode
	if err := cmd.Execute(); err != nil && !errors.As(err, &got) || got != want {
		t.Fatalf("collsim %s: %v, want %v\n%s%s", strings.Join(args, " "), err, want, &notes, &out)
	}
	return out.Bytes(), notes.String()
}

func parseJSON[T any](t *testing.T, data []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func readJSON[T any](t *testing.T, path ...string) T {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return parseJSON[T](t, data)
}

func apiCompiles(t *testing.T, dir string) {
	// Go's test cache cannot see what the compiler reads, so list it here.
	for _, tree := range []string{"../../sim", "../../internal", dir} {
		if err := filepath.WalkDir(tree, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.Command("go", "build", "-o", os.DevNull, filepath.Join(dir, "api.go")).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func schedulesReplay(t *testing.T, dir string) {
	type header struct{ Kind, Verdict string }
	paths, _ := filepath.Glob(filepath.Join(dir, "*.json")) // the pattern is valid
	paths = slices.DeleteFunc(paths, func(path string) bool { return readJSON[header](t, path).Kind != "collsim-schedule" })
	if len(paths) == 0 {
		t.Error("there is no saved schedule")
	}
	for _, path := range paths {
		out, _ := mustExit(t, exitFailed, "replay", path, "--format", "json")
		if got, want := parseJSON[header](t, out).Verdict, readJSON[header](t, path).Verdict; got != want {
			t.Errorf("%s replays to %s, want %s", path, got, want)
		}
	}
}

func mergesTo(t *testing.T, folder, dir string) {
	t.Helper()
	out, _ := mustExit(t, 0, "merge", folder, "--format", "json")
	if !reflect.DeepEqual(parseJSON[any](t, out), readJSON[any](t, dir, "sweep.json")) {
		t.Errorf("%s merges to\n%s", folder, out)
	}
}

func sweepMerges(t *testing.T, dir string) { mergesTo(t, filepath.Join(dir, "sweep"), dir) }

// sweepResumes reruns one point of a copy. A release's sweep is of a built-in scenario, with nothing but --vary.
func sweepResumes(t *testing.T, dir string) {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(filepath.Join(dir, "sweep"))); err != nil {
		t.Fatal(err)
	}
	points := readJSON[struct{ Points []report.Point }](t, dir, "sweep.json").Points
	args := []string{"sweep", readJSON[struct{ Name string }](t, folder, "manifest.json").Name, "--out", folder, "--shard", "1/1000"}
	for k, axis := range points[0].Set {
		var values []string
		for _, p := range points {
			if value := p.Set[k].Text(); !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		args = append(args, "--vary", axis.Key+"="+strings.Join(values, ","))
	}
	_, notes := mustExit(t, 0, args...)
	kept := regexp.MustCompile(`its results are kept in (.*)`).FindStringSubmatch(notes)
	if kept == nil {
		t.Fatalf("the notes are %q", notes)
	}
	mergesTo(t, kept[1], dir)
}

func topologyLoads(t *testing.T, dir string) {
	out, _ := mustExit(t, 0, "run", "allreduce", "--set", "topology="+filepath.Join(dir, "topology.yaml"), "--set", "explore.mode=off", "--format", "json")
	if r := parseJSON[struct{ Latency struct{ US float64 } }](t, out); r.Latency.US <= 0 {
		t.Errorf("no latency in\n%s", out)
	}
}
