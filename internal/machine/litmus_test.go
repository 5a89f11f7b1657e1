package machine_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/proof"
	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/engine"
)

// A rule is a litmus test and its twins.
//
// In the code, " | " parts threads and " || " starts the next kernels. A thread begins with "host:" or with its GPU,
// XCD and workgroup, as in "010:". It has the buffers x, y and z, and the registers a to d are observed.
type rule struct {
	name, code string
	twins      []twin
}

type twin struct {
	// setup is a chip and what differs from two xGMI peers with all buffers coarse, on gpu0.
	setup string
	// fill stands for each $ of the code.
	fill string
	// want is every outcome, with a digit for each register, or else a verdict.
	want string
}

func text(s string) syntax.Text { return syntax.Text{Value: s, Pos: diag.Pos{File: "litmus", Line: 1}} }

func choose[T interface {
	~uint8
	Names() []string
}](t *testing.T, to *T, name string) {
	i := slices.Index((*to).Names(), name)
	if i < 0 {
		t.Fatalf("%q is no %T", name, *to)
	}
	*to = T(i)
}

var assigned = regexp.MustCompile(`\b[a-d] =`)

func build(t *testing.T, setup, code string) *gpu.Program {
	t.Helper()
	words := strings.Fields(setup)
	arch, _ := gpu.FindArch(words[0])
	gpus := []gpu.Device{{Arch: arch, XCDs: arch.XCDs}, {Arch: arch, XCDs: arch.XCDs}}
	var spec program.Spec
	var as gpu.Assumptions
	for _, name := range []string{"x", "y", "z"} {
		spec.Buffers = append(spec.Buffers, program.Buffer{Name: name, At: text("gpu0"), Count: text("34")})
	}
	for _, word := range words[1:] {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "pcie":
			gpus[1].Hive = 1
		case "xcds":
			gpus[0].XCDs, _ = strconv.Atoi(value)
		case "ack":
			choose(t, &as.StoreAck, value)
		case "tear":
			choose(t, &as.Tear, value)
		case "covers":
			choose(t, &as.WritebackCovers, value)
		case "hdp":
			choose(t, &as.HDPOrder, value)
		case "boundary":
			choose(t, &as.KernelBoundary, value)
		case "caches":
			choose(t, &as.Caches, value)
		case "init":
			spec.Buffers[2].Init = text(value)
		case "final":
			spec.Final = text(value)
		default: // such as xy=gpu1:uc
			for _, name := range key {
				b := &spec.Buffers[name-'x']
				at, kind, given := strings.Cut(value, ":")
				if b.At = text(at); given {
					choose(t, &b.Kind, kind)
				}
			}
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(assigned.FindAllString(code, -1)))) {
		spec.Observe = append(spec.Observe, text(name[:1]))
	}
	for launch := range strings.SplitSeq(code, " || ") {
		spec.Kernels = append(spec.Kernels, kernels(launch)...)
	}
	p, err := program.Build(&spec, gpus, as)
	if err != nil {
		t.Fatalf("%v\n%s", err, code)
	}
	return p
}

func kernels(launch string) (all []program.Kernel) {
	for _, at := range []string{"0", "1", "host"} {
		k := program.Kernel{At: text("gpu" + at)}
		groups, waves, most := map[string]int{}, map[string]int{}, 0
		for thread := range strings.SplitSeq(launch, " | ") {
			switch seat, code, _ := strings.Cut(thread, ":"); {
			case seat == at:
				all = append(all, program.Kernel{At: text(at), Code: text(code)})
			case seat[:1] == at:
				if waves[seat] == 0 {
					groups[seat], k.Place = len(k.Place), append(k.Place, text(seat[1:2]))
				}
				k.Code = text(fmt.Sprintf("%sif wg == %d && wave == %d {\n%s\n}\n", k.Code.Value, groups[seat], waves[seat], code))
				waves[seat]++
				most = max(most, waves[seat])
			}
		}
		if most > 0 {
			k.Workgroups, k.Waves = text(fmt.Sprint(len(groups))), text(fmt.Sprint(most))
			all = append(all, k)
		}
	}
	return all
}

func outcome(m *machine.Machine) (digits string) {
	for _, v := range m.Observed() {
		digits += fmt.Sprint(v)
	}
	return digits
}

func search(t *testing.T, p *gpu.Program, opts machine.Options) string {
	sys, seen := proof.New(machine.NewLayout(p), opts), map[string]bool{}
	found := engine.Exhaustive{Limits: engine.Limits{States: 20_000}, OnEnd: func() { seen[outcome(sys.Machine)] = true }}.Run(t.Context(), sys)
	switch {
	case found.Finding != engine.Nothing:
		return map[engine.Finding]string{engine.Stalls: "stall", engine.Hangs: "hang", engine.Fails: "fails"}[found.Finding]
	case found.Stop != engine.Complete:
		return "inconclusive"
	case len(p.Observe) == 0:
		return "pass"
	}
	return strings.Join(slices.Sorted(maps.Keys(seen)), " ")
}

// expect searches with and without merged steps, so that the reduction can neither hide a rule nor stand in for it.
func expect(t *testing.T, name string, p *gpu.Program, want string) {
	t.Helper()
	for _, literal := range []bool{true, false} {
		opts := machine.Options{Literal: literal}
		if got := search(t, p, opts); got != want {
			t.Fatalf("%s (literal: %t): got %s, want %s", name, literal, got, want)
		}
		for seed := range uint64(2) {
			m := walk(t, name, p, opts, seed)
			if got := outcome(m); m.Status() == engine.Finished && want[0] <= '9' && !slices.Contains(strings.Fields(want), got) {
				t.Fatalf("%s: a single run gave %s, want one of %s", name, got, want)
			}
		}
	}
}

func check(t *testing.T, rules []rule) {
	for _, r := range rules {
		t.Run(r.name, func(t *testing.T) {
			for _, v := range r.twins {
				expect(t, v.setup+": "+v.fill, build(t, v.setup, strings.ReplaceAll(r.code, "$", v.fill)), v.want)
			}
		})
	}
}
