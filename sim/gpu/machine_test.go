package gpu_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/gpu"
)

// ops is straight-line code. It fails at its end if it has loaded a 0.
type ops []gpu.Op

func (o ops) Next(state string) (gpu.Op, string) {
	s := []byte{0, 1}
	switch copy(s, state); {
	case int(s[0]) < len(o):
		op := o[s[0]]
		op.Site = int(s[0])
		return op, string([]byte{s[0] + 1, s[1]})
	case s[1] == 0:
		return gpu.Op{Kind: gpu.Fail, Text: "stale data"}, state
	}
	return gpu.Op{Kind: gpu.End, Observed: []gpu.Observation{{Value: int64(s[1])}}[:min(1, s[1]-1)]}, state
}

func (ops) Deliver(state string, _ int, data []byte) string { return state[:1] + string(data[:1]) }
func (ops) Source(int) gpu.Source                           { return gpu.Source{Pos: "test"} }

// message has gpu0 send 42 to gpu1, with a flag, unless the writer is cut short.
func message(writer func(data, wait, flag gpu.Op) ops) *gpu.Machine {
	arch, _ := gpu.FindArch("gfx942")
	p := &gpu.Program{GPUs: []gpu.Device{{Arch: arch, XCDs: 8}, {Arch: arch, XCDs: 8}}, Observe: []string{"got"}}
	store := func(name string, value byte) gpu.Op {
		at := p.Alloc(gpu.Buffer{Name: name, Home: gpu.Place{Index: 1}, Kind: gpu.Uncached, Size: 4})
		return gpu.Op{Kind: gpu.Store, Scope: gpu.System, Spans: []gpu.Span{{Addr: at, Len: 4}}, Data: []byte{value, 0, 0, 0}}
	}
	data, flag, wait := store("data", 42), store("flag", 1), gpu.Op{Kind: gpu.Wait}
	poll := flag
	poll.Kind, poll.Flags = gpu.Load, []bool{true, true, true, true}
	for g, code := range []ops{writer(data, wait, flag), {poll, wait, {Kind: gpu.Load, Scope: gpu.System, Spans: data.Spans}, wait}} {
		p.Kernels = append(p.Kernels, gpu.Kernel{GPU: g, Blocks: []gpu.Block{{Waves: []gpu.Wave{{Code: code}}}}})
	}
	return gpu.NewMachine(p, gpu.Options{})
}

func fenced(data, wait, flag gpu.Op) ops { return ops{data, wait, flag} }
func racy(data, _, flag gpu.Op) ops      { return ops{data, flag} }
func silent(data, _, _ gpu.Op) ops       { return ops{data} }

func TestBothSearchesJudgeAMessage(t *testing.T) {
	for want, writer := range map[engine.Finding]func(data, wait, flag gpu.Op) ops{engine.Nothing: fenced, engine.Fails: racy, engine.Hangs: silent} {
		m, got := message(writer), map[int64]bool{}
		all := engine.Exhaustive{OnEnd: func() { got[m.Observed()[0]] = true }}.Run(t.Context(), m)
		some := engine.NewSampler(message(writer), 1).Run(t.Context(), 50, 0)
		if all.Finding != want || some.Finding != want || want == engine.Nothing && !maps.Equal(got, map[int64]bool{42: true}) {
			t.Errorf("exhaustive %+v with %v, sampled %+v, want finding %d", all, got, some, want)
		}
	}
}

func replayed(t *testing.T, m *gpu.Machine) *gpu.Machine {
	path := engine.Exhaustive{}.Run(t.Context(), m).Path
	if m.Restart(true); engine.Replay(m, path) != len(path) {
		t.Fatal("the path does not replay")
	}
	return m
}

func TestAFailureHasAFaultAndEvents(t *testing.T) {
	m := replayed(t, message(racy))
	if f := m.Fault(); m.Status() != engine.Failed || !f.InWave || f.GPU != 1 || f.Text != "stale data" {
		t.Errorf("status %d, fault %+v", m.Status(), f)
	}
	var reads []string
	for _, e := range m.Events() {
		if e.GPU == 1 && e.Value != "" {
			reads = append(reads, e.Place+" "+e.Value)
		}
	}
	if want := []string{"flag 1", "data 0"}; !slices.Equal(reads, want) {
		t.Errorf("gpu1 read %q, want %q", reads, want)
	}
}

func TestAHangHasWaiters(t *testing.T) {
	m := replayed(t, message(silent))
	for steps := m.Steps(nil); len(steps) > 0; steps = m.Steps(nil) {
		m.Apply(steps[0].ID)
	}
	if w := m.Waiters(); len(w) != 1 || !w[0].Spins || w[0].GPU != 1 || w[0].Place != "flag" || w[0].Value != "0" {
		t.Errorf("got %+v, want gpu1 spinning on a flag of 0", w)
	}
}

func TestErrandsDescribeSteps(t *testing.T) {
	type access struct {
		gpu, buffer, bytes int
		poll               bool
	}
	var got []access
	m := message(fenced)
	for steps := m.Steps(nil); len(steps) > 0; steps = m.Steps(nil) {
		if e := m.Errand(steps[0].ID); e.Bytes > 0 {
			got = append(got, access{e.GPU, e.Buffers[0], e.Bytes, e.Poll})
		}
		m.Apply(steps[0].ID)
	}
	if want := []access{{0, 0, 4, false}, {0, 1, 4, false}, {1, 1, 4, true}, {1, 0, 4, false}}; !slices.Equal(got, want) || m.Status() != engine.Finished {
		t.Errorf("got %v and status %d, want %v", got, m.Status(), want)
	}
}
