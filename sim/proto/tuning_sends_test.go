package proto

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/machine/gpu"
)

func TestSendsAreSizedAsRCCLDoes(t *testing.T) {
	buffers := Env{"NCCL_ALLOC_P2P_NET_LL_BUFFERS": "1"}
	for _, row := range []struct {
		job
		protocol, network Protocol
		channels          int
		chunk             int64 // over the network, if there is one
	}{
		{job{arch: "gfx942", ranks: 8, size: 12 << 10}, LL, LL, 3, 16 << 10},
		{job{arch: "gfx942", ranks: 8, size: 128 << 10}, Simple, Simple, 2, 512 << 10},
		{job{arch: "gfx942", ranks: 8, size: 4 << 20, env: Env{"NCCL_PROTO": "LL"}}, Simple, Simple, 8, 512 << 10},
		{job{arch: "gfx942", ranks: 8, size: 4096, env: Env{"NCCL_PROTO": "Simple"}}, LL, LL, 1, 16 << 10},
		{job{arch: "gfx942", ranks: 8, size: 32 << 20, env: Env{"NCCL_MAX_NCHANNELS": "8"}}, Simple, Simple, 2, 512 << 10},
		{job{arch: "gfx942", ranks: 2, pcie: true, size: 32 << 10}, Simple, Simple, 2, 128 << 10},
		{job{arch: "gfx950", ranks: 2, size: 4096, env: buffers}, LL, LL, 1, 16 << 10},

		{job{arch: "gfx942", nodes: 2, ranks: 16, size: 4096}, LL, Simple, 1, 32 << 10},
		{job{arch: "gfx942", nodes: 2, ranks: 2, size: 4096}, Simple, Simple, 1, 32 << 10},
		{job{arch: "gfx942", nodes: 2, ranks: 4, size: 4096, pcie: true, env: buffers}, LL, LL, 1, 8 << 10},
		{job{arch: "gfx950", nodes: 2, ranks: 16, size: 4096, env: buffers}, LL128, LL128, 1, 25088},
		{job{arch: "gfx942", nodes: 2, ranks: 16, size: 512 << 10}, Simple, Simple, 2, 64 << 10},
		{job{arch: "gfx942", nodes: 2, ranks: 16, size: 1 << 20}, Simple, Simple, 2, 128 << 10},
		{job{arch: "gfx950", nodes: 2, ranks: 16, size: 8 << 20}, Simple, Simple, 2, 256 << 10},
		{job{arch: "gfx950", nodes: 4, ranks: 32, size: 8 << 20}, Simple, Simple, 2, 512 << 10},
		{job{arch: "gfx942", nodes: 8, ranks: 64, size: 8 << 20}, Simple, Simple, 2, 512 << 10},
	} {
		row.op = SendRecv
		c := row.build(t)
		p, network, chunk := c.Params(), c.betweenNodes().params.Protocol, c.real.of(true).chunkBytes
		if p.Protocol != row.protocol || network != row.network || p.Channels != row.channels || chunk != row.chunk {
			t.Errorf("%+v: got %s and %s, %d channels, chunks of %d B", row, p.Protocol, network, p.Channels, chunk)
		}
	}
}

func searched(t *testing.T, c *Collective, scale Scale) verify.Result {
	t.Helper()
	p, _, err := c.Program(scale)
	if err != nil {
		t.Fatal(err)
	}
	return verify.Search(t.Context(), p, verify.Options{Mode: verify.Sample, Schedules: 60})
}

// Each protocol of one kernel has its own safeguards.
func TestLLInsideNodesAndSimpleBetween(t *testing.T) {
	for _, row := range []struct {
		name   string
		change func(*Config)
		want   verify.Verdict
	}{
		{"as shipped", nil, verify.Pass},
		{"across a flag wrap", func(c *Config) { c.Collective.FirstStep, c.Collective.Launches = 1<<32-2, 3 }, verify.Pass},
		{"no flush for Simple", func(c *Config) { c.Policy.NetFlush = netFlushNone }, verify.WrongData},
		{"no clean-up for LL", func(c *Config) { c.Collective.FirstStep, c.Policy.LLCleanup = 1<<32-1, toggleOff }, verify.WrongData},
	} {
		c := job{arch: "gfx942", nodes: 2, ranks: 4, op: AllToAll, size: 4 * 1000, change: row.change}.build(t)
		for _, scale := range []Scale{Reduced, Full} {
			if got := searched(t, c, scale); got.Verdict != row.want {
				t.Errorf("%s, %s: %s: %+v", row.name, scale, got.Verdict, got.Failure)
			}
		}
	}
	text := fmt.Sprint(job{arch: "gfx942", nodes: 2, ranks: 4, op: AllToAll, size: 4096}.build(t).Listing())
	for _, want := range []string{"load(fifo[0->1] bytes 0:256, nt) until flags", "for load(tail[0->2], system)"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
}

func TestWhoFlushesTheHDP(t *testing.T) {
	variable := Env{"RCCL_NET_HDP_FLUSH": "1"}
	for _, row := range []struct {
		job
		sender, proxy bool
	}{
		{job{arch: "gfx942"}, false, false},
		{job{arch: "gfx942", env: variable}, false, true},
		{job{arch: "gfx942", change: func(c *Config) { c.Policy.HDPFlush = toggleOn }}, true, true},
		{job{arch: "gfx1201"}, true, false},
		{job{arch: "gfx1250", env: variable}, true, true},
		{job{arch: "gfx1201", env: variable, change: func(c *Config) { c.Policy.HDPFlush = toggleOff }}, false, false},
	} {
		row.nodes, row.ranks, row.pcie, row.size = 2, 4, true, 1<<30
		c, byProxy := row.build(t), map[bool]bool{}
		for _, g := range c.instantiate(c.reducedShape(), script.ShortCuts{}).groups {
			for _, in := range g.Emit(0, nil) {
				byProxy[g.Proxy] = byProxy[g.Proxy] || kinds[in.Kind] == gpu.HDPFlush
			}
		}
		if byProxy[false] != row.sender || byProxy[true] != row.proxy {
			t.Errorf("%+v: the sender flushes: %t; the proxy: %t", row, byProxy[false], byProxy[true])
		}
	}
}
