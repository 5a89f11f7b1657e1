package calibrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/collsim/collsim/internal/clock/timing"
	"github.com/collsim/collsim/internal/input/topo"
)

// Report says what a fit did.
type Report struct {
	Samples       int
	Before, After Errors
	// Changes lists the parameters that were fitted. The data says too little of the others.
	Changes []Change
}

// Change is one fitted parameter, by its key under timing.
type Change struct {
	Key           string
	Before, After float64
}

const (
	mostRounds = 4
	probe      = 0.1  // the step in a logarithm that measures a slope
	noise      = 0.05 // errors well above this count in proportion, and not squared
	// leastSlope is the share of some sample's time that a parameter must account for, to be fitted.
	leastSlope = 0.02
	// leastGain is the share of the loss that a round must remove, to earn another.
	leastGain = 0.03
)

// A knob is a parameter that may be fitted. The fit moves its logarithm.
type knob struct {
	field  int // of timing.Params
	key    string
	spread float64 // of the prior
	most   float64
	// network says that only runs on several nodes depend on it.
	network bool
}

// knobs reads the fit tags of timing.Params.
func knobs() []knob {
	var all []knob
	for i, f := range reflect.VisibleFields(reflect.TypeFor[timing.Params]()) {
		text, scope, _ := strings.Cut(f.Tag.Get("fit"), ",")
		if spread, err := strconv.ParseFloat(text, 64); err == nil {
			k := knob{field: i, key: f.Tag.Get("key"), spread: spread, most: 1e6, network: scope == "network"}
			if strings.HasSuffix(k.key, "_efficiency") {
				k.most = 1
			}
			all = append(all, k)
		}
	}
	return all
}

func (k knob) of(p *timing.Params) *float64 {
	return reflect.ValueOf(p).Elem().Field(k.field).Addr().Interface().(*float64)
}

// A fit is the state of the search: x holds the logarithm of each knob over its first value.
type fit struct {
	*bench
	start  timing.Params
	knobs  []knob
	x      []float64
	times  []float64
	slopes [][]float64 // of the logarithm of each time, by knob and sample
}

// Fit returns a copy of a topology whose timing matches the samples. The result does not depend on workers.
//
// Each round measures how every estimate depends on every parameter, minimises a robust loss on that local model,
// and keeps the step if the simulator confirms it. A prior holds parameters near their first values.
func Fit(ctx context.Context, t *topo.Topology, samples []Sample, workers int) (*topo.Topology, Report, error) {
	if len(samples) == 0 {
		return nil, Report{}, errors.New("there are no measurements to fit")
	}
	b, err := newBench(t, samples, workers)
	if err != nil {
		return nil, Report{}, err
	}
	f := &fit{bench: b, start: t.Timing, knobs: knobs()}
	f.x, f.slopes = make([]float64, len(f.knobs)), make([][]float64, len(f.knobs))
	if f.times, err = b.time(ctx, f.start, nil); err != nil {
		return nil, Report{}, err
	}
	report := Report{Samples: len(samples), Before: ErrorsOf(samples, f.times)}
	for round, gain := 0, 1.0; round < mostRounds && gain > leastGain; round++ {
		if err = f.measureSlopes(ctx); err == nil {
			gain, err = f.step(ctx)
		}
		if err != nil {
			return nil, Report{}, err
		}
	}
	report.After = ErrorsOf(samples, f.times)

	fitted := *t
	fitted.Timing, fitted.Calibrated = f.params(f.x), slices.Clone(t.Calibrated)
	for j, k := range f.knobs {
		if f.x[j] != 0 {
			c := Change{k.key, *k.of(&f.start), *k.of(&fitted.Timing)}
			report.Changes = append(report.Changes, c)
			fitted.SetNote("timing."+k.key, fittedNote(c.Before, t.Note("timing."+k.key)))
		}
	}
	for _, c := range b.collectives {
		if regime, ok := c.Regime(); ok {
			fitted.Calibrated = append(fitted.Calibrated, regime)
		}
	}
	slices.Sort(fitted.Calibrated)
	fitted.Calibrated = slices.Compact(fitted.Calibrated)
	fitted.SetNote("timing", fmt.Sprintf("fitted to %d measured times", len(samples)))
	return &fitted, report, nil
}

func fittedNote(before float64, source string) string {
	if source == "" || strings.HasPrefix(source, "fitted") {
		return fmt.Sprintf("fitted, from %g", before)
	}
	return fmt.Sprintf("fitted, from %g (%s)", before, source)
}

