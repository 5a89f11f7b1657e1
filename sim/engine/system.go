package engine

import (
	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/internal/machine/schedule"
)

// Class tells a sampler what a step is good for, without saying what it does.
type Class = schedule.Class

// The classes.
const (
	Control  = schedule.Control  // moves an actor on
	Read     = schedule.Read     // observes shared state
	Write    = schedule.Write    // changes what others can observe
	Optional = schedule.Optional // may never happen, such as an eviction
)

// ID names a step. It keeps its meaning when other steps are reordered around it.
type ID = schedule.ID

// Step is one thing that a system can do next.
type Step = schedule.Step

// Status is how a run stands.
type Status uint8

// The statuses.
const (
	Running Status = iota
	Finished
	Failed
	Diverged // ran into a limit of the system's own
)

// System is a state machine that offers steps and applies the one that is chosen.
type System interface {
	// Steps appends the enabled steps that are bound to happen in the end.
	Steps(to []Step) []Step
	// Some appends those too, but may leave out a step while it offers several like it.
	Some(to []Step) []Step
	// Options appends the optional steps. It may leave out those that can as well come later.
	Options(to []Step) []Step
	Apply(ID)
	Status() Status
	Hash() digest.Sum

	// Push saves the state on a stack, Rewind returns to the top one, and Pop forgets it.
	Push()
	Rewind()
	Pop()

	// Ample appends enough of Steps and Options to reach every end, failure and dead end, and reports whether
	// that is all of them. It may rest on what the system has learned of itself since the last Survey.
	Ample(to []Step) (steps []Step, all bool)
	// Survey starts a pass over the states. Learned reports whether the pass met something new, and so must be repeated.
	Survey()
	Learned() bool

	// Work counts the effort spent so far, in units of about one step. Bytes estimates the memory in use.
	Work() int64
	Bytes() int64
}
