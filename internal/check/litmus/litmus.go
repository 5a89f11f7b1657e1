// Package litmus generates small programs for testing the machine, and holds the tests with known answers.
package litmus

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/code/compiled"
	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Case is a program with the machine that runs it.
type Case struct {
	Spec   program.Spec
	GPUs   []gpu.Device
	Assume gpu.Assumptions
}

// Build compiles the case.
func (c *Case) Build() (*gpu.Program, error) { return program.Build(&c.Spec, c.GPUs, c.Assume) }

// String prints the case for a failing test.
func (c *Case) String() string {
	var b strings.Builder
	for i, d := range c.GPUs {
		fmt.Fprintf(&b, "gpu%d: %s, %d XCDs, hive %d\n", i, d.Arch.Name, d.XCDs, d.Hive)
	}
	fmt.Fprintf(&b, "assume %+v, launches %q, final %q\n", c.Assume, c.Spec.Launches.Value, c.Spec.Final.Value)
	for _, buf := range c.Spec.Buffers {
		fmt.Fprintf(&b, "buffer %s at %s, %s, count %q\n", buf.Name, buf.At.Value, buf.Kind, buf.Count.Value)
	}
	for _, k := range c.Spec.Kernels {
		fmt.Fprintf(&b, "kernel at %s, workgroups %q, waves %q, place", k.At.Value, k.Workgroups.Value, k.Waves.Value)
		for _, xcd := range k.Place {
			b.WriteString(" " + xcd.Value)
		}
		b.WriteString("\n" + k.Code.Value)
	}
	return b.String()
}

func text(format string, args ...any) syntax.Text {
	return syntax.Text{Value: fmt.Sprintf(format, args...), Pos: diag.Pos{File: "litmus", Line: 1}}
}

// A seat is where a thread runs.
type seat struct{ gpu, xcd, wg int }

type thread struct {
	seat
	code string
}

// newCase returns an empty program on GPUs that xGMI joins.
func newCase(arch *gpu.Arch, gpus int) *Case {
	c := &Case{}
	for range gpus {
		c.GPUs = append(c.GPUs, gpu.Device{Arch: arch, XCDs: arch.XCDs})
	}
	return c
}

// launch gives each GPU that has threads one kernel, in which each of them is a wave.
func (c *Case) launch(threads []thread) {
	for g, device := range c.GPUs {
		var code strings.Builder
		var place []syntax.Text
		index, waves, most := map[seat]int{}, map[seat]int{}, 0
		for _, t := range threads {
			if t.gpu != g {
				continue
			}
			if waves[t.seat] == 0 {
				index[t.seat], place = len(place), append(place, text("%d", t.xcd%device.XCDs))
			}
			fmt.Fprintf(&code, "if wg == %d && wave == %d {\n%s\n}\n", index[t.seat], waves[t.seat], t.code)
			waves[t.seat]++
			most = max(most, waves[t.seat])
		}
		if most > 0 {
			c.Spec.Kernels = append(c.Spec.Kernels, program.Kernel{
				At: text("gpu%d", g), Workgroups: compiled.Extent{Text: text("%d", len(place))}, Waves: text("%d", most), Place: place, Code: text("%s", code.String()),
			})
		}
	}
}
