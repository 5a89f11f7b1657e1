package gpu

// Want is a value that one 4-byte word of a load must have. The loads of a turn count from 0.
type Want struct {
	Load, Word int
	Value      uint32
}

// Symbolic is a Context that runs a loop without knowing what its loads return, so that a proof can tell what the loop
// waits for. Deliver ignores its data. Next gives Diverge at the first instruction that it cannot follow, and stays there.
type Symbolic interface {
	Context
	// Branch returns the words that decide that instruction, if it is a branch that asks whether all have their values.
	Branch() []Want
	// Assume returns a copy that knows the branch's answer.
	Assume(allHold bool) Symbolic
	// NewTurn forgets what the turn has loaded, and counts the load that was just issued as the first of another.
	// It returns false if an earlier one is still on its way.
	NewTurn() bool
	// Exact reports whether State tells all that the wave still needs, and has no value in it that was lost track of.
	Exact() bool
}

// Symbolizer is a Code that can run symbolically.
type Symbolizer interface {
	// Symbolic goes on from a state in which the first load of a turn has just been issued, with a tag.
	Symbolic(state string, tag int) Symbolic
}
