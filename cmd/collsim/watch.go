package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/job/runner"
	"github.com/collsim/collsim/internal/report"
)

// watch shows the jobs' progress on a terminal, and lets Ctrl-C cancel the context; a second Ctrl-C ends the process.
// Call done before printing.
func watch(cmd *cobra.Command, jobs ...*runner.Job) (_ context.Context, done func()) {
	erase := showProgress(cmd, jobs)
	ctx, stop := interruptible(cmd, os.Interrupt)
	return ctx, func() {
		erase()
		if ctx.Err() != nil {
			note(cmd, "interrupted; this is what is known so far")
		}
		stop()
	}
}

// interruptible returns a context that the first signal cancels. A later one ends the process, unless it comes at
// once: timeout(1) signals the process and then its group, and that must not cost the report.
func interruptible(cmd *cobra.Command, signals ...os.Signal) (_ context.Context, stop func()) {
	const echo = 200 * time.Millisecond
	ctx, release := signal.NotifyContext(cmd.Context(), signals...)
	unarm := context.AfterFunc(ctx, func() { time.AfterFunc(echo, release) })
	return ctx, func() {
		if unarm() {
			release()
		}
	}
}

func showProgress(cmd *cobra.Command, jobs []*runner.Job) (erase func()) {
	file, ok := terminal(cmd.ErrOrStderr())
	if !ok {
		return func() {}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width <= 0 {
		width = 80
	}
	line := report.NewProgress(file, width, time.Now)
	for i, job := range jobs {
		label := ""
		if len(jobs) > 1 {
			label = fmt.Sprintf("case %d of %d  ", i+1, len(jobs))
		}
		job.Progress = func(at verify.Progress) { line.Update(label, at) }
	}
	return line.Erase
}

// note tells the user something that is no part of the report.
func note(cmd *cobra.Command, format string, args ...any) {
	cmd.PrintErrf("collsim: "+format+"\n", args...)
}
