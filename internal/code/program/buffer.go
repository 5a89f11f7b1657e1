package program

import (
	"bytes"
	"slices"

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
		b.faults.Add(diag.Errorf(spec.Pos, "with %s, the buffers hold more than %d GiB", buf.Name, mostBytes>>30).WithHint("lower its count"))
		return
	}
	if len(b.prog.Buffers)+len(homes) > mostCopies {
		b.faults.Stop(diag.Errorf(spec.Pos, "with %s, the GPUs have more than %d buffers", buf.Name, mostCopies))
		return
	}
	init, want := b.content(buf, spec.Init), b.content(buf, spec.Want)
	format := buf.Type.Format
	for _, home := range homes {
		rank := int64(home.Index)
		buf.Addrs = append(buf.Addrs, b.prog.Alloc(gpu.Buffer{
			Name: buf.CopyName(rank), Home: home, Kind: spec.Kind, Size: buf.Count * int64(elem),
			Init: b.initial(init, rank), Elem: elem, Format: format, Racy: spec.Racy,
		}))
		if pattern := b.pattern(want, rank); pattern != nil {
			b.wants = append(b.wants, wanted{buf, rank, buf.Addrs[len(buf.Addrs)-1], pattern, spec.Want.Pos})
		}
	}
}

// A content is a buffer's init or want. Its formula is nil if that is absent or at fault.
type content struct {
	buffer  *expr.Buffer
	text    syntax.Text
	formula *expr.Formula
}

const rankVariable = 1

func (b *builder) content(buf *expr.Buffer, t syntax.Text) content {
	if t.Value == "" {
		return content{}
	}
	return content{buf, t, b.names.Formula(t, []string{"i", rankVariable: "rank"})}
}

// A contentKey is all that decides some bytes. Buffers with equal keys share them, since nothing changes them.
type contentKey struct {
	text        string
	dtype       num.DType
	count, rank int64
}

func (c content) key(rank int64) contentKey {
	if !c.formula.Uses(rankVariable) {
		rank = 0
	}
	return contentKey{c.text.Value, c.buffer.Type, c.buffer.Count, rank}
}

// pattern returns the elements that, repeated, make up one copy of a buffer. It is nil after a fault.
func (b *builder) pattern(c content, rank int64) []byte {
	if c.formula == nil || b.faults.Stopped() {
		return nil
	}
	key := c.key(rank)
	if data, ok := b.patterns[key]; ok {
		return data
	}
	buf, vars := c.buffer, []int64{rankVariable: rank}
	period, elem := c.formula.Period(buf.Count, vars), int64(buf.Type.Size())
	if b.evaluated += c.formula.Terms() * period; b.evaluated > mostTerms {
		b.faults.Stop(diag.Errorf(c.text.Pos, "with %s, init and want evaluate more than %d terms", buf.Name, int64(mostTerms)).
			WithHint("lower its count, or shorten the expression"))
		return nil
	}
	data := make([]byte, period*elem)
	if i, err := c.formula.Fill(data, buf.Type, vars); err != nil {
		b.faults.Add(diag.Errorf(c.text.Pos, "element %d of %s: %v", i, buf.Name, err))
		return nil
	}
	// A short period is repeated, so that a want is still checked in long blocks.
	data = repeated(data, min(buf.Count*elem, max(blockBytes/int64(len(data)), 1)*int64(len(data))))
	b.patterns[key] = data
	return data
}

// initial returns the bytes with which one copy of a buffer starts, or none if all are zero.
func (b *builder) initial(c content, rank int64) []byte {
	pattern := b.pattern(c, rank)
	if !slices.ContainsFunc(pattern, func(x byte) bool { return x != 0 }) {
		return nil
	}
	// The whole is a pattern too, and the next copy finds it.
	whole := repeated(pattern, c.buffer.Count*int64(c.buffer.Type.Size()))
	b.patterns[c.key(rank)] = whole
	return whole
}

func repeated(pattern []byte, size int64) []byte {
	n := int64(len(pattern))
	if n == size {
		return pattern
	}
	return bytes.Repeat(pattern, int((size+n-1)/n))[:size:size]
}
