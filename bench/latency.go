package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// latency measures the timed run of an all-reduce on nodes of eight MI355X.
func (b *bench) latency(ctx context.Context, ranks int, size, algorithm, protocol string) (sample, error) {
	s, _, err := b.collsim(ctx, "unchecked", "allreduce", "explore.mode=off", "topology=mi355x",
		fmt.Sprint("ranks=", ranks), fmt.Sprint("nodes=", ranks/8),
		"collective.size="+size, "collective.algorithm="+algorithm, "collective.protocol="+protocol)
	return s, err
}

func (b *bench) simgrid(ctx context.Context, t *table) {
	var hosts []byte
	for n := range 64 {
		hosts = fmt.Appendf(hosts, "n%d\n", n)
	}
	compile := strings.Fields("smpicc -O2 peers/allreduce.c -o ar")
	if err := errors.Join(os.WriteFile(b.path("hosts"), hosts, 0o600), b.setup(ctx, compile)); err != nil {
		t.fail("compiling allreduce.c", err)
		return
	}
	for _, ranks := range []int{8, 64} {
		work := fmt.Sprintf("%d ranks", ranks)
		ours, ourErr := b.latency(ctx, ranks, "1MiB", "ring", "simple")
		peer, err := b.peer(ctx, "ok sim_us", "smpirun", "-np", fmt.Sprint(ranks), "-platform", "peers/platform.xml",
			"-hostfile", "hosts", "--cfg=smpi/simulate-computation:no", "./ar", "1048576", "1")
		if err = errors.Join(ourErr, err); err != nil {
			t.fail(work, err)
			continue
		}
		ratio := peer.time.Seconds() / ours.time.Seconds()
		t.add(row{work, ours.String(), peer.String(), fmt.Sprintf("%.2fx", ratio), "2x", ratio >= 2})
	}
}

func (b *bench) scale(ctx context.Context, t *table) {
	measure := func(ranks int, size string, g goal) {
		s, err := b.latency(ctx, ranks, size, "auto", "auto")
		r := g.row(fmt.Sprintf("%s, %d ranks", size, ranks), s)
		if errors.Is(err, errLimit) {
			r.ours, r.met = fmt.Sprint(s, ", ", err), false
		} else if err != nil {
			t.fail(r.work, err)
			return
		}
		t.add(r)
	}
	for _, size := range []string{"4KiB", "256KiB", "4MiB", "64MiB", "1GiB", "16GiB"} {
		measure(8, size, goal{time: 250 * time.Millisecond})
	}
	measure(1024, "1GiB", goal{10 * time.Second, 2})
}
