package proto

import (
	"encoding/binary"
	"iter"
	"slices"

	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// isFlag reports whether a byte of the wire belongs to a flag.
func isFlag(l script.Lines, offset int64) bool {
	return l.Flags > 0 && offset%int64(l.Size/l.Flags) >= int64(l.Payload/l.Flags)
}

// extent returns how many bytes an access of a payload covers. Lines with flags are always accessed whole.
func extent(l script.Lines, payload int64) int64 {
	if l.Flags > 0 {
		return l.Wire(payload)
	}
	return l.Locate(payload-1) + 1
}

// zeroed returns n zero bytes, in the memory of b if that is enough.
func zeroed(b []byte, n int64) []byte {
	b = slices.Grow(b[:0], int(n))[:n]
	clear(b)
	return b
}

// adjacent returns how many bytes of a payload lie together on the wire, from an offset on.
func adjacent(l script.Lines, offset, payload int64) int64 {
	n := payload - offset
	if l.Size == 0 {
		return n
	}
	if block := int64(l.Block); block > 0 {
		offset %= block
		n = min(n, block-offset)
	}
	between := int64(l.Payload / max(l.Flags, 1))
	return min(n, between-offset%between)
}

// blank returns the lines for a payload of zeros, in the memory of wire. A flag keeps as many of its low bytes as fit.
func blank(wire []byte, l script.Lines, payload int64, flag uint64) []byte {
	if wire = zeroed(wire, extent(l, payload)); l.Flags == 0 {
		return wire
	}
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], flag)
	stride, size := int(l.Size/l.Flags), int((l.Size-l.Payload)/l.Flags)
	for end := stride; end <= len(wire); end += stride {
		copy(wire[end-size:end], word[:])
	}
	return wire
}

// pack is blank with a payload.
func pack(wire []byte, l script.Lines, payload []byte, flag uint64) []byte {
	length := int64(len(payload))
	wire = blank(wire, l, length, flag)
	for at := int64(0); at < length; {
		at += int64(copy(wire[l.Locate(at):], payload[at:][:adjacent(l, at, length)]))
	}
	return wire
}

// unpack fills a payload from its lines.
func unpack(payload []byte, l script.Lines, wire []byte) {
	for at, length := int64(0), int64(len(payload)); at < length; {
		at += int64(copy(payload[at:][:adjacent(l, at, length)], wire[l.Locate(at):]))
	}
}

// A cut is the bytes that one instruction covers, as offsets from the start of a wave's share.
type cut struct {
	start, end int64
	// halves says that it has only half of each lane's bytes, and high which half.
	halves, high bool
}

const halfLane = laneBytes / 2

// cuts divides a wave's share into instructions of at most width bytes.
func cuts(ref *script.Ref, payload, width int64) iter.Seq[cut] {
	return func(yield func(cut) bool) {
		for start, wire := int64(0), extent(ref.Lines, payload); start < wire; start += width {
			end := min(start+width, wire)
			if !yield(cut{start, end, ref.Halves, false}) || ref.Halves && start+halfLane < end && !yield(cut{start + halfLane, end, true, true}) {
				return
			}
		}
	}
}

// spans yields where each of the cut's spans starts and ends.
func (c cut) spans(yield func(start, end int64) bool) {
	if !c.halves {
		yield(c.start, c.end)
		return
	}
	for at := c.start; at < c.end && yield(at, min(at+halfLane, c.end)); {
		at += laneBytes
	}
}

// at appends the cut's spans in a share that starts at base.
func (c cut) at(to []gpu.Span, base gpu.Addr) []gpu.Span {
	for start, end := range c.spans {
		to = append(to, gpu.Span{Addr: base + gpu.Addr(start), Len: int(end - start)})
	}
	return to
}

// gather appends the cut's bytes of a share.
func (c cut) gather(to, wire []byte) []byte {
	for start, end := range c.spans {
		to = append(to, wire[start:end]...)
	}
	return to
}

// scatter undoes gather, and returns the rest of data.
func (c cut) scatter(wire, data []byte) []byte {
	for start, end := range c.spans {
		data = data[copy(wire[start:end], data):]
	}
	return data
}

// flags marks the cut's flag bytes. It returns nil if there are none.
func (c cut) flags(l script.Lines) []bool {
	var marks []bool
	for start, end := range c.spans {
		for i := start; i < end; i++ {
			marks = append(marks, isFlag(l, i))
		}
	}
	if !slices.Contains(marks, true) {
		return nil
	}
	return marks
}
