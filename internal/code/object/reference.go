package object

import "strings"

// A reference is a run of instructions that adds a distance to the PC. They are found in the bytes, so that what a
// kernel can reach is known without disassembling any of it.
type reference struct {
	at        uint64 // of s_getpc
	low, high uint64 // of the additions; high is 0 if one adds all 64 bits
	target    uint64
	jumps     bool // s_setpc follows: it is a far branch or a tail call
}

// Encodings with every register 0, as llvm-objdump shows them.
const (
	getPC9, getPC12 = 0xbe801c00, 0xbe804700
	setPC9, setPC12 = 0xbe801d00, 0xbe804800
	signExtend12    = 0xbe800f00
	addLow, addHigh = 0x8000ff00, 0x8200ff00
	addWide12       = 0xa980fe00
	waitALU12       = 0xbf88
	delayALU12      = 0xbf87
	destination     = 0x7f << 16
)

func (m *image) references() []reference {
	gfx9 := strings.HasPrefix(string(m.target), "gfx9")
	getPC := uint32(getPC12)
	if gfx9 {
		getPC = getPC9
	}
	var all []reference
	for _, s := range m.sections {
		if s.kind != code {
			continue
		}
		for i := 0; i+4 <= len(s.data); i += 4 {
			if le.Uint32(s.data[i:])&^destination == getPC {
				if r, ok := readReference(cursor{s.data[i:], s.start + uint64(i), gfx9}); ok {
					all = append(all, r)
				}
			}
		}
	}
	return all
}

func readReference(c cursor) (r reference, ok bool) {
	r.at = c.at
	low := c.word() & destination >> 16
	both := func(register uint32) uint32 { return register<<16 | register }
	setPC := uint32(setPC9)
	if !c.gfx9 {
		setPC = setPC12
		c.accept(signExtend12 | both(low+1))
	}
	var distance uint64
	switch {
	case c.accept(addLow | both(low)):
		r.low = c.at - 4
		distance = uint64(c.word())
		if !c.accept(addHigh | both(low+1)) {
			return r, false
		}
		r.high = c.at - 4
	case !c.gfx9 && c.accept(addWide12|both(low)):
		r.low = c.at - 4
		distance = uint64(c.word())
	default:
		return r, false
	}
	r.target = r.at + 4 + (distance | uint64(c.word())<<32)
	r.jumps = c.accept(setPC | low)
	return r, true
}

type cursor struct {
	rest []byte
	at   uint64
	gfx9 bool
}

// word returns 0 past the end.
func (c *cursor) word() (w uint32) {
	if len(c.rest) >= 4 {
		w, c.rest = le.Uint32(c.rest), c.rest[4:]
	}
	c.at += 4
	return w
}

// accept moves past a word if it is next, but for waits on the ALU.
func (c *cursor) accept(want uint32) bool {
	for ahead := *c; ; {
		w := ahead.word()
		if w == want {
			*c = ahead
			return true
		}
		if c.gfx9 || w>>16 != waitALU12 && w>>16 != delayALU12 {
			return false
		}
	}
}
