package lang

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/diag"
)

// checkObserved reports an observed register that no kernel has, or that several waves assign.
func (b *builder) checkObserved() {
	var names []string
	owners := make([][]string, len(b.spec.Observe))
	budget := 1 << 20
	for index, k := range b.kernels {
		for i, r := range k.routines {
			names = append(names, r.names...)
			for n := range k.workgroups * k.waves * truth(len(r.observed) > 0) {
				c := &code{r, [...]int64{int64(k.places[i].Index), n / k.waves, n % k.waves, b.launches - 1}}
				wave := fmt.Sprintf("gpu%d.wg%d.wave%d of kernel %d", c.coordinates[0], c.coordinates[1], c.coordinates[2], index)
				if k.places[i].Host {
					wave = fmt.Sprintf("the host thread of kernel %d", index)
				}
				for _, o := range c.assigns(&budget) {
					owners[o] = append(owners[o], wave)
				}
			}
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for i, name := range b.spec.Observe {
		if !slices.Contains(names, name.Value) {
			b.add(diag.Unknown(name.Pos, "register", name.Value, names))
		} else if len(owners[i]) > 1 {
			b.add(diag.Errorf(name.Pos, "observed register %s is assigned by both %s and %s", name.Value, owners[i][0], owners[i][1]).
				WithHint("give each wave a register of its own, as in: if wg == 0 { a = ... } else { b = ... }"))
		}
	}
}

// assigns lists the observed registers that a wave can assign. It runs the code with all loaded values unknown,
// and takes both ways wherever one decides.
func (c *code) assigns(budget *int) []int {
	const mostSteps = 1 << 13
	unknown := value{cell: cell{pending: 1}}
	var found []int
	seen := map[string]bool{}
	queue := []*frame{c.unpack("")}
	for steps := 0; len(queue) > 0 && steps < mostSteps && *budget > 0; steps++ {
		*budget--
		f := queue[0]
		queue = queue[1:]
		in, state := &c.code[f.pc], c.pack(f)
		if seen[state] || in.code == opEnd || in.code == opFail {
			continue
		}
		seen[state] = true
		for _, o := range c.observed {
			if in.dst == o.flag && !slices.Contains(found, o.index) {
				found = append(found, o.index)
			}
		}
		if in.code == opIssue || slices.ContainsFunc(in.args, func(a operand) bool { return f.get(a).pending != 0 }) {
			if in.code == opJumpIfZero {
				queue = append(queue, &frame{pc: in.target, regs: slices.Clone(f.regs)})
			}
			f.regs[in.dst] = unknown
			f.pc++
		} else if c.step(f, in) != nil {
			continue
		}
		queue = append(queue, f)
	}
	return found
}
