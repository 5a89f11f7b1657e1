package isa

import (
	"slices"

	"github.com/collsim/collsim/internal/digest"
)

// A routine is a function, decoded and analysed for one kind of caller. It holds a copy of each function that it calls
// directly, as far as that is worth it, so that the analyses see through those calls. Any other call leaves it for
// another routine, which is made then. A routine depends only on the listing and its key, and never changes.
type routine struct {
	id     uint64 // 0 for the kernel's own
	instrs []instr
	copies []*instance
	cells  []cell

	callsOut bool // some call leaves it

	usedVGPRs, usedAGPRs int
	usesResources        bool // of buffers
}

// A need is what a caller reads after a call.
type need struct {
	live    registerSet
	results int // how many registers, from v0 on
}

// An instance is a copy of a function within a routine.
type instance struct {
	*procedure
	*body
	base, size int // its instructions
	entry      int // the first to run, from base
	parent     *instance
	back       int  // where it returns to, or -1 if that is outside the routine
	link       int  // the register that holds that address
	framed     bool // it has a frame on the stack
	// closeness is the length of the tightest loop that it is called in.
	closeness int
}

const (
	// A loop or function that calls more functions is a dispatcher, and a wave runs few of them.
	mostCallees = 12
	mostCopied  = 30_000 // instructions
	noLoop      = 1 << 30
)

// routineFor returns a function as a call needs it.
func (k *Kernel) routineFor(f *procedure, c *call) *routine {
	id := digest.Of(c.key, uint64(f.index)) | 1
	if r, ok := k.routines.Load(id); ok {
		return r.(*routine)
	}
	k.decoding.Lock()
	defer k.decoding.Unlock()
	if r, ok := k.routines.Load(id); ok {
		return r.(*routine)
	}
	r := &routine{id: id, usedVGPRs: k.usedVGPRs, usedAGPRs: k.usedAGPRs}
	k.build(r, f, &c.need)
	k.routines.Store(id, r)
	return r
}

func (k *Kernel) routineOf(id uint64) *routine {
	if id == 0 {
		return k.routine
	}
	r, _ := k.routines.Load(id)
	return r.(*routine)
}

func (n *need) digest() uint64 {
	sum := uint64(n.results)
	for _, word := range n.live {
		sum = digest.Of(sum, word)
	}
	return sum
}

func (k *Kernel) build(r *routine, f *procedure, after *need) {
	k.copyCallees(r, k.addCopy(r, &instance{procedure: f, back: -1, link: returnAddress, closeness: noLoop}))
	for i := range r.instrs {
		if c := r.instrs[i].call; c != nil {
			r.callsOut = r.callsOut || c.leaves() && c.missing == ""
			r.instrs[i].connect()
		}
	}
	k.sizeRegisters(r)
	r.joinBarriers()
	code := k.graph(r)
	r.findResults(code, after.results)
	r.findSpins(code)
	r.findLive(after)
	r.checkWritebacks()
}

// sizeRegisters gives all routines of a kernel the same registers, as its waves have one set for all.
func (k *Kernel) sizeRegisters(r *routine) {
	if r.id == 0 && r.callsOut {
		// The compiler's count covers every function that the kernel may call, with gfx9's AGPRs.
		count := choose(k.meta.VGPRs > 0, k.meta.VGPRs, 2*vgprs)
		r.usedVGPRs = max(r.usedVGPRs, min(count, vgprs), argumentRegisters)
		r.usedAGPRs = max(r.usedAGPRs, min(choose(k.gfx9, count, count-vgprs), vgprs))
		r.usesResources = true
	}
}

// copyCallees copies the functions that are called in the tightest loops first.
func (k *Kernel) copyCallees(r *routine, todo []*call) {
	for len(todo) > 0 {
		c := slices.MinFunc(todo, func(a, b *call) int { return a.closeness - b.closeness })
		todo = slices.DeleteFunc(todo, func(other *call) bool { return other == c })
		size, limit := len(k.module.bodyOf(c.callee).lines), choose(c.local, mostInstructions, mostCopied)
		if k.module.bodyOf(c.callee).fault != nil || len(r.instrs)+size > limit && c.callee.name != silent || c.recurs() {
			continue
		}
		c.copy = &instance{procedure: c.callee, entry: c.entry, parent: c.within, back: c.back(), link: c.link, closeness: c.closeness}
		todo = append(todo, k.addCopy(r, c.copy)...)
	}
}

func (c *call) recurs() bool {
	for at := c.within; at != nil; at = at.parent {
		if at.procedure == c.callee && at.entry == c.entry {
			return true
		}
	}
	return false
}

// addCopy decodes a function at the end of a routine, and returns the calls in it whose callees are worth a copy.
func (k *Kernel) addCopy(r *routine, f *instance) (worth []*call) {
	f.body, f.base = k.module.bodyOf(f.procedure), len(r.instrs)
	instrs := k.decode(r, f)
	f.size, r.instrs, r.copies = len(instrs), append(r.instrs, instrs...), append(r.copies, f)
	calls := k.findCalls(r, f)
	var loops [][2]int
	var stack bool
	for i := f.base; i < f.base+f.size; i++ {
		if in := &r.instrs[i]; in.target >= 0 && in.target <= i {
			loops = append(loops, [2]int{in.target, i})
		} else {
			stack = stack || in.meaning.stack && !in.wholeWave
		}
	}
	callees := map[[2]int]int{} // how many functions each loop calls
	for _, c := range calls {
		around := [2]int{0, noLoop}
		for _, l := range loops {
			if l[0] <= c.at && c.at <= l[1] && l[1]-l[0] < around[1]-around[0] {
				around = l
			}
		}
		if callees[around] == 0 {
			callees[around] = countCallees(calls, around)
		}
		// With no loop and no stack, a function has nothing to learn from its callees, nor they from it.
		c.closeness = min(f.closeness, around[1]-around[0])
		if c.local || c.callee.name == silent || callees[around] <= mostCallees && (len(loops) > 0 || stack || f.parent != nil) {
			worth = append(worth, c)
		}
	}
	return worth
}

func countCallees(calls []*call, within [2]int) int {
	seen := map[*procedure]bool{}
	for _, c := range calls {
		if within[0] <= c.at && c.at <= within[1] {
			seen[c.callee] = true
		}
	}
	return len(seen)
}
