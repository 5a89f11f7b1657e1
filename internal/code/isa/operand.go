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
	// No instruction names these: the flow.Gates, the wave's clock, and the turns of a delay within a spin.
	gates   = 130
	clock   = 131
	pause   = 133
	scalars = 134

	vgprs        = 256
	bankedVGPRs  = 1024 // see banks.go
	firstVGPR    = scalars
	firstAGPR    = firstVGPR + vgprs
	allRegisters = firstVGPR + bankedVGPRs
)

type operandKind uint8

const (
	absent operandKind = iota // "off"
	register
	integer
	decimal // a floating-point constant, whose bits depend on the instruction
	symbol  // the address of a variable, or a label
)

// A reference is what the value of a symbol operand points to.
type reference uint8

const (
	toSymbol reference = iota
	toEntry            // of the global offset table
	toLabel            // as the distance of a far branch
)

// A selector picks some bits of a register; its zero value picks all.
type selector struct{ offset, bits uint8 }

type operand struct {
	kind       operandKind
	reg, count int
	value      uint64
	name       string
	// shift is 32 for the high half of a symbol's address.
	shift          int
	relative       bool // to the program counter
	reference      reference
	neg, abs, sext bool
	sel            selector
}

func (o *operand) vector() bool { return o.kind == register && o.reg >= firstVGPR }

func namedRegister(text string) (reg, count int, ok bool) {
	switch text {
	case "vcc", "exec":
		return choose(text == "vcc", vcc, exec), 2, true
	case "vcc_lo", "vcc_hi":
		return choose(text == "vcc_lo", vcc, vcc+1), 1, true
	case "exec_lo", "exec_hi":
		return choose(text == "exec_lo", exec, exec+1), 1, true
	case "m0":
		return m0, 1, true
	case "null":
		return null, 1, true
	case "scc", "src_scc":
		return scc, 1, true
	}
	return 0, 0, false
}

// numberedRegister reads v7, s[4:5] and the like.
func numberedRegister(text string) (reg, count int, ok bool) {
	for _, file := range []struct {
		prefix       string
		first, count int
	}{{"ttmp", firstTTMP, 16}, {"s", 0, vcc}, {"v", firstVGPR, bankedVGPRs}, {"a", firstAGPR, vgprs}} {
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
	if strings.Contains(text, ".") {
		if x, err := strconv.ParseFloat(text, 64); err == nil {
			return operand{kind: decimal, value: math.Float64bits(x)}, true
		}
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
	switch text {
	case "src_shared_base":
		return operand{kind: integer, value: ldsBase}, true
	case "src_private_base", "src_flat_scratch_base_lo":
		return operand{kind: integer, value: scratchBase}, true
	case "src_flat_scratch_base_hi":
		return operand{kind: integer, value: scratchBase >> 32}, true
	case "off":
		return o, true
	}
	if name, relocation, found := strings.Cut(text, "@"); found {
		// Code is taken to lie at address 0, so what is relative to it is absolute.
		sign := strings.IndexAny(relocation+"+", "+-")
		kind := relocation[:sign]
		shift, known := map[string]int{"rel32@lo": 0, "rel32@hi": 32, "rel64": 0, "rel": 0, "abs32@lo": 0, "abs32@hi": 32, "abs64": 0}[strings.TrimPrefix(kind, "gotpc")]
		o = operand{kind: symbol, name: name, shift: shift}
		o.value, _ = parseInteger(relocation[sign:])
		o.relative, o.reference = strings.Contains(kind, "rel"), choose(strings.HasPrefix(kind, "got"), toEntry, toSymbol)
		return o, known
	}
	if distance, rest, found := strings.Cut(text, ")"); found && text[0] == '(' && (rest == "&4294967295" || rest == ">>32") {
		to, _, isDistance := strings.Cut(distance[1:], "-")
		return operand{kind: symbol, name: to, reference: toLabel}, isDistance
	}
	if name, low := strings.CutSuffix(text, ".l"); low {
		text, o.sel = name, selector{0, 16}
	} else if name, high := strings.CutSuffix(text, ".h"); high {
		text, o.sel = name, selector{16, 16}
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

func parseInteger(text string) (uint64, bool) {
	if text == "" || text[0] > '9' { // strconv's errors are costly, and most words are names
		return 0, false
	}
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return uint64(n), true
	}
	n, err := strconv.ParseUint(text, 0, 64)
	return n, err == nil
}
