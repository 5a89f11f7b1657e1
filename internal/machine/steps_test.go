package machine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/collsim/collsim/internal/check/litmus"
	"github.com/collsim/collsim/internal/check/proof"
	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
	"github.com/collsim/collsim/internal/machine/run"
	"github.com/collsim/collsim/sim/engine"
)

type heard struct{ steps []machine.Step }

func (h *heard) Enabled(s machine.Step)              { h.steps = append(h.steps, s) }
func (*heard) Needed(*machine.Flight, *machine.Wave) {}

// pick returns one of the steps, or now and then an eviction.
func pick(r *rand.Rand, m *machine.Machine, steps []machine.Step) machine.Step {
	line := memory.Line(r.IntN(m.Lines()))
	if copies := m.Memory.Copies(line); len(copies) > 0 && r.IntN(4) == 0 {
		return machine.Eviction(copies[r.IntN(len(copies))].Cache, line)
	}
	return steps[r.IntN(len(steps))]
}

// walk takes random steps, and requires of each state that a listener knows just the steps that are enabled.
func walk(t *testing.T, name string, p *gpu.Program, opts machine.Options, seed uint64) *machine.Machine {
	t.Helper()
	r, m, h := rand.New(rand.NewPCG(seed, uint64(len(name)))), run.NewMachine(t.Context(), machine.NewLayout(p), opts), &heard{}
	m.Begin()
	m.Listen(h)
	for n := 0; n < 300 && m.Status() == engine.Running; n++ {
		if r.IntN(32) == 0 {
			h.steps = nil
			m.Listen(h)
		}
		enabled, known := m.Steps(nil), h.steps
		h.steps = nil
		for _, s := range known {
			// Choosers ask late, so some steps are disabled and enabled again unseen.
			if seed%2 == 0 && r.IntN(2) == 0 {
				h.steps = append(h.steps, s)
			} else if m.Holds(s) {
				if h.steps = append(h.steps, s); !slices.Contains(enabled, s) && s.Action != machine.Flush {
					t.Fatalf("%s: after %d steps %+v holds, but is not enabled", name, n, s)
				}
			}
		}
		for _, s := range enabled {
			if found, ok := m.Find(m.ID(s)); !slices.Contains(h.steps, s) || !ok || found != s {
				t.Fatalf("%s: after %d steps %+v is lost; its name finds %+v, %t", name, n, s, found, ok)
			}
		}
		if len(enabled) == 0 {
			break
		}
		s := pick(r, m, enabled)
		h.steps = slices.DeleteFunc(h.steps, func(o machine.Step) bool { return o == s })
		m.Apply(s)
	}
	return m
}

func eachRacy(t *testing.T, programs uint64, test func(name string, p *gpu.Program, opts machine.Options, seed uint64)) {
	for seed := range programs {
		c := litmus.Racy(seed)
		p, err := c.Build()
		if err != nil {
			t.Fatal(err)
		}
		test(fmt.Sprintf("seed %d\n%s", seed, c), p, machine.Options{Literal: seed%3 == 0}, seed)
	}
}

func TestNoEnabledStepIsLost(t *testing.T) {
	eachRacy(t, 300, func(name string, p *gpu.Program, opts machine.Options, seed uint64) {
		walk(t, name, p, opts, seed)
		p.Assume.StoreAck, p.Assume.HDPOrder = gpu.AckPosted, gpu.HDPAny
		walk(t, name, p, opts, seed+1)
	})
}

func TestRewindRestoresTheState(t *testing.T) {
	type view struct {
		hash  digest.Sum
		state string
	}
	eachRacy(t, 60, func(name string, p *gpu.Program, opts machine.Options, seed uint64) {
		r, m := rand.New(rand.NewPCG(seed, 1)), proof.New(machine.NewLayout(p), opts).Machine
		look := func() view {
			state := fmt.Append(nil, m.Status(), m.Over(), m.Observed())
			for _, s := range m.Steps(nil) {
				state = fmt.Append(state, m.ID(s))
			}
			for line := range memory.Line(m.Lines()) {
				state = append(state, m.Memory.Home(line)[:]...)
				for _, c := range m.Memory.Copies(line) {
					state = fmt.Append(state, c.Cache, c.Valid, c.Dirty)
				}
			}
			return view{m.Hash(), string(state)}
		}
		views, path := []view{look()}, []engine.ID{}
		for steps := m.Steps(nil); len(path) < 40 && len(steps) > 0 && m.Status() == engine.Running; steps = m.Steps(nil) {
			s := pick(r, m, steps)
			path = append(path, m.ID(s))
			m.Push()
			m.Apply(s)
			views = append(views, look())
		}
		for i, id := range slices.Backward(path) {
			if m.Rewind(); look() != views[i] {
				t.Fatalf("%s: the state before step %d is not restored", name, i)
			}
			s, ok := m.Find(id)
			if !ok {
				t.Fatalf("%s: step %d is gone", name, i)
			}
			if m.Apply(s); look() != views[i+1] {
				t.Fatalf("%s: step %d leads elsewhere the second time", name, i)
			}
			if s.Action != machine.Issue && s.Action != machine.Perform && views[i].hash == views[i+1].hash {
				t.Fatalf("%s: step %d (%+v) leaves the hash as it was", name, i, s)
			}
			m.Pop()
		}
	})
}
