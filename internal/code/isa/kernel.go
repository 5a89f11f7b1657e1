package isa

import (
	"cmp"
	"fmt"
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
	firstScalars         [scalars]uint32
	workgroupRegister    int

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
	k.findFirstScalars()
	k.checkWritebacks()
	return k, nil
}

// readFeatures reads the arguments, and lists the features that are not modelled.
func (k *Kernel) readFeatures() (refused []string) {
	refuse := func(bad bool, what string) {
		if bad {
			refused = append(refused, fmt.Sprintf("%s: %s", k.module.file, what))
		}
	}
	m := k.meta
	for _, key := range []string{
		"user_sgpr_kernarg_preload_length", "tg_split", "user_sgpr_private_segment_buffer", "user_sgpr_flat_scratch_init",
		"system_sgpr_workgroup_info", "named_barrier_count",
	} {
		refuse(k.descriptor[key] != 0, ".amdhsa_"+key+" is set")
	}
	refuse(m.DynamicStack, "a dynamic stack")
	refuse(cmp.Or(m.WaveSize, k.arch.WaveSize) != k.arch.WaveSize, fmt.Sprintf("waves of %d lanes on %s", m.WaveSize, k.arch.Name))
	refuse(min(m.ArgBytes, m.LDSBytes, m.ScratchBytes) < 0 || max(m.ArgBytes, m.LDSBytes) > mostBytes || m.ScratchBytes > mostBytes/64,
		"over 1 MiB of arguments, of LDS or of a wave's scratch")
	refuse(k.descriptor["user_sgpr_count"] < 0 || k.descriptor["user_sgpr_count"] > 32, "too many user SGPRs")
	for _, a := range m.Args {
		refuse(a.Offset < 0 || a.Size < 0 || a.Size > m.ArgBytes || a.Offset > m.ArgBytes-a.Size, "an argument outside the argument segment")
		if !strings.HasPrefix(a.Kind, "hidden_") {
			refuse(a.Kind != "by_value" && a.Kind != "global_buffer", "an argument of kind "+a.Kind)
			k.Args = append(k.Args, Arg{a.Size, a.Kind == "global_buffer", a.Offset})
		}
	}
	return refused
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
