package object

import (
	"cmp"
	"crypto/sha256"
	"debug/elf"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"
)

// A piece is a function or a variable: what has a name in a listing.
type piece struct {
	name       string
	section    *section // nil if the file does not define it
	start, end uint64
	role       role
}

type role uint8

const (
	named      role = iota
	unnamed         // the file has no symbol for it
	descriptor      // of a kernel
)

func (p *piece) isCode() bool { return p.section != nil && p.section.kind == code }

// A layout cuts an image into pieces.
type layout struct {
	*image
	hash       [sha256.Size]byte
	pieces     []*piece // by address, and none overlaps
	references []reference
	slots      []uint64 // the addresses of pointers, in order
}

// reach is how far before a variable an address may lie that the compiler folded from an index such as i-1.
const reach = 256

func newLayout(m *image) *layout {
	l := &layout{image: m, hash: sha256.Sum256(m.data), references: m.references(), slots: slices.Sorted(maps.Keys(m.pointers))}
	l.addSymbols()
	l.addFunctions()
	l.addGaps()
	l.joinNeighbours()
	for address, name := range m.external {
		l.pieces = append(l.pieces, &piece{name: name, start: address, end: address + externalGap})
	}
	l.sort()
	used := map[string]bool{}
	for _, p := range l.pieces {
		if p.name = unfit.ReplaceAllString(p.name, "_"); used[p.name] || p.name == "" { // such as statics of two files
			p.name = fmt.Sprintf("%s.%x", cmp.Or(p.name, "unnamed"), p.start)
		}
		used[p.name] = true
	}
	return l
}

var unfit = regexp.MustCompile(`[^\w.$]`)

