package isa

import (
	"slices"
	"strings"
)

// The instructions with which compilers test flags across a wave, on terms.

// follow executes an instruction that reads terms. It returns false, having changed nothing, if it cannot.
func (s *symbolicWave) follow(in *instr) bool {
	name, rest := cutWord(in.text)
	name = strings.TrimSuffix(strings.TrimSuffix(name, "_e32"), "_e64")
	if condition, isBranch := strings.CutPrefix(name, "s_cbranch_"); isBranch {
		size := choose(strings.HasPrefix(condition, "scc"), 1, s.width/32)
		s.branch = s.anySet(s.bitsOf(operand{kind: register, reg: choose(strings.HasPrefix(condition, "scc"), scc, vcc)}, size))
		if s.branch.kind != knownTerm {
			return false
		}
		taken := s.branch.yes == 0 == (condition == "scc0" || condition == "vccz")
		s.pc = choose(taken, in.target, s.pc+1)
		return true
	}
	ops, plain := plainOperands(rest)
	cut := strings.LastIndexByte(name, '_')
	size := map[string]int{"b32": 1, "u32": 1, "i32": 1, "b64": 2, "u64": 2, "i64": 2}[name[cut+1:]]
	if !plain || size == 0 || len(ops) < 2 || in.compute == nil || ops[0].kind == register && ops[0].reg&^1 == exec && !strings.HasPrefix(name, "s_cmp_") ||
		size == 2 && slices.ContainsFunc(ops, func(o operand) bool { return o.kind == integer && int64(o.value) != int64(int32(o.value)) }) {
		return false
	}
	if verb, vector := strings.CutPrefix(name[:cut], "v_"); vector && !s.followVector(verb, ops, size) ||
		!vector && !s.followScalar(strings.TrimPrefix(verb, "s_"), ops, size) {
		return false
	}
	s.pc++
	return true
}

// plainOperands reads operands that are whole registers or integers.
func plainOperands(text string) (ops []operand, plain bool) {
	for _, word := range fields(text) {
		o, ok := parseOperand(word)
		if !ok || o.kind != register && o.kind != integer || o.neg || o.abs || o.sext || o.sel.bits != 0 {
			return nil, false
		}
		ops = append(ops, o)
	}
	return ops, true
}

func logic(verb string) func(a, b uint32) uint32 {
	switch verb {
	case "and":
		return func(a, b uint32) uint32 { return a & b }
	case "or":
		return func(a, b uint32) uint32 { return a | b }
	case "xor":
		return func(a, b uint32) uint32 { return a ^ b }
	case "andn2", "and_not1":
		return func(a, b uint32) uint32 { return a &^ b }
	case "orn2", "or_not1":
		return func(a, b uint32) uint32 { return a | ^b }
	case "nor":
		return func(a, b uint32) uint32 { return ^(a | b) }
	case "nand":
		return func(a, b uint32) uint32 { return ^(a & b) }
	case "xnor":
		return func(a, b uint32) uint32 { return ^(a ^ b) }
	}
	return nil
}

func (s *symbolicWave) followScalar(verb string, ops []operand, size int) bool {
	each := func(a, b operand, f func(a, b term) term) []term {
		out, with := s.bitsOf(a, size), s.bitsOf(b, size)
		for i := range out {
			out[i] = f(out[i], with[i])
		}
		return out
	}
	bitwise := func(a, b operand, verb string) []term {
		return each(a, b, func(a, b term) term { return s.combineBits(a, b, logic(verb)) })
	}
	switch {
	case verb == "mov":
		s.setBits(ops[0].reg, s.bitsOf(ops[1], size))
	case verb == "cmp_eq" || verb == "cmp_lg":
		differ := s.anySet(bitwise(ops[0], ops[1], "xor"))
		s.setBits(scc, []term{choose(verb == "cmp_lg", differ, s.not(differ))})
	case verb == "cselect":
		by := s.bitsOf(operand{kind: register, reg: scc}, 1)[0]
		s.setBits(ops[0].reg, each(ops[1], ops[2], func(a, b term) term { return s.pick(by, a, b) }))
	case verb == "not" || logic(verb) != nil:
		out := bitwise(ops[1], ops[len(ops)-1], choose(verb == "not", "nor", verb))
		s.setBits(ops[0].reg, out)
		s.setBits(scc, []term{s.anySet(out)})
	default:
		return false
	}
	return true
}

