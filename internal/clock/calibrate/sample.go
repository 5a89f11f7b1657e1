// Package calibrate fits a topology's timing to measured collectives.
package calibrate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/collsim/collsim/internal/clock/timing"
	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/input/topo"
	"github.com/collsim/collsim/internal/job/runner"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
	"github.com/collsim/collsim/sim/proto"
)

// Sample is one measured time. A protocol or algorithm of auto is left to RCCL's tuner.
type Sample struct {
	// Table names the log or the table that it comes from.
	Table     string
	Op        proto.Op
	Protocol  proto.Protocol
	Algorithm proto.Algorithm
	DType     num.DType
	// Ranks counts those of all Nodes.
	Nodes, Ranks int
	// Bytes is the size column of rccl-tests.
	Bytes   int64
	Launch  script.LaunchMode
	InPlace bool
	US      float64
	// Weight is its say in the fit; 0 means 1.
	Weight float64
}

// Errors sums up relative errors, as fractions of the measured times.
type Errors struct{ Median, P90 float64 }

// ErrorsOf compares estimates with the samples that they stand for.
func ErrorsOf(samples []Sample, estimates []float64) Errors {
	if len(samples) == 0 {
		return Errors{}
	}
	errs := make([]float64, len(samples))
	for i, s := range samples {
		errs[i] = math.Abs(estimates[i]/s.US - 1)
	}
	slices.Sort(errs)
	return Errors{stat.Quantile(0.5, stat.Empirical, errs, nil), stat.Quantile(0.9, stat.Empirical, errs, nil)}
}

// A bench is samples laid out on a topology, ready to be timed with any parameters.
type bench struct {
	samples     []Sample
	collectives []*proto.Collective
	node        timing.Node
	workers     int
}

func newBench(t *topo.Topology, samples []Sample, workers int) (*bench, error) {
	b := &bench{samples: samples, workers: cmp.Or(max(workers, 0), runtime.GOMAXPROCS(0))}
	for _, s := range samples {
		if !(s.US > 0) || math.IsInf(s.US, 0) {
			return nil, fmt.Errorf("%s: the time for %d bytes is %g, but must be positive", s.Table, s.Bytes, s.US)
		}
		cluster, err := topo.Deal(slices.Repeat([]*topo.Topology{t}, max(s.Nodes, 1)), s.Ranks, 0)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Table, err)
		}
		cfg := proto.DefaultConfig()
		p := &cfg.Collective
		p.Op, p.Protocol, p.Algorithm, p.DType = s.Op, s.Protocol, s.Algorithm, s.DType
		p.Size, p.LaunchMode, p.InPlace = proto.Size(s.Bytes), s.Launch, s.InPlace
		c, err := proto.New(cfg, cluster.GPUs, gpu.Assumptions{})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Table, err)
		}
		if b.collectives = append(b.collectives, c); len(b.collectives) == 1 {
			b.node = cluster.Timed()[0]
		}
	}
	return b, nil
}

// time estimates the samples that are wanted, in microseconds, and leaves 0 for the others.
func (b *bench) time(ctx context.Context, p timing.Params, wanted func(sample int) bool) ([]float64, error) {
	node, times := b.node, make([]float64, len(b.samples))
	node.Params = p
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(b.workers)
	for i, c := range b.collectives {
		if wanted != nil && !wanted(i) {
			continue
		}
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			l, err := runner.Estimate(ctx, c, slices.Repeat([]timing.Node{node}, max(b.samples[i].Nodes, 1)))
			if err == nil {
				times[i] = l.US
			}
			return err
		})
	}
	return times, group.Wait()
}

// Estimate returns a topology's time for each sample, in microseconds.
func Estimate(ctx context.Context, t *topo.Topology, samples []Sample, workers int) ([]float64, error) {
	b, err := newBench(t, samples, workers)
	if err != nil {
		return nil, err
	}
	return b.time(ctx, t.Timing, nil)
}
