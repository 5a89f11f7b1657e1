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
	pos     diag.Pos
	entries map[string]*isa.Kernel // by architecture
	block   isa.Shape
	shared  int
	args    []argument
}

// Threads is how many a workgroup has.
func (k *Kernel) Threads() int { return k.block.Size() }

// Waves is how many a workgroup has on an architecture.
func (k *Kernel) Waves(arch *gpu.Arch) int { return (k.Threads() + arch.WaveSize - 1) / arch.WaveSize }

// Name is that of the entry.
func (k *Kernel) Name(arch *gpu.Arch) string { return k.entries[arch.Name].Title() }

// Listing returns the instructions that reach the machine.
func (k *Kernel) Listing(arch *gpu.Arch) []gpu.Source { return k.entries[arch.Name].Listing() }

// checkBlock reports a block that the entry was not compiled for, and which the runtime would not launch.
func (k *Kernel) checkBlock(entry *isa.Kernel) *diag.Error {
	if entry.MaxThreads > 0 && k.Threads() > entry.MaxThreads {
		return diag.Errorf(k.pos, "threads is %v, but %s was compiled for at most %d", k.block, entry.Title(), entry.MaxThreads)
	}
	if only, fixed := entry.RequiredBlock(); fixed && only != k.block {
		return diag.Errorf(k.pos, "threads is %v, but %s was compiled for exactly %v", k.block, entry.Title(), only).WithHint("write `threads: %v`", only)
	}
	return nil
}

// Launch adds a launch on one GPU to a program, with a workgroup for each of xcds. It adds none after a fault.
func (k *Kernel) Launch(p *gpu.Program, rank int, launch int64, grid isa.Shape, xcds []int, faults *syntax.Faults) {
	entry := k.entries[p.GPUs[rank].Arch.Name]
	l := isa.Launch{GPU: rank, Threads: k.Threads(), Block: k.block, Grid: grid, XCDs: xcds, SharedBytes: k.shared}
	for n, arg := range k.args {
		data, err := arg.bind(entry.Args[n], &expr.Inputs{Vars: []int64{expr.Rank: int64(rank), expr.Launch: launch}})
		if err != nil {
			faults.Add(diag.Errorf(arg.pos, "argument %d of %s: %v", n+1, entry.Title(), err))
		}
		l.Args = append(l.Args, data)
	}
	if faults.Len() == 0 {
		p.Kernels = append(p.Kernels, entry.Launch(p, l))
	}
}
