package text

import "slices"

// Registers lists the names that the kernel assigns.
func (r *Routine) Registers() []string { return r.names }

// An Assignment says that a wave can assign an observed register.
type Assignment struct {
	Register        int // its index in Env.Observe
	Workgroup, Wave int32
}

// Assignments lists those of a grid, as far as a budget of steps reaches, and takes the steps from the budget.
func (r *Routine) Assignments(g Grid, budget *int) []Assignment {
	var all []Assignment
	shared := &dispatch{r, g}
	for n := int64(0); n < g.Workgroups*g.Waves && len(r.observed) > 0 && *budget > 0; n++ {
		c := &code{shared, int32(n / g.Waves), int32(n % g.Waves)}
		for _, register := range c.assigns(budget) {
			all = append(all, Assignment{register, c.workgroup, c.wave})
		}
	}
	return all
}

// assigns lists the observed registers that a wave can assign. It runs the code with all loaded values unknown,
// and takes both ways wherever one decides.
func (c *code) assigns(budget *int) []int {
	const mostSteps = 1 << 13
	var found []int
	seen, x := map[string]bool{}, &context{}
	x.start(c)
	queue := []string{x.State()}
	for steps := 0; len(queue) > 0 && steps < mostSteps && *budget > 0; steps++ {
		*budget--
		state := queue[0]
		queue = queue[1:]
		x.unpack(state)
		in := &c.code[x.pc]
		if seen[state] || in.code == opEnd || in.code == opFail {
			continue
		}
		seen[state] = true
		for _, o := range c.observed {
			if in.dst == o.flag && !slices.Contains(found, o.index) {
				found = append(found, o.index)
			}
		}
		if in.code != opIssue && !slices.ContainsFunc(in.args, func(a operand) bool { return x.cell(&a).pending != 0 }) {
			if x.step(in) == nil {
				queue = append(queue, x.State())
			}
			continue
		}
		if in.dst != 0 {
			x.regs[in.dst].setCell(cell{pending: 1})
		}
		for _, x.pc = range slices.Backward(c.successors(x.pc)) {
			queue = append(queue, x.State())
		}
	}
	return found
}
