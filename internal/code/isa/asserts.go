package isa

import (
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
)

func (r *routine) asserts() bool {
	return slices.ContainsFunc(r.instrs, func(in instr) bool { return in.fails || in.kind == gpu.Fail })
}

// Asserts reports whether the kernel has an assertion or a trap, outside the calls that leave its routine.
func (c *code) Asserts() bool { return c.asserts() }

// AssertsAt reports the same of the code that a wave has called on its way to an instruction.
func (c *code) AssertsAt(site int, chain gpu.Chain) bool {
	r, _ := c.instrAt(site, chain)
	for ; chain != "" && !r.asserts(); chain = chain[:len(chain)-frameBytes] {
		r = c.routineOf(topFrame(chain).routine)
	}
	return r.asserts()
}
