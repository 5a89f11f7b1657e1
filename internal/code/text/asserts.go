package text

import "slices"

// Asserts reports whether the routine has an assertion.
func (r *Routine) Asserts() bool {
	return slices.ContainsFunc(r.code, func(in instruction) bool { return in.code == opFail })
}
