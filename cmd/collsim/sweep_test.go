package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestStoppedSweepResumes(t *testing.T) {
	t.Parallel()
	args := []string{"sweep", "allreduce", "--set", "ranks=2", "--vary", "explore.seed=1,2,3,4,5,6,7,8", "--jobs", "1", "--format", "json"}
	want, err := exec.Command("collsim", args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, signal := range []os.Signal{os.Kill, os.Interrupt} {
		dir := t.TempDir()
		args := slices.Concat(args, []string{"--out", dir})
		kept := func() int {
			files, _ := filepath.Glob(filepath.Join(dir, "point-*.json")) // the pattern is valid
			return len(files)
		}
		cmd := exec.Command("collsim", args...)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for start := time.Now(); kept() == 0 && time.Since(start) < time.Minute; {
			time.Sleep(time.Millisecond)
		}
		if err := cmd.Process.Signal(signal); err != nil {
			_ = cmd.Process.Kill() // Windows has no interrupt to send
		}
		if err := cmd.Wait(); err == nil || kept() == 0 || kept() == 8 {
			t.Fatalf("%v did not stop the sweep part way: %d points, error %v", signal, kept(), err)
		}
		var notes bytes.Buffer
		cmd = exec.Command("collsim", args...)
		cmd.Stderr = &notes
		if got, err := cmd.Output(); err != nil || !bytes.Equal(got, want) || !bytes.Contains(notes.Bytes(), []byte("resuming")) {
			t.Errorf("after %v: error %v, notes %q, report\n%s", signal, err, &notes, got)
		}
	}
}
