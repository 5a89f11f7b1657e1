// Refit fits the built-in topologies to the published measurements, and rewrites them and the figures in
// docs/latency.md. Run it from the repository's root, by `make calibrate`.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/bits"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/clock/calibrate"
	"github.com/collsim/collsim/internal/clock/calibrate/published"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/topo"
)

// A table is one published run, with the estimates of the fit and of a fit that did not see it.
type table struct {
	topology        string
	samples         []calibrate.Sample
	fitted, leftOut []float64
}

func main() {
	quick := flag.Bool("quick", false, "rewrite only the topologies, without the fits that leave a table out")
	flag.Parse()
	if err := run(context.Background(), *quick); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, quick bool) error {
	var tables []table
	var last *topo.Topology
	// MI355X has the tables that force a protocol, so it goes first, and lends what it learns to the others.
	for _, name := range []string{"mi355x", "mi300x"} {
		start, err := published.Start(name)
		if err != nil {
			return err
		}
		borrow(start, last)
		samples, err := published.Samples(start.Arch)
		if err != nil {
			return err
		}
		if last, err = fit(ctx, start, samples, ""); err != nil {
			return err
		}
		if err := save(last); err != nil {
			return err
		}
		for _, rows := range byTable(samples) {
			if quick {
				break
			}
			t, err := judge(ctx, start, last, samples, rows)
			if err != nil {
				return err
			}
			tables = append(tables, t)
		}
	}
	for _, name := range []string{"mi300x-pcie", "mi455x", "r9700"} {
		t, err := topo.Find(diag.Pos{}, name)
		if err != nil {
			return err
		}
		borrow(t, last)
		if err := save(t); err != nil {
			return err
		}
	}
	if quick {
		return nil
	}
	if err := drawPlot("docs/latency.svg", tables); err != nil {
		return err
	}
	return rewritePage("docs/latency.md", tables)
}

// fit uses the powers of four from 256 B to 4 GiB, of all tables but one.
func fit(ctx context.Context, start *topo.Topology, samples []calibrate.Sample, without string) (*topo.Topology, error) {
	used := slices.DeleteFunc(slices.Clone(samples), func(s calibrate.Sample) bool {
		return s.Table == without || s.Bytes < 256 || s.Bytes > 4<<30 || bits.Len64(uint64(s.Bytes))%2 == 0
	})
	fitted, report, err := calibrate.Fit(ctx, start, used, 0)
	if err == nil {
		fmt.Printf("%s, %d rows, leaving out %q: median error %.1f%% before, %.1f%% after\n",
			start.Name, report.Samples, without, 100*report.Before.Median, 100*report.After.Median)
	}
	return fitted, err
}

func judge(ctx context.Context, start, fitted *topo.Topology, all, rows []calibrate.Sample) (table, error) {
	t := table{topology: start.Name, samples: rows}
	blind, err := fit(ctx, start, all, rows[0].Table)
	if err != nil {
		return t, err
	}
	if t.fitted, err = calibrate.Estimate(ctx, fitted, rows, 0); err != nil {
		return t, err
	}
	t.leftOut, err = calibrate.Estimate(ctx, blind, rows, 0)
	return t, err
}

func byTable(samples []calibrate.Sample) (tables [][]calibrate.Sample) {
	for i, s := range samples {
		if i == 0 || s.Table != samples[i-1].Table {
			tables = append(tables, nil)
		}
		tables[len(tables)-1] = append(tables[len(tables)-1], s)
	}
	return tables
}

// borrow replaces guesses about software with what was fitted on another topology. The rates of links and memory,
// and the latency of PCIe, which was fitted only between a GPU and its NIC, stay.
func borrow(t, from *topo.Topology) {
	if from == nil {
		return
	}
	own := []string{"timing.memory_gbps", "timing.xgmi_gbps", "timing.pcie_latency_ns"}
	if t.Name == "mi300x" { // where it is fitted again
		own = own[:2]
	}
	to := reflect.ValueOf(&t.Timing).Elem()
	for i := range to.NumField() {
		key := "timing." + to.Type().Field(i).Tag.Get("key")
		if strings.HasPrefix(t.Note(key), "guessed") && (strings.HasPrefix(from.Note(key), "fitted") || strings.HasPrefix(from.Note(key), "guessed: as on mi")) && !slices.Contains(own, key) {
			to.Field(i).Set(reflect.ValueOf(from.Timing).Field(i))
			t.SetNote(key, "guessed: as on "+from.Name)
		}
	}
}

func save(t *topo.Topology) error {
	return os.WriteFile("topologies/"+t.Name+".yaml", t.Encode(), 0o644)
}
