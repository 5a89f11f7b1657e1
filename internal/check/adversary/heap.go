package adversary

import "github.com/collsim/collsim/internal/machine"

type entry struct {
	priority uint64
	step     machine.Step
	spinning bool
}

// heap has the highest priority first. It is not container/heap, whose interface allocates for each entry.
type heap []entry

const arity = 4

func (h *heap) push(e entry) {
	all := append(*h, e)
	i := len(all) - 1
	for i > 0 && all[(i-1)/arity].priority < e.priority {
		all[i], i = all[(i-1)/arity], (i-1)/arity
	}
	all[i], *h = e, all
}

func (h *heap) pop() entry {
	all, n := *h, len(*h)-1
	top, last, i := all[0], all[n], 0
	for first := 1; first < n; first = arity*i + 1 {
		best := first
		for child := first + 1; child < min(first+arity, n); child++ {
			if all[child].priority > all[best].priority {
				best = child
			}
		}
		if all[best].priority <= last.priority {
			break
		}
		all[i], i = all[best], best
	}
	all[i], *h = last, all[:n]
	return top
}
