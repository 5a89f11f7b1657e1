package expr

import (
	"errors"
	"go/ast"
	"go/token"
	"strconv"
)

var (
	errDivision = errors.New("divides by zero")
	errShift    = errors.New("shifts by a negative count")
	errOperator = errors.New("has an operator that does not apply")
)

// Truth is 1 for true and 0 for false.
func Truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// IsComparison reports whether an operator is one of ==, !=, <, <=, > and >=.
func IsComparison(op token.Token) bool { return op.Precedence() == token.EQL.Precedence() }

func compare[T int64 | float64](op token.Token, a, b T) int64 {
	switch op {
	case token.EQL:
		return Truth(a == b)
	case token.NEQ:
		return Truth(a != b)
	case token.LSS:
		return Truth(a < b)
	case token.LEQ:
		return Truth(a <= b)
	case token.GTR:
		return Truth(a > b)
	}
	return Truth(a >= b)
}

// Arith applies one of Go's binary operators, other than && and ||.
func Arith(op token.Token, a, b int64) (int64, error) {
	switch op {
	case token.ADD:
		return a + b, nil
	case token.SUB:
		return a - b, nil
	case token.MUL:
		return a * b, nil
	case token.QUO, token.REM:
		if b == 0 {
			return 0, errDivision
		} else if op == token.QUO {
			return a / b, nil
		}
		return a % b, nil
	case token.AND:
		return a & b, nil
	case token.OR:
		return a | b, nil
	case token.XOR:
		return a ^ b, nil
	case token.AND_NOT:
		return a &^ b, nil
	case token.SHL, token.SHR:
		if b < 0 {
			return 0, errShift
		} else if op == token.SHL {
			return a << b, nil
		}
		return a >> b, nil
	}
	return compare(op, a, b), nil
}

// AsBinary rewrites a unary operator as a binary one with a constant on its left.
func AsBinary(unary token.Token) (left int64, op token.Token, ok bool) {
	switch unary {
	case token.ADD, token.SUB:
		return 0, unary, true
	case token.XOR:
		return -1, unary, true
	case token.NOT:
		return 0, token.EQL, true
	}
	return 0, unary, false
}

// A Conversion wraps a value by shifting it up and back down.
type Conversion struct {
	bits   int64
	signed bool
}

// Conversions returns the conversions by name.
func Conversions() map[string]Conversion {
	return map[string]Conversion{
		"u8": {8, false}, "i8": {8, true}, "u32": {32, false}, "i32": {32, true}, "u64": {64, false}, "i64": {64, true},
	}
}

// Wrap converts x.
func (c Conversion) Wrap(x int64) int64 {
	shift := 64 - c.bits
	if c.signed {
		return x << shift >> shift
	}
	return int64(uint64(x) << shift >> shift)
}

// Integer reads a literal of up to 64 bits, which keeps its bits.
func Integer(lit *ast.BasicLit) (int64, bool) {
	n, err := strconv.ParseUint(lit.Value, 0, 64)
	return int64(n), lit.Kind == token.INT && err == nil
}
