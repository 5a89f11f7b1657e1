package machine

import (
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// stray finds what is wrong with an instruction's addresses, if anything.
func (r *Rules) stray(in *Instr, spans []gpu.Span) Stray {
	cu, buffers := in.Wave.CU, r.Program.Buffers
	for _, s := range spans {
		switch b := s.Addr.Buffer(); {
		case b < 0 || b >= len(buffers):
			return Stray{NoBuffer, s}
		case s.Addr.Offset()+int64(s.Len) > buffers[b].Size:
			return Stray{PastEnd, s}
		case !cu.Host() && r.Program.Link(cu.GPU, buffers[b].Home) == gpu.Network:
			return Stray{OtherNode, s}
		case in.Updates() && int(s.Addr)%s.Len != 0:
			return Stray{Misaligned, s}
		}
	}
	return Stray{}
}

// split cuts an instruction into pieces.
func (r *Rules) split(in *Instr) {
	switch op := &in.Op; op.Kind {
	case gpu.Load, gpu.Store, gpu.Atomic, gpu.SDMAAdd, gpu.NICRead:
		r.splitSpans(in, op.Spans)
	case gpu.SDMACopy, gpu.NICWrite:
		r.splitSpans(in, op.Spans[:1])
		in.source = r.route(in, &r.Program.Buffers[op.Spans[1].Addr.Buffer()]).access
	default:
		if in.Counts() || in.Marker() {
			in.Pieces = append(in.Pieces, Piece{})
		}
	}
}

// splitSpans groups bytes by the aligned block of the tearing size that they fall in.
func (r *Rules) splitSpans(in *Instr, spans []gpu.Span) {
	var way route
	var highest gpu.Addr
	buffer, blocks := -1, r.blocks[:0]
	for _, s := range spans {
		if s.Addr.Buffer() != buffer {
			buffer = s.Addr.Buffer()
			way = r.route(in, &r.Program.Buffers[buffer])
		}
		tear := gpu.Addr(way.tear)
		if in.Updates() {
			tear = max(tear, gpu.Addr(s.Len))
		}
		if n := s.Len / int(tear); n > 1 {
			in.Pieces, in.chunks = slices.Grow(in.Pieces, n), slices.Grow(in.chunks, n)
		}
		for a, end := s.Addr, s.Addr+gpu.Addr(s.Len); a < end; {
			block, i := a&^(tear-1), len(blocks)
			for j := i - 1; block <= highest && j >= 0; j-- {
				if blocks[j] == block {
					i = j
					break
				}
			}
			if i == len(blocks) {
				blocks, highest = append(blocks, block), max(highest, block)
				r.addPiece(in, a, &way, uint8(tear))
			}
			n := min(end, block+tear) - a
			in.addChunk(&in.Pieces[i], int(a%memory.LineSize), int(n))
			a += n
		}
	}
	r.blocks = blocks
}

func (r *Rules) addPiece(in *Instr, a gpu.Addr, way *route, tear uint8) {
	line, offset := r.Locate(a)
	if len(in.Pieces) == 0 {
		in.low, in.high = line, line
	}
	in.low, in.high = min(in.low, line), max(in.high, line)
	in.Pieces = append(in.Pieces, Piece{})
	p := &in.Pieces[len(in.Pieces)-1]
	p.Access, p.Addr, p.Postable, p.first = way.access, a-gpu.Addr(offset), way.postable, -1
	p.Line, p.Tear = line, tear
}

func (in *Instr) addChunk(p *Piece, offset, n int) {
	at, index := in.size, int32(len(in.chunks))
	if p.first < 0 {
		p.first = index
	} else {
		in.chunks[p.last].next = index
	}
	in.chunks, in.size = append(in.chunks, chunk{at: int32(at), offset: uint8(offset), n: uint8(n)}), at+n
	p.last, p.Mask = index, p.Mask.Or(memory.Range(offset, n))
	for i := 0; in.Op.Flags != nil && i < n; i++ {
		if in.Op.Flags[at+i] {
			p.Flags = p.Flags.Or(memory.Range(offset+i, 1))
		}
	}
}

// A queueKey names an SDMA queue or a NIC's.
type queueKey struct{ gpu, thread, number int }

// queueOf returns the queue that an instruction joins. Those of devices follow the CUs', in order of first use.
func (r *Rules) queueOf(in *Instr) int32 {
	key := queueKey{gpu: in.Wave.CU.GPU, number: in.Op.Unit}
	switch in.Op.Kind {
	case gpu.SDMACopy, gpu.SDMAAdd, gpu.SDMAQuiet:
	case gpu.NICWrite, gpu.NICRead, gpu.NICWait:
		if in.Op.Unit == 0 {
			key.thread = int(in.Wave.ID) + 1
		}
	default:
		return in.Wave.CU.Index
	}
	queue, known := r.deviceQueues[key]
	if !known {
		queue = int32(len(r.CUs) + len(r.deviceQueues))
		r.deviceQueues[key] = queue
	}
	return queue
}
