package isa

import (
	"math"
	"strconv"
	"strings"
)

// Registers are numbered in one range: the scalar ones, the special ones, and then those that have a value for each lane.
const (
	vcc       = 106
	firstTTMP = 108
	null      = 124
	m0        = 125
	exec      = 126
	scc       = 128
	scalars   = 130

	vgprs        = 256
	firstVGPR    = scalars
	firstAGPR    = firstVGPR + vgprs
	allRegisters = firstAGPR + vgprs
)

type operandKind uint8

const (
	absent operandKind = iota // "off"
	register
	integer
	decimal // a floating-point constant, whose bits depend on the instruction
	symbol  // the address of a variable, or a label
)

// A selector picks a part of a register.
type selector struct{ offset, bits uint8 }

type operand struct {
	kind       operandKind
	reg, count int
	value      uint64
	name       string
	// shift is 32 for the high half of a symbol's address.
	shift          int
	neg, abs, sext bool
	part           selector
}

func (o *operand) vector() bool { return o.kind == register && o.reg >= firstVGPR }

func namedRegister(text string) (reg, count int, ok bool) {
	base, half, _ := strings.Cut(text, "_")
	reg, ok = map[string]int{"vcc": vcc, "exec": exec, "m0": m0, "null": null, "scc": scc}[base]
	switch {
	case text == "src_scc":
		return scc, 1, true
	case half == "":
		return reg, map[int]int{vcc: 2, exec: 2, m0: 1, null: 1, scc: 1}[reg], ok
	case half == "hi":
		reg++
	}
	return reg, 1, ok && (base == "vcc" || base == "exec") && (half == "lo" || half == "hi")
}

// numberedRegister reads v7, s[4:5] and the like.
func numberedRegister(text string) (reg, count int, ok bool) {
	for _, file := range []struct {
		prefix       string
		first, count int
	}{{"ttmp", firstTTMP, 16}, {"s", 0, vcc}, {"v", firstVGPR, vgprs}, {"a", firstAGPR, vgprs}} {
		numbers, found := strings.CutPrefix(text, file.prefix)
		if !found {
			continue
		}
		low, high, isRange := strings.Cut(strings.Trim(numbers, "[]"), ":")
		if !isRange {
			high = low
		}
		from, fromErr := strconv.Atoi(low)
		to, toErr := strconv.Atoi(high)
		return file.first + from, to - from + 1, fromErr == nil && toErr == nil && 0 <= from && from <= to && to < file.count
	}
	return 0, 0, false
}

func unwrap(text, before, after string) (string, bool) {
	inner, ok := strings.CutPrefix(text, before)
	if inner, closed := strings.CutSuffix(inner, after); ok && closed {
		return inner, true
	}
	return text, false
}

func parseOperand(text string) (o operand, ok bool) {
	if o.value, ok = parseInteger(text); ok {
		o.kind = integer
		return o, true
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(text, ".") {
		return operand{kind: decimal, value: math.Float64bits(x)}, true
	}
	for _, wrapper := range []struct {
		before, after string
		flag          *bool
	}{
		{"-", "", &o.neg}, {"neg(", ")", &o.neg}, {"|", "|", &o.abs}, {"abs(", ")", &o.abs}, {"sext(", ")", &o.sext},
		{"lit(", ")", new(bool)}, {"lit64(", ")", new(bool)},
	} {
		if inner, found := unwrap(text, wrapper.before, wrapper.after); found {
			o, ok = parseOperand(inner)
			*wrapper.flag = true
			return o, ok
		}
	}
	return parseName(text)
}

func parseName(text string) (o operand, ok bool) {
	if aperture, known := map[string]uint64{
		"src_shared_base": ldsBase, "src_private_base": scratchBase,
		"src_flat_scratch_base_lo": scratchBase, "src_flat_scratch_base_hi": scratchBase >> 32,
	}[text]; known {
		return operand{kind: integer, value: aperture}, true
	}
	if text == "off" {
		return o, true
	}
	if name, relocation, found := strings.Cut(text, "@"); found {
		// Code is taken to lie at address 0, so what is relative to it is absolute.
		kind, _, _ := strings.Cut(relocation, "+")
		shift, known := map[string]int{"rel32@lo": 0, "rel32@hi": 32, "rel64": 0, "abs32@lo": 0, "abs32@hi": 32, "abs64": 0}[kind]
		o = operand{kind: symbol, name: name, shift: shift}
		if _, addend, has := strings.Cut(relocation, "+"); has {
			o.value, _ = parseInteger(addend)
		}
		// The addend has in it the distance from the instruction that read the program counter.
		o.value -= map[string]uint64{"rel32@lo": 4, "rel32@hi": 12, "rel64": 4}[kind]
		return o, known
	}
	for suffix, part := range map[string]selector{".l": {0, 16}, ".h": {16, 16}} {
		if name, found := strings.CutSuffix(text, suffix); found {
			text, o.part = name, part
		}
	}
	o.kind = register
	if o.reg, o.count, ok = namedRegister(text); !ok {
		o.reg, o.count, ok = numberedRegister(text)
	}
	return o, ok
}

// fields splits at the spaces and commas that stand outside brackets.
func fields(text string) []string {
	depth := 0
	return strings.FieldsFunc(text, func(r rune) bool {
		switch r {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		return depth == 0 && (r == ' ' || r == ',')
	})
}

// modifiers are the words after the operands, by name. Decoding takes out those that it understands.
type modifiers map[string]string

func (m modifiers) take(name string) (string, bool) {
	value, ok := m[name]
	delete(m, name)
	return value, ok
}

func (m modifiers) flag(name string) bool {
	_, ok := m.take(name)
	return ok
}

// number takes an integer. One that is not a number stays, and so is refused.
func (m modifiers) number(name string, otherwise int64) int64 {
	if n, ok := parseInteger(m[name]); ok {
		delete(m, name)
		return int64(n)
	}
	return otherwise
}

// list takes a value such as [0,1,1], padded to four.
func (m modifiers) list(name string, otherwise int) (values [4]int) {
	inner, ok := unwrap(m[name], "[", "]")
	items := strings.Split(inner, ",")
	for i := range values {
		if values[i] = otherwise; ok && i < len(items) {
			n, err := strconv.ParseUint(items[i], 10, 2)
			values[i], ok = int(n), err == nil
		}
	}
	if ok && len(items) <= len(values) {
		delete(m, name)
	}
	return values
}

// selector takes an SDWA selection.
func (m modifiers) selector(name string) selector {
	s, ok := map[string]selector{
		"BYTE_0": {0, 8}, "BYTE_1": {8, 8}, "BYTE_2": {16, 8}, "BYTE_3": {24, 8}, "WORD_0": {0, 16}, "WORD_1": {16, 16}, "DWORD": {},
	}[m[name]]
	if ok {
		delete(m, name)
	}
	return s
}
