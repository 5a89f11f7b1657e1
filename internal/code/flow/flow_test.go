package flow

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Each spin of a library's size is found, with its counter.
func TestManySpinsInOneLoop(t *testing.T) {
	const spins, count, flag, test = 7000, 0, 1, 2
	variable := func(v int) Operand { return Operand{Var: v, Size: 1} }
	var code []Instr
	add := func(op Op, jumps ...int) {
		op.Bits = 32
		code = append(code, Instr{Ops: []Op{op}, Next: append(jumps, len(code)+1)})
	}
	for range spins {
		top := len(code) + 1
		add(Op{Kind: Copy, Defs: []int{count}, Args: []Operand{{}}})
		add(Op{Kind: Load, Defs: []int{flag}, Offset: int64(top)})
		add(Op{Kind: Branch, Args: []Operand{variable(flag)}}, top+5)
		add(Op{Kind: Add, Defs: []int{count}, Args: []Operand{variable(count), {Const: 1}}})
		add(Op{Kind: Compare, Holds: Below, Defs: []int{test}, Args: []Operand{variable(count), {Const: 10000}}})
		add(Op{Kind: Branch, Args: []Operand{variable(test)}}, top)
		add(Op{Kind: Store})
	}
	add(Op{Kind: Branch}, 0)
	found := Analyze(append(code, Instr{}))
	if len(found.Polls) != spins || len(found.Counters) != spins {
		t.Errorf("%d polls and %d counters, want %d of each", len(found.Polls), len(found.Counters), spins)
	}
}

// A limit is Far or Past only if counting on would not soon change the result, and the gain takes a count to it.
func TestJudgeAgreesWithCounting(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		op := &Op{Bits: 32, Holds: Relation(rapid.IntRange(1, 6).Draw(r, "holds")), Signed: rapid.Bool().Draw(r, "signed")}
		test := Test{Op: op, Count: rapid.IntRange(0, 1).Draw(r, "side"), stride: rapid.SampledFrom([]int64{1, -1}).Draw(r, "stride")}
		limit := rapid.Int32().Draw(r, "limit")
		count := limit + rapid.Int32Range(-600, 600).Draw(r, "distance")
		operands := func(count int32) []int64 {
			both := []int64{int64(count), int64(limit)}
			if !op.Signed {
				both = []int64{int64(uint32(count)), int64(uint32(limit))}
			}
			if test.Count == 1 {
				slices.Reverse(both)
			}
			return both
		}
		holds := func(count int32) bool {
			x := operands(count)
			return x[0] < x[1] && op.Holds&Below != 0 || x[0] == x[1] && op.Holds&Equal != 0 || x[0] > x[1] && op.Holds&Above != 0
		}
		standing, gain := test.Judge([2]uint64{uint64(operands(count)[0]), uint64(operands(count)[1])})
		for turn := int32(0); standing != Near && turn < Large; turn++ {
			if holds(count+turn*int32(test.stride)) != holds(count) {
				r.Fatalf("the standing is %d, but the result changes in turn %d", standing, turn)
			}
		}
		if constant := holds(0) == holds(-1) && holds(0) == holds(1<<31-1) && holds(0) == holds(-1<<31) && ordered(op.Holds); standing == Far &&
			!constant && holds(count+int32(gain)) == holds(count) {
			r.Fatalf("a gain of %d does not reach the limit", int32(gain))
		}
	})
}
