package compiled

import (
	"encoding/binary"
	"errors"
	"fmt"
	"go/ast"
	"math"
	"slices"

	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/num"
)

// Arg is an argument of a compiled kernel: an expression or, if IsStruct, a list of fields.
type Arg struct {
	syntax.Text
	IsStruct bool
	Fields   []Arg
}

// DecodeValue reads a single value or a list.
func (a *Arg) DecodeValue(n *decode.Value) error {
	switch {
	case n.Kind == decode.Scalar:
		a.Text = syntax.Text{Value: n.Text, Pos: n.TextPos}
		return nil
	case n.Kind == decode.List && len(n.Items) > 0:
		a.Pos, a.IsStruct = n.Pos, true
		return decode.Under("args", n, &a.Fields)
	}
	return diag.Errorf(n.Pos, "an argument is a buffer, an expression or a list of a struct's fields").WithHint("a null pointer is 0")
}

// An argument is a struct, a pointer or a number, as a function of rank and launch.
type argument struct {
	pos     diag.Pos
	text    string
	fields  []argument
	value   *expr.Formula
	pointer bool
	typed   argType // zero for a bare number
}

// An argType is a type that an argument can name.
type argType struct {
	size          int
	signed, float bool
	dtype         num.DType // of a float of 2 bytes
}

func argTypes() map[string]argType {
	return map[string]argType{
		"u8": {size: 1}, "u16": {size: 2}, "u32": {size: 4}, "u64": {size: 8},
		"i8": {size: 1, signed: true}, "i16": {size: 2, signed: true}, "i32": {size: 4, signed: true}, "i64": {size: 8, signed: true},
		"f16": {size: 2, float: true, dtype: num.F16}, "bf16": {size: 2, float: true, dtype: num.BF16},
		"f32": {size: 4, float: true}, "f64": {size: 8, float: true},
	}
}

const pointerSize = 8

func (b *Linker) argument(spec Arg) argument {
	a := argument{pos: spec.Pos, text: spec.Value}
	if spec.IsStruct {
		a.text = "this list"
		for _, field := range spec.Fields {
			a.fields = append(a.fields, b.argument(field))
		}
		return a
	}
	src, e := syntax.ParseExpr(spec.Text, b.faults)
	if e == nil {
		return a
	}
	vars := []string{"rank", "launch"}
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && len(call.Args) == 1 {
		if t, ok := argTypes()[src.Quote(call.Fun)]; ok {
			a.typed, e = t, call.Args[0]
		}
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.IndexExpr, *ast.SliceExpr:
		a.pointer = true
	case *ast.Ident:
		if a.pointer = b.names.Buffer(e.Name) != nil; !a.pointer && !b.names.IsParam(e.Name) && !slices.Contains(vars, e.Name) {
			b.faults.Add(diag.Unknown(a.pos, "buffer or param", e.Name, append(b.names.BufferNames(), vars...)))
			return a
		}
	}
	switch {
	case !a.pointer:
		a.value = b.names.Value(src, e, vars)
	case a.typed.size != 0 && (a.typed.size != pointerSize || a.typed.float):
		b.faults.Add(diag.Errorf(a.pos, "%s converts a pointer", a.text).WithHint("a buffer in args stands for its address, not its content"))
	default:
		a.value = b.names.Address(src, e, vars)
	}
	return a
}

func describe(a isa.Arg) string {
	if a.Pointer {
		return "a pointer"
	}
	return diag.Counted(a.Size, "byte")
}

// bind returns the bytes of an argument, which must suit what the kernel takes.
func (a *argument) bind(want isa.Arg, in *expr.Inputs) ([]byte, error) {
	bare := want.Size
	if a.fields == nil && bare > pointerSize {
		return nil, fmt.Errorf("the kernel takes a struct of %d bytes, but %s is not a list", want.Size, a.text)
	}
	data, _ := a.encode(in, bare, true)
	switch {
	case in.Err != nil:
		return nil, in.Err
	case want.Pointer && !a.holdsPointer() && (len(data) != pointerSize || binary.LittleEndian.Uint64(data) != 0):
		return nil, fmt.Errorf("the kernel takes a pointer, but %s is not a buffer", a.text)
	case a.pointer && want.Size != pointerSize:
		return nil, fmt.Errorf("the kernel takes a value of %s, but %s is a pointer", describe(want), a.text)
	case len(data) != want.Size && a.fields != nil:
		return nil, fmt.Errorf("the kernel takes %s, but this list makes %d bytes (a pointer has 8, a bare integer 4, u64(x) 8)", describe(want), len(data))
	case len(data) != want.Size:
		return nil, fmt.Errorf("the kernel takes %s, but %s has %d", describe(want), a.text, len(data))
	}
	return data, nil
}

// holdsPointer sees through a struct of one field, which the compiler passes as that field.
func (a *argument) holdsPointer() bool {
	return a.pointer || len(a.fields) == 1 && a.fields[0].holdsPointer()
}

// encode lays out a value. A bare number has size bytes, and so has every integer that is a whole argument.
func (a *argument) encode(in *expr.Inputs, size int, whole bool) (data []byte, align int) {
	if a.fields != nil {
		pad := func(to int) { data = append(data, make([]byte, -len(data)&(to-1))...) }
		align = 1
		for i := range a.fields {
			field, own := a.fields[i].encode(in, 4, false)
			pad(own)
			data, align = append(data, field...), max(align, own)
		}
		pad(align)
		return data, align
	}
	x, t := a.value.Eval(in), a.typed
	switch {
	case a.pointer:
		size = pointerSize
	case t.float || t.size != 0 && !whole:
		size = t.size
	}
	bits, err := t.bits(x, size)
	if err != nil {
		in.Fail("%s %w", a.text, err)
	}
	return binary.LittleEndian.AppendUint64(nil, bits)[:size], size
}

func (t argType) bits(x expr.Number, size int) (uint64, error) {
	isFloat := t.float || t.size == 0 && x.IsFloat
	switch {
	case isFloat && size == 8:
		return math.Float64bits(x.AsFloat()), nil
	case isFloat && size == 4:
		return uint64(math.Float32bits(float32(x.AsFloat()))), nil
	case t.float:
		var data [2]byte
		t.dtype.Encode(data[:], x.AsFloat())
		return uint64(binary.LittleEndian.Uint16(data[:])), nil
	case isFloat:
		return 0, errors.New("needs a type: write f16(x) or bf16(x)")
	case x.IsFloat:
		x.Int = int64(x.Float)
	}
	if t.size != 0 {
		wrap := 64 - 8*t.size
		if x.Int <<= wrap; t.signed {
			x.Int >>= wrap
		} else {
			x.Int = int64(uint64(x.Int) >> wrap)
		}
	}
	if width := 8 * size; width < 64 && x.Int>>width != 0 && x.Int>>(width-1) != -1 {
		return 0, fmt.Errorf("is %d, which does not fit in %s", x.Int, diag.Counted(size, "byte"))
	}
	return uint64(x.Int), nil
}
