package litmus

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/machine/gpu"
)

func eachChip(t *testing.T, test func(*testing.T, *gpu.Arch)) {
	for _, arch := range gpu.Archs() {
		t.Run(arch.Name, func(t *testing.T) {
			t.Parallel()
			test(t, &arch)
		})
	}
}

func expect(t *testing.T, name string, c *Case, want verify.Verdict) {
	t.Helper()
	p, err := c.Build()
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, c)
	}
	r := verify.Search(t.Context(), p, verify.Options{Mode: verify.Exhaustive})
	if r.Verdict != want || want == verify.Pass && !r.Exhaustive {
		t.Errorf("%s: %s (exhaustive: %t), want %s\n%s%+v", name, r.Verdict, r.Exhaustive, want, c, r.Failure)
	}
}

// A placement seats thread i. Its scope is the narrowest that holds all threads.
type placement struct {
	name  string
	scope gpu.Scope
	seat  func(i int) seat
}

var (
	oneWorkgroup = placement{"one workgroup", gpu.Workgroup, func(int) seat { return seat{} }}
	oneXCD       = placement{"one XCD", gpu.Agent, func(i int) seat { return seat{wg: i} }}
	acrossXCDs   = placement{"across XCDs", gpu.Agent, func(i int) seat { return seat{xcd: i, wg: i} }}
	acrossGPUs   = placement{"across GPUs", gpu.System, func(i int) seat { return seat{gpu: i} }}
	twoGPUs      = placement{"two to a GPU", gpu.System, func(i int) seat { return seat{gpu: i % 2, wg: i} }}
	placements   = []placement{oneWorkgroup, oneXCD, acrossXCDs, acrossGPUs, twoGPUs}
)

// memory is where x, y and z live.
type memory struct {
	kind  gpu.Kind
	homes [3]string
}

var (
	local    = memory{gpu.Coarse, [3]string{"gpu0", "gpu0", "gpu0"}}
	memories = []memory{local, {gpu.Coarse, [3]string{"gpu1", "gpu0", "host"}}, {gpu.Uncached, [3]string{"gpu0", "gpu1", "gpu1"}}}
)

// caseOf forbids an outcome, over the registers a to d and the buffers x, y and z.
func caseOf(arch *gpu.Arch, at placement, mem memory, forbidden string, code ...string) *Case {
	c := newCase(arch, max(2, len(code)))
	for i, name := range []string{"x", "y", "z"} {
		c.Spec.Buffers = append(c.Spec.Buffers, program.Buffer{Name: name, At: text("%s", mem.homes[i]), Kind: mem.kind})
	}
	var threads []thread
	for i := range code {
		threads = append(threads, thread{at.seat(i), code[i]})
	}
	for _, name := range []string{"a", "b", "c", "d"} {
		if strings.Contains(forbidden, name+" == ") {
			c.Spec.Observe = append(c.Spec.Observe, text("%s", name))
		}
	}
	c.launch(threads)
	c.Spec.Final = text("!(%s)", forbidden)
	return c
}

// A column is one way to synchronise a shape.
type column struct{ name, store, load, fence string }

var (
	relaxed = column{"rlx", "relaxed", "relaxed", "relaxed"}
	columns = []column{
		relaxed,
		{"rel-acq", "release", "acquire", "relaxed"},
		{"fence", "relaxed", "relaxed", "acq_rel"},
		{"sc-fence", "relaxed", "relaxed", "seq_cst"},
		{"sc", "seq_cst", "seq_cst", "relaxed"},
	}
)

// A shape's Wx1 stores 1 to x, and its Rx0 is a load of x that returns 0. RC11 forbids it from the column `from` on.
type shape struct {
	name, threads, final string
	from                 int
}

var shapes = []shape{
	{"MP", "Wx1 Wy1 | Ry1 Rx0", "", 1},
	{"SB", "Wx1 Ry0 | Wy1 Rx0", "", 3},
	{"LB", "Rx1 Wy1 | Ry1 Wx1", "", 1},
	{"S", "Wx2 Wy1 | Ry1 Wx1", "x == 2", 1},
	{"R", "Wx1 Wy1 | Wy2 Rx0", "y == 2", 3},
	{"2+2W", "Wx2 Wy1 | Wy2 Wx1", "x == 2 && y == 2", 3},
	{"CoRR", "Wx1 | Rx1 Rx0", "", 0},
	{"WRC", "Wx1 | Rx1 Wy1 | Ry1 Rx0", "", 1},
	{"ISA2", "Wx1 Wy1 | Ry1 Wz1 | Rz1 Rx0", "", 1},
	{"RWC", "Wx1 | Rx1 Ry0 | Wy1 Rx0", "", 3},
	{"IRIW", "Wx1 | Wy1 | Rx1 Ry0 | Ry1 Rx0", "", 3},
}

