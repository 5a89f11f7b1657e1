package isa

import (
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Moves whose source or destination is a register that m0 picks: small private arrays.

// reach is the longest row of registers that the compiler indexes.
const reach = 32

func addIndexed(table map[string]opcode) {
	for _, name := range []string{"v_movrel#_b32", "s_movrel#_b32", "s_movrel#_b64"} {
		count := choose(strings.HasSuffix(name, "64"), 2, 1)
		table[strings.Replace(name, "#", "s", 1)] = func(d *decoder) { d.indexedMove(1, count) }
		table[strings.Replace(name, "#", "d", 1)] = func(d *decoder) { d.indexedMove(0, count) }
	}
	table["s_set_gpr_idx_on"] = func(d *decoder) {
		for _, mode := range []string{"SRC0", "DST"} {
			if d.mods.flag("gpr_idx(" + mode + ")") {
				d.indexing = mode
			}
		}
		index := d.source(d.want(1)[0], u32)
		d.in.kills.add(m0)
		d.in.compute = func(w *wave) { w.scalar[m0] = uint32(uint8(w.read(&index, 0))) }
	}
	table["s_set_gpr_idx_off"] = func(d *decoder) { d.indexing = "" }
}

// whileIndexing decodes an instruction between gfx9's s_set_gpr_idx_on and s_set_gpr_idx_off.
func whileIndexing(plain opcode) opcode {
	return func(d *decoder) {
		if d.name == "v_mov_b32" {
			d.indexedMove(int(bit(d.indexing == "SRC0")), 1)
		} else if plain(d); strings.HasPrefix(d.name, "v_") || d.in.target >= 0 {
			d.refuse("only moves may have indexed registers")
		}
	}
}

// indexedMove adds m0 to the register of one operand: 0 for the destination, 1 for the source.
func (d *decoder) indexedMove(relative, count int) {
	ops := d.want(2)
	dst, src := d.set(ops[0], count), d.source(ops[1], choose(count == 1, u32, u64))
	base := ops[relative]
	if base.kind != register {
		d.refuse("an indexed operand is no register")
	}
	low, high := max(base.reg-reach, 0), min(base.reg+reach, vcc)
	if base.vector() {
		low, high = max(low, firstVGPR), min(base.reg+reach, choose(d.gfx9, firstAGPR, allRegisters))
	}
	if d.in.uses.add(m0); relative == 0 {
		d.in.kills = registerSet{}
	}
	for reg := low; reg < high; reg++ {
		if d.reserve(reg); relative == 1 {
			d.in.uses.add(reg)
		}
	}
	d.in.access = func(w *wave, op *gpu.Op) bool {
		to, from := dst, src
		reg := base.reg + int(int32(w.scalar[m0]))
		if reg < low || reg+count > high {
			return issue(op, &gpu.Op{Kind: gpu.Fail, Text: "access out of bounds: an index leaves an array that is kept in registers"})
		}
		if relative == 0 {
			to.reg = reg
		} else {
			from.reg = reg
		}
		eachLane(choose(to.vector(), w.exec(), 1), func(lane int) { w.put(&to, lane, count, w.read(&from, lane)) })
		return false
	}
}
