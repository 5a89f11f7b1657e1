package text

import (
	"go/token"
	"slices"
	"sync/atomic"

	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// An operand is a register, a constant or a modifier. Modifiers are gone once code is compiled.
type operand struct {
	reg int // counts from 1; 0 is none
	n   int64
	mod string
	bad bool // stands for something already reported, and is accepted anywhere
}

func literal(n int64) operand { return operand{n: n} }
func poison() operand         { return operand{n: 1, bad: true} }

type opcode uint8

// The first three only copy, so they do not wait for loads. The others use their args.
const (
	opMove       opcode = iota // dst = args[0]
	opVector                   // dst = vec(args...)
	opCoordinate               // dst = the coordinate numbered args[0]
	opArith                    // dst = args[0] operator args[1]
	opWrap                     // dst = args[0], converted
	opIndex                    // dst = args[0][args[1]]
	opAddress                  // dst = the span of buffer's rank args[0], from args[1], up to args[2] if it is a slice
	opUse                      // only waits for args
	opJump                     // to target
	opJumpIfZero               // args[0]
	opFail                     // a false assertion: args are the values to show, under labels
	opIssue                    // the instruction op: args are its spans, queue or data
	opEnd                      // args are a flag and a value for each observed register
)

type instruction struct {
	code     opcode
	operator token.Token
	wrap     expr.Conversion
	dst      int
	args     []operand
	target   int
	buffer   *expr.Buffer
	slice    bool
	op       gpu.Op
	labels   []string
	pos      diag.Pos
	text     string // of the expression or call
	call     int    // shared by the instructions that one call is lowered to

	dropped  bool  // nothing reads dst
	useless  bool  // it is a copy that is dropped, whose args may be dead
	doubtful []int // registers among args that must hold a number, and on some paths hold a vector

	counting *counting
	limit    string // of a poll's loop
}

// A Routine is a kernel's code, with its functions inlined, for one architecture or for the host.
type Routine struct {
	arch      *gpu.Arch // nil on the host
	code      []instruction
	registers int
	gates     int // the register with the flow.Gates, if a spin counts its turns
	gpus      int
	live      [][]int // by instruction: the registers whose values can still matter before it, ascending
	observed  []observed
	names     []string // of the kernel's own registers
	// spare is memory for Next and Deliver to work in. A goroutine takes it away while it uses it.
	spare atomic.Pointer[context]
}

// observed is a copy of an observed register, and a flag that is set once this wave has assigned it.
type observed struct{ index, flag, value int }

func (r *Routine) successors(pc int) []int {
	switch in := &r.code[pc]; in.code {
	case opEnd, opFail:
		return nil
	case opJump:
		return []int{in.target}
	case opJumpIfZero:
		return []int{pc + 1, in.target}
	}
	return []int{pc + 1}
}

// findLive works out liveness. A copy into a dead register does not keep its source alive.
// It adds to work, and gives up with false once that passes mostLive.
func (r *Routine) findLive(work *int) bool {
	r.live = make([][]int, len(r.code))
	for changed := true; changed; {
		changed = false
		for pc := len(r.code) - 1; pc >= 0; pc-- {
			in := &r.code[pc]
			var live []int
			for _, next := range r.successors(pc) {
				live = append(live, r.live[next]...)
			}
			needed := in.code > opCoordinate || slices.Contains(live, in.dst)
			live = slices.DeleteFunc(live, func(reg int) bool { return reg == in.dst })
			for _, a := range in.args {
				if needed && a.reg != 0 {
					live = append(live, a.reg)
				}
			}
			if *work += 1 + len(live); *work > mostLive {
				return false
			}
			slices.Sort(live)
			if live = slices.Compact(live); len(live) != len(r.live[pc]) {
				r.live[pc], changed = live, true
			}
		}
	}
	for pc := range r.code {
		if in := &r.code[pc]; in.dst != 0 {
			_, read := slices.BinarySearch(r.live[pc+1], in.dst)
			in.dropped, in.useless = !read, !read && in.code <= opCoordinate
		}
	}
	return true
}

// shape is a set of the things that a register can hold.
type shape uint8

const (
	scalar shape = 1 << iota
	vector
)

// needs returns what an instruction accepts as one of its args.
func (in *instruction) needs(arg int) shape {
	switch {
	case in.code == opIndex && arg == 0:
		return vector
	case in.code == opMove, in.code == opUse, in.code == opFail:
		return scalar | vector
	case in.code == opIssue && (arg == 0 || in.op.Kind == gpu.Store && in.slice || in.op.Kind == gpu.NICWrite):
		return scalar | vector
	case in.code == opIssue && (in.op.Kind == gpu.SDMACopy || in.op.Kind == gpu.SDMAAdd && arg == 1):
		return scalar | vector
	}
	return scalar
}

// checkShapes reports a vector where only a number can stand, and the reverse.
func (r *Routine) checkShapes(f *syntax.Faults) {
	shapes := make([]shape, r.registers)
	of := func(a operand) shape {
		if a.reg == 0 {
			return scalar
		}
		return shapes[a.reg]
	}
	for changed := true; changed; {
		changed = false
		for i := range r.code {
			in, s := &r.code[i], scalar
			switch {
			case in.code == opMove && in.text == "": // clearing a register
				continue
			case in.code == opMove:
				s = of(in.args[0])
			case in.code == opVector, in.code == opIssue && in.slice:
				s = vector
			}
			changed = changed || shapes[in.dst]&s != s
			shapes[in.dst] |= s
		}
	}
	for i := range r.code {
		in := &r.code[i]
		for j, a := range in.args {
			switch s := of(a); {
			case s == scalar|vector && in.needs(j) == scalar:
				in.doubtful = append(in.doubtful, a.reg)
			case s == 0 || s&in.needs(j) != 0:
			case in.code == opEnd:
				f.Add(diag.Errorf(in.pos, "an observed register holds a vector").WithHint("observe its elements: a = v[0]"))
			case s == vector:
				f.Add(diag.Errorf(in.pos, "%s has a vector where it needs a number", in.text).WithHint("take one element, as in v[0]"))
			default:
				f.Add(diag.Errorf(in.pos, "%s indexes a number", in.text).WithHint("a vector comes from loading a slice, as in load(buf[0:2])"))
			}
		}
	}
}
