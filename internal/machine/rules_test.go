package machine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/litmus"
)

// Most tests pass a message: x is the data and y the flag. A reader keeps the flag in a, and then the data in b.
const (
	ordered = "00 01 11"
	weak    = "00 01 10 11"

	data    = "store(x, 1, system); "
	flag    = "store(y, 1, system)"
	publish = data + "wait(); " + flag
	await   = "a = load(y, system); wait(); "
	read    = await + "b = load(x, system)"
	// primed leaves the old data in the reader's caches.
	primed = "load(x); wait(); " + await
	// Past a barrier, a wave has the other's earlier instructions in flight ahead of its own.
	signal = "; barrier()"
	after  = "barrier(); "
)

func TestOrder(t *testing.T) {
	check(t, []rule{
		{"a wait orders stores", "000:" + data + "$" + flag + " | 100:" + read, []twin{
			{"gfx942", "wait(); ", ordered}, {"gfx942", "", weak}, {"gfx1250", "wait(); ", ordered}, {"gfx1250", "", weak},
		}},
		{"a wait or a use orders loads", "000:" + publish + " | 100: a = load(y, system); $b = load(x, system)", []twin{
			{"gfx942", "", weak}, {"gfx942", "assert(a < 2); ", ordered}, {"gfx1250", "assert(a < 2); ", ordered},
		}},
		{"a use waits for older loads only", "000:" + publish + " | 100: $; assert(v < 2); b = load(x, system)", []twin{
			{"gfx942", "a = load(y, system); v = load(z, system)", ordered}, {"gfx942", "v = load(z, system); a = load(y, system)", weak},
		}},
		{"stores share the counter of loads on gfx9 alone", "000:" + data + "assert($ == 0); " + flag + " | 100:" + read, []twin{
			{"gfx942", "load(z, system)", ordered}, {"gfx1250", "load(z, system)", weak}, {"gfx1250", "atomic_add(z, 1)", weak},
		}},
		{"a wave keeps the order of one line", "000: store(x, 1, system); store(x[$], 1, system) | 100: a = load(x[$], system); wait(); b = load(x, system)", []twin{
			{"gfx942", "31", ordered}, {"gfx942", "32", weak}, {"gfx1250", "31", ordered}, {"gfx1250", "32", weak},
		}},
		{"only the pieces of the shared line are ordered", "000: store(x[31:33], 1, system); store(x[$], 2, system) | 100: a = load(x[$], system); wait(); b = load(x[32], system)", []twin{
			{"gfx942", "0", "00 01 20 21"}, {"gfx942", "33", "00 01 21"},
		}},
		{"a load across lines follows a store to either", "000: store(x[$], 1, system); v = load(x[31:33], system); a = v[0]; b = v[1]", []twin{
			{"gfx942", "31", "10"}, {"gfx942", "32", "01"}, {"gfx942", "31:33", "11"},
		}},
		{"a CU keeps the order of one line on gfx9 alone", "000: store(x, 1); $barrier() | 000:" + after + "a = load(x)", []twin{
			{"gfx942", "", "1"}, {"gfx1250", "", "0 1"}, {"gfx1201", "", "0 1"}, {"gfx1250", "wait(); ", "1"},
		}},
		{"a barrier waits for no memory", "000:" + data + "$barrier() | 000:" + after + flag + " | 100:" + read, []twin{
			{"gfx942", "", weak}, {"gfx942", "wait(); ", ordered},
		}},
		{"a wave that waits for a device is not at its barrier", "000: sdma_copy(0, x[0:1], z[0:1]); $barrier() | 000:" + after + "a = load(x, relaxed, system)", []twin{
			{"gfx942 init=1", "sdma_quiet(0); ", "1"}, {"gfx942 init=1", "", "0 1"},
		}},
		{"a barrier waits for unfinished waves", "000: store(x, 1); wait()$ | 000:" + after + "a = load(x) | 000: wait()", []twin{
			{"gfx942", "", "1"}, {"gfx942", signal, "1"}, {"gfx942", "; for {}", "hang"},
		}},
		{"a loop of waits is a spin if it repeats", "000: $", []twin{
			{"gfx942", "for { wait() }", "hang"}, {"gfx942", "for { barrier() } | 000: for { barrier() }", "hang"}, {"gfx942", "for i := 0; i < 200; i++ { wait() }", "pass"},
		}},
		{"a long loop of barriers ends", "000: for i := 0; i < 300; i++ { barrier() }; a = 1 | 000: $", []twin{
			{"gfx942", "wait()", "1"}, {"gfx942", "for i := 0; i < 300; i++ { barrier() }", "1"},
		}},
		{"a long loop of barriers keeps its waves in step", "000: for i := 0; i < 300; i++ { barrier() }; store(x, 1) | 000: for i := 0; i < $; i++ { barrier() }; a = load(x); wait(); barrier()", []twin{
			{"gfx942", "299", "0"}, {"gfx942", "300", "0 1"},
		}},
		{"with no barrier, waves race", "000: store(x, 1) | 000: a = load(x)", []twin{{"gfx942", "", "0 1"}}},
		// With y in UC memory, the scope of its load changes nothing but this rule.
		{"a scoped load follows its CU's scoped stores", "000: $ | 100:" + flag + "; wait(); b = load(x, system)", []twin{
			{"gfx942 xy=gpu0:uc", "store(x, 1, agent)" + signal + " | 000:" + after + "a = load(y, agent)", "01 10 11"},
			{"gfx942 xy=gpu0:uc", "store(x, 1, system)" + signal + " | 000:" + after + "a = load(y, system)", "01 10 11"},
			{"gfx942 xy=gpu0:uc", "store(x, 1)" + signal + " | 000:" + after + "a = load(y, agent)", weak},
			{"gfx942 xy=gpu0:uc", "store(x, 1, agent)" + signal + " | 000:" + after + "a = load(y)", weak},
			{"gfx942 xy=gpu0:uc", "store(x, 1, agent); a = load(y, agent)", weak},
			{"gfx942 xy=gpu0:uc", "atomic_add(x, 1, agent)" + signal + " | 000:" + after + "a = load(y, agent)", weak},
			{"gfx1250 xy=gpu0:uc", "store(x, 1, agent)" + signal + " | 000:" + after + "a = load(y, agent)", weak},
		}},
		{"a write-back covers its wave", "000: store(x, 1); $wait(); " + flag + " | 100:" + read, []twin{
			{"gfx942", "writeback(system); ", ordered}, {"gfx942", "", weak}, {"gfx1201", "writeback(system); ", ordered},
			{"gfx942", "writeback(agent); ", ordered}, {"gfx942 xcds=1", "writeback(agent); ", weak}, {"gfx942", "writeback(workgroup); ", weak},
		}},
		{"a write-back covers its CU", "000: store(x, 1)" + signal + " | 000:" + after + "writeback(system); wait(); " + flag + " | 100:" + read, []twin{
			{"gfx942", "", ordered}, {"gfx942 covers=wave", "", weak}, {"gfx1201", "", weak}, {"gfx1201 covers=cu", "", ordered},
		}},
		{"a write-back covers its CU's loads", "000: a = load(y, system)" + signal + " | 000:" + after + "writeback(system); wait(); " + data + " | 100: b = load(x, system); wait(); " + flag, []twin{
			{"gfx942", "", "00 01 10"}, {"gfx942 covers=wave", "", weak},
		}},
		{"a write-back holds nothing up", "000: store(z, 1); writeback(system); $" + data + " | 100: a = load(x, system); wait(); b = load(z, system)", []twin{
			{"gfx942", "", weak}, {"gfx942", "wait(); ", ordered},
		}},
		{"a host thread finishes each access", "$: " + data + flag + " | 100:" + read, []twin{
			{"gfx942 xy=host", "host", ordered}, {"gfx942 xy=host", "000", weak},
		}},
	})
}

