package proto

import (
	"encoding/binary"

	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// isFlag reports whether a byte of the wire belongs to a flag, and if so which of the flag's bytes it is.
func isFlag(l script.Lines, offset int64) (int64, bool) {
	if l.Flags == 0 {
		return 0, false
	}
	i := offset%int64(l.Size/l.Flags) - int64(l.Payload/l.Flags)
	return i, i >= 0
}

// extent returns how many bytes an access of a payload covers. Lines with flags are always accessed whole.
func extent(l script.Lines, payload int64) int64 {
	if l.Flags > 0 {
		return l.Wire(payload)
	}
	return l.Locate(payload-1) + 1
}

// pack lays a payload out in lines. A flag keeps as many of its low bytes as fit.
func pack(l script.Lines, payload []byte, flag uint64) []byte {
	wire, flagBytes := make([]byte, extent(l, int64(len(payload)))), binary.LittleEndian.AppendUint64(nil, flag)
	for i, b := range payload {
		wire[l.Locate(int64(i))] = b
	}
	for i := range wire {
		if k, ok := isFlag(l, int64(i)); ok {
			wire[i] = flagBytes[k]
		}
	}
	return wire
}

func unpack(l script.Lines, wire []byte, length int64) []byte {
	payload := make([]byte, length)
	for i := range payload {
		payload[i] = wire[l.Locate(int64(i))]
	}
	return payload
}

// A cut is the bytes that one instruction covers, as offsets from the start of a wave's share.
type cut struct {
	spans []gpu.Span
	high  bool // the high halves
}

// cuts divides a wave's share into instructions of at most width bytes.
func cuts(ref *script.Ref, payload, width int64) []cut {
	const half = laneBytes / 2
	var all []cut
	for start, wire := int64(0), extent(ref.Lines, payload); start < wire; start += width {
		end := min(start+width, wire)
		if !ref.Halves {
			all = append(all, cut{spans: []gpu.Span{{Addr: gpu.Addr(start), Len: int(end - start)}}})
			continue
		}
		for _, skip := range []int64{0, half} {
			c := cut{high: skip > 0}
			for at := start + skip; at < end; at += laneBytes {
				c.spans = append(c.spans, gpu.Span{Addr: gpu.Addr(at), Len: int(min(half, end-at))})
			}
			if len(c.spans) > 0 {
				all = append(all, c)
			}
		}
	}
	return all
}

// at returns the cut's spans in a share that starts at base.
func (c cut) at(base gpu.Addr) []gpu.Span {
	spans := make([]gpu.Span, len(c.spans))
	for i, s := range c.spans {
		spans[i] = gpu.Span{Addr: base + s.Addr, Len: s.Len}
	}
	return spans
}

// gather joins the cut's bytes of a share.
func (c cut) gather(wire []byte) []byte {
	var data []byte
	for _, s := range c.spans {
		data = append(data, wire[s.Addr:][:s.Len]...)
	}
	return data
}

// scatter undoes gather, and returns the rest of data.
func (c cut) scatter(wire []byte, data string) string {
	for _, s := range c.spans {
		data = data[copy(wire[s.Addr:][:s.Len], data):]
	}
	return data
}

// flags marks the cut's flag bytes. It returns nil if there are none.
func (c cut) flags(l script.Lines) []bool {
	var marks []bool
	found := false
	for _, s := range c.spans {
		for i := range int64(s.Len) {
			_, ok := isFlag(l, int64(s.Addr)+i)
			marks, found = append(marks, ok), found || ok
		}
	}
	if !found {
		return nil
	}
	return marks
}
