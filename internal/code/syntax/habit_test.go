package syntax_test

import (
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/code/program/programtest"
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
		if _, err := program.Build(programtest.Example(code), programtest.Devices(), gpu.Assumptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", code, err, want)
		}
	}
}