func TestTearing(t *testing.T) {
	for _, c := range []struct {
		setup, writer string
		bytes         int
	}{
		{"gfx942", "000: store($, 1, system)", 64}, {"gfx950", "000: store($, 1)", 64}, {"gfx1201", "000: store($, 1, system)", 16},
		{"gfx1250", "000: store($, 1)", 16}, {"gfx1250", "000: store($, 1, agent)", 128}, {"gfx942 tear=8", "000: store($, 1)", 8},
		{"gfx942 pcie", "100: store($, 1, system)", 8}, {"gfx942", "host: store($, 1)", 8}, {"gfx942 tear=64", "host: store($, 1)", 8},
		{"gfx942", "000: sdma_copy(0, $, z[0:2])", 64}, {"gfx1250", "000: sdma_copy(0, $, z[0:2])", 128},
		{"gfx1201", "host: nic_write($, z[0:2])", 64}, {"gfx942 tear=16", "host: nic_write($, z[0:2])", 16},
	} {
		for at, want := range map[int]string{c.bytes / 4: weak, c.bytes / 8: ordered} {
			code := strings.ReplaceAll(c.writer, "$", fmt.Sprintf("x[%d:%d]", at-1, at+1)) +
				fmt.Sprintf(" | 001: a = load(x[%d], system); wait(); b = load(x[%d], system)", at-1, at)
			expect(t, c.setup+" "+code, litmus.Build(t, c.setup+" init=1 x=gpu0:uc", code), want)
		}
	}
}

