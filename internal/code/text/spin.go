package text

import (
	"go/token"
	"strconv"

	"github.com/collsim/collsim/internal/code/flow"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// findSpins marks the loads that poll, and the counters that limit them.
func (r *Routine) findSpins() {
	code := make([]flow.Instr, len(r.code))
	for pc := range code {
		code[pc] = flow.Instr{Ops: r.code[pc].describe(), Next: r.successors(pc), Fails: r.code[pc].code == opFail}
	}
	found := flow.Analyze(code)
	for _, pc := range found.Polls {
		r.code[pc].op.Polls = true
	}
	r.holdCounters(found)
}

// describe returns the instruction as package flow sees it.
func (in *instruction) describe() []flow.Op {
	op := flow.Op{Bits: 64, Signed: true}
	if in.dst != 0 {
		op.Defs = []int{in.dst}
	}
	for _, a := range in.args {
		op.Args = append(op.Args, flow.Operand{Var: a.reg, Size: min(a.reg, 1), Const: a.n})
	}
	switch in.code {
	case opMove:
		op.Kind = flow.Copy
	case opCoordinate:
		op.Form = "coordinate"
	case opWrap:
		op.Kind = flow.Logic
	case opArith:
		op.Form = strconv.Itoa(int(in.operator))
		op.Kind, op.Holds = operatorKind(in.operator)
	case opAddress:
		op.Form = "&" + in.buffer.Name
	case opJumpIfZero:
		op.Kind = flow.Branch
	case opUse, opFail, opEnd:
		op.Kind = flow.Use
	case opIssue:
		return in.describeIssue(op)
	}
	return []flow.Op{op}
}

func operatorKind(operator token.Token) (flow.Kind, flow.Relation) {
	switch operator {
	case token.ADD:
		return flow.Add, 0
	case token.SUB:
		return flow.Sub, 0
	case token.AND, token.OR, token.AND_NOT:
		return flow.Logic, 0
	case token.LSS:
		return flow.Compare, flow.Below
	case token.LEQ:
		return flow.Compare, flow.Below | flow.Equal
	case token.EQL:
		return flow.Compare, flow.Equal
	case token.NEQ:
		return flow.Compare, flow.Below | flow.Above
	case token.GEQ:
		return flow.Compare, flow.Above | flow.Equal
	case token.GTR:
		return flow.Compare, flow.Above
	}
	return flow.Compute, 0
}

func (in *instruction) describeIssue(op flow.Op) []flow.Op {
	switch in.op.Kind {
	case gpu.Load:
		return []flow.Op{{Kind: flow.Load, Defs: op.Defs, Address: op.Args}}
	case gpu.Atomic:
		return []flow.Op{
			{Kind: flow.Load, Defs: op.Defs, Address: op.Args[:1]},
			{Kind: flow.Store, Args: op.Args, Idempotent: in.op.RMW != gpu.Add},
		}
	case gpu.Store, gpu.SDMACopy, gpu.SDMAAdd, gpu.NICWrite:
		op.Kind = flow.Store
	default:
		op.Kind = flow.Use
	}
	return []flow.Op{op}
}
