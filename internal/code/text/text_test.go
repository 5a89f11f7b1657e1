package text_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/code/program/programtest"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/code/text"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// trace runs a wave on the initial memory, delivers each load as late as it can, and names the instructions.
func trace(p *gpu.Program, c gpu.Code) string {
	var steps []string
	var loads []gpu.Op
	for state := ""; len(steps) < 50; {
		var op gpu.Op
		op, state = c.Next(state)
		retire := 0
		switch op.Kind {
		case gpu.End:
			return strings.Join(append(steps, fmt.Sprint("end", op.Observed)), "; ")
		case gpu.Fail:
			return op.Text
		case gpu.Spin:
			return "spin"
		case gpu.Diverge:
			return "diverge"
		case gpu.Use:
			retire = 1 + slices.IndexFunc(loads, func(l gpu.Op) bool { return l.Tag == op.Tag })
			steps = append(steps, fmt.Sprint("use ", op.Tag))
		case gpu.Wait:
			retire, steps = len(loads), append(steps, "wait")
		default:
			if steps = append(steps, text.Mnemonic(programtest.Devices()[0].Arch, op)); op.Kind == gpu.Load || op.Returns {
				loads = append(loads, op)
			}
		}
		for _, l := range loads[:retire] {
			state = c.Deliver(state, l.Tag, programtest.Initial(p)(l.Spans[0]))
		}
		loads = loads[retire:]
	}
	return "endless"
}

func firstWave(p *gpu.Program) gpu.Code { return p.Kernels[0].Blocks[0].Waves[0].Code }

func TestExecution(t *testing.T) {
	for code, want := range map[string]string{
		"a = same(load(data)); b = a; store(data, 1); assert(b == 5)":             "global_load; global_store; use 0; end[]",
		"store(data[0:2], vec(load(data), load(data[1])))":                        "global_load; global_load; use 0; use 1; global_store; end[]",
		"a = load(data); if rank == 1 { a++ }; a = load(data[1]); assert(a == 6)": "global_load; global_load; use 1; end[]",
		"atomic_add(data, 1); a = atomic_or(data, 1, agent); a++":                 "global_atomic_add sc1; global_atomic_or sc0; use 0; end[]",
		"atomic_max(minus[0], 1, agent); atomic_max(data, 1, agent)":              "global_atomic_smax; global_atomic_umax; end[]",
		"post(ORDER); post(nt); fence(relaxed, system)":                           "buffer_wbl2 sc0 sc1; wait; global_store sc0 sc1; global_store nt; end[]",
		"load(data, nt, cluster); load(data[1:1]); if OFF { post(acquire) }":      "global_load sc1; end[]",
		"for v[1] != 6 { v = load(data[:N]) }":                                    "global_load; use 0; end[]",
		"assert(load(minus[1]) == -2 && u32(-1) == 0xffffffff)":                   "global_load; use 0; end[]",
		"for i = range 2 { assert(count(3) == 7) }; assert(i == 1)":               "end[]",
		"a, b = two(); a, b = b, a; a <<= 2; assert(a-b == 7 && i32(a<<28) < 0)":  "end[]",
		"outer: for { for { if ORDER == release { break outer } } }":              "end[]",
		"assert(rank == 0 || load(data) == 9); assert(!(rank && 1/rank))":         "end[]",
		"assert(rank == 0 && (load(data) == N+1 || wg > 0))":                      "assert(rank == 0 && (load(data) == N+1 || wg > 0)) fails: load(data) is 5, N+1 is 3, wg is 0",
		"a = 1 / rank":            "1 / rank divides by zero: it is 1 / 0",
		"load(data[2*N])":         "data[4] is out of bounds: its count is 4",
		"load(minus[ranks])":      "minus[2] is out of bounds: there are 2 ranks",
		"a = vec(1, 2)[N]":        "vec(1, 2)[N] is out of bounds: the index is 2 and the length is 2",
		"for { a = (a + 1) % 7 }": "spin",
		"v = vec(1, 2); w = v; v = vec(3, 4); v = v; assert(w[0] + v[1] == 5)": "end[]",
		"m = 1; if rank == 0 { m = vec(1, 2) }; a = m + 1":                     "m + 1 has a vector where it needs a number",
		"for {}":                              "spin",
		"for a = 1; a != 0; a++ { b = a }":    "diverge",
		"for a = 0; a < 99999; a++ { b += a}": "end[]",
	} {
		p := programtest.Build(t, programtest.Example(code))
		if got := trace(p, firstWave(p)); got != want {
			t.Errorf("%s\n got %s\nwant %s", code, got, want)
		}
	}
}