// Three probes tell the four memory types apart.
func TestMemoryTypes(t *testing.T) {
	either := map[bool]string{true: weak, false: ordered}
	for row, types := range map[string]string{ // own, peer, host, and a PCIe peer
		"gfx942 coarse": "RW NC UC UC", "gfx950 coarse": "RW NC NC NC", "gfx1250 coarse": "RW UC UC UC", "gfx1201 coarse": "NC NC NC NC",
		"gfx942 uncached": "CC UC UC UC", "gfx950 uncached": "CC UC UC UC", "gfx1250 uncached": "RW UC UC UC", "gfx1201 uncached": "UC UC UC UC",
		"gfx942 fine": "RW NC", "gfx942 rw": "RW RW", "gfx942 cc": "CC CC", "gfx942 nc": "NC NC", "gfx942 uc": "UC UC", "gfx1250 nc": "NC",
	} {
		chip, kind, _ := strings.Cut(row, " ")
		missL1 := "b = load(x, nt)"
		if chip == "gfx1250" {
			missL1 = "b = load(x, cluster)"
		}
		for i, mtype := range strings.Fields(types) {
			setup := chip + " ack=home " + []string{"xy=gpu0:", "xy=gpu1:", "xy=host:", "pcie xy=gpu1:"}[i] + kind
			dirty := mtype == "NC" || mtype == "RW" && chip != "gfx1250"
			expect(t, setup+": L1 is stale", litmus.Build(t, setup, "host:"+publish+" | 000:"+primed+"b = load(x)"), either[mtype != "UC"])
			expect(t, setup+": L2 is stale", litmus.Build(t, setup, "host:"+publish+" | 000:"+primed+missL1), either[mtype == "NC"])
			expect(t, setup+": L2 is dirty", litmus.Build(t, setup, "000: store(x, 1); wait(); "+flag+" | host:"+read), either[dirty])
		}
	}
}