func (s *symbolicWave) followVector(verb string, ops []operand, size int) bool {
	var out [2][mostLanes]term
	var f func(lane, word int) term
	at := func(operand, lane, word int) term { return s.wordOf(ops[operand], lane, word) }
	switch {
	case verb == "cmp_eq" || verb == "cmp_ne":
		eachLane(s.exec(), func(lane int) {
			same := known(1)
			for word := range size {
				same = s.combineBits(same, s.equals(at(1, lane, word), at(2, lane, word)), logic("and"))
			}
			out[0][lane] = choose(verb == "cmp_eq", same, s.not(same))
		})
		s.setBits(ops[0].reg, out[0][:s.width])
		return true
	case verb == "mov":
		f = func(lane, word int) term { return at(1, lane, word) }
	case verb == "cndmask" && len(ops) == 4:
		by := s.bitsOf(ops[3], s.width/32)
		f = func(lane, word int) term { return s.pick(by[lane], at(2, lane, word), at(1, lane, word)) }
	case logic(verb) != nil:
		f = func(lane, word int) term { return s.combine(at(1, lane, word), at(2, lane, word), logic(verb)) }
	default:
		return false
	}
	for word := range size {
		eachLane(s.exec(), func(lane int) { out[word][lane] = f(lane, word) })
	}
	for word := range size {
		eachLane(s.exec(), func(lane int) { s.lanesOf(ops[0].reg + word)[lane] = s.token(s.settle(out[word][lane])) })
	}
	return true
}

func (s *symbolicWave) not(x term) term { return s.combineBits(x, known(1), logic("xor")) }

func (s *symbolicWave) anySet(mask []term) (set term) {
	for _, x := range mask {
		set = s.combineBits(set, x, logic("or"))
	}
	return s.settle(set)
}

func (s *symbolicWave) wordOf(o operand, lane, word int) term {
	if o.vector() {
		return s.termOf(s.lanesOf(o.reg + word)[lane])
	}
	if _, open := s.masks[o.reg+word]; open && o.kind == register {
		return term{kind: lostTerm}
	}
	return known(uint32(s.get(&o, lane, word+1) >> (32 * word)))
}

// bitsOf returns those of a scalar operand of so many words.
func (s *symbolicWave) bitsOf(o operand, size int) []term {
	out, value := make([]term, 32*size), s.get(&o, 0, size)
	for i := range out {
		out[i] = known(uint32(value >> i & 1))
	}
	for word := 0; word < size && o.kind == register; word++ {
		if mask, open := s.masks[o.reg+word]; open {
			copy(out[32*word:], mask[:])
		}
	}
	return out
}

// setBits writes scalar registers from one on. The bits that are not known read as 0 in the wave itself.
func (s *symbolicWave) setBits(reg int, all []term) {
	for word := range slices.Chunk(all, 32) {
		if reg == null {
			return
		}
		var mask [32]term
		s.scalar[reg] = 0
		open := false
		for i, x := range word {
			if mask[i] = s.settle(x); mask[i].kind == knownTerm {
				s.scalar[reg] |= mask[i].yes << i
			} else {
				open = true
			}
		}
		if s.masks[reg] = mask; !open {
			delete(s.masks, reg)
		}
		reg++
	}
}

func (w *wave) current() *instr         { return &w.instrs[w.pc] }
func (w *wave) instrAt(site int) *instr { return &w.instrs[site] }
func (w *wave) live() registerSet       { return w.current().live }
