// Package gpu lets a Go program build its own programs for the simulated machine, and step through them.
package gpu

import "github.com/collsim/collsim/internal/machine/gpu"

// Arch is one GPU architecture.
type Arch = gpu.Arch

// Family groups architectures that share an instruction encoding.
type Family = gpu.Family

// The families.
const (
	GFX9  = gpu.GFX9
	GFX12 = gpu.GFX12
)

// Archs lists the architectures.
func Archs() []Arch { return gpu.Archs() }

// FindArch looks an architecture up by its name or by that of a sibling which behaves alike.
func FindArch(name string) (*Arch, bool) { return gpu.FindArch(name) }

// Assumptions settle hardware behaviour that is not documented. A zero field takes each architecture's default.
type Assumptions = gpu.Assumptions

// StoreAck is when a store to another device's memory leaves its counter.
type StoreAck = gpu.StoreAck

// Tear is the size of the pieces that an access splits into.
type Tear = gpu.Tear

// Covers is whose earlier accesses a write-back waits for.
type Covers = gpu.Covers

// HDPOrder is the order in which writes leave an HDP.
type HDPOrder = gpu.HDPOrder

// Boundary is the scope of the write-back that ends a kernel and the invalidate that starts one.
type Boundary = gpu.Boundary

// Warmth is whether caches may hold lines when a kernel starts.
type Warmth = gpu.Warmth

// The values of the assumptions.
const (
	AckAuto        = gpu.AckAuto
	AckHome        = gpu.AckHome
	AckPosted      = gpu.AckPosted
	TearAuto       = gpu.TearAuto
	Tear4          = gpu.Tear4
	Tear8          = gpu.Tear8
	Tear16         = gpu.Tear16
	Tear32         = gpu.Tear32
	Tear64         = gpu.Tear64
	Tear128        = gpu.Tear128
	CoversAuto     = gpu.CoversAuto
	CoversCU       = gpu.CoversCU
	CoversWave     = gpu.CoversWave
	HDPAuto        = gpu.HDPAuto
	HDPFIFO        = gpu.HDPFIFO
	HDPAny         = gpu.HDPAny
	BoundaryAuto   = gpu.BoundaryAuto
	BoundaryAgent  = gpu.BoundaryAgent
	BoundarySystem = gpu.BoundarySystem
	BoundaryNone   = gpu.BoundaryNone
	WarmthAuto     = gpu.WarmthAuto
	Cold           = gpu.Cold
	Warm           = gpu.Warm
)
