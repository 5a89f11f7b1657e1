package object

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An image is a code object as a loader would lay it out.
type image struct {
	file    *elf.File
	data    []byte
	target  Target
	kernels []Kernel

	// The rest is set by load.
	sections []*section // that are loaded, by address
	bases    []uint64   // the address of each section of the file
	symbols  []elf.Symbol
	// pointers holds what each relocated word of data points at.
	pointers map[uint64]uint64
	// external names what the file uses but does not define, by an address that is made up.
	external map[uint64]string
	// unlinked has the places in code whose relocations cannot be applied.
	unlinked map[uint64]bool
}

type sectionKind uint8

const (
	code sectionKind = iota
	constant
	writable
	offsetTable // the GOT
)

type section struct {
	name       string
	kind       sectionKind
	start, end uint64
	data       []byte // nil if it is all zeros
}

// Addresses that no section has.
const (
	mostAddress  = 1 << 40
	tableBase    = 1 << 20 // a relocatable object's sections follow its GOT
	sectionsBase = 1 << 26
	externalBase = 1 << 30
	externalGap  = 1 << 12
)

// openImage reads only as much of a code object as names its kernels.
func openImage(u unit) (*image, error) {
	f, err := openELF(bytes.NewReader(u.data))
	switch {
	case err != nil:
		return nil, err
	case f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB || f.OSABI != 64:
		return nil, errors.New("the code object is not for HSA, the ABI of HIP")
	case f.ABIVersion < 2 || f.ABIVersion > 4:
		return nil, fmt.Errorf("the code object has version %d, but only 4 to 6 can be read", int(f.ABIVersion)+2)
	case len(f.Sections) == 0:
		return nil, errors.New("the code object has no section headers")
	}
	m := &image{file: f, data: u.data, target: u.target}
	m.kernels, err = readKernels(f)
	return m, within("the metadata", err)
}

func (m *image) load() (err error) {
	defer survive(&err)
	m.pointers, m.external, m.unlinked = map[uint64]uint64{}, map[uint64]string{}, map[uint64]bool{}
	if err := m.layOut(); err != nil {
		return err
	}
	if m.symbols, err = m.file.Symbols(); errors.Is(err, elf.ErrNoSymbols) {
		m.symbols, err = m.file.DynamicSymbols()
	}
	if err != nil {
		return within("the symbols", cutShort(err))
	}
	return within("the relocations", cutShort(m.relocate()))
}

func (m *image) layOut() error {
	m.bases = make([]uint64, len(m.file.Sections))
	next := uint64(sectionsBase)
	for i, s := range m.file.Sections {
		if s.Flags&elf.SHF_ALLOC == 0 || s.Size == 0 || s.Type != elf.SHT_PROGBITS && s.Type != elf.SHT_NOBITS || s.Name == ".relro_padding" {
			continue
		}
		loaded := &section{name: s.Name, kind: constant, start: s.Addr}
		if m.file.Type == elf.ET_REL {
			loaded.start, next = next, (next+s.Size+2*externalGap)&^(externalGap-1)
		}
		if m.bases[i], loaded.end = loaded.start, loaded.start+s.Size; max(loaded.start, s.Size) > mostAddress {
			return fmt.Errorf("section %s is too large", printable(s.Name))
		}
		switch {
		case s.Flags&elf.SHF_EXECINSTR != 0 && s.Type == elf.SHT_PROGBITS:
			loaded.kind = code
		case s.Name == ".got":
			loaded.kind = offsetTable
		case s.Flags&elf.SHF_WRITE != 0:
			loaded.kind = writable
		}
		if s.Type == elf.SHT_PROGBITS {
			if size := uint64(len(m.data)); s.Offset > size || s.Size > size-s.Offset {
				return within("section "+printable(s.Name), errCutShort)
			}
			loaded.data = m.data[s.Offset : s.Offset+s.Size]
		}
		m.sections = append(m.sections, loaded)
	}
	if m.file.Type == elf.ET_REL {
		m.sections = append(m.sections, &section{name: ".got", kind: offsetTable, start: tableBase, end: sectionsBase - externalGap})
	}
	slices.SortStableFunc(m.sections, func(a, b *section) int { return cmp.Compare(a.start, b.start) })
	for i := 1; i < len(m.sections); i++ {
		if m.sections[i].start < m.sections[i-1].end {
			return errors.New("its sections overlap")
		}
	}
	return nil
}

// sectionAt returns nil if no section has the address.
func (m *image) sectionAt(address uint64) *section {
	i, _ := slices.BinarySearchFunc(m.sections, address+1, func(s *section, a uint64) int { return cmp.Compare(s.end, a) })
	if i < len(m.sections) && m.sections[i].start <= address && address < m.sections[i].end {
		return m.sections[i]
	}
	return nil
}

// bytesAt returns nil unless the file holds all the bytes.
func (m *image) bytesAt(address, size uint64) []byte {
	if s := m.sectionAt(address); s != nil && s.data != nil && size <= s.end-address {
		return s.data[address-s.start:][:size]
	}
	return nil
}

func (m *image) address(s elf.Symbol) uint64 {
	if m.file.Type == elf.ET_REL && int(s.Section) < len(m.bases) {
		return m.bases[s.Section] + s.Value
	}
	return s.Value
}

func isDefined(s elf.Symbol) bool { return s.Section != elf.SHN_UNDEF && s.Section < elf.SHN_LORESERVE }

// descriptors returns the address of each kernel descriptor, by the name of its symbol.
func (m *image) descriptors() map[string]uint64 {
	all := map[string]uint64{}
	for _, s := range m.symbols {
		if strings.HasSuffix(s.Name, ".kd") && isDefined(s) && m.bytesAt(m.address(s), descriptorBytes) != nil {
			all[s.Name] = m.address(s)
		}
	}
	return all
}

// entryOf returns where the code of a descriptor starts.
func (m *image) entryOf(descriptor uint64) uint64 {
	return descriptor + le.Uint64(m.bytesAt(descriptor, descriptorBytes)[entryOffset:])
}
