package isa

import "github.com/collsim/collsim/internal/code/flow"

// findSpins marks the loads that poll.
func (k *Kernel) findSpins() {
	found := flow.Analyze(k.graph())
	for _, i := range found.Polls {
		k.instrs[i].meaning.memory.template.Polls = true
	}
	for i := range k.instrs {
		k.instrs[i].meaning.ops = nil
	}
}
