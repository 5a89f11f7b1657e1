// Package programtest has a small program for the tests of the packages that compile one.
package programtest

import (
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/compiled"
	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// Text places some text at t.yaml:10.
func Text(s string) syntax.Text {
	return syntax.Text{Value: s, Pos: diag.Pos{File: "t.yaml", Line: 10}}
}

// Devices returns two gfx942 GPUs.
func Devices() []gpu.Device {
	arch, _ := gpu.FindArch("gfx942")
	return []gpu.Device{{Arch: arch, XCDs: 8}, {Arch: arch, XCDs: 8}}
}

// Example returns a spec with some params, buffers and functions, in which one wave runs the code.
func Example(code string) *program.Spec {
	signed, half := program.Type(num.I32), program.Type(num.F16)
	return &program.Spec{
		Params: []program.Param{{Name: "N", Value: Text("2")}, {Name: "ORDER", Value: Text("release")}, {Name: "OFF", Value: Text("false")}},
		Buffers: []program.Buffer{
			{Name: "data", At: Text("gpu0"), Count: Text("2*N"), Init: Value("i + 5")},
			{Name: "minus", At: Text("each"), Type: &signed, Init: Value("-1 - rank")},
			{Name: "half", At: Text("host"), Type: &half, Init: Value("0.1")},
		},
		Functions: syntax.Text{Value: "func same(a int) int { return a }\nfunc count(a int) int { n += a; a++; return n + a }\n" +
			"func post(order int) { store(data, 1, order) }\nfunc two() (int, int) { return 1, 2 }", Pos: diag.Pos{File: "t.yaml", Line: 50}},
		Kernels: []program.Kernel{{At: Text("gpu0"), Code: Text(code)}},
	}
}

// Build builds a spec that must have no fault.
func Build(t *testing.T, spec *program.Spec) *gpu.Program {
	t.Helper()
	p, err := program.Build(spec, Devices(), gpu.Assumptions{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Initial reads a program's memory as it starts.
func Initial(p *gpu.Program) func(gpu.Span) []byte {
	return func(s gpu.Span) []byte {
		data, init := make([]byte, s.Len), p.Buffers[s.Addr.Buffer()].Init
		copy(data, init[min(s.Addr.Offset(), int64(len(init))):])
		return data
	}
}

// Rejects checks that building a spec reports each of wants.
func Rejects(t *testing.T, spec *program.Spec, wants ...string) {
	t.Helper()
	_, err := program.Build(spec, Devices(), gpu.Assumptions{})
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", spec.Kernels[0].Code.Value, err, want)
		}
	}
}

// Value is Text for an init or a want.
func Value(s string) compiled.Arg { return compiled.Arg{Text: Text(s)} }
