// Command bench measures collsim beside its peers, and prints each figure with its target.
// Run it with `make bench`; docs/benchmarks.md gives the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A suite is one table of measurements.
type suite struct {
	name, title string
	needs       []tool
	run         func(*bench, context.Context, *table)
}

// A tool is a program and the Debian package that has it.
type tool struct{ program, debian string }

// The queue goes last, as it grows this process, and Linux starts a child's peak memory at its parent's.
func suites() []suite {
	gcc := tool{"gcc", "gcc"}
	return []suite{
		{"spin", "A ring of FIFOs, exhausted, against SPIN's compiled verifier", []tool{{"spin", "spin"}, gcc}, (*bench).spin},
		{"proof", "The reduced ring all-reduce on mi355x, exhausted", nil, (*bench).proofs},
		{"simgrid", "The latency of a 1 MiB ring all-reduce, against SimGrid",
			[]tool{{"smpicc", "libsimgrid-dev"}, {"smpirun", "libsimgrid-dev"}, gcc}, (*bench).simgrid},
		{"scale", "The latency of large all-reduces", nil, (*bench).scale},
		{"mgpusim", "One schedule of 16,384 waves, against MGPUSim's emulator", []tool{gcc}, (*bench).mgpusim},
		{"launch", "All-reduce kernels at the size that a server launches", nil, (*bench).launches},
		{"akita", "The event queue in the hold model, against Akita's", nil, (*bench).queues},
	}
}

func main() {
	var b bench
	only := flag.String("only", "", "run just these `suites`, with commas between")
	flag.IntVar(&b.runs, "runs", 5, "take the best of up to this many runs")
	flag.DurationVar(&b.limit, "limit", 90*time.Second, "stop a run of collsim after this long")
	flag.Parse()
	chosen, err := choose(*only)
	if err == nil && (b.runs < 1 || b.limit <= 0 || flag.NArg() > 0) {
		err = errors.New("-runs and -limit must be positive, and there are no arguments")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	if err := b.all(chosen); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func choose(only string) ([]suite, error) {
	all := suites()
	if only == "" {
		return all, nil
	}
	var known []string
	for _, s := range all {
		known = append(known, s.name)
	}
	names := strings.Split(only, ",")
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("there is no suite %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(all, func(s suite) bool { return !slices.Contains(names, s.name) }), nil
}

func (b *bench) all(chosen []suite) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if b.dir, err = os.MkdirTemp("", "collsim-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if err := b.prepare(ctx); err != nil {
		return err
	}
	runtime.GOMAXPROCS(1)
	fmt.Printf("%s %s/%s, one core unless a row has two jobs, best of up to %d runs\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, b.runs)
	var failed []string
	for _, s := range chosen {
		fmt.Printf("\n%s: %s\n", s.name, s.title)
		var t table
		if err := installed(s.needs); err != nil {
			t.fail(s.name, err)
		} else {
			s.run(b, ctx, &t)
		}
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		fmt.Print(t.String())
		if t.failed {
			failed = append(failed, s.name)
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("a target was missed or could not be measured in: %s", strings.Join(failed, ", "))
	}
	return nil
}

// path names a file in the scratch directory.
func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }
