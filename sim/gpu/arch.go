// Package gpu is the simulated machine above the caches: architectures, instructions, waves and devices.
package gpu

import "github.com/collsim/collsim/sim/memmodel"

// Family groups architectures that share an instruction encoding and a fence lowering.
type Family uint8

// The families.
const (
	GFX9 Family = iota
	GFX12
)

// Kind is how a buffer was allocated. With the architecture and the path it gives the memory type.
type Kind uint8

// The kinds of memory. The last four force one memory type on every GPU.
const (
	Coarse Kind = iota
	Fine
	Uncached
	ForceRW
	ForceCC
	ForceNC
	ForceUC
)

// Names lists the spellings of all kinds, by value.
func (Kind) Names() []string { return []string{"coarse", "fine", "uncached", "rw", "cc", "nc", "uc"} }

func (k Kind) String() string { return k.Names()[k] }

// mtypes holds the memory types of a GPU's own memory, an xGMI peer's, and the host's or a PCIe peer's.
type mtypes struct{ own, peer, host memmodel.MType }

// ntRule is what the non-temporal hint does.
type ntRule uint8

const (
	ntMissesL1  ntRule = iota // CDNA4 ISA guide, 9.1.10
	ntIgnored                 // a retention hint only: ROCm/rocm-systems#10969
	ntStreamsL2               // assumed: a load misses L1 and then drops its clean line from L2
)

// Arch is one GPU architecture.
type Arch struct {
	Name     string
	Family   Family
	WaveSize int
	XCDs     int // L2s in a GPU, unless a scenario says otherwise

	cached, uncached mtypes // amdgpu driver, gmc_v9_0.c, gmc_v12_0.c and gmc_v12_1.c
	nt               ntRule
	pullsDirty       bool // RW lines are coherent among L2s with no write-back: LLVM AMDGPUUsage, GFX12.5

	// How the compiler lowers scopes: LLVM 22, SIMemoryLegalizer.
	clusters       bool  // has a cluster scope of its own
	workgroupScope Scope // the bits of a workgroup-scope access
	agentWriteback bool  // an agent-scope release writes L2 back

	// Defaults of the assumptions.
	storeAck        StoreAck
	covers          Covers
	tear, wideTear  int   // bytes, below and from agent scope
	dmaTear         int   // bytes, for a NIC or SDMA write into a node of this architecture
	startInvalidate Scope // HIP's default acquire scope of a dispatch
}

// Archs lists the architectures.
func Archs() []Arch {
	const rw, cc, nc, uc = memmodel.RW, memmodel.CC, memmodel.NC, memmodel.UC
	return []Arch{
		{
			Name: "gfx942", Family: GFX9, WaveSize: 64, XCDs: 8,
			cached: mtypes{rw, nc, uc}, uncached: mtypes{cc, uc, uc}, nt: ntMissesL1,
			workgroupScope: Workgroup, agentWriteback: true,
			storeAck: AckHome, covers: CoversCU, tear: 64, wideTear: 64, dmaTear: 64, startInvalidate: Agent,
		},
		{
			Name: "gfx950", Family: GFX9, WaveSize: 64, XCDs: 8,
			cached: mtypes{rw, nc, nc}, uncached: mtypes{cc, uc, uc}, nt: ntMissesL1,
			workgroupScope: Workgroup, agentWriteback: true,
			storeAck: AckPosted, covers: CoversCU, tear: 64, wideTear: 64, dmaTear: 64, startInvalidate: Agent,
		},
		{
			Name: "gfx1250", Family: GFX12, WaveSize: 32, XCDs: 8,
			cached: mtypes{rw, uc, uc}, uncached: mtypes{rw, uc, uc}, nt: ntIgnored, pullsDirty: true,
			clusters: true, workgroupScope: Wavefront, agentWriteback: true,
			storeAck: AckHome, covers: CoversWave, tear: 16, wideTear: 128, dmaTear: 128, startInvalidate: Agent,
		},
		{
			Name: "gfx1201", Family: GFX12, WaveSize: 32, XCDs: 1,
			cached: mtypes{nc, nc, nc}, uncached: mtypes{uc, uc, uc}, nt: ntStreamsL2,
			workgroupScope: Cluster,
			storeAck:       AckHome, covers: CoversWave, tear: 16, wideTear: 16, dmaTear: 64, startInvalidate: System,
		},
	}
}

// FindArch looks an architecture up by its name or by that of a sibling which behaves alike.
func FindArch(name string) (*Arch, bool) {
	switch name {
	case "gfx940", "gfx941":
		name = "gfx942"
	case "gfx1200":
		name = "gfx1201"
	}
	for _, a := range Archs() {
		if a.Name == name {
			return &a, true
		}
	}
	return nil, false
}

func (a *Arch) mtype(k Kind, link Link) memmodel.MType {
	row := a.cached
	switch k {
	case ForceRW:
		return memmodel.RW
	case ForceCC:
		return memmodel.CC
	case ForceNC:
		return memmodel.NC
	case ForceUC:
		return memmodel.UC
	case Uncached:
		row = a.uncached
	}
	switch link {
	case Local:
		return row.own
	case XGMI:
		return row.peer
	}
	return row.host
}
