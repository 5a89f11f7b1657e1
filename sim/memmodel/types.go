// Package memmodel lets a Go program use the simulated machine's homes, caches and HDPs. It knows nothing of waves.
package memmodel

import "github.com/collsim/collsim/internal/machine/memory"

// LineSize is the bytes in a cache line.
const LineSize = memory.LineSize

// Bytes is the content of a line.
type Bytes = memory.Bytes

// Mask is a set of a line's bytes.
type Mask = memory.Mask

// Range is the n bytes from offset.
func Range(offset, n int) Mask { return memory.Range(offset, n) }

// Whole is every byte of a line.
func Whole() Mask { return memory.Whole() }

// Line numbers a line of memory.
type Line = memory.Line

// Cache numbers a cache of any level.
type Cache = memory.Cache

// HDP numbers a GPU's host data path.
type HDP = memory.HDP

// NoCache and NoHDP stand where a path has none.
const (
	NoCache = memory.NoCache
	NoHDP   = memory.NoHDP
)

// MType is how one GPU's L2 treats a page.
type MType = memory.MType

// The memory types.
const (
	UC = memory.UC // never cached
	RW = memory.RW // written back, and probed when the home is written
	CC = memory.CC // written through, and probed
	NC = memory.NC // written back, and never probed
)

// Access is the path of one piece: some bytes of one line, from one agent.
type Access = memory.Access

// Level is where a load finds its line.
type Level = memory.Level

// The levels.
const (
	InL1   = memory.InL1
	InL2   = memory.InL2
	AtHome = memory.AtHome
)

// Write is bytes on their way through an HDP.
type Write = memory.Write

// Copy is a line as one cache holds it.
type Copy struct {
	Cache Cache
	Via   HDP   // what a write-back passes through
	MType MType // UC in a first-level cache, which nothing probes
	Valid bool  // the bytes that are not dirty are present
	Dirty Mask
	Data  Bytes
}
