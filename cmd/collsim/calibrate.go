package main

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/collsim/collsim/internal/atomicfile"
	"github.com/collsim/collsim/internal/clock/calibrate"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/rccltests"
	"github.com/collsim/collsim/internal/input/textfile"
	"github.com/collsim/collsim/internal/input/topo"
	"github.com/collsim/collsim/internal/report"
	"github.com/collsim/collsim/sim/proto"
)

func newCalibrate() *cobra.Command {
	var format formatFlag
	var jobs jobsFlag
	var given logFlags
	var topology, output string
	cmd := &cobra.Command{
		Use:   "calibrate LOG... --topology NAME -o FILE",
		Short: "Fit a topology's timing to the output of rccl-tests",
		Long: `Fit a topology's timing parameters to measurements, and write a topology file for scenarios to name.

A LOG is the text, CSV or JSON of rccl-tests; - is standard input.`,
		Example: `  collsim calibrate all_reduce.log all_gather.csv --topology mi300x -o ours.yaml
  collsim run allreduce --set topology=ours.yaml`,
		Args: withUsage(cobra.MinimumNArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if topology == "" || output == "" {
				return usageError(cmd, errors.New("calibrate needs --topology, the machine to start from, and -o, the file to write"))
			}
			start, err := readTopology(topology)
			if err := errors.Join(err, given.check(), checkOutputAgainst(output, args)); err != nil {
				return err
			}
			c := report.Calibration{Topology: start.Name, Output: output, Notes: start.Warnings}
			var samples []calibrate.Sample
			var errs []error
			for _, path := range args {
				more, err := given.read(cmd, path, start, &c)
				samples, errs = append(samples, more...), append(errs, err)
			}
			if err := errors.Join(errs...); err != nil {
				return err
			}
			fitted, fit, err := calibrate.Fit(cmd.Context(), start, samples, jobs.count())
			if err != nil {
				return err
			}
			if err := atomicfile.Write(output, fitted.Encode()); err != nil {
				return err
			}
			c.Report = fit
			return format.printer(cmd).Calibration(c)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&topology, "topology", "", "start from the built-in topology, or the YAML or RCCL XML file, with this `NAME`")
	flags.StringVarP(&output, "output", "o", "", "write the fitted topology to `FILE`")
	flags.StringVar(&given.op, "op", "", "the collective's `NAME`, where a log does not name it")
	flags.StringVar(&given.protocol, "protocol", "auto", "the protocol's `NAME`, where it was forced and a log does not say so")
	flags.Uint16Var(&given.ranks, "ranks", 0, "`N` GPUs took part, where a log does not tell")
	flags.Uint16Var(&given.nodes, "nodes", 0, "they were on `N` nodes, where a log does not tell (default: as few as hold them)")
	jobs.add(cmd)
	format.add(cmd)
	return cmd
}

func readTopology(name string) (*topo.Topology, error) {
	if !topo.IsPath(name) {
		return topo.Find(diag.Pos{File: "--topology"}, name)
	}
	data, err := textfile.Read(name)
	if err != nil {
		return nil, err
	}
	return topo.Parse(name, data)
}

// readLog reads a file, or stdin for "-".
func readLog(path string, stdin io.Reader) ([]byte, error) {
	if path == "-" {
		return textfile.ReadFrom(path, stdin)
	}
	return textfile.Read(path)
}

// logFlags fill in what a log does not say.
type logFlags struct {
	op, protocol string
	ranks, nodes uint16
}

func (f *logFlags) forced() int {
	return slices.Index(proto.ProtocolAuto.Names(), strings.ToLower(f.protocol))
}

func (f *logFlags) check() error {
	var errs []error
	if _, ok := rccltests.ParseOp(f.op); !ok && f.op != "" {
		errs = append(errs, diag.Unknown(diag.Pos{File: "--op"}, "collective", f.op, proto.AllReduce.Names()))
	}
	if f.forced() < 0 {
		errs = append(errs, diag.Unknown(diag.Pos{File: "--protocol"}, "protocol", f.protocol, proto.ProtocolAuto.Names()))
	}
	return errors.Join(errs...)
}

// read returns a log's samples, and adds to the report how the log was understood.
func (f *logFlags) read(cmd *cobra.Command, path string, t *topo.Topology, c *report.Calibration) ([]calibrate.Sample, error) {
	data, err := readLog(path, cmd.InOrStdin())
	if err != nil {
		return nil, err
	}
	log, err := rccltests.Parse(path, data)
	if err != nil {
		return nil, err
	}
	for _, text := range log.Skipped {
		c.Notes = append(c.Notes, path+": left out "+text)
	}
	var samples []calibrate.Sample
	for _, run := range log.Runs {
		if err := f.complete(&run, t); err != nil {
			return nil, err
		}
		if op, ok := rccltests.ParseOp(f.op); ok && op != run.Op || f.ranks > 0 && int(f.ranks) != run.Ranks || f.nodes > 0 && int(f.nodes) != run.Nodes {
			c.Notes = append(c.Notes, run.Pos.String()+": the log and the flags differ, and the log was followed")
		}
		// The two placements take nearly the same time, so the second would only double the work.
		if slices.ContainsFunc(run.Rows, func(r rccltests.Row) bool { return !r.InPlace }) {
			run.Rows = slices.DeleteFunc(run.Rows, func(r rccltests.Row) bool { return r.InPlace })
		}
		for i := range run.Rows {
			r := &run.Rows[i]
			r.Protocol = cmp.Or(r.Protocol, proto.Protocol(f.forced()))
			samples = append(samples, calibrate.Sample{
				Table: run.Pos.String(), Op: run.Op, Protocol: r.Protocol, Algorithm: r.Algorithm, DType: r.DType,
				Nodes: run.Nodes, Ranks: run.Ranks, Bytes: r.Bytes, Launch: run.Launch, US: r.US,
				InPlace: r.InPlace && run.Op != proto.AllToAll && run.Op != proto.SendRecv,
			})
		}
		c.Runs = append(c.Runs, run)
	}
	return samples, nil
}

// complete settles a run's collective and placement, and checks them against the topology.
func (f *logFlags) complete(run *rccltests.Run, t *topo.Topology) error {
	if op, ok := rccltests.ParseOp(f.op); ok && (run.Guessed || !run.HasOp) {
		run.Op, run.HasOp, run.Guessed = op, true, false
	}
	if !run.HasOp {
		return diag.Errorf(run.Pos, "the log does not tell which collective it timed").WithHint("name it with --op")
	}
	if run.Ranks = cmp.Or(run.Ranks, int(f.ranks)); run.Ranks == 0 {
		return diag.Errorf(run.Pos, "the log does not tell how many GPUs took part").WithHint("give their number with --ranks")
	}
	if run.Ranks == 1 {
		return diag.Errorf(run.Pos, "no usable rows: a run on one GPU sends nothing").WithHint("measure on two or more")
	}
	if run.Nodes == 0 || f.nodes > 0 && run.Ranks > run.Nodes*t.GPUs {
		run.Nodes = cmp.Or(int(f.nodes), (run.Ranks+t.GPUs-1)/t.GPUs)
	}
	_, err := topo.Deal(slices.Repeat([]*topo.Topology{t}, run.Nodes), run.Ranks, 0)
	if e := (*diag.Error)(nil); errors.As(err, &e) && e.Key != "" {
		return diag.Errorf(run.Pos, "%s", e.Cause).WithHint("check --topology, or give the number of nodes with --nodes")
	}
	return err
}
