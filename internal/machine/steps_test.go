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
	var taken []machine.Step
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
				if h.steps = append(h.steps, s); !possible(m, enabled, s) {
					t.Fatalf("%s: after %d steps %+v holds, but is not enabled", name, n, s)
				}
			}
		}
		for _, s := range taken[max(0, len(taken)-8):] {
			if seed%2 == 1 && m.Holds(s) != possible(m, enabled, s) {
				t.Fatalf("%s: after %d steps Holds is wrong about %+v, which was taken", name, n, s)
			}
		}
		for i, s := range enabled {
			if slices.Contains(enabled[:i], s) {
				t.Fatalf("%s: after %d steps %+v is listed twice", name, n, s)
			}
			if found, ok := m.Find(m.ID(s)); !slices.Contains(h.steps, s) || !ok || found != s {
				t.Fatalf("%s: after %d steps %+v is lost; its name finds %+v, %t", name, n, s, found, ok)
			}
		}
		if wrong := misstated(m, enabled); wrong != "" {
			t.Fatalf("%s: after %d steps %s", name, n, wrong)
		}
		if len(enabled) == 0 {
			break
		}
		s := pick(r, m, enabled)
		h.steps = slices.DeleteFunc(h.steps, func(o machine.Step) bool { return o == s })
		if !applyAsForetold(m, s) {
			t.Fatalf("%s: after %d steps %+v does not do as foretold", name, n, s)
		}
		taken = append(taken, s)
	}
	return m
}

type lastRead struct{ data memory.Bytes }

func (l *lastRead) Observe(e *machine.Event) {
	if e.Kind == machine.Reads {
		l.data = *e.Data
	}
}

// applyAsForetold takes a step, and reports whether the machine knew what a load would read or an invalidate drop.
func applyAsForetold(m *machine.Machine, s machine.Step) bool {
	valid := func() (n int) {
		for line := range memory.Line(m.Lines()) {
			for _, c := range m.Memory.Copies(line) {
				if c.Valid {
					n++
				}
			}
		}
		return n
	}
	if s.Action == machine.Perform && m.Flight(s).Instr.Op.Kind == gpu.Load {
		var got lastRead
		want := m.Memory.Preview(&m.Flight(s).Instr.Pieces[s.Index].Access)
		m.Observe(&got)
		m.Apply(s)
		m.Observe()
		return got.data == want
	}
	if s.Action == machine.Issue {
		if in, _ := m.Next(s.Of); in.Op.Kind == gpu.Invalidate && in.Op.Path == gpu.Vector && !in.Loose() {
			drops, before := m.Invalidates(in.Wave.CU, in.Op.Scope), valid()
			m.Apply(s)
			return drops == (valid() < before)
		}
	}
	m.Apply(s)
	return true
}

// possible adds the steps that Steps leaves out: evictions, and the last write-backs while an HDP drains.
func possible(m *machine.Machine, enabled []machine.Step, s machine.Step) bool {
	if s.Action != machine.Evict && s.Action != machine.Flush {
		return slices.Contains(enabled, s)
	}
	c := m.Memory.Find(memory.Line(s.Index), memory.Cache(s.Of))
	return c != nil && (s.Action == machine.Evict || m.Over() && !c.Dirty.Empty())
}

// misstated compares the counts that the machine keeps with the rules as it states them to the reduction.
func misstated(m *machine.Machine, enabled []machine.Step) string {
	for h := range memory.HDP(len(m.Devices)) {
		ahead := map[memory.Line]bool{}
		for i, w := range m.Memory.Queued(h) {
			step := machine.Step{Action: machine.Drain, Of: int32(h), Index: memory.Ticket(w)}
			want := i == 0 || !m.HDPInOrder() && !ahead[w.Line]
			if ahead[w.Line] = true; slices.Contains(enabled, step) != want || m.Holds(step) != want {
				return fmt.Sprintf("write %d of HDP %d: want enabled %t", i, h, want)
			}
		}
	}
	flights := slices.Collect(m.Flights())
	for at, f := range flights {
		in := f.Instr
		for i := range in.Pieces {
			if f.Phase(i) >= machine.Posted {
				continue
			}
			p, bound, awaits := &in.Pieces[i], false, false
			for other, e := range flights {
				for j := range e.Instr.Pieces {
					q := &e.Instr.Pieces[j]
					bound = bound || other < at && e.Instr.Queue == in.Queue && m.Order(in, e.Instr).Binds(p, q, e.Phase(j))
					awaits = awaits || e.Phase(j) == machine.Posted && in.AwaitsLanding(p, e.Instr, q)
				}
			}
			free, plain := slices.Contains(enabled, f.PieceStep(i)), p.Via == memory.NoHDP && !in.Copies() && !in.Marker()
			if bound != f.Blocked(i) || (plain || free) && free == (bound || awaits) {
				return fmt.Sprintf("piece %d of %+v: bound %t, awaits a landing %t, but blocked %t, enabled %t", i, in.Op, bound, awaits, f.Blocked(i), free)
			}
		}
	}
	return ""
}

func eachProgram(t *testing.T, programs uint64, test func(name string, p *gpu.Program, opts machine.Options, seed uint64)) {
	for seed := range programs {
		c := litmus.Racy(seed)
		p, err := c.Build()
		if err != nil {
			t.Fatal(err)
		}
		test(fmt.Sprintf("seed %d\n%s", seed, c), p, machine.Options{Literal: seed%3 == 0}, seed)
	}
	// Random programs seldom leave an instruction half done behind a gate.
	for setup, code := range map[string]string{
		"gfx950 xy=gpu1:uc": "000: store(x[31:33], 1); store(x, 2); load(y, agent); load(x[32]) | 000: store(x[32], 3) | 001: load(z); writeback(agent)",
		"gfx942 y=host":     "host: nic_write(x[31:33], y[0:2], relaxed); nic_wait(); nic_read(x[0]); nic_wait() | host: store(x, 1); hdp_flush(0); load(z)",
		"gfx1250":           "000: store(x, 1); load(x); load(x, cluster) | 010: load(x); store(x[1], 2); load(x, cluster) | 100: store(x[2], 3); load(x)",
	} {
		for seed := range programs / 5 {
			test(setup, litmus.Build(t, setup, code), machine.Options{Literal: true}, seed)
		}
	}
}

func TestNoEnabledStepIsLost(t *testing.T) {
	eachProgram(t, 300, func(name string, p *gpu.Program, opts machine.Options, seed uint64) {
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
	eachProgram(t, 60, func(name string, p *gpu.Program, opts machine.Options, seed uint64) {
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
