package machine_test

import (
	"testing"

	"github.com/collsim/collsim/internal/check/litmus"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// The rules that only compiled kernels reach, with two waves of one workgroup. The buffer z is its LDS.

func local(op gpu.Op) gpu.Op {
	op.Path, op.Scope, op.InFlight = gpu.LDS, gpu.Wavefront, true
	return op
}

func TestWorkgroups(t *testing.T) {
	const many = gpu.AnyCount
	all, memory, lds := gpu.Op{Kind: gpu.Wait, Scalars: true}, gpu.Op{Kind: gpu.Wait, LDS: many}, gpu.Op{Kind: gpu.Wait, Loads: many, Stores: many}
	barrier, arrive, await := gpu.Op{Kind: gpu.Barrier}, gpu.Op{Kind: gpu.Arrive}, gpu.Op{Kind: gpu.Barrier, Split: true}
	put, get, oldest := local(store(z)), local(load(z, 0)), lds
	oldest.LDS = 1
	far := local(store(z))
	far.Spans[0].Addr += 128
	fetch, skip := gpu.Op{Kind: gpu.Load, Spans: word(x), Into: word(z), Tag: none}, scalar(x, 0)
	skip.Scope = gpu.Cluster
	stale := ops{scalar(x, none), all, barrier, barrier}
	writer, reader := ops{barrier, store(x), all, barrier}, ops{barrier, get, all}
	for _, c := range []struct {
		name, setup   string
		first, second ops
		want          string
	}{
		{"a barrier waits for no LDS access", "gfx942", ops{put, barrier}, reader, "0 1"},
		{"nor does a wait for memory", "gfx942", ops{put, memory, barrier}, reader, "0 1"},
		{"a wait for LDS does", "gfx942", ops{put, lds, barrier}, reader, "1"},
		{"a partial one takes the oldest", "gfx942", ops{put, far, oldest, barrier}, reader, "1"},
		{"and leaves the youngest", "gfx942", ops{far, put, oldest, barrier}, reader, "0 1"},
		{"and completes nothing in memory", "gfx1250", ops{store(x), lds, barrier}, ops{barrier, load(x, 0), all}, "0 1"},
		{"a wave's LDS accesses keep their order", "gfx1250", ops{put, get, all}, nil, "1"},
		{"a load into LDS counts as a load from memory", "gfx942", ops{store(x), all, fetch, memory, barrier}, reader, "1"},
		{"and not as an access to LDS", "gfx942", ops{store(x), all, fetch, lds, barrier}, reader, "0 1"},
		{"a wave arrives at its signal", "gfx1250", ops{arrive, put, all, await}, ops{arrive, await, get, all}, "0 1"},
		{"with what it did before", "gfx1250", ops{put, all, arrive, await}, ops{arrive, await, get, all}, "1"},
		{"a signal does not block", "gfx1250", ops{put, all, arrive, await}, ops{arrive, get, all, await}, "0 1"},
		{"a whole barrier meets a split one", "gfx1250", ops{put, all, barrier}, ops{arrive, await, get, all}, "1"},
		{"a wave that ends is not waited for", "gfx1250", ops{put, all}, ops{arrive, await, get, all}, "1"},
		{"the scalar cache stays stale", "gfx942", writer, append(stale[:4:4], scalar(x, 0), all), "0 1"},
		{"until it is invalidated", "gfx942", writer, append(stale[:4:4], gpu.Op{Kind: gpu.Invalidate, Path: gpu.Scalar}, scalar(x, 0), all), "1"},
		{"or skipped", "gfx942", writer, append(stale[:4:4], skip, all), "1"},
		{"a limit is never reached", "gfx942", ops{{Kind: gpu.Limit}}, nil, "0"},
		{"unless time-outs expire", "gfx942 timeouts=expire", ops{{Kind: gpu.Limit}}, nil, "0 1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := litmus.Build(t, c.setup, "000: a = 0 | 000: wait()")
			block := &p.Kernels[0].Blocks[0]
			p.Buffers[z].LDS, block.LDS, block.Waves[0].Code, block.Waves[1].Code = true, p.Address(z), c.first, c.second
			expect(t, c.setup, p, c.want)
		})
	}
}

func TestFencesUnderAssumptions(t *testing.T) {
	const reader = " | 100: a = load(y, acquire, system); b = load(x, relaxed, system)"
	const early = " | 100: load(x); wait(); a = load(y, relaxed, system); wait(); invalidate(system); "
	for _, c := range []struct{ setup, code, want string }{
		{"gfx942", "000: store(x, 1); writeback(system); store(y, 1, relaxed, system)" + reader, weak},
		{"gfx942 wait=restored", "000: store(x, 1); writeback(system); store(y, 1, relaxed, system)" + reader, ordered},
		{"gfx1250 x=gpu0:nc", "000: store(x, 1); store(y, 1, release, system)" + reader, ordered},
		{"gfx1250 x=gpu0:nc order=loose", "000: store(x, 1); store(y, 1, release, system)" + reader, weak},
		{"gfx1250 x=gpu0:nc order=loose", "000: store(x, 1); wait(); store(y, 1, release, system)" + reader, ordered},
		{"gfx1201 order=loose", "000: store(x, 1); store(y, 1, release, system)" + reader, ordered},
		{"gfx1250 x=gpu1", "000: store(x, 1); wait(); store(y, 1, relaxed, system)" + early + "b = load(x)", ordered},
		{"gfx1250 x=gpu1 order=loose", "000: store(x, 1); wait(); store(y, 1, relaxed, system)" + early + "b = load(x)", weak},
		{"gfx1250 x=gpu1 order=loose", "000: store(x, 1); wait(); store(y, 1, relaxed, system)" + early + "wait(); b = load(x)", ordered},
	} {
		expect(t, c.setup+": "+c.code, litmus.Build(t, c.setup, c.code), c.want)
	}
}
