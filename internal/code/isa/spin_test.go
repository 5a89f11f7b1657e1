package isa_test

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// eachBuild compiles a file for every chip at every level.
func eachBuild(t *testing.T, file string, f func(t *testing.T, chip string, module *isa.Module)) {
	for _, chip := range chips {
		for level := 1; level <= 3; level++ {
			t.Run(fmt.Sprintf("%s/O%d", chip, level), func(t *testing.T) {
				t.Parallel()
				module, err := isa.Parse(file+".s", compile(t, file, chip, level))
				if err != nil {
					t.Fatal(err)
				}
				f(t, chip, module)
			})
		}
	}
}

func TestPollsAreFound(t *testing.T) {
	source := string(testdata(t, "kernels/polls.hip"))
	eachBuild(t, "polls.hip", func(t *testing.T, _ string, module *isa.Module) {
		marked, found := map[string]bool{}, map[string]bool{}
		for i, line := range strings.Split(source, "\n") {
			marked[fmt.Sprint("polls.hip:", i+1)] = strings.HasSuffix(line, "// polls")
		}
		for _, name := range regexp.MustCompile(`(?m)^KERNEL\((\w+)`).FindAllStringSubmatch(source, -1) {
			kernel, err := module.Kernel(name[1], diag.Pos{File: "test"})
			if err != nil {
				t.Fatal(err)
			}
			kernel.EachLoad(func(at gpu.Source, op gpu.Op) {
				if found[at.Pos] = found[at.Pos] || op.Polls; op.Polls != marked[at.Pos] && (op.Polls || op.Path != gpu.Scalar) {
					t.Errorf("%s: %s (%s): Polls is %v", name[1], at.Instruction, at.Pos, op.Polls)
				}
			})
		}
		for at, polls := range marked {
			if polls && !found[at] {
				t.Errorf("%s has no poll", at)
			}
		}
	})
}

// searchSpin searches a kernel of limits.hip, which must write want if it ends.
func searchSpin(t *testing.T, module *isa.Module, chip, entry string, n, want uint32, timeouts gpu.Timeouts) verify.Result {
	t.Helper()
	kernel, err := module.Kernel(entry, diag.Pos{File: "test"})
	if err != nil {
		t.Fatal(err)
	}
	p := oneGPU(chip)
	p.Bounded, p.Assume.Timeouts = false, timeouts
	flag, out := p.Alloc(gpu.Buffer{Name: "flag", Size: 64}), p.Alloc(gpu.Buffer{Name: "out", Size: 4})
	args := [][]byte{pointer(flag), pointer(out), binary.LittleEndian.AppendUint32(nil, n)}
	p.Kernels = append(p.Kernels, kernel.Launch(p, isa.Launch{Threads: 2, XCDs: []int{0}, Args: args}))
	p.Final = func(read func(gpu.Span) []byte, _ []int64) string {
		if got := binary.LittleEndian.Uint32(read(gpu.Span{Addr: out, Len: 4})); got != want {
			return fmt.Sprint("out is ", got)
		}
		return ""
	}
	if n < 1000 {
		return verify.RunOnce(t.Context(), p)
	}
	return verify.Search(t.Context(), p, verify.Options{Mode: verify.Exhaustive, States: 500, Schedules: 1, Workers: 1})
}

func TestLimitsOfSpins(t *testing.T) {
	eachBuild(t, "limits.hip", func(t *testing.T, chip string, module *isa.Module) {
		for entries, limit := range map[string]string{
			"up up_in_lanes down periodic backs_off all_of pauses": "1000000 turns (limits.hip:", "wide": "10000000000 turns", "shared_by_two": "turns",
			"own_start wide_in_lanes down_after down_in_lanes wide_down wide_down_after argument asked_later": "a limit of turns",
			"cycles deadline short_clock milliseconds":                                                        "a time limit", "timed": "",
		} {
			for entry := range strings.FieldsSeq(entries) {
				if r := searchSpin(t, module, chip, entry, 1<<20, 2, gpu.TimeoutsNever); r.Verdict != verify.Hang || !strings.Contains(r.Failure.Summary, limit) {
					t.Errorf("%s: got %v, want a hang that names %q: %s", entry, r.Verdict, limit, summary(r))
				}
				if limit == "" {
					continue
				}
				if r := searchSpin(t, module, chip, entry, 1<<20, 2, gpu.TimeoutsExpire); r.Verdict != verify.Pass || !r.Exhaustive {
					t.Errorf("%s: got %v if it expires, want a proof: %s", entry, r.Verdict, summary(r))
				}
			}
		}
		for entry := range strings.FieldsSeq("down_after down_in_lanes wide_down wide_down_after argument asked_later cycles deadline short_clock") {
			if r := searchSpin(t, module, chip, entry, 20, 2, gpu.TimeoutsNever); r.Failure != nil || r.Verdict == verify.Inconclusive {
				t.Errorf("%s: got %v with a small limit: %s", entry, r.Verdict, summary(r))
			}
		}
		for entry := range strings.FieldsSeq("stored stored_or_not works computes compared_later delay") {
			if r := searchSpin(t, module, chip, entry, 700, 700, gpu.TimeoutsNever); r.Failure != nil || r.Verdict == verify.Inconclusive {
				t.Errorf("%s: got %v, though its count is real: %s", entry, r.Verdict, summary(r))
			}
		}
	})
}

func summary(r verify.Result) string {
	if r.Failure == nil {
		return r.Limit
	}
	return r.Failure.Summary
}
