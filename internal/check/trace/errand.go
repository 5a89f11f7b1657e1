package trace

import "github.com/collsim/collsim/sim/memmodel"

// Work is the sort of thing that a step does.
type Work uint8

// The sorts of work.
const (
	Launching Work = iota
	Ending
	Issuing
	Reading
	Writing
	Posting
	WritingBack
	Invalidating
	Flushing
	Draining // an HDP
	Copying  // by SDMA
	Sending  // by a NIC
	Evicting
)

// Errand is a step that has yet to be taken, with all that its time depends on.
type Errand struct {
	Work  Work
	Who   string
	GPU   int // -1 for a host thread
	Cache int // the actor's L2
	// Level is how far it goes, and Buffers to whose homes: a copy's destination and then its source.
	Level   memmodel.Level
	Buffers []int
	Bytes   int
	Poll    bool
	// Describe is nil for the work of a GPU or its HDP.
	Describe func() string
}
