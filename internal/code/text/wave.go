package text

import "github.com/collsim/collsim/internal/machine/gpu"

// Grid is one launch of a kernel on one GPU.
type Grid struct {
	Rank, Workgroups, Waves, Launch int64
}

// Waves returns the waves of a grid, workgroup by workgroup.
func (r *Routine) Waves(g Grid) []gpu.Wave {
	shared := &dispatch{r, g}
	codes, waves := make([]code, g.Workgroups*g.Waves), make([]gpu.Wave, g.Workgroups*g.Waves)
	for i := range codes {
		codes[i] = code{shared, int32(i / int(g.Waves)), int32(i % int(g.Waves))}
		waves[i].Code = &codes[i]
	}
	return waves
}

// Thread returns the code of a host thread, which has the loop over launches.
func (r *Routine) Thread() gpu.Code { return &code{dispatch: &dispatch{Routine: r}} }

// dispatch is what all waves of a grid share.
type dispatch struct {
	*Routine
	grid Grid
}

// code is a routine as one wave runs it. It implements gpu.InPlace.
type code struct {
	*dispatch
	workgroup, wave int32
}

// coordinate returns a value in the order of expr.Coordinates.
func (c *code) coordinate(i int64) int64 {
	return [...]int64{c.grid.Rank, int64(c.workgroup), int64(c.wave), c.grid.Launch}[i]
}

// Source implements gpu.Code.
func (r *Routine) Source(site int) gpu.Source {
	if site < 0 || site >= len(r.code) {
		return gpu.Source{}
	}
	return gpu.Source{Pos: r.code[site].pos.String(), Text: r.code[site].text, Limit: r.code[site].limit}
}

// Next implements gpu.Code.
func (c *code) Next(state string) (op gpu.Op, next string) {
	x := c.resume(state)
	x.Next(&op)
	return op, c.release(x)
}

// Deliver implements gpu.Code.
func (c *code) Deliver(state string, tag int, data []byte) string {
	if tag < 0 {
		return state
	}
	x := c.resume(state)
	x.Deliver(tag, data)
	return c.release(x)
}

// resume returns a context in a packed state.
func (c *code) resume(state string) *context {
	x := c.spare.Swap(nil)
	if x == nil {
		x = &context{}
	}
	x.start(c)
	x.unpack(state)
	return x
}

// release packs a context that resume returned, and keeps its memory.
func (c *code) release(x *context) string {
	state := x.State()
	c.spare.Store(x)
	return state
}

// Start implements gpu.InPlace.
func (c *code) Start(spent gpu.Context) gpu.Context {
	x, ok := spent.(*context)
	if !ok {
		x = &context{}
	}
	x.start(c)
	return x
}
