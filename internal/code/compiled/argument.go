package compiled

import (
	"cmp"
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

// Arg is a value as a scenario writes it, in args or in init: an expression, a list of fields if IsStruct, or an array.
type Arg struct {
	syntax.Text
	IsStruct bool
	Fields   []Arg
	Array    *Array
}

// Array is one value repeated, with i as its index.
type Array struct {
	Count syntax.Text `key:"count"`
	Init  Arg         `key:"init"`
}

const null = "null"

// Given reports whether the scenario has the value.
func (a *Arg) Given() bool { return a.Value != "" || a.IsStruct || a.Array != nil }

// DecodeValue reads a single value, a list or an array.
func (a *Arg) DecodeValue(n *decode.Value) error {
	*a = Arg{Text: syntax.Text{Value: n.Text, Pos: n.TextPos}}
	switch {
	case n.Kind == decode.Scalar:
		return nil
	case n.Kind == decode.Null && n.Text != "":
		a.Value = null
		return nil
	case n.Kind == decode.List && len(n.Items) > 0:
		a.IsStruct = true
		return decode.Into(n, &a.Fields)
	case n.Kind == decode.Map:
		a.Array = &Array{}
		if err := decode.Into(n, a.Array); err != nil || a.Array.Count.Value != "" && a.Array.Init.Given() {
			return err
		}
		return diag.Errorf(n.Pos, "an array needs both `count` and `init`").WithHint(`write it as {count: ranks, init: "input[i]"}`)
	}
	return diag.Errorf(n.Pos, "this value is empty").WithHint("write a buffer, an expression, null, or a list of a struct's fields")
}

// An argument is a struct, an array, a pointer or a number, as a function of i, rank and launch.
type argument struct {
	pos     diag.Pos
	text    string
	fields  []argument // an array has one
	array   bool
	count   int64         // of an array
	value   *expr.Formula // nil for a null pointer
	pointer bool
	typed   argType // zero for a bare number
	// As a field of a struct.
	size, align int64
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

const (
	pointerSize     = 8
	bareSize        = 4 // of a number in a struct
	mostStructBytes = 16 << 20
)

func (b *Linker) argument(spec Arg) argument { return b.value(spec, false) }

// value compiles a value, in which i has a meaning if it is indexed.
func (b *Linker) value(spec Arg, indexed bool) argument {
	a := argument{pos: spec.Pos, text: "this list", align: 1}
	switch {
	case spec.Array != nil:
		field := b.value(spec.Array.Init, true)
		a.text, a.array, a.fields = "this array", true, []argument{field}
		a.count = b.names.Count(spec.Array.Count, "the count of an array", 0, mostStructBytes)
		a.size, a.align = a.count*field.size, field.align
	case spec.IsStruct:
		for _, f := range spec.Fields {
			field := b.value(f, indexed)
			a.fields = append(a.fields, field)
			a.size, a.align = aligned(a.size, field.align)+field.size, max(a.align, field.align)
		}
		a.size = aligned(a.size, a.align)
	default:
		a = b.scalar(spec.Text, indexed)
		if a.size = int64(cmp.Or(a.typed.size, bareSize)); a.pointer {
			a.size = pointerSize
		}
		a.align = a.size
	}
	if a.size > mostStructBytes {
		b.faults.Add(diag.Errorf(a.pos, "%s has more than %d MiB", a.text, mostStructBytes>>20).WithHint("give a large array a buffer of its own"))
		a.size = 0
	}
	return a
}

func aligned(size, to int64) int64 { return size + -size&(to-1) }

func (b *Linker) scalar(t syntax.Text, indexed bool) argument {
	a := argument{pos: t.Pos, text: t.Value}
	vars := expr.ContentVariables()
	if !indexed {
		vars[expr.Index] = ""
	}
	src, e := syntax.ParseExpr(t, b.faults)
	if e == nil {
		return a
	}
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
			if a.pointer = slices.Contains([]string{null, "nullptr", "nil"}, e.Name); !a.pointer {
				b.faults.Add(diag.Unknown(a.pos, "buffer or param", e.Name, append(b.names.BufferNames(), expr.Named(vars)...)))
			}
			return a
		}
	}
	switch {
	case !a.pointer:
		a.value = b.names.Value(src, e, vars)
	case a.typed.size != 0 && (a.typed.size != pointerSize || a.typed.float):
		b.faults.Add(diag.Errorf(a.pos, "%s converts a pointer", a.text).WithHint("a buffer here stands for its address, not its content"))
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
	data := a.encode(nil, in, bare, true)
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
	return a.pointer || len(a.fields) == 1 && a.size == pointerSize && a.fields[0].holdsPointer()
}

// encode appends a value. A bare number has size bytes, and so has every integer that is a whole argument.
func (a *argument) encode(data []byte, in *expr.Inputs, size int, whole bool) []byte {
	if a.fields != nil {
		start := len(data)
		pad := func(to int64) { data = append(data, make([]byte, int64(start-len(data))&(to-1))...) }
		a.each(in, func(field *argument) {
			pad(field.align)
			data = field.encode(data, in, bareSize, false)
		})
		pad(a.align)
		return data
	}
	var x expr.Number
	if a.value != nil {
		x = a.value.Eval(in)
	}
	t := a.typed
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
	return binary.LittleEndian.AppendUint64(data, bits)[:len(data)+size]
}

// each visits the fields of a struct, or the elements of an array with i set to their index.
func (a *argument) each(in *expr.Inputs, visit func(*argument)) {
	if !a.array {
		for i := range a.fields {
			visit(&a.fields[i])
		}
		return
	}
	outer := in.Vars[expr.Index]
	for i := int64(0); i < a.count && a.size > 0 && in.Err == nil; i++ {
		in.Vars[expr.Index] = i
		visit(&a.fields[0])
	}
	in.Vars[expr.Index] = outer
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
