// Package isa reads AMDGPU listings as `clang -S` writes them, and interprets their kernels as waves of the machine.
package isa

import (
	"strings"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Module is a listing, split into lines but not yet decoded.
type Module struct {
	Arch string
	// More, if set, gives the listing of a function that was declared with .type but has no label. It is asked at most
	// once for each, by any goroutine. The variables must all be in the first listing.
	More func(function string) ([]byte, error)

	file        string
	lines       []line
	labels      map[string]int // the index of the line that follows
	descriptors map[string]map[string]int64
	metadata    []metadata
	variables   map[string]*variable
}

// A line is one instruction's text.
type line struct {
	text   string
	at     diag.Pos // in the listing
	source string   // "file:line", from the line table
}

// A variable is a __device__ or constant one.
type variable struct {
	data     []byte
	readOnly bool
	// unknown is a directive that could not be read, which matters only if a kernel uses the variable.
	unknown *line
}

// mostBytes bounds a variable, and a kernel's arguments, LDS and scratch.
const mostBytes = 1 << 20

// The limits on a listing.
const (
	mostLines        = 2_000_000
	mostData         = 256 * mostBytes // in all its variables
	mostMetadata     = 8 * mostBytes
	mostKeys         = 256     // in a mapping of the metadata
	mostInstructions = 200_000 // in the kernel that is run
)

func (m *Module) arch(at diag.Pos) (*gpu.Arch, error) {
	if arch, ok := gpu.FindArch(m.Arch); ok && gpu.ChipOf(arch).Interpreted {
		return arch, nil
	}
	return nil, diag.Errorf(at, "%s is a listing for %s", m.file, m.Arch).WithHint("compiled kernels run on %s", strings.Join(gpu.Interpreted(), ", "))
}
