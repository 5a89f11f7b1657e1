package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
)

// The sample is installed by its version, and not required in go.mod, so that it keeps the Akita it was released with.
const reluSample = "github.com/sarchlab/mgpusim/v4/amd/samples/relu@v4.2.0"

func (b *bench) mgpusim(ctx context.Context, t *table) {
	const threads, waveSize = 1 << 20, 64
	install := exec.CommandContext(ctx, "go", "install", reluSample)
	install.Env = append(install.Environ(), "GOBIN="+b.dir)
	if out, err := install.CombinedOutput(); err != nil {
		t.fail("building MGPUSim", fmt.Errorf("%w\n%s", err, out))
		return
	}
	work := fmt.Sprintf("%d waves", threads/waveSize)
	ours, _, ourErr := b.withJobs(ctx, 1, "pass", "peers/rectify.yaml",
		fmt.Sprint("params.N=", threads), fmt.Sprint("params.BLOCKS=", threads/waveSize))
	// Without -disable-rtm it serves a monitor on a port.
	peer, err := b.peer(ctx, "Passed!", b.path("relu"), "-disable-rtm", "-arch", "cdna3", "-magic-memory-copy", "-verify", "-length", fmt.Sprint(threads))
	if err = errors.Join(ourErr, err); err != nil {
		t.fail(work, err)
		return
	}
	ratio := peer.time.Seconds() / ours.time.Seconds()
	t.add(row{work, ours.String(), peer.String(), fmt.Sprintf("%.2fx", ratio), "2x, less memory", ratio >= 2 && ours.peak < peer.peak})
}
