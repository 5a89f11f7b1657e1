// Package schedule names the steps of a system, and ranks them as an adversary would. It knows no GPU.
package schedule

// Class tells a sampler what a step is good for, without saying what it does.
type Class uint8

// The classes.
const (
	Control  Class = iota // moves an actor on
	Read                  // observes shared state
	Write                 // changes what others can observe
	Optional              // may never happen, such as an eviction
)

// ID names a step. It keeps its meaning when other steps are reordered around it.
type ID struct {
	Action uint8
	Actor  int32
	Seq    uint32 // counts the actor's operations
	Part   int32
}

// Step is one thing that a system can do next.
type Step struct {
	ID
	Class Class
	// Idle marks a step of an actor that seems to spin: it has been here before and nothing has changed since.
	Idle bool
	// Repeats marks a step that its actor has just taken to no effect, although it may be counting its tries.
	Repeats bool
	// Needed marks a write that some actor is waiting for.
	Needed bool
	// Site and Route group the steps that a sampler may hold back together: by place in the code, and by path.
	Site, Route uint32
}
