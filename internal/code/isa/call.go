package isa

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/code/flow"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Calls and returns. LLVM's AMDGPUUsage, "Non-Kernel Functions", has the registers.
const (
	returnAddress     = 30
	stackPointer      = 32
	argumentRegisters = 32 // from v0 on; results too

	mostDepth = 1024
)

type callKind uint8

const (
	plainCall callKind = iota
	tailCall
	returning
)

// A call is a jump through a register, or an s_call.
type call struct {
	kind    callKind
	address operand
	label   string // of an s_call
	link    int    // the register that takes the return address
	at      int
	within  *instance

	// What decoding can tell of its target: a function, a label within this one, or a symbol with no code.
	callee    *procedure
	local     bool
	entry     int
	missing   string
	closeness int
	copy      *instance // of the callee, if the routine has one

	need
	key uint64 // the digest of need
	// stale marks the argument registers that may hold a count which stood still.
	stale uint32
}

// leaves reports whether it goes to another routine that is yet to be entered.
func (c *call) leaves() bool { return c.kind != returning && c.copy == nil }

// back is where the callee returns to, or -1 if that is outside the routine.
func (c *call) back() int { return choose(c.kind == plainCall, c.at+1, c.within.back) }

func addCalls(table map[string]opcode) {
	define(table, "s_swappc_b64 s_swap_pc_i64", func(d *decoder) {
		ops := d.want(2)
		d.jump(&call{kind: plainCall, address: d.use(ops[1], 2), link: d.set(ops[0], 2).reg})
	})
	define(table, "s_setpc_b64 s_set_pc_i64", func(d *decoder) {
		d.jump(&call{kind: tailCall, address: d.use(d.want(1)[0], 2), link: d.within.link})
		d.in.ends = true
	})
	define(table, "s_call_b64 s_call_i64", func(d *decoder) {
		if clear(d.mods); len(d.words) != 2 {
			d.refuse("it needs a register and a label")
			return
		}
		d.jump(&call{kind: plainCall, label: d.words[1], link: d.set(d.want(1)[0], 2).reg})
	})
	define(table, "s_add_pc_i64", func(d *decoder) {
		to, from, _ := strings.Cut(strings.Trim(strings.Join(d.words, ""), "()"), "-")
		if next, ok := d.within.labels[from]; !ok || next != d.index+1 {
			d.refuse("its distance is not from the next instruction to a label")
		}
		target := d.branchTo(to)
		d.in.ends, d.in.compute = true, func(w *wave) { w.pc = target }
	})
}

func (d *decoder) jump(c *call) {
	if c.link >= firstVGPR || c.address.vector() {
		d.refuse("its addresses must be in scalar registers")
	}
	c.at, c.within = d.within.base+d.index, d.within
	d.in.call, d.in.access = c, c.execute
}

// connect tells the analyses where a call or a return goes.
func (in *instr) connect() {
	c, m := in.call, &in.meaning
	if m.ops = nil; c.kind == plainCall {
		m.ops = []flow.Op{{Defs: []int{c.link, c.link + 1}}}
	}
	switch {
	case c.copy != nil:
		in.target, in.ends = c.copy.base+c.copy.entry, true
	case isAssertion(c.missing):
		in.fails = true
		in.uses.add(firstVGPR)
		in.uses.add(firstVGPR + 1)
	case c.kind != plainCall:
		in.target = c.back()
	}
	if c.leaves() && !in.fails { // it may do any work, and leave any result
		m.ops = append(m.ops, flow.Op{Kind: flow.Store})
		for reg := firstVGPR; reg < firstVGPR+argumentRegisters; reg++ {
			m.ops = append(m.ops, flow.Op{Defs: []int{reg}, Args: []flow.Operand{{Var: reg, Size: 1}}})
		}
	}
}

// A frame is a call that has not returned. A wave keeps its frames packed, as its gpu.Chain.
type frame struct {
	routine uint64
	at      uint32
	gates   uint32 // of the caller's spins, as another routine gives the bits other meanings
}

const frameBytes = 16

func topFrame(chain gpu.Chain) frame {
	b := []byte(chain[len(chain)-frameBytes:])
	return frame{binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint32(b[8:]), binary.LittleEndian.Uint32(b[12:])}
}

func (w *wave) push(f frame) {
	var b [frameBytes]byte
	binary.LittleEndian.PutUint64(b[:], f.routine)
	binary.LittleEndian.PutUint64(b[8:], uint64(f.at)|uint64(f.gates)<<32)
	// A call in a loop finds its chain made.
	if n := len(w.chain); len(w.deepest) < n+frameBytes || w.deepest[:n] != w.chain || string(w.deepest[n:n+frameBytes]) != string(b[:]) {
		w.deepest = w.chain + gpu.Chain(b[:])
	}
	w.chain = w.deepest[:len(w.chain)+frameBytes]
}

