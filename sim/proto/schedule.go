package proto

// A schedule is one algorithm for one operation, written over primitive calls. It knows nothing of protocols,
// transports or scales.
type schedule struct {
	op        Op
	algorithm Algorithm
	// sliced says that Simple moves chunks of several steps, and not of one.
	sliced bool
	// blocks returns the lengths of a rank's input and output. Channels divide each block among them.
	blocks func(ranks int) (input, output int)
	// chunks returns how many chunks of a block one turn of the loop covers.
	chunks func(ranks int) int
	// hops returns the length of the longest chain of transfers, for the tuner.
	hops      func(ranks int) int
	busFactor func(ranks int) float64
	// teams returns what a rank's workgroup does on a channel, in one launch.
	teams func(s *shape, ch *channel, rank int) []team
	// expect works out the element at an offset of a rank's output. It must not call teams: it is the check on it.
	expect func(s *shape, ch *channel, rank int, offset int64, f *folder) value
}

// schedules lists what is built in.
func schedules() []schedule { return []schedule{ringAllReduce()} }

// A team is the waves of a workgroup that share a barrier. It runs its stages one after another.
type team struct {
	waves  int
	stages []stage
}

// A stage is a run of calls over fixed peers. No other stage of its launch may use the same connections.
type stage struct {
	from, to []int // ranks
	calls    int
	// sends and recvs count the calls that send and that receive.
	sends, recvs int64
	call         func(i int) call
}

// A call is one primitive on one chunk. It reduces the source and what it receives from every peer, and the result
// goes to every peer and to the destination.
type call struct {
	primitive
	src, dst int64 // offsets in the input and the output
	bytes    int64 // may be 0
	// sent and received count the stage's earlier calls that did so, which makes any call's step known at once.
	sent, received int64
}

// A primitive is the set of things that a call does.
type primitive uint8

const (
	receives  primitive = 1 << iota
	reads               // the input
	writes              // the output
	sends               //
	reduces             // its input takes part in a reduction
	completes           // its result is the whole reduction
)

// The primitives, by RCCL's names.
const (
	send               = reads | sends
	recv               = receives | writes
	recvCopySend       = recv | sends
	recvReduceSend     = receives | reads | reduces | sends
	recvReduceCopySend = recvReduceSend | writes | completes
)

func (p primitive) does(what primitive) bool { return p&what != 0 }

func (p primitive) String() string {
	switch p &^ (reduces | completes) {
	case send:
		return "send"
	case send | writes:
		return "copySend"
	case recv:
		return "recv"
	case recvCopySend:
		return "recvCopySend"
	case receives | reads | sends:
		return "recvReduceSend"
	case receives | reads | writes:
		return "recvReduceCopy"
	case receives | reads | writes | sends:
		return "recvReduceCopySend"
	}
	return "copy"
}
