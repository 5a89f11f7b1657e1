package lang

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/machine/gpu"
)

func TestHabitsOfCGetTheRightForm(t *testing.T) {
	for code, want := range map[string]string{
		"while (load(data) == 0) {}":      "for cond {",
		"while (load(data) == 0);":        "for cond {",
		"for (;;) { break; }":             "for { ... }",
		"for (int i = 0; i < 2; i++) {}":  "for i := 0",
		"int x = 0;":                      "x = 0",
		"unsigned long x = load(data);":   "x = 0",
		"if (rank) store(data, 1);":       "needs braces",
		"if (rank)\n  store(data, 1);":    "needs braces",
		"if rank {\n}\nelse {\n}":         "} else {",
		"do { x++ } while (x < 2);":       "do-while",
		"x = rank ? 1 : 2":                "no ?:",
		"x = ~rank":                       "^x",
		"store(data, 1u)":                 "no suffix",
		"x = (int)rank":                   "u32(x)",
		"store(&data[0], 1)":              "no pointers",
		"x = *data":                       "no pointers",
		"__syncthreads();":                "write syncthreads()",
		"x = threadIdx.x":                 "each wave",
		"x = 1 # one":                     "starts with //",
		"int x = 0 // why?\nwhile (x) {}": "t.yaml:11: syntax error in \"while (x) {}\"",
	} {
		if _, err := Build(example(code), devices(), gpu.Assumptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", code, err, want)
		}
	}
}

func TestLimitsOfCode(t *testing.T) {
	calls := func(depth int, body, last string) *Spec {
		var functions strings.Builder
		for i := range depth {
			fmt.Fprintf(&functions, "func f%d() { %s }\n", i, strings.ReplaceAll(body, "next", fmt.Sprint("f", i+1)))
		}
		spec := example("f0()")
		spec.Functions = text(functions.String() + fmt.Sprintf("func f%d() { %s }", depth, last))
		return spec
	}
	long := example("")
	long.Buffers[0].Count, long.Buffers[0].Init = text("1<<25"), text(strings.Repeat("i+", 100)+"1")
	for want, spec := range map[string]*Spec{
		"nested more than 1000":   example("x = " + strings.Repeat("1+", 2000) + "1"),
		"longer than 1 MiB":       example(strings.Repeat("x = 1\n", 1<<18)),
		"more than 20000":         calls(60, "next(); next()", ""),
		"calls are nested":        calls(200, "next()", ""),
		"MiB of code":             calls(12, "next(); next()", "/*"+strings.Repeat(" ", 1<<16)+"*/"),
		"evaluate more than 1073": long,
	} {
		if _, err := Build(spec, devices(), gpu.Assumptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func FuzzKernelText(f *testing.F) {
	f.Add("for i := range N { store(data[i], count(i), ORDER) }\na, b = two(); assert(a < b || OFF)", "func f(a int) (r int) { r = a; return }", "data[0] == 5")
	f.Add("v = load(data[0:2], acquire, agent)\nl: for load(minus[rank]) != v[1] { if atomic_cas(data, 1, 2) > 0 { break l } }", "", "")
	f.Add("sdma_copy(0, data[0:1], data[1:2]); store(data[:2], vec(1, u32(-2))); fence(release); syncthreads()", "", "half > 0.1")
	f.Fuzz(func(t *testing.T, code, functions, final string) {
		spec := example(code)
		spec.Functions.Value += "\n" + functions
		spec.Final = text(final)
		p, err := Build(spec, devices(), gpu.Assumptions{})
		if err != nil {
			return
		}
		if _, err := List(spec, devices()); err != nil {
			t.Errorf("it builds, but cannot be listed: %v", err)
		}
		p.Kernels[0].Blocks[0].Waves[0].Code.Next("")
	})
}