func (s shape) caseOf(arch *gpu.Arch, at placement, mem memory, sync column, scope gpu.Scope) *Case {
	var code, outcome []string
	for accesses := range strings.SplitSeq(s.threads, "|") {
		var lines []string
		for _, a := range strings.Fields(accesses) {
			if a[0] == 'W' {
				lines = append(lines, fmt.Sprintf("store(%c, %c, %s, %s)", a[1], a[2], sync.store, scope))
				continue
			}
			register := 'a' + len(outcome)
			lines = append(lines, fmt.Sprintf("%c = load(%c, %s, %s)", register, a[1], sync.load, scope))
			outcome = append(outcome, fmt.Sprintf("%c == %c", register, a[2]))
		}
		code = append(code, strings.Join(lines, fmt.Sprintf("\nfence(%s, %s)\n", sync.fence, scope)))
	}
	if s.final != "" {
		outcome = append(outcome, s.final)
	}
	return caseOf(arch, at, mem, strings.Join(outcome, " && "), code...)
}

func TestForbiddenOutcomesNeverAppear(t *testing.T) {
	eachChip(t, func(t *testing.T, arch *gpu.Arch) {
		for _, s := range shapes {
			for _, sync := range columns[s.from:] {
				for _, at := range placements {
					for _, scope := range []gpu.Scope{gpu.Workgroup, gpu.Agent, gpu.System} {
						for _, mem := range memories {
							if scope >= at.scope {
								name := fmt.Sprintf("%s, %s at %s scope, %s", s.name, sync.name, scope, at.name)
								expect(t, name, s.caseOf(arch, at, mem, sync, scope), verify.Pass)
							}
						}
					}
				}
			}
		}
	})
}

// The table has herd7's verdicts under its scoped HSA model. The test above must run each row that it forbids.
func TestMatrixCoversScopedModel(t *testing.T) {
	data, err := os.ReadFile("testdata/verdicts.csv")
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	scopes := map[string]gpu.Scope{"wg": gpu.Workgroup, "agent": gpu.Agent, "system": gpu.System}
	seats := map[string]placement{"1wg": oneWorkgroup, "1agent": acrossXCDs, "2agent": acrossGPUs}
	forbidden := 0
	for _, row := range rows[1:] {
		s := shapes[slices.IndexFunc(shapes, func(s shape) bool { return s.name == row[0] })]
		sync := slices.IndexFunc(columns, func(c column) bool { return c.name == row[1] })
		run := sync >= s.from && scopes[row[2]] >= seats[row[3]].scope
		if run != (row[4] == "forbidden" && row[5] == "no") {
			t.Errorf("%v: run is %t", row, run)
		} else if run {
			forbidden++
		}
	}
	if forbidden != 108 {
		t.Errorf("%d rows are forbidden, want 108", forbidden)
	}
}

// A machine that is too strong would pass all of the above.
func TestWeakOutcomesAppear(t *testing.T) {
	eachChip(t, func(t *testing.T, arch *gpu.Arch) {
		for _, s := range shapes {
			for _, at := range []placement{acrossXCDs, acrossGPUs} {
				if s.from > 0 {
					expect(t, s.name+" relaxed, "+at.name, s.caseOf(arch, at, local, relaxed, at.scope), verify.WrongData)
				}
			}
		}
		// With too narrow a scope, a flag that does get across vouches for nothing.
		for _, narrow := range []struct {
			at    placement
			scope gpu.Scope
		}{{acrossXCDs, gpu.Workgroup}, {acrossGPUs, gpu.Agent}} {
			c := shapes[0].caseOf(arch, narrow.at, local, columns[1], narrow.scope)
			want := verify.WrongData
			switch {
			case arch.Name == "gfx1201" && narrow.scope == gpu.Workgroup:
				want = verify.Pass // its workgroup scope already goes to the one L2
			case arch.XCDs > 1 && narrow.scope == gpu.Agent:
				// With several L2s, agent scope bypasses them as system scope does. It is too narrow only with one.
				expect(t, "MP at agent scope with several L2s", c, verify.Pass)
				c.GPUs[0].XCDs, c.GPUs[1].XCDs = 1, 1
				if arch.Name == "gfx1250" {
					c.Spec.Buffers[0].Kind = gpu.ForceNC // a peer would pull an RW line
				}
			case arch.Name == "gfx1250":
				c.Assume.Caches = gpu.Warm // its L2s are coherent, so only an L1 can be stale
			}
			expect(t, fmt.Sprintf("MP at %s scope, %s", narrow.scope, narrow.at.name), c, want)
		}
	})
}

