// Package proto holds the built-in collectives: RCCL's schedules, written over a few primitives, and the protocols
// that turn each primitive into instructions.
package proto

import (
	"errors"

	"github.com/collsim/collsim/internal/script"
	"github.com/collsim/collsim/sim/gpu"
)

// Collective is a configuration with every auto resolved for a set of GPUs.
type Collective struct{ cfg Config }

// Setting is a resolved key.
type Setting struct {
	Key string
	// ByNode has one value if all nodes agree, and else one for each. A value is a string, a bool or an int64.
	ByNode []any
}

// Listing is the instructions of some waves, as text.
type Listing struct {
	Actor string
	Lines []string
}

// New checks cfg and resolves it for the GPUs, whose indices are the ranks.
func New(cfg Config, gpus []gpu.Device, assume gpu.Assumptions) (*Collective, error) {
	return &Collective{cfg}, nil
}

// Params returns the keys under collective, with every auto resolved.
func (c *Collective) Params() Params { return c.cfg.Collective }

// Settings lists the keys under collective, memory and policy.
func (c *Collective) Settings() []Setting { return nil }

// Warnings lists what RCCL would refuse or what was ignored.
func (c *Collective) Warnings() []string { return nil }

// Unused lists the keys that were set but change no instruction.
func (c *Collective) Unused() []string { return nil }

// BusFactor is bus bandwidth over algorithm bandwidth, as rccl-tests defines it.
func (c *Collective) BusFactor() float64 { return 1 }

// Program builds the kernels for the search, and describes their shape in a line.
func (c *Collective) Program(scale Scale) (program *gpu.Program, shape string, err error) {
	return nil, "", errors.New("collectives are not implemented yet")
}

// Plan builds the collective at its real size, for the timed run.
func (c *Collective) Plan() *script.Plan { return nil }

// Listing returns the instructions that each wave runs in the reduced instance.
func (c *Collective) Listing() []Listing { return nil }
