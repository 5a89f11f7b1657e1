package timing_test

import (
	"slices"
	"testing"

	"github.com/collsim/collsim/internal/clock/timing"
	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/input/topo"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/proto"
)

// spell sets an enum by its name.
func spell[E interface {
	~uint8
	Names() []string
}](e *E, name string) {
	*e = E(slices.Index((*e).Names(), name))
}

func timeRing(t *testing.T, node *topo.Topology, ranks int, cfg proto.Config) timing.Result {
	t.Helper()
	cluster, err := topo.Deal([]*topo.Topology{node}, ranks, 0)
	if err != nil {
		t.Fatal(err)
	}
	c, err := proto.New(cfg, cluster.GPUs, gpu.Assumptions{})
	if err != nil {
		t.Fatal(err)
	}
	terms, _ := c.Plans(script.ShortCuts{MergeChannels: true, ExtendLaunches: true})
	res, err := timing.Run(t.Context(), terms[0].Plan, cluster.Timed(), timing.Options{})
	if err != nil {
		t.Fatalf("%s, %d ranks, %+v: %v", node.Name, ranks, cfg.Collective, err)
	}
	return res
}

func builtins(t *testing.T) []*topo.Topology {
	t.Helper()
	nodes, err := topo.Builtins()
	if err != nil {
		t.Fatal(err)
	}
	return nodes
}

// The second launch crosses LL's flag wrap.
func TestEveryRingFinishesAndGrowsWithSize(t *testing.T) {
	for _, node := range builtins(t) {
		for _, protocol := range []string{"ll", "ll128", "simple"} {
			for _, ranks := range []int{2, 3, node.GPUs} {
				cfg := proto.DefaultConfig()
				spell(&cfg.Collective.Protocol, protocol)
				cfg.Collective.Launches, cfg.Collective.FirstStep, cfg.Collective.Size = 2, 1<<32-12, 4
				small := timeRing(t, node, ranks, cfg)
				cfg.Collective.Size = 64<<20 + 20
				if large := timeRing(t, node, ranks, cfg); large.Total <= small.Total {
					t.Errorf("%s, %s, %d ranks: 64 MiB takes %d ps and 4 bytes %d", node.Name, protocol, ranks, large.Total, small.Total)
				}
			}
		}
	}
}

// ROCm/rccl pull 1755 reports 2 to 18%.
func TestTheSystemFenceCostsAFewPercentOnMI300X(t *testing.T) {
	nodes := builtins(t)
	node := nodes[slices.IndexFunc(nodes, func(n *topo.Topology) bool { return n.Name == "mi300x" })]
	cfg := proto.DefaultConfig()
	cfg.Collective.Size = 8 << 20
	spell(&cfg.Collective.Protocol, "simple")
	spell(&cfg.Policy.PostSendFence, "cheap")
	cheap := timeRing(t, node, 8, cfg)
	spell(&cfg.Policy.PostSendFence, "system")
	system := timeRing(t, node, 8, cfg)
	if ratio := float64(system.Total) / float64(cheap.Total); ratio < 1.01 || ratio > 1.25 {
		t.Errorf("the system fence takes %.3f times as long as the cheap one", ratio)
	}
}
