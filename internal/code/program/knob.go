package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/code/text"
)

// inFunctions stands for the functions where a knob is otherwise in a kernel, by its index.
const inFunctions = -1

// Knobs lists those of a spec that builds. Host threads and compiled kernels have none.
func (s *Spec) Knobs() []text.Knob {
	params := map[string]string{}
	for _, p := range s.Params {
		spelled := strings.TrimSpace(p.Value.Value)
		params[p.Name] = cmp.Or(params[spelled], spelled)
	}
	all := text.Knobs(s.Functions, inFunctions, false, params)
	for i, k := range s.Kernels {
		if k.At.Value != "host" {
			all = append(all, text.Knobs(k.Code, i, true, params)...)
		}
	}
	return all
}

// Turn returns the spec with each knob at the chosen setting. Every line keeps its number.
func (s *Spec) Turn(knobs []text.Knob, chosen []int) *Spec {
	out := *s
	out.Kernels = slices.Clone(s.Kernels)
	text.Turn(knobs, chosen, func(in int) *syntax.Text {
		if in == inFunctions {
			return &out.Functions
		}
		return &out.Kernels[in].Code
	})
	return &out
}
