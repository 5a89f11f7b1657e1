package object

import (
	"debug/elf"
	"errors"
	"iter"
)

// The types of relocations, from llvm/binaryFormat/ELFRelocs/AMDGPU.def. They are applied as in lld's AMDGPU.cpp.
const (
	relocNone       = 0
	relocAbs64      = 3
	relocRel32      = 4
	relocRel64      = 5
	relocAbs32      = 6
	relocGOT        = 7
	relocGOTLow     = 8
	relocGOTHigh    = 9
	relocRel32Low   = 10
	relocRel32High  = 11
	relocRelative64 = 13
	relocRel16      = 14
)

type relocation struct {
	offset, addend uint64
	kind, symbol   uint32
}

func relocations(table []byte) iter.Seq[relocation] {
	const size = 24
	return func(yield func(relocation) bool) {
		for t := table; len(t) >= size; t = t[size:] {
			if !yield(relocation{offset: le.Uint64(t), kind: le.Uint32(t[8:]), symbol: le.Uint32(t[12:]), addend: le.Uint64(t[16:])}) {
				return
			}
		}
	}
}

// relocate does the work of the linker, or of the loader if the object is linked.
func (m *image) relocate() error {
	linked := m.file.Type != elf.ET_REL
	for _, s := range m.file.Sections {
		if s.Type != elf.SHT_RELA && s.Type != elf.SHT_REL {
			continue
		}
		symbols, base := m.symbols, uint64(0)
		switch {
		case linked && s.Flags&elf.SHF_ALLOC != 0:
			symbols, _ = m.file.DynamicSymbols() // a relocation that needs one says so below
		case linked || int(s.Info) >= len(m.bases) || m.bases[s.Info] == 0:
			continue
		default:
			base = m.bases[s.Info]
		}
		if s.Type == elf.SHT_REL || s.Flags&elf.SHF_COMPRESSED != 0 {
			return errors.New("they are not in the form that HSA prescribes")
		}
		table, err := s.Data()
		if err != nil {
			return err
		}
		for r := range relocations(table) {
			if int(r.symbol) > len(symbols) {
				return errors.New("one names a symbol that is not there")
			}
			var value uint64
			if r.symbol > 0 {
				value = m.resolve(symbols[r.symbol-1], r.symbol)
			}
			if r.kind != relocNone && !m.apply(r, base+r.offset, value) {
				m.unlinked[(base+r.offset)&^3] = true
			}
		}
	}
	return nil
}

func (m *image) resolve(s elf.Symbol, index uint32) uint64 {
	if isDefined(s) {
		return m.address(s)
	}
	address := m.sections[len(m.sections)-1].end&^(externalGap-1) + externalBase + uint64(index)*externalGap
	m.external[address] = s.Name
	return address
}

func (m *image) apply(r relocation, at, symbol uint64) bool {
	if r.kind == relocGOT || r.kind == relocGOTLow || r.kind == relocGOTHigh {
		slot := tableBase + 8*uint64(r.symbol)
		m.pointers[slot], symbol = symbol, slot
	}
	value, size := symbol+r.addend-at, uint64(4)
	switch r.kind {
	case relocAbs64, relocRelative64:
		m.pointers[at] = symbol + r.addend
		s := m.sectionAt(at)
		return s != nil && s.kind != code
	case relocRel32, relocRel32Low, relocGOT, relocGOTLow:
	case relocRel32High, relocGOTHigh:
		value >>= 32
	case relocRel64:
		size = 8
	case relocRel16:
		value, size = uint64((int64(value)-4)/4), 2
	default:
		return false
	}
	place := m.bytesAt(at, size)
	copy(place, le.AppendUint64(nil, value))
	return place != nil
}