func TestCaches(t *testing.T) {
	check(t, []rule{
		{"what misses L1", "100:" + publish + " | 000:" + primed + "b = $", []twin{
			{"gfx942", "load(x, workgroup)", weak}, {"gfx942", "load(x, nt)", ordered}, {"gfx1250", "load(x, nt)", weak},
			{"gfx1250", "load(x, cluster)", ordered}, {"gfx942 xcds=1", "load(x, agent)", ordered}, {"gfx1250", "atomic_or(x, 0, wavefront)", ordered},
		}},
		{"a miss drops the line from L1", "100:" + publish + " | 000:" + primed + "$b = load(x)", []twin{
			{"gfx942", "load(x, nt); ", ordered}, {"gfx942", "store(x[1], 1, nt); ", ordered}, {"gfx942", "store(x[1], 1); ", weak},
		}},
		{"what bypasses L2", "100:" + publish + " | 000:" + primed + "$", []twin{
			{"gfx942 x=gpu1", "b = load(x, agent)", ordered}, {"gfx942 x=gpu1 xcds=1", "b = load(x, agent)", weak},
			{"gfx942 x=gpu1 xcds=1", "b = load(x, system)", ordered}, {"gfx942 x=gpu1", "b = load(x, nt)", weak},
			{"gfx942 x=gpu1", "load(x, system); b = load(x)", ordered}, {"gfx942 x=gpu1", "store(x[1], 1, system); b = load(x)", ordered},
		}},
		{"gfx1201's nt load drops its line from L2 afterwards", "100:" + publish + " | 000:" + primed + "$", []twin{
			{"gfx1201", "b = load(x, nt)", weak}, {"gfx1201", "load(x, nt); b = load(x)", ordered}, {"gfx942 x=gpu1", "load(x, nt); b = load(x)", weak},
		}},
		{"gfx1201's nt store is plain", "001: store(x, 1); wait(); " + flag + " | 000:" + primed + "store(x[1], 1, nt); b = load(x)", []twin{
			{"gfx1201", "", weak}, {"gfx942", "", ordered},
		}},
		{"an invalidate empties L1", "100:" + publish + " | 000:" + primed + "invalidate($); b = load(x)", []twin{
			{"gfx942", "workgroup", weak}, {"gfx942 xcds=1", "agent", ordered},
		}},
		{"an invalidate drops NC lines", "100:" + publish + " | 000:" + primed + "invalidate($); b = load(x)", []twin{
			{"gfx942 x=gpu1", "agent", ordered}, {"gfx942 x=gpu1 xcds=1", "agent", weak}, {"gfx942 x=gpu1 xcds=1", "system", ordered},
		}},
		{"an invalidate acts at issue", "100:" + publish + " | 000: load(x); a = load(y, system); $invalidate(system); wait(); b = load(x)", []twin{
			{"gfx942", "", weak}, {"gfx942", "wait(); ", ordered},
		}},
		{"a wave reads its own stores", "000: $; a = load(x); b = load(x[1])", []twin{
			{"gfx942", "load(x); store(x, 1)", "10"}, {"gfx942 x=gpu1", "store(x, 1); wait(); invalidate(system)", "10"},
			{"gfx942 x=gpu1:cc", "load(x); store(x, 1, nt)", "10"}, {"gfx942", "store(x, 1); store(x[1], 2, system)", "12"},
		}},
		{"a miss fills the whole line", "100:" + publish + " | 000: load(x[$]); wait(); " + await + "b = load(x)", []twin{
			{"gfx942", "31", weak}, {"gfx942", "32", ordered},
		}},
		{"a line with only dirty bytes is a miss", "100:" + publish + " | 000: store(x[1], 1); wait(); " + await + "b = load(x)", []twin{{"gfx942 x=gpu1", "", ordered}}},
		{"a whole line stays after its write-back", "100: for load(z, system) == 0 {}; " + publish + " | 000: $; writeback(system); wait(); store(z, 1, system); " + await + "b = load(x, nt)", []twin{
			{"gfx942 x=gpu1", "load(x); store(x[1], 1)", weak}, {"gfx942 x=gpu1", "store(x[0:32], 0)", weak}, {"gfx942 x=gpu1", "store(x[1], 1)", ordered},
		}},
		{"a fill goes under dirty bytes", "000: store(z[1], 2); a = load(z, nt)", []twin{{"gfx942 z=gpu1 init=1", "", "1"}}},
		{"a load that misses L1 still fills L2", "100:" + publish + " | 000: load(x, $); wait(); " + await + "b = load(x)", []twin{
			{"gfx942 x=gpu1", "nt", weak}, {"gfx942 x=gpu1", "system", ordered},
		}},
		{"only dirty bytes are written back", "000: load(x); store(x, 1) | 010: store(x[1], 2)", []twin{
			{"gfx942 x=gpu1 final=x[0]+x[1]==3", "", "pass"}, {"gfx942 x=gpu1 final=x[0]+x[1]==2", "", "fails"},
			{"gfx942 x=gpu1 boundary=none final=x[0]+x[1]==3", "", "pass"}, {"gfx950 x=gpu1 pcie boundary=none final=x[0]+x[1]==3", "", "pass"},
		}},
		{"where an atomic is done", "000: a = atomic_add(x, 1, $) | 010: b = atomic_add(x, 1, $)", []twin{
			{"gfx942", "wavefront", "01 10"}, {"gfx1250", "wavefront", "01 10"}, {"gfx1250 x=gpu0:nc", "wavefront", "00 01 10"},
			{"gfx1250 x=gpu0:nc", "agent", "01 10"}, {"gfx1250 x=gpu0:cc", "wavefront", "01 10"},
		}},
		{"one L2 keeps an atomic below system scope", "000: a = atomic_add(x, 1, $) | 100: b = atomic_add(x, 1)", []twin{
			{"gfx942 xcds=1", "agent", "00 01 10"}, {"gfx942 xcds=1", "system", "01 10"}, {"gfx942 pcie", "system", "01 10"},
		}},
		{"gfx1250 keeps RW lines coherent", "010: store(x, 1); wait(); " + flag + " | 000:" + primed + "b = load(x, $)", []twin{
			{"gfx1250", "cluster", ordered}, {"gfx942", "nt", weak},
		}},
		{"an eviction may never come", "000: $ | 100: for load(y, system) == 0 {}", []twin{
			{"gfx942", "store(y, 1); for load(x, system) == 0 {}", "hang"}, {"gfx942", "store(y, 1)", "pass"},
		}},
		{"an invalidate keeps a spin fresh", "100:" + flag + " | 000: for load(y) == 0 { invalidate($) }", []twin{
			{"gfx942", "workgroup", "stall"}, {"gfx942 xcds=1", "agent", "pass"}, {"gfx942 xcds=1 y=gpu1", "agent", "stall"}, {"gfx942 y=gpu1", "agent", "pass"},
		}},
		{"a spin on a cached line stalls", "100:" + flag + " | 000: for load(y, $) == 0 {}", []twin{{"gfx942", "plain", "stall"}, {"gfx942", "nt", "pass"}}},
	})
}

