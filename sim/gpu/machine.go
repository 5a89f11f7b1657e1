package gpu

import (
	"slices"

	"github.com/collsim/collsim/internal/check/proof"
	"github.com/collsim/collsim/internal/check/trace"
	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/sim/engine"
)

// Options change how a machine runs a program.
type Options struct {
	// Literal turns off every reduction: each issue, post, turn of a spin and eviction is a step of its own.
	Literal bool
	// Sequential makes memory sequentially consistent: no caches, no HDP, no tearing within a line, and each access
	// done before the next. SDMA engines and NICs still work in the background.
	Sequential bool
}

// Machine runs a program one chosen step at a time. It is an engine.System, and remembers every state of every wave,
// so it suits small programs.
type Machine struct {
	sys     *proof.System
	journal trace.Journal
	opening []trace.Event // what host threads do before the first step
	loops   loops
}

// NewMachine returns a machine at the start of a program.
func NewMachine(p *Program, opts Options) *Machine {
	m := &Machine{sys: proof.Unbegun(machine.NewLayout(p), machine.Options{Literal: opts.Literal, Sequential: opts.Sequential})}
	m.journal.Machine = m.sys.Machine
	m.loops.init(m.sys.Machine)
	m.sys.Observe(&m.journal, &m.loops)
	m.sys.Begin()
	m.sys.Push()
	m.opening, m.journal.Events, m.journal.Paused = m.journal.Events, nil, true
	return m
}

// Steps appends the enabled steps, evictions aside.
func (m *Machine) Steps(to []engine.Step) []engine.Step {
	all := m.sys.Steps(to)
	m.loops.mark(all[len(to):])
	return all
}

// Some appends the enabled steps.
//
// Deprecated: Use Steps.
func (m *Machine) Some(to []engine.Step) []engine.Step { return m.Steps(to) }

// Options appends the evictions that matter now.
func (m *Machine) Options(to []engine.Step) []engine.Step { return m.sys.Options(to) }

// Ample appends a persistent set of steps, and reports whether that is all of them.
func (m *Machine) Ample(to []engine.Step) ([]engine.Step, bool) { return m.sys.Ample(to) }

// Apply takes a step, which must be enabled.
func (m *Machine) Apply(id engine.ID) { m.sys.Apply(id) }

// Status is how the run stands.
func (m *Machine) Status() engine.Status { return m.sys.Status() }

// Observed returns the last value of each of Program.Observe.
func (m *Machine) Observed() []int64 { return slices.Clone(m.sys.Observed()) }

// Hash fingerprints the state.
func (m *Machine) Hash() digest.Sum { return m.sys.Hash() }

// Push saves the state on a stack.
func (m *Machine) Push() { m.sys.Push() }

// Rewind returns to the state on top of the stack.
func (m *Machine) Rewind() {
	m.sys.Rewind()
	m.loops.forget()
}

// Pop forgets the state on top of the stack.
func (m *Machine) Pop() { m.sys.Pop() }

// Survey brings what the reduction knows of the program up to date.
func (m *Machine) Survey() { m.sys.Survey() }

// Learned reports whether the machine has met anything new since the last Survey.
func (m *Machine) Learned() bool { return m.sys.Learned() }

// SkipPrivateCaching makes searches leave the caches out for lines on which they cannot matter.
// The machine must be at the start of its program, and from then on be used for exhaustive searches alone.
func (m *Machine) SkipPrivateCaching(on bool) { m.sys.SkipPrivateCaching(on) }

// Work counts the effort spent so far.
func (m *Machine) Work() int64 { return m.sys.Work() }

// Bytes estimates the memory in use.
func (m *Machine) Bytes() int64 { return m.sys.Bytes() }

// Restart goes back to the start of the program, keeping what the machine has learned. Nothing may be pushed.
// With record set, it keeps the Events of the run that follows.
func (m *Machine) Restart(record bool) {
	m.Rewind()
	m.journal = trace.Journal{Machine: m.sys.Machine, Events: slices.Clone(m.opening), Paused: !record}
}

// Events returns what has happened, since a Restart that asked for a record.
func (m *Machine) Events() []trace.Event { return m.journal.Events }

// StopRecording ends the record.
func (m *Machine) StopRecording() { m.journal.Paused = true }

// Fault says why the run failed, or what ran into a limit.
func (m *Machine) Fault() trace.Fault { return trace.Names{Layout: m.sys.Layout}.Fault(m.sys.Fault()) }

// Waiters lists the unfinished waves of a run that is stuck.
func (m *Machine) Waiters() []trace.Waiter { return m.journal.Waiters(m.sys.Writers()) }
