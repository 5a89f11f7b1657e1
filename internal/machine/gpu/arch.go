// Package gpu is what a machine is given to run: chips, the one instruction set, and programs.
package gpu

import "slices"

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

// Arch is one GPU architecture. ChipOf has the rest of its facts.
type Arch struct {
	Name     string
	Family   Family
	WaveSize int
	XCDs     int // L2s in a GPU, unless a scenario says otherwise

	chip Chip
}

// Archs lists the architectures.
func Archs() []Arch { return chips() }

// FindArch looks an architecture up by its name or by that of a sibling which behaves alike.
func FindArch(name string) (*Arch, bool) {
	for _, a := range Archs() {
		if a.Name == name || slices.Contains(a.chip.Siblings, name) {
			return &a, true
		}
	}
	return nil, false
}

// Interpreted names the architectures on which compiled kernels run.
func Interpreted() []string {
	var names []string
	for _, a := range Archs() {
		if a.chip.Interpreted {
			names = append(names, a.Name)
		}
	}
	return names
}
