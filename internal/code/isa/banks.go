package isa

import (
	"regexp"
	"slices"
	"strings"
)

// gfx1250 reaches v256 and up through s_set_vgpr_msb. LLVM's compiler and disassembler both write the register that is
// meant in a comment, as in `v4 /*v260*/`. The chip has no AGPRs, so those registers take their numbers.

var bankedRegister = regexp.MustCompile(`v(?:\d+(?:\.[lh])?|\[\d+:\d+\]) ?/\*(v[^*]+)\*/?`)

// withBanks gives an instruction the registers that its comments name.
func withBanks(text string) string {
	if !strings.Contains(text, "/*v") {
		return text
	}
	return bankedRegister.ReplaceAllString(text, "$1")
}

func addBanks(table map[string]opcode) {
	table["s_set_vgpr_msb"] = func(d *decoder) {
		const near = 256
		after := d.within.lines[d.index:]
		named := slices.ContainsFunc(after[:min(near, len(after))], func(l line) bool { return strings.Contains(l.text, "/*v") })
		if uint8(d.want(1)[0].value) != 0 && !named { // the high byte repeats the setting before
			d.refuse("the listing has no comments that name the registers above v255")
		}
	}
}
