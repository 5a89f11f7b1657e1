package object

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"io"
	"slices"
	"sort"
	"strings"
)

// A lineTable tells where in the source an address is. It reads a compile unit when it is first asked about it.
// Debug information that is missing or damaged only costs the lines, since no verdict rests on them.
type lineTable struct {
	data  *dwarf.Data
	units map[dwarf.Offset]*compileUnit
}

type compileUnit struct {
	name, dir string
	files     []*dwarf.LineFile
	rows      []row
	functions map[uint64]dwarf.Offset // by their first address
}

// A row holds from its address until the next one's.
type row struct {
	address uint64
	place
}

type place struct {
	file         *dwarf.LineFile // nil after the end of a sequence
	line, column int32
}

// An inlined is a call that the compiler replaced with its function's code.
type inlined struct {
	ranges [][2]uint64
	call   place
	inner  []*inlined
}

// places are the lines of one function.
type places struct {
	file string // that was compiled
	unit *compileUnit
	root inlined
}

func newLineTable(m *image) *lineTable {
	data, _ := m.dwarf()
	return &lineTable{data, map[dwarf.Offset]*compileUnit{}}
}

// dwarf does what elf.File.DWARF does, which knows no relocations of AMDGPU.
func (m *image) dwarf() (data *dwarf.Data, err error) {
	defer survive(&err)
	content := map[string][]byte{}
	for _, name := range []string{"abbrev", "info", "line", "ranges", "str", "addr", "line_str", "str_offsets", "rnglists"} {
		s := m.file.Section(".debug_" + name)
		if s == nil || s.Type != elf.SHT_PROGBITS {
			continue
		}
		if content[name], err = io.ReadAll(io.LimitReader(s.Open(), mostUnit)); err != nil {
			return nil, err
		}
		if table := m.file.Section(".rela" + s.Name); table != nil && m.file.Type == elf.ET_REL {
			if err := m.relocateDebug(content[name], table); err != nil {
				return nil, err
			}
		}
	}
	// Before debug/dwarf knows where a unit's string offsets start, it takes their header for some. These must not fail.
	content["str"] = append(content["str"], make([]byte, len(content["str_offsets"]))...)
	if data, err = dwarf.New(content["abbrev"], nil, nil, content["info"], content["line"], nil, content["ranges"], content["str"]); err != nil {
		return nil, err
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		if err := data.AddSection(".debug_"+name, content[name]); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func (m *image) relocateDebug(content []byte, table *elf.Section) error {
	entries, err := table.Data()
	for r := range relocations(entries) {
		if r.symbol == 0 || int(r.symbol) > len(m.symbols) || r.offset > uint64(len(content)) {
			continue
		}
		value := le.AppendUint64(nil, m.address(m.symbols[r.symbol-1])+r.addend)
		switch r.kind {
		case relocAbs64:
			copy(content[r.offset:], value)
		case relocAbs32:
			copy(content[r.offset:], value[:4])
		}
	}
	return err
}

func (t *lineTable) function(start uint64) places {
	if t.data == nil {
		return places{}
	}
	p, err := t.read(start)
	if err != nil {
		return places{}
	}
	return p
}

func (t *lineTable) read(start uint64) (p places, err error) {
	defer survive(&err)
	r := t.data.Reader()
	entry, err := r.SeekPC(start)
	if err != nil {
		return p, err
	}
	if p.unit = t.units[entry.Offset]; p.unit == nil {
		if p.unit, err = t.readUnit(r, entry); err != nil {
			return p, err
		}
		t.units[entry.Offset] = p.unit
	}
	p.file = printable(p.unit.name)
	if offset, found := p.unit.functions[start]; found {
		r.Seek(offset)
		if entry, err = r.Next(); err == nil && entry != nil && entry.Children {
			err = t.readInlined(r, p.unit, &p.root, 0)
		}
	}
	return p, err
}

func covers(ranges [][2]uint64, address uint64) bool {
	return slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= address && address < r[1] })
}

func (t *lineTable) readUnit(r *dwarf.Reader, root *dwarf.Entry) (*compileUnit, error) {
	u := &compileUnit{functions: map[uint64]dwarf.Offset{}}
	u.name, _ = root.Val(dwarf.AttrName).(string)
	u.dir, _ = root.Val(dwarf.AttrCompDir).(string)
	lines, err := t.data.LineReader(root)
	if lines == nil {
		return u, err
	}
	for e := new(dwarf.LineEntry); lines.Next(e) == nil; {
		next := row{e.Address, place{e.File, int32(e.Line), int32(e.Column)}}
		if e.EndSequence {
			next.file = nil
		}
		u.rows = append(u.rows, next)
	}
	u.files = lines.Files()
	starts := func(r row) int { // one sequence may start where another ends
		if r.file == nil {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(u.rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.address, b.address), starts(a)-starts(b)) })
	for {
		e, err := r.Next()
		if e == nil || e.Tag == dwarf.TagCompileUnit {
			return u, err
		}
		if start, ok := e.Val(dwarf.AttrLowpc).(uint64); ok && e.Tag == dwarf.TagSubprogram {
			u.functions[start] = e.Offset
		}
	}
}

// readInlined reads the children of the entry that was read last.
func (t *lineTable) readInlined(r *dwarf.Reader, u *compileUnit, outer *inlined, depth int) error {
	const mostNesting = 1000
	for {
		e, err := r.Next()
		if e == nil || e.Tag == 0 {
			return err
		}
		within := outer
		if e.Tag == dwarf.TagInlinedSubroutine {
			within = &inlined{}
			if within.ranges, err = t.data.Ranges(e); err != nil {
				return err
			}
			file, _ := e.Val(dwarf.AttrCallFile).(int64)
			line, _ := e.Val(dwarf.AttrCallLine).(int64)
			column, _ := e.Val(dwarf.AttrCallColumn).(int64)
			if file >= 0 && file < int64(len(u.files)) {
				within.call = place{u.files[file], int32(line), int32(column)}
			}
			outer.inner = append(outer.inner, within)
		}
		if !e.Children || depth > mostNesting {
			r.SkipChildren()
		} else if err := t.readInlined(r, u, within, depth+1); err != nil {
			return err
		}
	}
}

// at returns the operands of a .loc, with the comment in which clang names the inlined frames.
func (p *places) at(address uint64) string {
	if p.unit == nil {
		return ""
	}
	rows := p.unit.rows
	i := sort.Search(len(rows), func(i int) bool { return rows[i].address > address }) - 1
	if i < 0 || rows[i].file == nil {
		return ""
	}
	here, callers := rows[i].place, ""
	for in := p.root.holding(address); in != nil && here.line != 0; in = in.holding(address) {
		if in.call.file != nil {
			callers = " @[ " + p.unit.spell(in.call) + callers + " ]"
		}
	}
	return fmt.Sprintf("0 %d %d ; %s%s", here.line, here.column, p.unit.spell(here), callers)
}

func (in *inlined) holding(address uint64) *inlined {
	for _, inner := range in.inner {
		if covers(inner.ranges, address) {
			return inner
		}
	}
	return nil
}

func (u *compileUnit) spell(p place) string {
	return fmt.Sprintf("%s:%d:%d", printable(strings.TrimPrefix(p.file.Name, u.dir+"/")), p.line, p.column)
}
