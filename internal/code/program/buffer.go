package program

import (
	"fmt"
	"math"

	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

func (b *builder) allocate(spec *Buffer) {
	buf := &expr.Buffer{Name: spec.Name, Type: num.U32, Each: spec.At.Value == "each"}
	if !b.names.DeclareBuffer(buf, spec.Pos) {
		return
	}
	if spec.Type != nil {
		buf.Type = *spec.Type
	}
	buf.Count = b.names.Count(spec.Count, "the count of "+buf.Name, 1, mostBytes)
	elem := buf.Type.Size()
	homes := b.places(spec.At, spec.Pos, "buffer "+buf.Name)
	if b.bytes += buf.Count * int64(elem*len(homes)); b.bytes > mostBytes {
		b.faults.Add(diag.Errorf(spec.Pos, "with %s, the buffers hold more than %d MiB", buf.Name, mostBytes>>20).WithHint("lower its count"))
		return
	}
	if len(b.prog.Buffers)+len(homes) > mostCopies {
		b.faults.Stop(diag.Errorf(spec.Pos, "with %s, the GPUs have more than %d buffers", buf.Name, mostCopies))
		return
	}
	for _, home := range homes {
		name := buf.Name
		if buf.Each {
			name = fmt.Sprintf("%s[%d]", name, home.Index)
		}
		addr := b.prog.Alloc(gpu.Buffer{
			Name: name, Home: home, Kind: spec.Kind, Size: buf.Count * int64(elem),
			Init: b.fill(buf, spec.Init, home.Index), Elem: elem, Format: buf.Type.Format,
		})
		buf.Addrs = append(buf.Addrs, addr)
		if want := b.fill(buf, spec.Want, home.Index); want != nil {
			b.wants = append(b.wants, wanted{buf, int64(home.Index), addr, want, spec.Want.Pos})
		}
	}
}

// fill evaluates init or want for every element.
func (b *builder) fill(buf *expr.Buffer, t syntax.Text, rank int) []byte {
	if t.Value == "" {
		return nil
	}
	f := b.names.Formula(t, []string{"i", "rank"})
	if f == nil {
		return nil
	}
	if b.evaluated += f.Terms() * buf.Count; b.evaluated > mostTerms {
		b.faults.Stop(diag.Errorf(t.Pos, "with %s, init and want evaluate more than %d terms", buf.Name, mostTerms).
			WithHint("lower its count, or shorten the expression"))
		return nil
	}
	elem := int64(buf.Type.Size())
	data := make([]byte, buf.Count*elem)
	in := expr.Inputs{Vars: []int64{0, int64(rank)}}
	for i := range buf.Count {
		in.Vars[0] = i
		x := f.Eval(&in)
		switch {
		case buf.Type.Float():
			buf.Type.Encode(data[i*elem:], x.AsFloat())
		case !x.IsFloat:
			buf.Type.EncodeInt(data[i*elem:], x.Int)
		case x.Float == math.Trunc(x.Float) && math.Abs(x.Float) < math.MaxInt64:
			buf.Type.EncodeInt(data[i*elem:], int64(x.Float))
		default:
			in.Fail("%s is not a value of type %s", x, buf.Type)
		}
		if in.Err != nil {
			b.faults.Add(diag.Errorf(t.Pos, "element %d of %s: %v", i, buf.Name, in.Err))
			return nil
		}
	}
	return data
}

// wanted is what one buffer must hold at the end.
type wanted struct {
	*expr.Buffer
	rank int64
	addr gpu.Addr
	data []byte
	pos  diag.Pos
}

func (w *wanted) check(read func(gpu.Span) []byte) string {
	got, elem := read(gpu.Span{Addr: w.addr, Len: len(w.data)}), int64(w.Type.Size())
	for i := range w.Count {
		if have, want := got[i*elem:][:elem], w.data[i*elem:][:elem]; w.Decode(have) != w.Decode(want) {
			return fmt.Sprintf("%s ends as %s, but %s wants %s", w.ElementName(w.rank, i), w.Type.Format(have), w.pos, w.Type.Format(want))
		}
	}
	return ""
}