func TestPostedStores(t *testing.T) {
	const far = "gfx950 x=gpu1:uc"
	check(t, []rule{
		{"a wait does not land a posted store", "000:" + publish + " | 100:" + read, []twin{
			{far, "", weak}, {"gfx950 x=host", "", weak}, {"gfx950", "", ordered}, {far + " ack=home", "", ordered},
			{"gfx942 x=gpu1", "", ordered}, {"gfx942 x=gpu1 ack=posted", "", weak}, {"gfx950 xy=gpu1 pcie", "", ordered},
		}},
		{"what its wave can land it with", "000:" + data + "wait(); $; wait(); " + flag + " | 100:" + read, []twin{
			{far, "writeback(agent)", ordered}, {far + " xcds=1", "writeback(agent)", ordered}, {far, "writeback(workgroup)", weak},
			{far, "load(z, agent)", ordered}, {far, "load(z)", weak}, {far, "atomic_add(z, 1, wavefront)", ordered},
			{far, "store(z, 1, system)", weak}, {far, "load(x[1])", ordered}, {far, "store(x[1], 1)", ordered}, {far, "load(x[32])", weak},
			{far + " init=1", "sdma_copy(0, x[1], z[0]); sdma_quiet(0)", weak},
		}},
		{"what another CU can land it with", "000:" + data + "wait(); store(z, 1, system) | $; wait(); " + flag + " | 100:" + read, []twin{
			{far, "001: for load(z, system) == 0 {}; writeback(agent)", ordered}, {far, "011: for load(z, system) == 0 {}; writeback(agent)", weak},
			{far, "001: for load(z, system) == 0 {}; load(x[1])", ordered}, {far, "011: for load(z, system) == 0 {}; load(x[1])", weak},
			{far, "001: for load(z, system) == 0 {}", weak},
		}},
		{"an atomic or a dirty store is not posted", "000: $; wait(); " + flag + " | 001:" + read, []twin{
			{far, "atomic_add(x, 1)", ordered}, {"gfx950 x=gpu1", "store(x, 1)", ordered},
		}},
		{"a write-back lands every line", "000: store(x[32], 1, system); wait(); store(z, 1, system) | 001: for load(z, system) == 0 {}; $" + flag + " | 100:" + await + "b = load(x[32], system)", []twin{
			{far, "writeback(agent); wait(); ", ordered}, {far, "", weak},
		}},
		{"a wait needs every piece to have left", "000: store(x[31:33], 1, system); wait(); $" + flag + " | 100:" + await + "b = load(x[32], system)", []twin{
			{far, "load(z, agent); wait(); ", ordered}, {far, "", weak},
		}},
		{"a piece that has left holds up no queue", "000: store(x[31:33], 1, system); barrier() | 000: barrier(); store(x, 2, system); a = load(x[31], system)", []twin{{far, "", "1"}}},
		{"a posted store passes through its caches", "000: load(x); store(x, 1, $); wait(); a = load(x)", []twin{
			{"gfx950 x=gpu1", "system", "1"}, {"gfx950 x=gpu1:cc", "plain", "1"},
		}},
		{"a kernel's end lands them", "000:" + data + "wait() || 010: a = load(x, system)", []twin{{far, "", "1"}}},
	})
}