func TestPollRepeatsItsState(t *testing.T) {
	spec := programtest.Example("old = load(data[1]); for a != 1 { a = same(load(data, system)) }")
	spec.Observe = []syntax.Text{programtest.Text("a")}
	c := firstWave(programtest.Build(t, spec))
	_, state := c.Next("")
	var turns []string
	for turn := range byte(3) {
		load, issued := c.Next(state)
		_, state = c.Next(issued)
		state, turns = c.Deliver(state, load.Tag, []byte{turn + 2, 0, 0, 0}), append(turns, issued)
	}
	if len(slices.Compact(turns)) != 1 {
		t.Errorf("the turns of a poll differ: %q", turns)
	}
}

func TestObserveAndLaunches(t *testing.T) {
	spec := programtest.Example("if wg == 0 { a = load(data) } else { b = launch }")
	spec.Kernels[0].Workgroups.Text, spec.Launches = programtest.Text("N"), programtest.Text("N")
	spec.Kernels = append(spec.Kernels, program.Kernel{At: programtest.Text("host"), Code: programtest.Text("assert(c == 0); c = launch + 7; store(data, c)")})
	spec.Observe = []syntax.Text{programtest.Text("a"), programtest.Text("b"), programtest.Text("c")}
	p := programtest.Build(t, spec)
	got := []string{trace(p, firstWave(p)), trace(p, p.Kernels[1].Blocks[1].Waves[0].Code), trace(p, p.Threads[0].Code)}
	want := []string{"global_load; use 0; end[{0 5}]", "end[{1 1}]", "global_store sc0 sc1; global_store sc0 sc1; end[{2 8}]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBadCode(t *testing.T) {
	programtest.Rejects(t, programtest.Example("wait()\nstore(dta, 1, relase)\nlaod(data)\nassert(rnak)"),
		`t.yaml:11: unknown buffer "dta"`, `mean "data"`, `mean "release"`, `t.yaml:12: unknown function "laod"`, `mean "load"`, `mean "rank"`)
	for code, want := range map[string]string{
		"wait()\nif {":                "t.yaml:11: syntax error",
		"}; func f() {":               "closes the kernel's code early",
		"if OFF { load(nothing) }":    "unknown buffer",
		"post(acquire)":               "t.yaml:52: store cannot be acquire",
		"atomic_add(data, 1, nt)":     "atomic_add cannot be nt",
		"load(data, agent, system)":   "contradict",
		"load(data, 1)":               "is no modifier",
		"fence(agent)":                "needs an order",
		"a = ORDER":                   "where a number is needed",
		"N = 3":                       "cannot be assigned",
		"data[0] = 1":                 "only a register",
		"assert(data)":                "is a buffer",
		"load(minus)":                 "every GPU has",
		"load(half)":                  "works on integers",
		"nic_wait()":                  "only a host thread",
		"a = wait()":                  "gives 0 values",
		"same()":                      "takes 1 argument",
		"a = load(data[0:2]) + 1":     "has a vector",
		"a = load(data)[1]":           "indexes a number",
		"store(data[0:3], vec(1, 2))": "but the vector has 2",
		"sdma_copy(0, data, data[:])": "copies 16 bytes into 4",
		"hdp_flush(2)":                "no rank 2",
		"break":                       "not inside",
		"go wait()":                   "no such statement",
	} {
		programtest.Rejects(t, programtest.Example(code), want)
	}
}

func FuzzBuild(f *testing.F) {
	f.Add("for i = range N { v = load(data[i:], nt); store(minus[i][0:1], same(v[0]), ORDER) }", "func same(a int) (r int) { r = a; return }")
	f.Add("sdma_add(0, data, atomic_cas(data[1], 0, 1)); a, b = f(vec(1)); assert(a || b[0] > 1)", "func f(v int) (int, int) { return 1, v }")
	f.Fuzz(func(t *testing.T, code, functions string) {
		spec := programtest.Example(code)
		spec.Functions = programtest.Text(functions)
		if p, err := program.Build(spec, programtest.Devices(), gpu.Assumptions{}); err == nil && trace(p, firstWave(p)) == "" {
			t.Error("a wave ended without a word")
		}
	})
}
