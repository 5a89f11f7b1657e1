package program

import (
	"strconv"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// refillBytes is how much one store of a refill writes. A wave has some sixty in flight, which land in any order.
const refillBytes = 1 << 10

// A refill is the code of a wave that writes a buffer's init to its home. Its state is the number of bytes issued.
type refill struct {
	to      gpu.Addr
	size    int64
	pattern []byte
	pos     diag.Pos
}

// Next implements gpu.Code.
func (r *refill) Next(state string) (gpu.Op, string) {
	done, _ := strconv.ParseInt(state, 10, 64) // the first state is "", which gives 0
	if done == r.size {
		return gpu.Op{Kind: gpu.End}, state
	}
	s := gpu.Span{Addr: r.to + gpu.Addr(done), Len: int(min(refillBytes, r.size-done))}
	return gpu.Op{Kind: gpu.Store, Scope: gpu.System, Spans: []gpu.Span{s}, Data: r.content(s)}, strconv.FormatInt(done+int64(s.Len), 10)
}

func (r *refill) content(s gpu.Span) []byte { return window(r.pattern, s.Addr.Offset(), int64(s.Len)) }

// Deliver implements gpu.Code. A refill loads nothing.
func (*refill) Deliver(state string, _ int, _ []byte) string { return state }

// Source implements gpu.Code.
func (r *refill) Source(int) gpu.Source { return gpu.Source{Pos: r.pos.String()} }