func TestHDP(t *testing.T) {
	const flagApart = "gfx942 pcie y=host z=gpu0:uc"
	check(t, []rule{
		{"writes leave in order", "$:" + publish + " | 000:" + read, []twin{
			{"gfx942", "host", ordered}, {"gfx942 hdp=any", "host", weak}, {"gfx942 pcie hdp=any", "100", weak}, {"gfx942 hdp=any", "100", ordered},
		}},
		{"one line's writes always do", "host: store(x, 1); store(y, 1); store(x, 2) | 000: a = load(x, system); b = load(x, system)", []twin{
			{"gfx942 hdp=any", "", "00 01 02 11 12 22"},
		}},
		{"what empties it for a peer", "100:" + data + "$; wait(); " + flag + " | 000:" + read, []twin{
			{flagApart, "wait()", weak}, {flagApart, "wait(); hdp_flush(0)", ordered}, {flagApart, "hdp_flush(0)", weak},
			{flagApart, "wait(); hdp_flush(1)", weak}, {flagApart, "fence(seq_cst, system)", weak}, {flagApart, "wait(); load(z)", ordered},
			{flagApart, "wait(); atomic_add(z, 1)", ordered}, {flagApart, "wait(); store(z, 1)", weak},
			{flagApart, "wait(); sdma_copy(0, y[1], z[0]); sdma_quiet(0)", ordered},
		}},
		{"what empties it for the host", "host:" + data + "$; " + flag + " | 000:" + read, []twin{
			{flagApart, "wait()", weak}, {flagApart, "hdp_flush(0)", ordered}, {flagApart, "load(z)", ordered},
			{flagApart, "nic_read(z[0]); nic_wait()", ordered}, {flagApart, "nic_read(z[0])", weak}, {flagApart, "nic_write(y[1], z[0]); nic_wait()", ordered},
		}},
		{"a read that hits a cache does not wait", "100: load(z); wait(); " + data + "wait(); load(z, $); wait(); " + flag + " | 000:" + read, []twin{
			{"gfx950 pcie y=host", "plain", weak}, {"gfx950 pcie y=host z=gpu0:rw", "nt", weak}, {"gfx950 pcie y=host", "system", ordered},
		}},
		{"a write-back is done once it has entered", "100: store(x, 1); writeback(system); wait(); $" + flag + " | 000:" + read, []twin{
			{"gfx950 pcie y=host", "", weak}, {"gfx950 pcie y=host", "hdp_flush(0); ", ordered},
		}},
		{"an atomic lands at once", "host: $; " + flag + " | 000:" + read, []twin{{flagApart, "atomic_add(x, 1)", ordered}}},
		{"a run ends only when it is empty", "host: store(x, 1); store(x, 2)", []twin{{"gfx942 final=x[0]==2", "", "pass"}}},
		{"every write lands, in whatever order", "host: store(x, 1); store(y, 2); store(z, 4); store(x[32], 8)", []twin{
			{"gfx942 hdp=any final=x[0]+y[0]+z[0]+x[32]==15", "", "pass"},
		}},
	})
}

