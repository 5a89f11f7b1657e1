package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"
)

const oneShot, twoShot = "peers/one-shot.yaml", "peers/two-shot.yaml"

// A launch is the size of the one-shot all-reduce on each GPU.
type launch struct{ workgroups, elements int }

func (b *bench) launches(ctx context.Context, t *table) {
	for _, c := range []struct {
		work, verdict, scenario string
		sets                    []string
		goal
	}{
		{"one-shot, two jobs", "pass", oneShot, nil, goal{10 * time.Second, 1}},
		{"two-shot, two jobs", "pass", twoShot, nil, goal{time.Minute, 4}},
		{"two-shot, sums not published, two jobs", "wrong-data", twoShot, []string{"params.PUBLISH=false"}, goal{time.Minute, 4}},
	} {
		if s, r, err := b.withJobs(ctx, 2, c.verdict, c.scenario, c.sets...); err != nil {
			t.fail(c.work, err)
		} else {
			row := c.row(c.work, s)
			row.ours = fmt.Sprintf("%v, %s in %d schedules", s, r.Verdict, r.Search.Schedules)
			t.add(row)
		}
	}
	b.tenfold(ctx, t, "ten times the waves", launch{8, 32768}, launch{80, 327680})
	b.tenfold(ctx, t, "ten times the bytes", launch{16, 65536}, launch{16, 655360})
	b.twoJobs(ctx, t, launch{16, 65536})
}

// sampled measures a fixed number of schedules, as the default number depends on the size.
func (b *bench) sampled(ctx context.Context, l launch, schedules, jobs int) (sample, error) {
	s, r, err := b.withJobs(ctx, jobs, "pass", oneShot, "explore.mode=sample", fmt.Sprint("explore.schedules=", schedules),
		fmt.Sprint("params.BLOCKS=", l.workgroups), fmt.Sprint("params.ELEMENTS=", l.elements))
	if err == nil && r.Search.Schedules != schedules {
		err = fmt.Errorf("collsim ran %d schedules, not %d", r.Search.Schedules, schedules)
	}
	return s, err
}

func (b *bench) tenfold(ctx context.Context, t *table, work string, from, to launch) {
	const schedules = 4
	small, smallErr := b.sampled(ctx, from, schedules, 1)
	large, err := b.sampled(ctx, to, schedules, 1)
	if err = errors.Join(smallErr, err); err != nil {
		t.fail(work, err)
		return
	}
	growth := large.time.Seconds() / small.time.Seconds()
	t.add(row{work: work, ours: fmt.Sprint(small, " to ", large), ratio: fmt.Sprintf("%.1fx as long", growth), target: "at most 13x", met: growth <= 13})
}

func (b *bench) twoJobs(ctx context.Context, t *table, l launch) {
	const work, schedules = "two jobs against one", 32
	if runtime.NumCPU() < 2 {
		t.fail(work, errors.New("this machine has one core"))
		return
	}
	one, oneErr := b.sampled(ctx, l, schedules, 1)
	two, err := b.sampled(ctx, l, schedules, 2)
	if err = errors.Join(oneErr, err); err == nil && !bytes.Equal(one.stdout, two.stdout) {
		err = errors.New("the two reports differ")
	}
	if err != nil {
		t.fail(work, err)
		return
	}
	ratio := one.time.Seconds() / two.time.Seconds()
	t.add(row{work: work, ours: fmt.Sprint(one, " to ", two), ratio: fmt.Sprintf("%.2fx", ratio), target: "1.6x, same output", met: ratio >= 1.6})
}