func TestFurtherShapes(t *testing.T) {
	chain := placement{"two and one", gpu.Agent, func(i int) seat { return seat{xcd: i / 2, wg: i / 2} }}
	chainInXCD := placement{"two and one in an XCD", gpu.Agent, func(i int) seat { return seat{wg: i / 2} }}
	inGPU := []placement{oneXCD, acrossXCDs}
	lock := "t = atomic_add(y, 1, $S); for load(z, acquire, $S) != t {}; %s = load(x); store(x, 1); atomic_add(z, 1, release, $S)"
	tests := []struct {
		name      string
		at        []placement
		apart     placement // for the twin
		forbidden string
		code      []string
		weaken    []string // pairs of old and new text, for the twin that must fail
	}{
		{"scope chain", []placement{chainInXCD, chain}, chain, "a == 1 && b == 1 && c == 0", []string{
			"store(x, 1); store(y, 1, release, workgroup)",
			"a = load(y, acquire, workgroup); store(z, 1, release, agent)",
			"b = load(z, acquire, agent); c = load(x)",
		}, []string{"acquire, agent", "relaxed, agent"}},
		{"inclusive scopes", []placement{oneWorkgroup}, acrossXCDs, "a == 1 && b == 0", []string{
			"store(x, 1); store(y, 1, release, workgroup)",
			"a = load(y, acquire, agent); b = load(x)",
		}, []string{"release", "relaxed"}},
		{"narrow data", inGPU, acrossXCDs, "a == 1 && b == 0", []string{
			"store(x, 1, workgroup); store(y, 1, release, agent)",
			"a = load(y, acquire, agent); b = load(x, workgroup)",
		}, []string{"release", "relaxed"}},
		{"release sequence", placements, twoGPUs, "a == 1 && b == 2 && c == 0", []string{
			"store(x, 1, $S); store(y, 1, release, $S)",
			"a = atomic_add(y, 1, $S)",
			"b = load(y, acquire, $S); c = load(x, $S)",
		}, []string{"release", "relaxed"}},
		{"lost update", placements, twoGPUs, "x != 2", []string{"atomic_add(x, 1, $S)", "atomic_add(x, 1, $S)"},
			[]string{"atomic_add(x, 1,", "store(x, load(x, $S)+1,"}},
		{"write order", placements, twoGPUs, "a == 1 && b == 2 && c == 2 && d == 1", []string{
			"store(x, 1, $S)", "store(x, 2, $S)",
			"a = load(x, $S); b = load(x, $S)",
			"c = load(x, $S); d = load(x, $S)",
		}, []string{"c = load(x, $S); d = load(x, $S)", "d = load(x, $S); c = load(x, $S)"}},
		{"ticket lock", placements, twoGPUs, "a == 0 && b == 0", []string{fmt.Sprintf(lock, "a"), fmt.Sprintf(lock, "b")},
			[]string{"release", "relaxed"}},
	}
	eachChip(t, func(t *testing.T, arch *gpu.Arch) {
		for _, test := range tests {
			build := func(at placement, mem memory, edit ...string) *Case {
				var code []string
				for _, line := range test.code {
					code = append(code, strings.ReplaceAll(strings.NewReplacer(edit...).Replace(line), "$S", at.scope.String()))
				}
				return caseOf(arch, at, mem, test.forbidden, code...)
			}
			for _, at := range test.at {
				for _, mem := range memories {
					expect(t, test.name+", "+at.name, build(at, mem), verify.Pass)
				}
			}
			expect(t, test.name+", weakened", build(test.apart, local, test.weaken...), verify.WrongData)
		}
	})
}
