package isa_test

import (
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/collsim/collsim/internal/check/proof"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/engine"
)

// searchWide exhausts a sender and one of the receivers of wide.hip.
func searchWide(t *testing.T, module *isa.Module, chip, receiver string, lanes int, literal bool) engine.Outcome {
	t.Helper()
	p := oneGPU(chip)
	p.Bounded, p.GPUs = false, append(p.GPUs, p.GPUs[0])
	home := gpu.Place{Index: 1}
	lines := p.Alloc(gpu.Buffer{Name: "lines", Home: home, Kind: gpu.Uncached, Size: int64(256 * lanes)})
	out := p.Alloc(gpu.Buffer{Name: "out", Home: home, Size: 64})
	for rank, entry := range []string{"send", receiver} {
		kernel, err := module.Kernel(entry, diag.Pos{File: "test"})
		if err != nil {
			t.Fatal(err)
		}
		p.Kernels = append(p.Kernels, kernel.Launch(p, isa.Launch{GPU: rank, Threads: lanes, XCDs: []int{0}, Args: [][]byte{pointer(lines), pointer(out)}}))
	}
	p.Final = func(read func(gpu.Span) []byte, _ []int64) string {
		got := read(gpu.Span{Addr: out, Len: 64})
		for i := range 16 {
			if x := binary.LittleEndian.Uint32(got[4*i:]); x != 7 && i < lanes || x != 0 && i >= lanes {
				return fmt.Sprint("out is ", x)
			}
		}
		return ""
	}
	s := proof.New(machine.NewLayout(p), machine.Options{Literal: literal})
	s.JoinWidePolls()
	s.SkipPrivateCaching(true)
	return engine.Exhaustive{Limits: engine.Limits{States: 20_000}}.Run(t.Context(), s)
}

func TestWidePollsAgreeWithTheUnreducedSearch(t *testing.T) {
	want := map[engine.Finding][]string{
		engine.Nothing: {"both", "all_equal", "two_tests", "peeled", "counted"},
		engine.Fails: {
			"first_only", "second_only", "one_lane", "either", "any_lane", "alike", "gives_up", "keeps_first", "notes_failure", "stores_failure",
		},
		engine.Hangs: {"wrong_flag", "too_late"},
	}
	for _, chip := range chips {
		t.Run(chip, func(t *testing.T) {
			t.Parallel()
			module, err := isa.Parse("wide.s", compile(t, "wide.hip", chip, 2))
			if err != nil {
				t.Fatal(err)
			}
			for finding, receivers := range want {
				lanes := 1
				if finding == engine.Fails { // the unreduced search finds these before it grows too large
					lanes = 2
				}
				for _, receiver := range receivers {
					for _, literal := range []bool{false, true} {
						if got := searchWide(t, module, chip, receiver, lanes, literal); got.Finding != finding || got.Stop != engine.Complete {
							t.Errorf("%s, unreduced %v: finding %v and stop %v, want finding %v", receiver, literal, got.Finding, got.Stop, finding)
						}
					}
				}
			}
			for _, receiver := range want[engine.Nothing] {
				if receiver == "peeled" && chip == "gfx1201" {
					continue // its turns are not seen to end alike, so every mix is searched
				}
				if got := searchWide(t, module, chip, receiver, 8, false); got.Stop != engine.Complete || got.Finding != engine.Nothing || got.Count > 200 {
					t.Errorf("%s on 16 lines: finding %v in %d states", receiver, got.Finding, got.Count)
				}
			}
		})
	}
}