// params rounds what it changes to four digits, so that a topology file holds exactly what was timed.
func (f *fit) params(x []float64) timing.Params {
	p := f.start
	for j, k := range f.knobs {
		if v := k.of(&p); x[j] != 0 {
			*v, _ = strconv.ParseFloat(fmt.Sprintf("%.4g", min(max(*v*math.Exp(x[j]), 1e-3), k.most)), 64)
		}
	}
	return p
}

// measureSlopes skips the pairs of knob and sample that showed no dependence in the last round.
func (f *fit) measureSlopes(ctx context.Context) error {
	for j, k := range f.knobs {
		last, p := f.slopes[j], f.params(f.x)
		*k.of(&p) *= math.Exp(-probe)
		*k.of(&p) = max(*k.of(&p), 1e-3)
		times, err := f.time(ctx, p, func(i int) bool {
			return (!k.network || f.samples[i].Nodes > 1) && (last == nil || math.Abs(last[i]) > leastSlope/10)
		})
		if err != nil {
			return err
		}
		f.slopes[j] = make([]float64, len(times))
		for i, t := range times {
			if t > 0 {
				f.slopes[j][i] = math.Log(f.times[i]/t) / probe
			}
		}
		if f.x[j] == 0 && floats.Norm(f.slopes[j], math.Inf(1)) < leastSlope {
			clear(f.slopes[j])
		}
	}
	return nil
}

// loss is a pseudo-Huber loss on the logarithms of the times, plus the prior. It adds the prior's gradient to grad,
// and puts the derivative by each logarithm in pull, if they are given.
func (f *fit) loss(x, times, grad, pull []float64) float64 {
	sum := 0.0
	for i, s := range f.samples {
		weight, r := cmp.Or(s.Weight, 1), math.Log(times[i]/s.US)/noise
		root := math.Hypot(1, r)
		if sum += weight * (root - 1); pull != nil {
			pull[i] = weight * r / root / noise
		}
	}
	for j, k := range f.knobs {
		z := x[j] / k.spread
		if sum += z * z / 2; grad != nil {
			grad[j] += z / k.spread
		}
	}
	return sum
}

// predict is the loss on the local model. A time is a sum of latencies and of inverse rates along its critical path,
// so each knob scales its own share of it. That holds much further than a tangent would.
func (f *fit) predict(x, grad []float64) float64 {
	n := len(f.samples)
	times, pull := slices.Clone(f.times), make([]float64, n)
	scale := func(j int, slope float64) float64 { return math.Exp(math.Copysign(1, slope) * (x[j] - f.x[j])) }
	for i := range times {
		total, shares := 0.0, 0.0
		for j := range f.knobs {
			if s := f.slopes[j][i]; s != 0 {
				total, shares = total+math.Abs(s)*scale(j, s), shares+math.Abs(s)
			}
		}
		times[i] *= (total + max(1-shares, 0)) / max(shares, 1)
		pull[i] = total + max(1-shares, 0)
	}
	sums := slices.Clone(pull)
	clear(grad)
	loss := f.loss(x, times, grad, pull)
	for j := range grad {
		for i, s := range f.slopes[j] {
			if s != 0 {
				grad[j] += pull[i] * s * scale(j, s) / sums[i]
			}
		}
	}
	return loss
}

// step moves towards the local model's minimum, and returns the share of the loss that this removed.
func (f *fit) step(ctx context.Context) (float64, error) {
	best, err := optimize.Minimize(optimize.Problem{
		Func: func(x []float64) float64 { return f.predict(x, nil) },
		Grad: func(grad, x []float64) { f.predict(x, grad) },
	}, f.x, &optimize.Settings{MajorIterations: 200, GradientThreshold: 1e-3}, &optimize.BFGS{})
	if best == nil { // a line search that stalls near the minimum still gives its best point
		return 0, err
	}
	before := f.loss(f.x, f.times, nil, nil)
	for _, share := range []float64{1, 0.5, 0.2} {
		x := slices.Clone(f.x)
		for j, k := range f.knobs {
			x[j] = min(x[j]+share*(best.X[j]-x[j]), max(math.Log(k.most / *k.of(&f.start)), 0))
		}
		times, err := f.time(ctx, f.params(x), nil)
		if err != nil {
			return 0, err
		}
		if after := f.loss(x, times, nil, nil); after < before {
			f.x, f.times = x, times
			return 1 - after/before, nil
		}
	}
	return 0, nil
}
