package published

import (
	"context"
	"slices"
	"testing"

	"github.com/collsim/collsim/internal/clock/calibrate"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/topo"
	"github.com/collsim/collsim/internal/job/runner"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/proto"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// misses lists the groups in which a topology falls short of the target.
func misses(t *testing.T, node *topo.Topology) (names []string) {
	for _, g := range Groups() {
		rows := slices.DeleteFunc(must(Samples(node.Arch)), func(s calibrate.Sample) bool { return !g.Has(s) })
		got := calibrate.ErrorsOf(rows, must(calibrate.Estimate(t.Context(), node, rows, 0)))
		if t.Logf("%s, %s: %+v", node.Name, g.Name, got); got.Median > g.Target.Median || got.P90 > g.Target.P90 {
			names = append(names, g.Name)
		}
	}
	return names
}

func TestBuiltInTopologiesMeetTheTargets(t *testing.T) {
	for _, name := range []string{"mi300x", "mi355x"} {
		if missed := misses(t, must(topo.Find(diag.Pos{}, name))); missed != nil {
			t.Errorf("%s misses the target for %q: run make calibrate", name, missed)
		}
	}
	if misses(t, must(Start("mi355x"))) == nil {
		t.Error("the targets are met without any fit")
	}
}

func estimate(name string, nodes int, change func(*proto.Config)) *runner.Latency {
	cluster := must(topo.Deal(slices.Repeat([]*topo.Topology{must(topo.Find(diag.Pos{}, name))}, nodes), 0, 0))
	cfg := proto.DefaultConfig()
	change(&cfg)
	return must(runner.Estimate(context.Background(), must(proto.New(cfg, cluster.GPUs, gpu.Assumptions{})), cluster.Timed()))
}

func TestOnlyWhatWasMeasuredIsCalibrated(t *testing.T) {
	for _, row := range []struct {
		topology  string
		nodes     int
		protocol  proto.Protocol
		transport proto.Transport
		want      bool
	}{
		{"mi300x", 1, proto.Simple, proto.TransportP2P, true},
		{"mi355x", 1, proto.LL, proto.TransportP2P, true},
		{"mi355x", 2, proto.LL128, proto.TransportP2P, true},
		{"mi355x", 1, proto.LL128, proto.TransportP2P, false},
		{"mi355x", 1, proto.GIN, proto.TransportP2P, false},
		{"mi300x", 1, proto.Simple, proto.TransportSHM, false},
		{"mi300x-pcie", 1, proto.Simple, proto.TransportP2P, false},
		{"mi455x", 2, proto.Simple, proto.TransportP2P, false},
		{"r9700", 1, proto.LL, proto.TransportP2P, false},
	} {
		got := estimate(row.topology, row.nodes, func(c *proto.Config) {
			c.Collective.Protocol, c.Collective.Transport = row.protocol, row.transport
		})
		if got.Calibrated != row.want {
			t.Errorf("%+v: calibrated is %t", row, got.Calibrated)
		}
	}
}
