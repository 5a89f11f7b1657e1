package compiled

import (
	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Kernel is a loaded kernel. Its methods take one of the architectures that it was loaded for.
type Kernel struct {
	pos             diag.Pos
	entries         map[string]*isa.Kernel // by architecture
	threads, shared int
	args            []argument
}

// Threads is how many a workgroup has.
func (k *Kernel) Threads() int { return k.threads }

// Waves is how many a workgroup has on an architecture.
func (k *Kernel) Waves(arch *gpu.Arch) int { return (k.threads + arch.WaveSize - 1) / arch.WaveSize }

// Name is that of the entry.
func (k *Kernel) Name(arch *gpu.Arch) string { return k.entries[arch.Name].Name }

// Listing returns the instructions that reach the machine.
func (k *Kernel) Listing(arch *gpu.Arch) []gpu.Source { return k.entries[arch.Name].Listing() }

// Launch adds a launch on one GPU to a program, with a workgroup for each of xcds. It adds none after a fault.
func (k *Kernel) Launch(p *gpu.Program, rank int, launch int64, xcds []int, faults *syntax.Faults) {
	entry := k.entries[p.GPUs[rank].Arch.Name]
	l := isa.Launch{GPU: rank, Threads: k.threads, XCDs: xcds, SharedBytes: k.shared}
	for n, arg := range k.args {
		data, err := arg.bind(entry.Args[n], &expr.Inputs{Vars: []int64{int64(rank), launch}})
		if err != nil {
			faults.Add(diag.Errorf(arg.pos, "argument %d of %s: %v", n+1, entry.Name, err))
		}
		l.Args = append(l.Args, data)
	}
	if faults.Len() == 0 {
		p.Kernels = append(p.Kernels, entry.Launch(p, l))
	}
}
