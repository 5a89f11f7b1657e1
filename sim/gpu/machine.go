package gpu

import "github.com/collsim/collsim/internal/machine/gpu"

// Machine runs a program.
type Machine = gpu.Machine

// Options change how.
type Options = gpu.Options

// NewMachine returns a machine at the start of a program.
func NewMachine(p *Program, opts Options) *Machine { return gpu.NewMachine(p, opts) }
