package isa

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strconv"
	"strings"
)

// clang copies inline assembly into a listing as it was typed, with all that the assembler allows.

const numberTerm = `\(* *(?:0x[0-9a-fA-F]+|\d+) *\)*`

var (
	spacedValue = regexp.MustCompile(`(\w): +`)
	arithmetic  = regexp.MustCompile(`([:\[]|cnt\()(` + numberTerm + `(?: *(?:[-+*/]|<<) *` + numberTerm + `)+)`)
)

// asCompiled spells an instruction as the compiler would.
func asCompiled(text string) string {
	if text = withBanks(text); text != "" && text[0] < 'a' {
		name, rest := cutWord(text)
		text = strings.ToLower(name) + " " + rest
	}
	if strings.Contains(text, ": ") {
		text = spacedValue.ReplaceAllString(text, "$1:")
	}
	if strings.HasPrefix(text, "s_waitcnt") {
		text = strings.ReplaceAll(text, "&", " ")
	}
	if !strings.ContainsAny(text, "-+*/<") {
		return text
	}
	return arithmetic.ReplaceAllStringFunc(text, func(match string) string {
		parts := arithmetic.FindStringSubmatch(match)
		sum := strings.TrimRight(parts[2], " ")
		if parts[1] == "cnt(" {
			sum = strings.TrimSuffix(sum, ")")
		}
		if tree, err := parser.ParseExpr(sum); err == nil {
			if n, ok := evaluate(tree); ok {
				return parts[1] + strconv.FormatInt(n, 10) + parts[2][len(sum):]
			}
		}
		return match
	})
}

// evaluate knows the operators that bind in the assembler as they do in Go.
func evaluate(e ast.Expr) (int64, bool) {
	switch e := e.(type) {
	case *ast.BasicLit:
		n, ok := parseInteger(e.Value)
		return int64(n), ok
	case *ast.ParenExpr:
		return evaluate(e.X)
	case *ast.BinaryExpr:
		x, hasX := evaluate(e.X)
		y, hasY := evaluate(e.Y)
		switch ok := hasX && hasY; {
		case e.Op == token.ADD:
			return x + y, ok
		case e.Op == token.SUB:
			return x - y, ok
		case e.Op == token.MUL:
			return x * y, ok
		case e.Op == token.SHL:
			return x << (y & 63), ok
		case e.Op == token.QUO && y != 0:
			return x / y, ok
		}
	}
	return 0, false
}

// addOldNames enters the names that earlier chips gave to some opcodes, and which the assembler still takes.
func addOldNames(table map[string]opcode) {
	alias := func(old, name string) {
		op := table[name]
		table[old] = func(d *decoder) { d.name = name; op(d) }
	}
	alias("v_accvgpr_read", "v_accvgpr_read_b32")
	alias("v_accvgpr_write", "v_accvgpr_write_b32")
	eachMatrixForm(func(name string, f matrixForm) {
		if f.family == "mfma" && !strings.Contains(name, "f8") && !strings.Contains(name, "fp8") {
			old := fmt.Sprintf("v_mfma_%s_%dx%[2]dx%d%s", f.result, f.side, f.depth, f.a)
			if alias(old, name); f.a == "bf16" {
				alias(old+"_1k", name)
			}
		}
	})
}
