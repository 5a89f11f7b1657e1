package verify

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/litmus"
	"github.com/collsim/collsim/internal/check/race"
	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/code/program/programtest"
	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/machine/gpu"
)

func TestReductionOnRefillsAndChecks(t *testing.T) {
	tally := map[Verdict]uint64{}
	for seed := *firstSeed; seed < *firstSeed+*programs/2 && !t.Failed(); seed++ {
		c, r := litmus.Racy(seed), rand.New(rand.NewPCG(seed, 1))
		buf := &c.Spec.Buffers[r.IntN(2)]
		if buf.At = c.Spec.Kernels[len(c.Spec.Kernels)-1].At; r.IntN(3) > 0 {
			buf.Init = programtest.Value("100 + launch")
		}
		if !buf.Init.Given() || r.IntN(3) == 0 { // it fails only if a store has got there in time
			buf.Want, buf.Tolerance = programtest.Value(buf.Init.Value+" + 0 * launch"), &program.Tolerance{Abs: float64(r.IntN(2))}
		}
		if r.IntN(4) == 0 {
			c.Spec.Kernels[len(c.Spec.Kernels)-1].Stream = programtest.Text("1")
		}
		p, err := c.Build()
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		tally[compare(t, fmt.Sprintf("seed %d, %+v\n%s", seed, *buf, c), p)]++
	}
	if t.Log(tally); (tally[Pass] < *programs/10 || tally[WrongData] == 0) && !t.Failed() {
		t.Error("too few programs could be compared")
	}
}

func buildYAML(t *testing.T, text string, assume gpu.Assumptions) *gpu.Program {
	t.Helper()
	var spec program.Spec
	root, err := decode.Parse("t.yaml", []byte(text))
	if err == nil {
		err = decode.Into(root, &spec)
	}
	if err != nil {
		t.Fatal(err)
	}
	p, err := program.Build(&spec, programtest.Devices(), assume)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// gpu1 reads the input of gpu0, between an entry and an exit barrier.
const pull = `
launches: 2
buffers:
  in: {at: gpu0, count: COUNT, init: 10 * launch + i}
  out: {at: gpu1, want: 10 * launch + COUNT - 1}
  ready: {at: gpu1, kind: uncached}
  done: {at: gpu0, kind: uncached}
kernels:
  - at: gpu0
    code: store(ready, launch + 1, relaxed, system); for load(done, relaxed, system) <= launch {}
  - at: gpu1
    code: |
      for load(ready, acquire, system) <= launch {}
      store(out, load(in[COUNT - 1]))
      store(done, launch + 1, release, system)
`

func TestRefillIsACopyInItsStream(t *testing.T) {
	for _, count := range []string{"1", "700", "20000"} {
		for dropped, want := range map[string]Verdict{
			"nothing": Pass,
			"for load(ready, acquire, system) <= launch {}": WrongData,
			"for load(done, relaxed, system) <= launch {}":  WrongData,
		} {
			p := buildYAML(t, strings.NewReplacer("COUNT", count, dropped, "").Replace(pull), gpu.Assumptions{})
			got := Search(t.Context(), p, Options{Mode: Exhaustive, Races: race.Fail})
			if got.Verdict != want || want == Pass && !got.Exhaustive {
				t.Errorf("%s elements, without %s: %v, %+v", count, dropped, got.Verdict, got.Races)
			}
			// A run can fail before a long refill gets to the bytes that were read, and then it shows no race.
			if want == WrongData && count != "20000" && !strings.Contains(fmt.Sprint(got.Races), "gpu0.refill") {
				t.Errorf("%s elements, without %s: no race names the refill: %+v", count, dropped, got.Races)
			}
			if got.Failure != nil && !strings.Contains(got.Failure.Summary, "gpu0.refill") {
				t.Errorf("%s elements, without %s: the story does not name the refill: %s", count, dropped, got.Failure.Summary)
			}
		}
	}
}

// With no kernel boundary of its own, only the copy cleans and drops what the launch before left in two L2s.
func TestRefillHasSystemScope(t *testing.T) {
	const text = `
launches: 2
buffers:
  x: {at: gpu0, kind: nc, count: 64, init: INIT}
kernels:
  - at: gpu0
    workgroups: 2
    code: if wg == 1 { assert(load(x[0]) == launch); assert(load(x[32]) == launch); store(x[0], 7) }
`
	for init, want := range map[string]Verdict{"launch": Pass, "0": WrongData} {
		p := buildYAML(t, strings.ReplaceAll(text, "INIT", init), gpu.Assumptions{KernelBoundary: gpu.BoundaryNone})
		if got := Search(t.Context(), p, Options{Mode: Exhaustive, Races: race.Fail}); got.Verdict != want {
			t.Errorf("init %s: %v, %+v", init, got.Verdict, got.Races)
		}
		compare(t, init, p)
	}
}

func TestWantIsCheckedAfterEachLaunch(t *testing.T) {
	const text = `
launches: 3
buffers:
  out: {at: gpu0, want: launch + 1, stream: 1}
kernels:
  - {at: gpu0, code: wait()}
  - {at: gpu0, stream: 1, code: "if launch != SKIP { store(out, launch + 1) }"}
`
	for skip, want := range map[string]Verdict{"3": Pass, "1": WrongData} {
		if got := compare(t, skip, buildYAML(t, strings.ReplaceAll(text, "SKIP", skip), gpu.Assumptions{})); got != want {
			t.Errorf("skipping launch %s: %v", skip, got)
		}
	}
}
