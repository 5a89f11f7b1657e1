package expr

import (
	"cmp"
	"fmt"
	"go/ast"
	"slices"

	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// Buffer is what a buffer's name stands for.
type Buffer struct {
	Name  string
	Type  num.DType
	Count int64
	Each  bool       // every GPU has a copy
	Addrs []gpu.Addr // by rank, if Each
	// Struct is the size of an element if that is a struct, which has no Type.
	Struct int64
}

// ElementSize is in bytes.
func (buf *Buffer) ElementSize() int64 { return cmp.Or(buf.Struct, int64(buf.Type.Size())) }

// Opaque is the fault of reading a struct as a number.
func (buf *Buffer) Opaque(pos diag.Pos) *diag.Error {
	return diag.Errorf(pos, "%s holds structs, which only a compiled kernel can use", buf.Name).WithHint("keep this value in a buffer of numbers")
}

// Decode reads one element.
func (buf *Buffer) Decode(elem []byte) Number {
	if buf.Type.Float() {
		return Number{Float: buf.Type.Decode(elem), IsFloat: true}
	}
	return Number{Int: buf.Type.DecodeInt(elem)}
}

// CopyName names one rank's copy.
func (buf *Buffer) CopyName(rank int64) string {
	if buf.Each {
		return fmt.Sprintf("%s[%d]", buf.Name, rank)
	}
	return buf.Name
}

// ElementName names an element of one rank's copy.
func (buf *Buffer) ElementName(rank, i int64) string {
	if buf.Count == 1 {
		return buf.CopyName(rank)
	}
	return fmt.Sprintf("%s[%d]", buf.CopyName(rank), i)
}

// Span locates the elements from low up to high of one rank's copy.
func (buf *Buffer) Span(rank, low, high int64, slice bool) (gpu.Span, error) {
	if rank < 0 || rank >= int64(len(buf.Addrs)) {
		return gpu.Span{}, fmt.Errorf("%s[%d] is out of bounds: there are %d ranks", buf.Name, rank, len(buf.Addrs))
	}
	if low < 0 || high < low || high > buf.Count {
		index := fmt.Sprint(low)
		if slice {
			index = fmt.Sprintf("%d:%d", low, high)
		}
		return gpu.Span{}, fmt.Errorf("%s[%s] is out of bounds: its count is %d", buf.CopyName(rank), index, buf.Count)
	}
	elem := buf.ElementSize()
	return gpu.Span{Addr: buf.Addrs[rank] + gpu.Addr(low*elem), Len: int((high - low) * elem)}, nil
}

// A Reference is buf, buf[i] or buf[i:j], with a rank first if every GPU has a copy. Absent indexes are nil.
type Reference struct {
	*Buffer
	Rank, Low, High ast.Expr
	Slice           bool
}

// Reference resolves an expression that names a buffer or its elements.
func (s *Scope) Reference(src *syntax.Source, whole ast.Expr) (Reference, *diag.Error) {
	var r Reference
	var indexes []ast.Expr
	e := ast.Unparen(whole)
	if x, ok := e.(*ast.SliceExpr); ok && !x.Slice3 {
		r.Slice, r.Low, r.High, e = true, x.Low, x.High, ast.Unparen(x.X)
	}
	for x, ok := e.(*ast.IndexExpr); ok; x, ok = e.(*ast.IndexExpr) {
		indexes, e = slices.Insert(indexes, 0, x.Index), ast.Unparen(x.X)
	}
	id, ok := e.(*ast.Ident)
	if syntax.IsPointer(e) {
		return r, diag.Errorf(src.Pos(whole), "%s is not a reference to a buffer", src.Quote(whole)).WithHint(syntax.PointerHint)
	} else if !ok {
		return r, diag.Errorf(src.Pos(whole), "%s is not a reference to a buffer", src.Quote(whole)).
			WithHint("write buf, buf[i] or buf[i:j]")
	}
	if r.Buffer = s.buffers[id.Name]; r.Buffer == nil {
		return r, diag.Unknown(src.Pos(id), "buffer", id.Name, s.BufferNames())
	}
	if r.Each {
		if len(indexes) == 0 {
			return r, diag.Errorf(src.Pos(id), "every GPU has a buffer %s", r.Name).WithHint("say whose: %s[rank]", r.Name)
		}
		r.Rank, indexes = indexes[0], indexes[1:]
	}
	if len(indexes) > 0 && !r.Slice {
		r.Low, indexes = indexes[0], indexes[1:]
	}
	if len(indexes) > 0 {
		return r, diag.Errorf(src.Pos(id), "%s has too many indexes", src.Quote(whole)).
			WithHint("only a buffer with `at: each` takes a rank before its element")
	}
	return r, nil
}
