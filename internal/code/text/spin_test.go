package text_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/program/programtest"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// A spun is what a wave does if every load gives 0.
type spun struct {
	polls   []string // the text of each that it executes
	limit   string
	repeats bool
	loads   int
}

func spin(t *testing.T, code string, expires bool) (s spun) {
	t.Helper()
	wave, state, seen := firstWave(programtest.Build(t, programtest.Example(code))), "", map[string]bool{}
	for !seen[state] && s.loads < 2000 {
		seen[state] = true
		var op gpu.Op
		switch op, state = wave.Next(state); op.Kind {
		case gpu.Fail:
			t.Errorf("%s: %s", code, op.Text)
			return s
		case gpu.End:
			return s
		case gpu.Limit:
			state = wave.Deliver(state, op.Tag, []byte{map[bool]byte{true: 1}[expires]})
		case gpu.Load, gpu.Atomic:
			s.loads, state = s.loads+1, wave.Deliver(state, op.Tag, make([]byte, 16))
			if at := wave.Source(op.Site); op.Polls && !slices.Contains(s.polls, at.Text) {
				s.polls, s.limit = append(s.polls, at.Text), at.Limit
			}
		}
	}
	s.repeats = seen[state]
	return s
}

func TestPolls(t *testing.T) {
	for code, want := range map[string]string{
		"for load(data) == 0 {}": "load(data)",
		"v = load(data[wave], nt); for v != 0 { v = load(data[wave]) }":           "load(data[wave], nt)",
		"if load(data[1]) == 0 { for load(data[2]) == 0 {} }":                     "load(data[2])",
		"for load(data[0]) == 0 && load(data[1]) == 0 { x = load(data[2]) }":      "load(data[0]) load(data[1])",
		"for !all { all = 1; for i = range 2 { if !load(data[i]) { all = 0 } } }": "load(data[i])",
		"for s < 2 { for load(data[s]) != 0 {}; s++ }":                            "load(data[s])",
		"for atomic_cas(data, 0, 1) != 0 {}":                                      "atomic_cas(data, 0, 1)",
		"for load(data[i]) != 0 { i = load(data[i]) }":                            "",
		"for i = range 4 { if load(data[i]) != 0 { break } }":                     "",
		"for i = range 4 { assert(load(data) == 0) }":                             "",
		"for i = range 4 { if load(data) == 0 { store(data[i], 1) } }":            "",
		"for i = 0; i < load(data); i++ { store(data[i], 1) }":                    "",
	} {
		if got := strings.Join(spin(t, code, false).polls, " "); got != want {
			t.Errorf("%s: the polls are %q, want %q", code, got, want)
		}
	}
}

func TestALargeLimitIsNoPartOfTheState(t *testing.T) {
	for code, want := range map[string]string{
		"for !load(data) { n++; if n > 1000000 { break } }":                             "1000000 turns (t.yaml:10)",
		"for !load(data) { n++; if n == 300 { break }; assert(n < 900) }":               "900 turns (t.yaml:10)",
		"for range 5000 { if load(data) { break } }":                                    "5000 turns (t.yaml:10)",
		"for n = 1 << 20; n != 0 && !load(data); n-- {}; assert(n == 0)":                "1048576 turns (t.yaml:10)",
		"for !load(data) { n++; if n == 10000 { n = 0; if !load(data[1]) { break } } }": "10000 turns (t.yaml:10)",
		"most = 5000 + wave; for !load(data) && n < most { n++ }; assert(n >= most)":    "a limit of turns (t.yaml:10)",
	} {
		if got := spin(t, code, false); !got.repeats || got.limit != want {
			t.Errorf("%s: got %+v, want a repeated state and %q", code, got, want)
		}
		if got := spin(t, code, true); got.repeats || got.loads > 2 {
			t.Errorf("%s: got %+v, want an end when the limit expires", code, got)
		}
	}
}

func TestRealCountsAreKept(t *testing.T) {
	for code, loads := range map[string]int{
		"for range 3 { if load(data) { break } }":                                3,
		"for range 2 { for range 3 + wave { if load(data) { break } } }":         6,
		"for n < 500 && !load(data) { n++ }; store(data, n)":                     500,
		"for n < 500 && !load(data) { n++ }; assert(n > 100)":                    500,
		"for range 500 { if load(data) { break }; store(data[1], 1) }":           500,
		"for range 500 { if atomic_add(data, 1) == 7 { break } }":                500,
		"for range 500 { if load(data) { break }; x = 3*x + 1 }; store(data, x)": 500,
		"for !load(data) { n++; if n > 2 { k++; if k == 4 { break } } }":         6,
		"for !load(data) { n++; if n > 2 { n = 0; k++; if k == 4 { break } } }":  12,
	} {
		for _, expires := range []bool{false, true} {
			if got := spin(t, code, expires); got.repeats || got.loads != loads {
				t.Errorf("%s: got %+v, want %d loads", code, got, loads)
			}
		}
	}
}
