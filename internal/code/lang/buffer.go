package lang

import (
	"fmt"
	"go/ast"
	"maps"
	"math"
	"slices"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

type buffer struct {
	name  string
	dtype num.DType
	count int64
	each  bool
	addrs []gpu.Addr // by rank, if each
}

func (b *builder) bufferNames() []string { return slices.Sorted(maps.Keys(b.buffers)) }

func (b *builder) allocate(spec *Buffer) {
	if !b.declare("buffer", spec.Name, spec.Pos) {
		return
	}
	buf := &buffer{name: spec.Name, dtype: num.U32, each: spec.At.Value == "each"}
	if spec.Type != nil {
		buf.dtype = *spec.Type
	}
	buf.count = b.count(spec.Count, "the count of "+buf.name, 1, mostBytes)
	b.buffers[buf.name] = buf
	elem := buf.dtype.Size()
	homes := b.places(spec.At, spec.Pos, "buffer "+buf.name)
	if b.bytes += buf.count * int64(elem*len(homes)); b.bytes > mostBytes {
		b.add(diag.Errorf(spec.Pos, "with %s, the buffers hold more than %d MiB", buf.name, mostBytes>>20).WithHint("lower its count"))
		return
	}
	if len(b.prog.Buffers)+len(homes) > mostCopies {
		b.stop(diag.Errorf(spec.Pos, "with %s, the GPUs have more than %d buffers", buf.name, mostCopies))
		return
	}
	for _, home := range homes {
		name := buf.name
		if buf.each {
			name = fmt.Sprintf("%s[%d]", name, home.Index)
		}
		addr := b.prog.Alloc(gpu.Buffer{
			Name: name, Home: home, Kind: spec.Kind, Size: buf.count * int64(elem),
			Init: b.fill(buf, spec.Init, home.Index), Elem: elem, Format: buf.dtype.Format,
		})
		buf.addrs = append(buf.addrs, addr)
		if want := b.fill(buf, spec.Want, home.Index); want != nil {
			b.wants = append(b.wants, wanted{buf, int64(home.Index), addr, want, spec.Want.Pos})
		}
	}
}

// fill evaluates init or want for every element.
func (b *builder) fill(buf *buffer, t Text, rank int) []byte {
	if t.Value == "" {
		return nil
	}
	before := b.terms
	f := b.formula(t, []string{"i", "rank"}, false)
	if f == nil {
		return nil
	}
	if b.evaluated += (b.terms - before) * buf.count; b.evaluated > mostTerms {
		b.stop(diag.Errorf(t.Pos, "with %s, init and want evaluate more than %d terms", buf.name, mostTerms).
			WithHint("lower its count, or shorten the expression"))
		return nil
	}
	elem := int64(buf.dtype.Size())
	data := make([]byte, buf.count*elem)
	in := inputs{vars: []int64{0, int64(rank)}}
	for i := range buf.count {
		in.vars[0] = i
		x := f(&in)
		switch {
		case buf.dtype.Float():
			buf.dtype.Encode(data[i*elem:], x.float())
		case !x.isFloat:
			buf.dtype.EncodeInt(data[i*elem:], x.n)
		case x.f == math.Trunc(x.f) && math.Abs(x.f) < math.MaxInt64:
			buf.dtype.EncodeInt(data[i*elem:], int64(x.f))
		default:
			in.fail("%s is not a value of type %s", x, buf.dtype)
		}
		if in.err != nil {
			b.add(diag.Errorf(t.Pos, "element %d of %s: %v", i, buf.name, in.err))
			return nil
		}
	}
	return data
}

func (buf *buffer) decode(elem []byte) number {
	if buf.dtype.Float() {
		return number{f: buf.dtype.Decode(elem), isFloat: true}
	}
	return number{n: buf.dtype.DecodeInt(elem)}
}

func (buf *buffer) copyName(rank int64) string {
	if buf.each {
		return fmt.Sprintf("%s[%d]", buf.name, rank)
	}
	return buf.name
}

func (buf *buffer) elementName(rank, i int64) string {
	if buf.count == 1 {
		return buf.copyName(rank)
	}
	return fmt.Sprintf("%s[%d]", buf.copyName(rank), i)
}

// span locates the elements from low up to high of one rank's copy.
func (buf *buffer) span(rank, low, high int64, slice bool) (gpu.Span, error) {
	if rank < 0 || rank >= int64(len(buf.addrs)) {
		return gpu.Span{}, fmt.Errorf("%s[%d] is out of bounds: there are %d ranks", buf.name, rank, len(buf.addrs))
	}
	if low < 0 || high < low || high > buf.count {
		index := fmt.Sprint(low)
		if slice {
			index = fmt.Sprintf("%d:%d", low, high)
		}
		return gpu.Span{}, fmt.Errorf("%s[%s] is out of bounds: its count is %d", buf.copyName(rank), index, buf.count)
	}
	elem := int64(buf.dtype.Size())
	return gpu.Span{Addr: buf.addrs[rank] + gpu.Addr(low*elem), Len: int((high - low) * elem)}, nil
}

// A reference is buf, buf[i] or buf[i:j], with a rank first if every GPU has a copy. Absent parts are nil.
type reference struct {
	*buffer
	rank, low, high ast.Expr
	slice           bool
}

func (b *builder) reference(src *source, whole ast.Expr) (reference, *diag.Error) {
	var r reference
	var indexes []ast.Expr
	e := ast.Unparen(whole)
	if s, ok := e.(*ast.SliceExpr); ok && !s.Slice3 {
		r.slice, r.low, r.high, e = true, s.Low, s.High, ast.Unparen(s.X)
	}
	for x, ok := e.(*ast.IndexExpr); ok; x, ok = e.(*ast.IndexExpr) {
		indexes, e = slices.Insert(indexes, 0, x.Index), ast.Unparen(x.X)
	}
	id, ok := e.(*ast.Ident)
	if isPointer(e) {
		return r, diag.Errorf(src.pos(whole), "%s is not a reference to a buffer", src.quote(whole)).WithHint(pointerHint)
	} else if !ok {
		return r, diag.Errorf(src.pos(whole), "%s is not a reference to a buffer", src.quote(whole)).
			WithHint("write buf, buf[i] or buf[i:j]")
	}
	if r.buffer = b.buffers[id.Name]; r.buffer == nil {
		return r, diag.Unknown(src.pos(id), "buffer", id.Name, b.bufferNames())
	}
	if r.each {
		if len(indexes) == 0 {
			return r, diag.Errorf(src.pos(id), "every GPU has a buffer %s", r.name).WithHint("say whose: %s[rank]", r.name)
		}
		r.rank, indexes = indexes[0], indexes[1:]
	}
	if len(indexes) > 0 && !r.slice {
		r.low, indexes = indexes[0], indexes[1:]
	}
	if len(indexes) > 0 {
		return r, diag.Errorf(src.pos(id), "%s has too many indexes", src.quote(whole)).
			WithHint("only a buffer with `at: each` takes a rank before its element")
	}
	return r, nil
}

// wanted is what one buffer must hold at the end.
type wanted struct {
	*buffer
	rank int64
	addr gpu.Addr
	data []byte
	pos  diag.Pos
}

func (w *wanted) check(read func(gpu.Span) []byte) string {
	got, elem := read(gpu.Span{Addr: w.addr, Len: len(w.data)}), int64(w.dtype.Size())
	for i := range w.count {
		if have, want := got[i*elem:][:elem], w.data[i*elem:][:elem]; w.decode(have) != w.decode(want) {
			return fmt.Sprintf("%s ends as %s, but %s wants %s", w.elementName(w.rank, i), w.dtype.Format(have), w.pos, w.dtype.Format(want))
		}
	}
	return ""
}
