package gpu

// Context is one wave's program counter and registers, changed in place. A single run uses one for each wave, where a
// proof uses the packed states of Code.
type Context interface {
	// Next runs up to and including the next instruction, and overwrites op with it. It may append to op.Spans[:0] and
	// op.Data[:0], which belong to the caller, and must leave in those two fields no slice that it keeps or shares.
	Next(op *Op)
	// Deliver is Code.Deliver. It must not keep data.
	Deliver(tag int, data []byte)
	// State returns the packed state, as Code.Next would take it. It is how a spin is seen to repeat.
	State() string
}

// InPlace is a Code that can run without packing its state. Runs on several goroutines share it.
type InPlace interface {
	Code
	// Start returns a wave at its first instruction. spent, if not nil, is a context of any type whose wave has
	// ended, and whose memory Start may reuse.
	Start(spent Context) Context
}

// Start returns a context at the first instruction of any code.
func Start(code Code, spent Context) Context {
	if c, ok := code.(InPlace); ok {
		return c.Start(spent)
	}
	return Resume(code, "")
}

// Resume returns a context that goes on from a packed state.
func Resume(code Code, state string) Context { return &packed{code, state} }

type packed struct {
	code  Code
	state string
}

func (p *packed) Next(op *Op) {
	spans, data := op.Spans[:0], op.Data[:0]
	*op, p.state = p.code.Next(p.state)
	op.Spans, op.Data = append(spans, op.Spans...), append(data, op.Data...)
}

func (p *packed) Deliver(tag int, data []byte) { p.state = p.code.Deliver(p.state, tag, data) }
func (p *packed) State() string                { return p.state }
