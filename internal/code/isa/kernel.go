package isa

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Kernel is an entry point, decoded.
type Kernel struct {
	Name       string
	Args       []Arg
	MaxThreads int
	Warnings   []string

	module     *Module
	arch       *gpu.Arch
	meta       *metadata
	descriptor map[string]int64
	instrs     []instr
	variables  []string // that it uses
	open       bool     // a branch leads past its last instruction
	// gfx9 says which of the two encodings the instructions have, with the registers that a wave starts with.
	gfx9 bool

	usedVGPRs, usedAGPRs int
	usesResources        bool // of buffers

	// Goroutines borrow a workspace to execute instructions in, and a spare wave to unpack a state into.
	workspaces, spare sync.Pool
}

// Arg is an argument that a launch must give.
type Arg struct {
	Size    int
	Pointer bool
	offset  int
}

// An instr is one decoded instruction.
type instr struct {
	line
	// compute changes only the wave's registers; access gives the machine an instruction, unless it returns false.
	compute func(*wave)
	access  func(*wave, *gpu.Op) bool
	hazards
	// deliver takes the result of an access that some lanes made.
	deliver func(w *wave, lanes uint64, data []byte)

	kind   gpu.OpKind // of an access, as far as decoding shows
	drains bool       // it waits for every store
	target int        // of a branch, or -1
	ends   bool       // the next instruction does not follow it

	uses, kills, live registerSet

	fails   bool                       // it traps
	clock   func(w *wave, gain uint64) // advances the clock, and reads it
	test    *limitTest
	limit   string // of a poll's loop
	meaning meaning
}

// Kernel decodes the kernel with a name, or with none the only one. It refuses all that it cannot run, in one error.
func (m *Module) Kernel(entry string, at diag.Pos) (*Kernel, error) {
	return m.kernel(entry, at, instructionSet())
}

func (m *Module) kernel(entry string, at diag.Pos, set *table) (*Kernel, error) {
	arch, err := m.arch(at)
	if err != nil {
		return nil, err
	}
	meta, err := m.find(entry, at)
	if err != nil {
		return nil, err
	}
	k := &Kernel{Name: meta.Name, MaxThreads: cmp.Or(meta.MaxThreads, 1024), module: m, arch: arch, meta: meta, descriptor: m.descriptors[meta.Name]}
	k.gfx9, k.usedVGPRs = arch.Family == gpu.GFX9, 1 // v0 has the thread's number
	k.workspaces.New, k.spare.New = func() any { return new(workspace) }, func() any { return new(wave) }
	first, found := m.labels[meta.Name]
	if !found || k.descriptor == nil {
		return nil, diag.Errorf(at, "%s has no code or no descriptor for %s", m.file, meta.Name).WithHint("the listing may have been cut short")
	}
	refused := slices.Concat(k.readFeatures(), k.decode(first, set))
	if len(refused) > 0 {
		return nil, diag.Errorf(at, "kernel %s uses what cannot be simulated:\n    %s", meta.Name, strings.Join(refused, "\n    ")).
			WithHint("build with -O1 or more, inline every call, and leave out printing and matrix instructions")
	}
	k.joinBarriers()
	k.findSpins()
	k.findLive()
	k.checkWritebacks()
	return k, nil
}

func (in *instr) position() string { return cmp.Or(in.source, in.at.String()) }

// Listing returns the instructions.
func (k *Kernel) Listing() []gpu.Source {
	all := make([]gpu.Source, len(k.instrs))
	for i := range k.instrs {
		all[i] = gpu.Source{Pos: k.instrs[i].position(), Instruction: k.instrs[i].text}
	}
	return all
}
