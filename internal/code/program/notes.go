package program

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// BufferNote says what was made of a buffer whose keys leave that open.
type BufferNote struct {
	Name  string   `json:"name"`
	Lines []string `json:"notes"`
}

// bufferNotes covers the buffers that hold pointers or structs, change with the launch or have a tolerance.
func (b *builder) bufferNotes() (notes []BufferNote) {
	for _, buf := range b.declared {
		var lines []string
		switch buf.holds {
		case Pointer:
			for _, addr := range buf.Addrs {
				lines = append(lines, pointersOf(&b.prog.Buffers[addr.Buffer()]))
			}
		case Struct:
			lines = append([]string{fmt.Sprintf("%s of %d bytes", diag.Counted(int(buf.Count), "struct"), buf.Struct)}, buf.init.record.Layout()...)
		}
		lines = append(lines, b.streamsOf(buf, "refilled before", func(q *queue) []bufferCopy { return q.refills })...)
		lines = append(lines, b.streamsOf(buf, "checked after", func(q *queue) []bufferCopy { return q.checks })...)
		if t := buf.spec.Tolerance; t != nil {
			lines = append(lines, fmt.Sprintf("may be off by %g + %g * |want|", t.Abs, t.Rel))
		}
		if lines != nil {
			notes = append(notes, BufferNote{buf.Name, lines})
		}
	}
	return notes
}

func pointersOf(table *gpu.Buffer) string {
	const mostShown = 16
	var shown []string
	elem := int64(table.Elem)
	for at := int64(0); at < min(table.Size, mostShown*elem); at += elem {
		pointer := make([]byte, elem)
		copy(pointer, table.Init[min(at, int64(len(table.Init))):])
		shown = append(shown, table.Format(pointer))
	}
	if table.Size > mostShown*elem {
		shown = append(shown, "...")
	}
	return fmt.Sprintf("%s = {%s}", table.Name, strings.Join(shown, ", "))
}

func (b *builder) streamsOf(buf *buffer, what string, copies func(*queue) []bufferCopy) []string {
	var streams []string
	for i := range b.queues {
		for _, c := range copies(&b.queues[i]) {
			if c.buffer == buf {
				streams = append(streams, fmt.Sprintf("gpu%d.stream%d", b.queues[i].gpu, b.queues[i].stream))
			}
		}
	}
	if streams == nil {
		return nil
	}
	return []string{what + " each launch, in " + strings.Join(streams, ", ")}
}
