package isa_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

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
