package gpu

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/check/trace"
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/memmodel"
)

// errand is a step that has yet to be taken, with all that its time depends on.
type errand struct {
	Work  machine.Activity
	Who   string
	GPU   int // -1 for a host thread
	Cache int // the actor's L2
	// Level is how far it goes, and Buffers to whose homes: a copy's destination and then its source.
	Level   memmodel.Level
	Buffers []int
	Bytes   int
	Poll    bool
	// Describe is nil for the work of a GPU or its HDP.
	Describe func() string
}

// Errand says what an enabled step would do, for a chooser that goes by the clock.
//
// Deprecated: Package sim gives a scenario's latency.
func (m *Machine) Errand(id engine.ID) errand {
	step, _ := m.sys.Find(id)
	d, names := m.sys.Demand(step), trace.Names{Layout: m.sys.Layout}
	e := errand{Work: d.Activity, GPU: d.GPU, Level: d.Level, Bytes: d.Bytes}
	in := d.Instr
	switch {
	case d.Activity == machine.Draining:
		e.Who = fmt.Sprintf("gpu%d.hdp", d.GPU)
	case in == nil && d.GPU >= 0:
		e.Who = names.Stream(step.Of)
	case in != nil:
		e.Who, e.Cache, e.Describe = names.Wave(in.Wave), int(in.Wave.CU.L2), func() string { return names.Describe(in) }
		e.Poll = d.Activity == machine.Reading && (in.Polls() || m.sys.Spins(in))
	}
	switch {
	case d.Activity == machine.WritingBack && d.Level == memmodel.InL2:
		e.Buffers = slices.Collect(m.sys.DirtyBuffers(in.Wave.CU.L2))
	case d.Bytes > 0 && in.Copies():
		e.Buffers = []int{d.Buffer, d.Source}
	case d.Bytes > 0:
		e.Buffers = []int{d.Buffer}
	}
	return e
}
