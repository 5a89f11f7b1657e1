// Package memory holds the bytes of the simulated machine: homes, caches and HDPs. It knows nothing of waves.
package memory

// MType is how one GPU's L2 treats a page (LLVM AMDGPUUsage, memory models of gfx90a and gfx942).
type MType uint8

// The memory types.
const (
	UC MType = iota // never cached
	RW              // written back, and probed when the home is written
	CC              // written through, and probed
	NC              // written back, and never probed
)

func (t MType) String() string { return [...]string{"UC", "RW", "CC", "NC"}[t] }