func (c *call) execute(w *wave, op *gpu.Op) bool {
	in, address := &w.instrs[c.at], w.get(&c.address, 0, 2)
	if c.kind != plainCall && w.chain != "" {
		top := topFrame(w.chain)
		if to := w.routineOf(top.routine); address == returnBase+uint64(to.instrs[top.at].site) && c.copy == nil {
			w.leave(c, to, top)
			return false
		}
	}
	f, missing := w.module.functionAt(address), w.module.missingAt(address)
	switch {
	case c.local && c.copy == nil:
		return in.refusal(op, diag.Errorf(diag.Pos{}, "a recursion through a label within a function").WithHint("make the label a function of its own"))
	case c.local:
	case c.kind == returning || c.callee != nil && f != c.callee || c.missing != "" && missing != c.missing:
		return in.refusal(op, diag.Errorf(diag.Pos{}, "it jumps to %#x, and not where its code seems to lead", address).WithHint(hintJump))
	case isAssertion(missing) && w.exec() == 0 && c.kind == plainCall:
		return false
	case isAssertion(missing) && w.exec() != 0:
		return issue(op, &gpu.Op{Kind: gpu.Fail, Text: w.assertion(missing)})
	case missing != "":
		return in.refusal(op, w.module.unusable(missing))
	case f == nil && c.kind == plainCall:
		return issue(op, &gpu.Op{Kind: gpu.Fail, Text: fmt.Sprintf("a call through a pointer to no function: %#x", address)})
	case f == nil:
		return in.refusal(op, diag.Errorf(diag.Pos{}, "it jumps to %#x, which is no function and no return address", address).WithHint(hintJump))
	case w.module.bodyOf(f).fault != nil:
		return in.refusal(op, w.module.bodyOf(f).fault)
	}
	if len(w.chain) == mostDepth*frameBytes {
		return issue(op, &gpu.Op{Kind: gpu.Fail, Text: fmt.Sprintf("stack overflow: calls are nested more than %d deep", mostDepth)})
	}
	w.enter(c, f)
	return false
}

const hintJump = "a jump may go to a function, back to its caller, or to a label as the compiler's far branches do"

func (w *wave) enter(c *call, f *procedure) {
	if c.kind == plainCall {
		w.setScalar(c.link, 2, returnBase+uint64(w.instrs[c.at].site))
		w.push(frame{w.id, uint32(c.at), choose(c.copy == nil, w.scalar[gates], 0)})
	}
	if c.copy != nil {
		w.pc = c.copy.base + c.copy.entry
		return
	}
	w.markStale(c.stale)
	w.routine, w.pc, w.scalar[gates] = w.routineFor(f, c), 0, 0
}

func (w *wave) leave(c *call, to *routine, top frame) {
	if c.within.framed {
		w.dropStack()
	}
	if from := to.instrs[top.at].call; from.copy == nil || w.routine != to {
		w.markStale(c.stale)
		w.scalar[gates] = top.gates
	}
	w.routine, w.pc, w.chain = to, int(top.at)+1, w.chain[:len(w.chain)-frameBytes]
}

// findResults works out how many registers each call that leaves the routine gives it, and makes its own returns
// use so many. Results lie from v0 on; stale.go catches a read of any other.
func (r *routine) findResults(code []flow.Instr, own int) {
	for i := range code {
		if c := r.instrs[i].call; c != nil && c.kind == returning && c.back() < 0 && own > 0 {
			code[i].Ops = append(code[i].Ops, flow.Op{Kind: flow.Use, Args: []flow.Operand{{Var: firstVGPR, Size: own}}})
		}
	}
	if !r.callsOut {
		return
	}
	read := make([]uint32, len(code))
	for changed := true; changed; {
		changed = false
		for i := len(code) - 1; i >= 0; i-- {
			var after uint32
			for _, next := range code[i].Next {
				after |= read[next]
			}
			if c := r.instrs[i].call; c != nil && c.leaves() {
				if c.results = own; c.back() >= 0 {
					c.results = bits.TrailingZeros32(^after)
				}
				continue
			}
			var uses, defs uint32
			for _, op := range code[i].Ops {
				for _, o := range slices.Concat(op.Args, op.Address) {
					uses |= argumentMask(o.Var, o.Size)
				}
				for _, reg := range op.Defs {
					defs |= argumentMask(reg, 1)
				}
			}
			now := after&^defs | uses
			changed, read[i] = changed || now != read[i], now
		}
	}
}

// argumentMask has a bit for each of some registers that may pass an argument or a result.
func argumentMask(reg, count int) uint32 {
	if reg < firstVGPR || reg >= firstVGPR+argumentRegisters {
		return 0
	}
	return uint32(lowBits(count) << (reg - firstVGPR))
}
