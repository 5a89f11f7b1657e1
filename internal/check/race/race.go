// Package race finds accesses that a program's instructions do not order. One run shows them, whatever the caches held.
package race

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/check/trace"
)

// Mode is what a search does about races.
type Mode uint8

// The values of explore.races.
const (
	Report Mode = iota // beside the verdict
	Fail               // as the verdict race
	Off
)

// Names lists the spellings, by value.
func (Mode) Names() []string  { return []string{"report", "fail", "off"} }
func (m Mode) String() string { return m.Names()[m] }

// Aliases lets YAML's other spelling of off stand for it.
func (Mode) Aliases() map[string]string { return map[string]string{"false": "off"} }

// Kind is what a race lacks.
type Kind uint8

// The kinds.
const (
	Unordered Kind = iota // nothing orders the two accesses
	NoRelease             // the flag follows the write, but the write was not made visible first
	NoAcquire             // the reader did not drop what it might have cached
	NoWait                // an access was still in flight at the barrier, the flag or the use
)

// Names lists the spellings, by value.
func (Kind) Names() []string  { return []string{"unordered", "no-release", "no-acquire", "no-wait"} }
func (k Kind) String() string { return k.Names()[k] }

// MarshalText spells it for JSON.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads it from a kept point of a sweep.
func (k *Kind) UnmarshalText(text []byte) error {
	i := slices.Index(k.Names(), string(text))
	if i < 0 {
		return fmt.Errorf("unknown kind of race %q", text)
	}
	*k = Kind(i)
	return nil
}

// Race is two accesses to the same bytes, one of them a write, that the instructions do not order. It stands for all
// of its kind between the same two source lines.
type Race struct {
	Kind   Kind   `json:"kind"`
	Buffer string `json:"buffer"`
	First  Access `json:"first"`
	Second Access `json:"second"`
	// Missing says what would order them, and Fix what is usually done about it. Each is a sentence.
	Missing string `json:"missing"`
	Fix     string `json:"fix"`
	// FailsWith names the settings under which a schedule aimed at it went wrong, if it does not as things are.
	FailsWith string `json:"fails_with,omitempty"`

	aim Aim
}

// Access is one side of a race.
type Access struct {
	Actor string `json:"actor"`
	// Text is such as "stores to data[0:64]".
	Text   string `json:"text"`
	Source string `json:"source"`
	// Instruction is that of a compiled kernel.
	Instruction string `json:"instruction,omitempty"`
	// Callers are those of the first such access that was seen to race.
	Callers []trace.Caller `json:"callers,omitempty"`
}
