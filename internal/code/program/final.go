package program

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// final gives the program its judge: the wants, and then the final condition.
func (b *builder) final() {
	final, wants := b.spec.Final, b.wants
	var holds *expr.Formula
	if final.Value != "" {
		holds = b.names.Condition(final, b.prog.Observe)
	} else if len(wants) == 0 {
		return
	}
	b.prog.Final = func(read func(gpu.Span) []byte, observed []int64) string {
		for i := range wants {
			if wrong := wants[i].check(read); wrong != "" {
				return wrong
			}
		}
		in := expr.Inputs{Vars: observed, Read: read}
		if holds == nil || holds.Eval(&in).AsFloat() != 0 && in.Err == nil {
			return ""
		}
		in = expr.Inputs{Vars: observed, Read: read, Shown: []string{}}
		if holds.Eval(&in); in.Err != nil {
			return fmt.Sprintf("in the final condition (%s), %v", final.Pos, in.Err)
		}
		return fmt.Sprintf("the final condition %s (%s) is false: %s",
			strings.Join(strings.Fields(final.Value), " "), final.Pos, cmp.Or(strings.Join(in.Shown, ", "), "it always is"))
	}
}

// checkObserved reports an observed register that no kernel has, or that several waves assign.
func (b *builder) checkObserved() {
	var names []string
	owners := make([][]string, len(b.spec.Observe))
	budget := 1 << 20
	for index, k := range b.kernels {
		for i, r := range k.routines {
			names = append(names, r.Registers()...)
			place := k.places[i]
			for _, a := range r.Assignments(k.grid(place, b.launches-1), &budget) {
				if len(owners[a.Register]) > 1 {
					continue
				}
				wave := fmt.Sprintf("gpu%d.wg%d.wave%d of kernel %d", place.Index, a.Workgroup, a.Wave, index)
				if place.Host {
					wave = fmt.Sprintf("the host thread of kernel %d", index)
				}
				owners[a.Register] = append(owners[a.Register], wave)
			}
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for i, name := range b.spec.Observe {
		if !slices.Contains(names, name.Value) {
			b.faults.Add(diag.Unknown(name.Pos, "register", name.Value, names))
		} else if len(owners[i]) > 1 {
			b.faults.Add(diag.Errorf(name.Pos, "observed register %s is assigned by both %s and %s", name.Value, owners[i][0], owners[i][1]).
				WithHint("give each wave a register of its own, as in: if wg == 0 { a = ... } else { b = ... }"))
		}
	}
}
