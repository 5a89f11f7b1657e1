// Package published holds the rccl-tests results to which the built-in topologies are fitted, and the figures from
// which those fits start. README.md says who published each table.
package published

import (
	"bytes"
	"embed"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/clock/calibrate"
	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/input/topo"
	"github.com/collsim/collsim/sim/proto"
)

//go:embed measured.csv *.yaml
var files embed.FS

// Start returns a topology as it was before any fit.
func Start(name string) (*topo.Topology, error) {
	data, err := files.ReadFile(name + ".yaml")
	if err != nil {
		return nil, err
	}
	return topo.Parse(name+".yaml", data)
}

// Group is a set of rows that has a target for its errors.
type Group struct {
	Name   string
	Target calibrate.Errors
	Has    func(calibrate.Sample) bool
}

// Groups lists the rows on which accuracy is judged.
func Groups() []Group {
	tight, loose := calibrate.Errors{Median: 0.10, P90: 0.25}, calibrate.Errors{Median: 0.20, P90: 0.50}
	return []Group{
		{"Forced protocol", tight, func(s calibrate.Sample) bool { return s.Protocol != proto.ProtocolAuto }},
		{"One node, from 64 MiB", tight, func(s calibrate.Sample) bool { return s.Nodes == 1 && s.Bytes >= 64<<20 }},
		{"Several nodes, from 4 KiB", loose, func(s calibrate.Sample) bool { return s.Nodes > 1 && s.Bytes >= 4<<10 }},
	}
}

// Samples returns the rows of an architecture that its ring, tree and point-to-point kernels can explain.
func Samples(arch string) ([]calibrate.Sample, error) {
	data, err := files.ReadFile("measured.csv")
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil {
		return nil, err
	}
	var samples []calibrate.Sample
	for i, row := range rows[1:] {
		field := func(name string) string { return row[slices.Index(rows[0], name)] }
		s, err := parse(field)
		if err != nil {
			return nil, fmt.Errorf("measured.csv:%d: %w", i+2, err)
		}
		if field("arch") == arch && !otherKernels(arch, s) {
			samples = append(samples, s)
		}
	}
	return samples, nil
}

// otherKernels reports whether RCCL seems to have run MSCCL or, in a graph, MSCCL++.
func otherKernels(arch string, s calibrate.Sample) bool {
	return arch == "gfx942" && s.Nodes == 1 && s.Op == proto.AllReduce && s.Bytes <= 16<<20 &&
		(s.Bytes >= 1<<10 || s.Launch == script.Graph)
}

func parse(field func(string) string) (calibrate.Sample, error) {
	var errs []error
	number := func(name string) float64 {
		x, err := strconv.ParseFloat(field(name), 64)
		errs = append(errs, err)
		return x
	}
	index := func(names []string, name string) int {
		i := slices.Index(names, strings.ToLower(name))
		if i < 0 {
			errs = append(errs, fmt.Errorf("unknown name %q", name))
		}
		return i
	}
	notes := map[string]string{"algo": "auto"}
	for note := range strings.SplitSeq(field("notes"), ";") {
		key, value, _ := strings.Cut(note, "=")
		notes[key] = value
	}
	s := calibrate.Sample{
		Table: field("source_id"), Nodes: int(number("nodes")), Ranks: int(number("ranks")),
		Bytes: int64(number("bytes")), US: number("time_us"),
		Weight: map[string]float64{"A": 1, "B": 0.5, "C": 0.1}[notes["tier"]],
	}
	s.Op = proto.Op(index(s.Op.Names(), strings.ReplaceAll(field("collective"), "_", "")))
	s.Protocol = proto.Protocol(index(s.Protocol.Names(), field("protocol")))
	s.Algorithm = proto.Algorithm(index(s.Algorithm.Names(), notes["algo"]))
	s.Launch = script.LaunchMode(index(s.Launch.Names(), notes["launch"]))
	return s, errors.Join(errs...)
}
