package program

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// A buffer is one of the spec's, with its copies.
type buffer struct {
	*expr.Buffer
	spec       *Buffer
	holds      Type
	homes      []gpu.Place
	format     func(elem []byte) string
	init, want *content // nil if absent or at fault
}

func (buf *buffer) size() int64 { return buf.Count * buf.ElementSize() }

// buffers names all buffers, then places them, then fills them, since each may point to any other.
func (b *builder) buffers() {
	var all []*buffer
	for i := range b.spec.Buffers {
		if buf := b.declare(&b.spec.Buffers[i]); buf != nil {
			all = append(all, buf)
		}
	}
	b.declared = all
	for _, buf := range all {
		b.measure(buf)
		b.allocate(buf)
	}
	if slices.ContainsFunc(all, func(buf *buffer) bool { return buf.Addrs == nil }) {
		return
	}
	for _, buf := range all {
		b.fill(buf)
	}
}

func (b *builder) declare(spec *Buffer) *buffer {
	buf := &buffer{Buffer: &expr.Buffer{Name: spec.Name, Each: spec.At.Value == "each"}, spec: spec, holds: Type(num.U32)}
	if !b.names.DeclareBuffer(buf.Buffer, spec.Pos) {
		return nil
	}
	if spec.Type != nil {
		buf.holds = *spec.Type
	}
	if buf.Type = num.DType(buf.holds); buf.holds >= Pointer {
		buf.Type = num.U64
	}
	buf.Count = b.names.Count(spec.Count, "the count of "+buf.Name, 1, mostBytes)
	buf.homes = b.places(spec.At, spec.Pos, "buffer "+buf.Name)
	return buf
}

// measure compiles a buffer's init and want, which may decide its size.
func (b *builder) measure(buf *buffer) {
	spec := buf.spec
	if t := spec.Tolerance; t != nil && (!spec.Want.Given() || buf.holds >= Pointer) {
		b.faults.Add(diag.Errorf(t.Pos, "%s has a `tolerance`, but no `want` of numbers", buf.Name).WithHint("give it one, or remove `tolerance`"))
	}
	if buf.init = b.content(buf, spec.Init); buf.holds != Struct {
		buf.want = b.content(buf, spec.Want)
		b.fitLists(buf)
		return
	}
	switch buf.Struct = 1; {
	case spec.Want.Given():
		b.faults.Add(diag.Errorf(spec.Want.Pos, "%s holds structs, and can have no `want`", buf.Name).WithHint("keep results in a buffer of numbers"))
	case !spec.Init.Given() || buf.init != nil && buf.init.record.Size() == 0:
		b.faults.Add(diag.Errorf(spec.Pos, "the struct %s has no fields", buf.Name).WithHint("list them in `init`, as in [data, 3, u64(5)]"))
		buf.init = nil
	case buf.init != nil:
		buf.Struct = buf.init.record.Size()
	}
}

// fitLists holds a buffer's lists to its count, which is by default the length of the first.
func (b *builder) fitLists(buf *buffer) {
	counted := buf.spec.Count.Value != ""
	for _, c := range []*content{buf.init, buf.want} {
		if c == nil || !c.isList {
			continue
		}
		if !counted {
			buf.Count, counted = max(c.length, 1), true
		}
		if c.length > buf.Count || c.length < buf.Count && c == buf.want {
			b.faults.Add(diag.Errorf(c.pos, "this list has %s, but the count of %s is %d", diag.Counted(int(c.length), "element"), buf.Name, buf.Count).
				WithHint("make them equal, or leave `count` out"))
			buf.init, buf.want = nil, nil
			return
		}
	}
}

func (b *builder) allocate(buf *buffer) {
	spec := buf.spec
	if b.bytes += min(buf.size(), mostBytes+1) * int64(len(buf.homes)); b.bytes > mostBytes {
		b.faults.Add(diag.Errorf(spec.Pos, "with %s, the buffers hold more than %d GiB", buf.Name, mostBytes>>30).WithHint("lower its count"))
		return
	}
	if len(b.prog.Buffers)+len(buf.homes) > mostCopies {
		b.faults.Stop(diag.Errorf(spec.Pos, "with %s, the GPUs have more than %d buffers", buf.Name, mostCopies))
		return
	}
	each := gpu.Buffer{Kind: spec.Kind, Size: buf.size(), Elem: buf.Type.Size(), Format: buf.Type.Format, Racy: spec.Racy}
	switch buf.holds {
	case Pointer:
		each.Format = pointerFormat(b.prog)
	case Struct: // its fields have no names, so reports count its bytes
		each.Elem, each.Format = 1, num.U8.Format
	}
	buf.format = each.Format
	for _, home := range buf.homes {
		each.Name, each.Home = buf.CopyName(int64(home.Index)), home
		buf.Addrs = append(buf.Addrs, b.prog.Alloc(each))
	}
}

// pointerFormat prints a pointer as the element that it points to.
func pointerFormat(p *gpu.Program) func([]byte) string {
	return func(elem []byte) string {
		addr := gpu.Addr(binary.LittleEndian.Uint64(elem))
		if addr == 0 {
			return "null"
		}
		if i := addr.Buffer(); i >= 0 && i < len(p.Buffers) {
			to := &p.Buffers[i]
			if size := int64(to.Elem); size > 0 && addr.Offset()%size == 0 && addr.Offset() <= to.Size {
				return fmt.Sprintf("&%s[%d]", to.Name, addr.Offset()/size)
			}
		}
		return fmt.Sprintf("%#x", uint64(addr))
	}
}

func (b *builder) fill(buf *buffer) {
	for i, addr := range buf.Addrs {
		rank := int64(buf.homes[i].Index)
		b.prog.Buffers[addr.Buffer()].Init = b.initial(buf.init, rank, 0)
		if pattern := b.pattern(buf.want, rank, 0); pattern != nil && !buf.want.uses(expr.Launch) {
			b.wants = append(b.wants, wanted{buf, rank, addr, pattern, atEnd})
		}
	}
	switch spec := buf.spec; {
	case buf.init.uses(expr.Launch) || buf.want.uses(expr.Launch):
		b.changing = append(b.changing, buf)
	case spec.Stream.Value != "" && b.faults.Len() == 0:
		b.faults.Add(diag.Errorf(spec.Stream.Pos, "%s has a `stream`, but is neither refilled nor checked in each launch", buf.Name).
			WithHint("use launch in its `init` or `want`, or remove `stream`"))
	}
}