// sort orders the pieces, and drops those that start in another.
func (l *layout) sort() {
	slices.SortStableFunc(l.pieces, func(a, b *piece) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	end := uint64(0)
	l.pieces = slices.DeleteFunc(l.pieces, func(p *piece) bool {
		inside := p.start < end
		if !inside {
			end = p.end
		}
		return inside
	})
}

func (l *layout) addSymbols() {
	for _, s := range l.symbols {
		start, kind := l.address(s), elf.ST_TYPE(s.Info)
		in := l.sectionAt(start)
		if !isDefined(s) || s.Size == 0 || in == nil || in.kind == offsetTable || kind != elf.STT_FUNC && kind != elf.STT_OBJECT {
			continue
		}
		p := &piece{name: s.Name, section: in, start: start, end: start + min(s.Size, in.end-start)}
		if strings.HasSuffix(s.Name, ".kd") {
			p.role = descriptor
		}
		l.pieces = append(l.pieces, p)
	}
	l.sort()
}

// addFunctions finds those of stripped and of hand-written code: each starts where something points, and lasts until
// the next.
func (l *layout) addFunctions() {
	starts := slices.Collect(maps.Values(l.pointers))
	for _, d := range l.descriptors() {
		starts = append(starts, l.entryOf(d))
	}
	for _, r := range l.references {
		if !r.jumps {
			starts = append(starts, r.target)
		}
	}
	for _, p := range l.pieces {
		starts = append(starts, p.start)
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	known := len(starts)
	for _, r := range l.references {
		from, _ := slices.BinarySearch(starts[:known], r.at+1)
		if to, _ := slices.BinarySearch(starts[:known], r.target+1); r.jumps && from != to { // a tail call
			starts = append(starts, r.target)
		}
	}
	slices.Sort(starts)
	starts = slices.Compact(starts)
	names := map[uint64]string{}
	for _, s := range l.symbols {
		if isDefined(s) && elf.ST_TYPE(s.Info) != elf.STT_SECTION {
			names[l.address(s)] = s.Name
		}
	}
	var found []*piece
	for i, start := range starts {
		in := l.sectionAt(start)
		if in == nil || in.kind != code || l.holder(start) != nil {
			continue
		}
		p := &piece{name: cmp.Or(names[start], fmt.Sprintf("function_%x", start)), section: in, start: start, end: in.end}
		if i+1 < len(starts) {
			p.end = min(p.end, starts[i+1])
		}
		found = append(found, p)
	}
	l.pieces = append(l.pieces, found...)
	l.sort()
}

// addGaps makes variables of the data that has no symbol, such as strings and what was stripped.
func (l *layout) addGaps() {
	var gaps []*piece
	for _, s := range l.sections {
		if s.kind != constant && s.kind != writable {
			continue
		}
		for at := s.start; at < s.end; {
			i, end := l.index(at), s.end
			if i < len(l.pieces) && l.pieces[i].start <= at {
				at = l.pieces[i].end
				continue
			}
			if i < len(l.pieces) {
				end = min(end, l.pieces[i].start)
			}
			// Kernels share the variables that have one name, so that of another file must differ.
			gaps = append(gaps, &piece{name: fmt.Sprintf("data_%x_%.4x", at, l.hash), section: s, start: at, end: end, role: unnamed})
			at = end
		}
	}
	l.pieces = append(l.pieces, gaps...)
	l.sort()
}

// joinNeighbours makes one variable of those that an address could mean. Linked code does not say whether it has the
// end of one array or, for an index such as i-1, a place just before the next. Joined, both are right.
func (l *layout) joinNeighbours() {
	joins := make([]bool, len(l.pieces)) // with the one before
	for _, r := range l.references {
		i := l.index(r.target)
		if i == len(l.pieces) || l.pieces[i].isCode() || l.pieces[i].start > r.target {
			continue
		}
		if p := l.pieces[i]; p.start == r.target && p.role == named {
			if l.precedesArray(p) {
				joins[i+1] = true
			}
			continue
		}
		for j := i + 1; j < len(l.pieces) && l.pieces[j].start-r.target <= reach; j++ {
			p := l.pieces[j]
			if p.section != l.pieces[i].section || p.role == descriptor || p.end-l.pieces[i].start > mostVariable {
				break
			}
			joins[j] = true
		}
	}
	kept := l.pieces[:0]
	for i, p := range l.pieces {
		if !joins[i] || p.end-kept[len(kept)-1].start > mostVariable {
			kept = append(kept, p)
			continue
		}
		last := kept[len(kept)-1]
		if last.end = p.end; p.role == named && !strings.HasPrefix(p.name, "__hip_cuid") && !strings.HasSuffix(last.name, "_onwards") {
			last.name += "_onwards"
		}
	}
	l.pieces = kept
}

// precedesArray reports whether a variable could be taken for element -1 of the next.
func (l *layout) precedesArray(p *piece) bool {
	const widestElement = 16
	next, size := l.holder(p.end), p.end-p.start
	return size <= widestElement && next != nil && next.section == p.section && next.role == named && next.end-next.start > size
}

// index returns that of the first piece which ends after an address.
func (l *layout) index(address uint64) int {
	return sort.Search(len(l.pieces), func(i int) bool { return l.pieces[i].end > address })
}

// holder returns the piece that has an address, or nil.
func (l *layout) holder(address uint64) *piece {
	if i := l.index(address); i < len(l.pieces) && l.pieces[i].start <= address {
		return l.pieces[i]
	}
	return nil
}

// owner returns the piece from which an address was most likely computed, or nil.
func (l *layout) owner(address uint64) *piece {
	if p := l.holder(address); p != nil {
		return p
	}
	if p := l.holder(address - 1); p != nil && !p.isCode() {
		return p
	}
	if i := l.index(address); i < len(l.pieces) && !l.pieces[i].isCode() && l.pieces[i].start-address <= externalGap {
		return l.pieces[i]
	}
	return nil
}

// meaning returns the address that a reference is for, and whether it gets it from the GOT.
func (l *layout) meaning(r reference) (address uint64, indirect bool) {
	if s := l.sectionAt(r.target); s != nil && s.kind == offsetTable {
		return l.pointers[r.target], true
	}
	return r.target, false
}

func (l *layout) referencesIn(p *piece) []reference {
	from := func(address uint64) int {
		return sort.Search(len(l.references), func(i int) bool { return l.references[i].at >= address })
	}
	return l.references[from(p.start):from(p.end)]
}

func (l *layout) slotsIn(p *piece) []uint64 {
	from, _ := slices.BinarySearch(l.slots, p.start)
	to, _ := slices.BinarySearch(l.slots, p.end)
	return l.slots[from:to]
}

// reachable returns the pieces that one leads to, with itself first.
func (l *layout) reachable(root *piece) []*piece {
	all, seen := []*piece{root}, map[*piece]bool{root: true, nil: true}
	add := func(address uint64) {
		if p := l.owner(address); !seen[p] {
			all, seen[p] = append(all, p), true
		}
	}
	for i := 0; i < len(all); i++ {
		for _, r := range l.referencesIn(all[i]) {
			address, _ := l.meaning(r)
			add(address)
		}
		for _, slot := range l.slotsIn(all[i]) {
			add(l.pointers[slot])
		}
	}
	return all
}