func TestDevices(t *testing.T) {
	const sdma, toHost, toGPU = "gfx942 init=1", "gfx942 init=1 xyz=host", "gfx942 init=1 yz=host"
	check(t, []rule{
		{"what follows a copy", "000: sdma_copy(0, x[0], z[0]); $ | 100:" + read, []twin{
			{sdma, "sdma_add(0, y[0], 1)", ordered}, {sdma, "sdma_add(1, y[0], 1)", weak}, {sdma, "sdma_copy(0, y[0], z[0])", weak},
			{sdma, "sdma_quiet(0); " + flag, ordered}, {sdma, "sdma_quiet(1); " + flag, weak}, {sdma, "fence(seq_cst, system); " + flag, weak},
		}},
		{"a copy reads the home and waits for no store", "000: $; sdma_copy(0, x[0], z[0]); sdma_quiet(0); a = load(x, system)", []twin{
			{"gfx942", "store(z, 1, system)", "0 1"}, {"gfx942", "store(z, 1); wait()", "0 1"}, {"gfx942", "store(z, 1, system); wait()", "1"},
		}},
		{"a copy gathers from two lines", "000: sdma_copy(0, x[1:3], z[31:33]); sdma_quiet(0); a = load(x[1]); b = load(x[2])", []twin{{"gfx942 init=i-30", "", "12"}}},
		{"a queue belongs to its GPU", "000: sdma_copy(0, x[0], z[0]); store(z[32], 2, system) | $: for load(z[32], system) != 2 {}; sdma_quiet(0); a = load(x, system)", []twin{
			{sdma, "010", "1"}, {sdma, "100", "0 1"},
		}},
		{"two waves wait for one queue", "000: sdma_copy(0, x[0], z[0]); sdma_quiet(0); a = load(x, system) | 010: sdma_quiet(0); sdma_add(0, y[0], 1)", []twin{{sdma, "", "1"}}},
		{"a copy over PCIe enters the HDP", "100: sdma_copy(0, x[0], z[0]); sdma_quiet(0); " + flag + " | 000:" + read, []twin{
			{toGPU + " pcie", "", weak}, {toGPU, "", ordered},
		}},
		{"only relaxed NIC writes pass each other", "host: $ | 000:" + read, []twin{
			{toHost, "nic_write(x[0], z[0]); nic_write(y[0], z[0])", ordered},
			{toHost, "nic_write(x[0], z[0]); nic_write(y[0], z[0], relaxed)", ordered},
			{toHost, "nic_write(x[0], z[0], relaxed); nic_write(y[0], z[0])", ordered},
			{toHost, "nic_write(x[0], z[0], relaxed); nic_write(y[0], z[0], relaxed)", weak},
		}},
		{"what a NIC's completion means", "host: nic_write(x[0], z[0], $" + flag + " | 000:" + read, []twin{
			{toHost, "strict); ", weak}, {toHost, "strict); nic_wait(); ", ordered}, {toHost, "relaxed); nic_wait(); ", ordered},
			{toGPU, "strict); nic_wait(); ", weak}, {toGPU, "strict); nic_wait(); hdp_flush(0); ", ordered},
			{toGPU, "relaxed); nic_wait(); hdp_flush(0); ", weak},
			{toGPU, "strict); nic_read(x[32]); nic_wait(); ", ordered}, {toGPU, "relaxed); nic_read(x[32]); nic_wait(); ", weak},
		}},
		{"a NIC reads its source before it completes", "host: nic_write(x[0], z[0], relaxed); $store(z, 2) | 000: a = load(x, system)", []twin{
			{toGPU, "nic_wait(); ", "0 1"}, {toGPU, "", "0 1 2"}, {toGPU, "load(y); nic_wait(); ", "0 1"},
		}},
		{"a NIC reads every piece before it completes", "host: nic_write(x[31:33], z[31:33], relaxed); nic_wait(); store(z[31:33], 2) | 000: a = load(x[31], system); b = load(x[32], system)", []twin{{toGPU, "", weak}}},
		{"a NIC's write passes its read", "host:" + data + "nic_read(x[32]); $nic_write(y[0], z[0]) | 000:" + read, []twin{
			{toGPU, "", weak}, {toGPU, "nic_wait(); ", ordered},
		}},
		{"each thread has a NIC queue", "host: nic_write(x[0], z[0]); " + flag + " | host:" + await + "nic_wait(); b = load(x)", []twin{{toHost, "", weak}}},
	})
}

func TestKernelBoundaries(t *testing.T) {
	check(t, []rule{
		{"the end writes L2 back", "000: store(x, 1) || 000:" + flag + " | 100:" + read, []twin{
			{"gfx942", "", ordered}, {"gfx942 boundary=none", "", weak}, {"gfx942 xcds=1", "", weak}, {"gfx942 xcds=1 boundary=system", "", ordered},
		}},
		{"the start invalidates", "100:" + publish + " | 000:" + primed + " || 000: b = load(x)", []twin{
			{"gfx942 boundary=none", "", ordered}, {"gfx942 x=gpu1", "", ordered}, {"gfx942 x=gpu1 boundary=none", "", weak},
			{"gfx942 x=gpu1 xcds=1", "", weak}, {"gfx942 x=gpu1 xcds=1 boundary=system", "", ordered}, {"gfx1201", "", ordered},
		}},
		{"the end waits for no HDP or SDMA", "100: $ || 100:" + flag + " | 000:" + read, []twin{
			{"gfx942 pcie y=host", data, weak}, {"gfx942 y=host", data, ordered}, {"gfx942 init=1", "sdma_copy(0, x[0], z[0])", weak},
		}},
		{"warm caches need an acquire", "host:" + publish + " | 000:" + await + "$b = load(x)", []twin{
			{"gfx942 z=host", "", ordered}, {"gfx942 z=host caches=warm", "", weak}, {"gfx942 z=host caches=warm", "invalidate(agent); ", ordered},
		}},
	})
}
