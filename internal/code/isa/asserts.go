package isa

import "github.com/collsim/collsim/internal/machine/gpu"

// Asserts reports whether the kernel has a trap.
func (c *code) Asserts() bool {
	for i := range c.instrs {
		if c.instrs[i].kind == gpu.Fail {
			return true
		}
	}
	return false
}
