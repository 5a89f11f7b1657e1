package gpu

// Chain names the calls that a wave is within, beyond those that its Site tells. It is empty in the kernel itself, and
// only the Code that made it can read it.
type Chain string

// Caller is a call that led to an instruction, whether the compiler inlined it or not.
type Caller struct {
	Function string // that holds the call, if its name is known
	Pos      string // of the call
}

// Calling is a Code that has calls.
type Calling interface {
	// SourceIn is Source, with the callers of a chain added.
	SourceIn(site int, chain Chain) Source
}

// SourceOf describes an instruction of some code, with all its callers.
func SourceOf(code Code, op *Op) Source {
	if c, ok := code.(Calling); ok && op.Chain != "" {
		return c.SourceIn(op.Site, op.Chain)
	}
	return code.Source(op.Site)
}
