package proto

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/diag"
)

func TestEnvSetsOnlyAuto(t *testing.T) {
	named := func(c *Config) {
		c.Collective.Transport, c.Collective.GDR = TransportP2P, toggleOn
		c.Policy = Policy{PostSendFence: fenceAgent, HDPFlush: toggleOff, NetFlush: netFlushWriteRead}
	}
	for _, row := range []struct {
		env  Env
		took func(*Collective) bool
	}{
		{Env{"NCCL_P2P_DISABLE": "1"}, func(c *Collective) bool { return c.params.Transport == TransportSHM && !c.noLocalTransport }},
		{Env{"NCCL_P2P_DISABLE": "1", "NCCL_SHM_DISABLE": "1"}, func(c *Collective) bool { return c.noLocalTransport }},
		{Env{"NCCL_NET_GDR_LEVEL": "0"}, func(c *Collective) bool { return !c.gdr() }},
		{Env{"RCCL_GFX9_CHEAP_FENCE_OFF": "1"}, func(c *Collective) bool { return c.policies[0].PostSendFence == fenceSystem }},
		{Env{"RCCL_CHEAP_POST_SEND_FENCE_OFF": "1", "RCCL_GFX9_CHEAP_FENCE_OFF": "2"},
			func(c *Collective) bool { return c.policies[0].PostSendFence == fenceSystem }},
		{Env{"RCCL_NET_HDP_FLUSH": "1"}, func(c *Collective) bool { return c.policies[0].HDPFlush == toggleOn }},
		{Env{"NCCL_GDR_FLUSH_DISABLE": "1"}, func(c *Collective) bool { return c.policies[0].NetFlush == netFlushNone }},
		{Env{"RCCL_GDR_FLUSH_GPU_MEM_NO_RELAXED_ORDERING": "0"}, func(c *Collective) bool { return c.policies[0].NetFlush == netFlushRead }},
	} {
		j := job{arch: "gfx942", nodes: 2, ranks: 4, size: 1 << 30}
		if row.took(j.build(t)) {
			t.Errorf("%v is the default", row.env)
		}
		if j.env = row.env; !row.took(j.build(t)) {
			t.Errorf("%v had no effect", row.env)
		}
		if j.change = named; row.took(j.build(t)) {
			t.Errorf("%v overruled the scenario", row.env)
		}
	}
}

func TestEnvShapesRingsAndFIFOs(t *testing.T) {
	c := job{arch: "gfx942", ranks: 4, size: 1 << 30, env: Env{"NCCL_RINGS": "0 2 1 3|3 1 2 0", "NCCL_BUFFSIZE": "1048576"}}.build(t)
	if len(c.rings) != 2 || !slices.Equal(c.rings[1].order, []int{3, 1, 2, 0}) || c.real.fifoBytes() != 1<<20 {
		t.Errorf("%d rings, the last %v, and a FIFO of %d B", len(c.rings), c.rings[len(c.rings)-1].order, c.real.fifoBytes())
	}
}

func TestProxysHDPFlushSparesPCIePeers(t *testing.T) {
	c := job{arch: "gfx942", ranks: 2, pcie: true, size: 1 << 20, env: Env{"RCCL_NET_HDP_FLUSH": "1"}}.build(t)
	if c.policies[0].HDPFlush != toggleOff || len(c.Warnings()) != 1 {
		t.Errorf("hdp_flush is %s, with the warnings %q", c.policies[0].HDPFlush, c.Warnings())
	}
}

func TestEnvWarnings(t *testing.T) {
	env := Env{"NCCL_PROTOS": "LL", "NCCL_CUMEM_ENABLE": "1", "RCCL_DDA_ENABLE": "0"}
	got := job{arch: "gfx942", ranks: 2, size: 4096, env: env}.build(t).Warnings()
	if len(got) != 2 || !strings.Contains(got[0], "memory.fifo") || !strings.HasSuffix(got[1], "NCCL_PROTO") {
		t.Errorf("the warnings are %q", got)
	}
}

func TestBadEnv(t *testing.T) {
	for name, values := range map[string][]string{
		"NCCL_PROTO":                {"", "^", "^LL,LL128,Simple", "gin", "gather:LL"},
		"NCCL_ALGO":                 {"star", "allreduce:"},
		"NCCL_MAX_NCHANNELS":        {"0", "many"},
		"NCCL_NTHREADS":             {"0", "many"},
		"NCCL_BUFFSIZE":             {"0", "1000", "99999999999999999999"},
		"NCCL_P2P_DISABLE":          {"yes"},
		"NCCL_NET_GDR_LEVEL":        {"near", "-1"},
		"NCCL_RINGS":                {"0", "0 0", "0 2", "0 1|"},
		"RCCL_GFX9_CHEAP_FENCE_OFF": {"off"},
	} {
		for _, value := range values {
			_, err := job{arch: "gfx942", ranks: 2, size: 4096, env: Env{name: value}}.try()
			if e := (*diag.Error)(nil); !errors.As(err, &e) || e.Key != "env."+name || e.Hint == "" {
				t.Errorf("%s=%q: got %v", name, value, err)
			}
		}
	}
}
