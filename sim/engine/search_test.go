package engine

import (
	"slices"
	"testing"

	"github.com/collsim/collsim/internal/digest"
)

// maze is a system drawn as a graph. State 0 is the start.
type maze struct {
	steps, options map[int][]int
	status         map[int]Status
	// lazy makes Ample offer only the first step, which puts the others off for ever round a cycle.
	lazy  bool
	at    int
	stack []int
	work  int64
}

func offer(to []Step, targets []int, class Class) []Step {
	for _, target := range targets {
		to = append(to, Step{ID: ID{Part: int32(target)}, Class: class})
	}
	return to
}

func (m *maze) Steps(to []Step) []Step   { return offer(to, m.steps[m.at], Write) }
func (m *maze) Some(to []Step) []Step    { return m.Steps(to) }
func (m *maze) Options(to []Step) []Step { return offer(to, m.options[m.at], Optional) }
func (m *maze) Apply(id ID)              { m.at, m.work = int(id.Part), m.work+1 }
func (m *maze) Status() Status           { return m.status[m.at] }
func (m *maze) Hash() digest.Sum         { return digest.Sum{}.Word(uint64(m.at)) }
func (m *maze) Push()                    { m.stack = append(m.stack, m.at) }
func (m *maze) Rewind()                  { m.at = m.stack[len(m.stack)-1] }
func (m *maze) Pop()                     { m.stack = m.stack[:len(m.stack)-1] }
func (m *maze) Survey()                  {}
func (m *maze) Learned() bool            { return false }
func (m *maze) Work() int64              { return m.work }
func (m *maze) Bytes() int64             { return 0 }

func (m *maze) Ample(to []Step) ([]Step, bool) {
	if m.lazy && len(m.steps[m.at]) > 1 {
		return offer(to, m.steps[m.at][:1], Write), false
	}
	return m.Options(m.Steps(to)), true
}

type next = map[int][]int

func TestFindings(t *testing.T) {
	ends := map[int]Status{8: Finished, 9: Failed}
	for _, c := range []struct {
		name string
		maze maze
		want Finding
		at   []int // where the path may lead
	}{
		{"diamond", maze{steps: next{0: {1, 2}, 1: {8}, 2: {8}}}, Nothing, []int{0}},
		{"a cycle with a way out", maze{steps: next{0: {1}, 1: {0, 8}}}, Nothing, []int{0}},
		{"dead end", maze{steps: next{0: {1, 8}, 1: {2}}}, Hangs, []int{2}},
		{"closed cycle", maze{steps: next{0: {1, 8}, 1: {2}, 2: {3}, 3: {2}}}, Hangs, []int{2, 3}},
		{"only an option leads on", maze{steps: next{0: {1, 8}}, options: next{1: {8}}}, Stalls, []int{1}},
		{"a hang outranks a stall", maze{steps: next{0: {1, 2}}, options: next{1: {8}}}, Hangs, []int{2}},
		{"a failure outranks a hang", maze{steps: next{0: {1, 2}, 2: {9}}}, Fails, []int{9}},
		{"a failure behind an option", maze{steps: next{0: {1}}, options: next{1: {9}}}, Fails, []int{9}},
		{"a step that a reduction ignores", maze{steps: next{0: {1, 9}, 1: {0, 9}}, lazy: true}, Fails, []int{9}},
	} {
		m := &c.maze
		m.status = ends
		outcomes := map[string]Outcome{
			"exhaustive": Exhaustive{}.Run(t.Context(), m), "sampled": NewSampler(m, 1).Run(t.Context(), 20, 0),
		}
		for how, out := range outcomes {
			m.at = 0
			if taken := Replay(m, out.Path); out.Finding != c.want || taken != len(out.Path) || !slices.Contains(c.at, m.at) {
				t.Errorf("%s, %s: found %d at state %d, want %d at one of %v", c.name, how, out.Finding, m.at, c.want, c.at)
			}
		}
	}
}

func TestLimitsAreReported(t *testing.T) {
	m := &maze{steps: next{0: {1}, 1: {2}, 2: {3}, 3: {4}}}
	if out := (Exhaustive{Limits: Limits{States: 2}}).Run(t.Context(), m); out.Stop != OutOfStates || out.Finding != Nothing {
		t.Errorf("got %+v", out)
	}
}
