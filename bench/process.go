package main

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

//go:embed peers
var peers embed.FS

type bench struct {
	dir   string // scratch, in which every process runs
	runs  int
	limit time.Duration
}

const (
	// enough ends the repeats of a measurement, so that a slow one runs once.
	enough = 3 * time.Second
	// peerLimit only guards against a peer that never ends.
	peerLimit = 10 * time.Minute
)

var errLimit = errors.New("stopped at the time limit")

// A sample is one run of a whole process.
type sample struct {
	time           time.Duration
	peak           int64 // resident bytes
	stdout, stderr []byte
}

func (s sample) String() string { return fmt.Sprintf("%.3f s, %d MiB", s.time.Seconds(), s.peak>>20) }

func installed(tools []tool) error {
	for _, t := range tools {
		if _, err := exec.LookPath(t.program); err != nil {
			return fmt.Errorf("%s is not on PATH; install Debian's package %s", t.program, t.debian)
		}
	}
	return nil
}

// prepare builds collsim from the enclosing module, and unpacks the peers' inputs.
func (b *bench) prepare(ctx context.Context) error {
	build := exec.CommandContext(ctx, "go", "build", "-C", "..", "-o", b.path("collsim"), "./cmd/collsim")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building collsim: %w\n%s", err, out)
	}
	return os.CopyFS(b.dir, peers)
}

// once runs a command on one core. It must exit with the given status.
func (b *bench) once(ctx context.Context, limit time.Duration, status int, argv ...string) (sample, error) {
	return b.onCores(ctx, 1, limit, status, argv...)
}

func (b *bench) onCores(ctx context.Context, cores int, limit time.Duration, status int, argv ...string) (sample, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), fmt.Sprint("GOMAXPROCS=", cores), "COLLSIM_CACHE=off", "COLLSIM_HEADERS=own")
	// smpirun is a script, so its children must be stopped with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	start := time.Now()
	err := cmd.Run()
	if cmd.ProcessState == nil {
		return sample{}, err
	}
	s := sample{time.Since(start), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss, stdout.Bytes(), stderr.Bytes()}
	if runtime.GOOS != "darwin" {
		s.peak <<= 10
	}
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return s, errLimit
	case cmd.ProcessState.ExitCode() != status:
		return s, fmt.Errorf("%s ended with %v, not status %d: %.600s", argv[0], cmd.ProcessState, status,
			bytes.TrimSpace(append(stderr.Bytes(), s.stdout...)))
	}
	return s, nil
}

// best returns the least time and the greatest peak of a few runs.
func (b *bench) best(run func() (sample, error)) (sample, error) {
	best, err := run()
	for n, spent := 1, best.time; err == nil && n < b.runs && spent < enough; n++ {
		var s sample
		s, err = run()
		spent += s.time
		best.time, best.peak = min(best.time, s.time), max(best.peak, s.peak)
	}
	return best, err
}

// setup runs commands that are not measured.
func (b *bench) setup(ctx context.Context, commands ...[]string) error {
	for _, argv := range commands {
		if _, err := b.once(ctx, peerLimit, 0, argv...); err != nil {
			return err
		}
	}
	return nil
}

// peer measures a command whose output must hold the wanted text.
func (b *bench) peer(ctx context.Context, want string, argv ...string) (sample, error) {
	return b.best(func() (sample, error) {
		s, err := b.once(ctx, peerLimit, 0, argv...)
		if err == nil && !bytes.Contains(slices.Concat(s.stdout, s.stderr), []byte(want)) {
			err = fmt.Errorf("%s did not print %q: %.600s", argv[0], want, s.stdout)
		}
		return s, err
	})
}

// report holds the fields of collsim's JSON that show the work was done.
type report struct {
	Verdict string
	Search  struct {
		Exhaustive        bool
		Schedules, States int
	}
	Latency   struct{ Us float64 }
	NoLatency string `json:"no_latency"`
}

// collsim measures `collsim run` on one core, and requires a verdict. A pass must be exhaustive.
func (b *bench) collsim(ctx context.Context, verdict, scenario string, sets ...string) (sample, report, error) {
	s, r, err := b.withJobs(ctx, 1, verdict, scenario, sets...)
	if err == nil && verdict == "pass" && !r.Search.Exhaustive {
		err = errors.New("collsim's pass is not exhaustive")
	}
	return s, r, err
}

// withJobs measures `collsim run` with a core for each job, and requires a verdict. Unless it fails, it must be timed.
func (b *bench) withJobs(ctx context.Context, jobs int, verdict, scenario string, sets ...string) (sample, report, error) {
	argv := []string{b.path("collsim"), "run", scenario, "--format", "json", "--jobs", fmt.Sprint(jobs)}
	for _, set := range sets {
		argv = append(argv, "--set", set)
	}
	status := 0
	if verdict == "wrong-data" {
		status = 1
	}
	s, err := b.best(func() (sample, error) { return b.onCores(ctx, jobs, b.limit, status, argv...) })
	var r report
	if err != nil && (len(s.stdout) == 0 || errors.Is(err, errLimit)) {
		return s, r, err
	}
	switch bad := json.Unmarshal(s.stdout, &r); {
	case bad != nil:
		err = fmt.Errorf("reading collsim's report: %w", bad)
	case r.Verdict != verdict:
		err = fmt.Errorf("collsim says %s, not %s", r.Verdict, verdict)
	case status == 0 && r.Latency.Us <= 0:
		err = fmt.Errorf("collsim gave no latency: %s", r.NoLatency)
	}
	return s, r, err
}
