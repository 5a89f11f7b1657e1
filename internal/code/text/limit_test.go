package text_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/code/program/programtest"
	"github.com/collsim/collsim/internal/machine/gpu"
)

func TestLimitsOfCode(t *testing.T) {
	calls := func(depth int, body, last string) *program.Spec {
		var functions strings.Builder
		for i := range depth {
			fmt.Fprintf(&functions, "func f%d() { %s }\n", i, strings.ReplaceAll(body, "next", fmt.Sprint("f", i+1)))
		}
		spec := programtest.Example("f0()")
		spec.Functions = programtest.Text(functions.String() + fmt.Sprintf("func f%d() { %s }", depth, last))
		return spec
	}
	for want, spec := range map[string]*program.Spec{
		"nested more than 1000": programtest.Example("x = " + strings.Repeat("1+", 2000) + "1"),
		"longer than 1 MiB":     programtest.Example(strings.Repeat("x = 1\n", 1<<18)),
		"more than 20000":       calls(60, "next(); next()", ""),
		"calls are nested":      calls(200, "next()", ""),
		"MiB of code":           calls(12, "next(); next()", "/*"+strings.Repeat(" ", 1<<16)+"*/"),
	} {
		if _, err := program.Build(spec, programtest.Devices(), gpu.Assumptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func FuzzKernelText(f *testing.F) {
	f.Add("for i := range N { store(data[i], count(i), ORDER) }\na, b = two(); assert(a < b || OFF)", "func f(a int) (r int) { r = a; return }", "data[0] == 5")
	f.Add("v = load(data[0:2], acquire, agent)\nl: for load(minus[rank]) != v[1] { if atomic_cas(data, 1, 2) > 0 { break l } }", "", "")
	f.Add("sdma_copy(0, data[0:1], data[1:2]); store(data[:2], vec(1, u32(-2))); fence(release); syncthreads()", "", "half > 0.1")
	f.Fuzz(func(t *testing.T, code, functions, final string) {
		spec := programtest.Example(code)
		spec.Functions.Value += "\n" + functions
		spec.Final = programtest.Text(final)
		p, err := program.Build(spec, programtest.Devices(), gpu.Assumptions{})
		if err != nil {
			return
		}
		if _, _, err := program.List(spec, programtest.Devices()); err != nil {
			t.Errorf("it builds, but cannot be listed: %v", err)
		}
		p.Kernels[0].Blocks[0].Waves[0].Code.Next("")
	})
}
