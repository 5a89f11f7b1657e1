package isa

import (
	"encoding/binary"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Loads that transpose tiles among their lanes: ds_transpose.h in rocjitsu, which is part of ROCm/rocm-systems.

// A transposition is a load of so many bytes in each lane, as items of so many bits.
type transposition struct {
	bytes, bits int
	// from is the lane that loads a lane's nth item. It is that lane's item by the receiver's number.
	from func(lane, n int) int
}

func addTranspositions(table map[string]opcode) {
	square := func(lane, n int) int { return lane&^7 | n }
	for names, t := range map[string]transposition{
		"ds_read_b64_tr_b16":                        {8, 16, func(lane, n int) int { return lane&^15 | lane>>2&3 | n<<2 }},
		"ds_read_b64_tr_b8":                         {8, 8, func(lane, n int) int { return lane&^15 | lane>>3&1 | n<<1 }},
		"ds_load_tr8_b64":                           {8, 8, func(lane, n int) int { return lane&^15 | lane>>1&4 | n&3 | n&4<<1 }},
		"ds_load_tr16_b128":                         {16, 16, square},
		"global_load_tr_b128 global_load_tr16_b128": {16, 16, square},
	} {
		define(table, names, func(d *decoder) { d.transpose(t) })
	}
}

func (d *decoder) transpose(t transposition) {
	if a := (access{kind: gpu.Load, format: format{bytes: t.bytes}}); d.among("ds_*") {
		d.ldsAccess(a, 1, 1)
	} else {
		d.vectorAccess("global", a)
	}
	a, items := d.in.meaning.memory, 8*t.bytes/t.bits
	d.in.access = func(w *wave, op *gpu.Op) bool {
		if on := w.exec(); on != 0 && on != lowBits(w.width) {
			return issue(op, &gpu.Op{Kind: gpu.Diverge, Text: "a load transposes with some lanes off, which is not modelled"})
		}
		if a.execute(w, op); op.Kind == gpu.Load && op.Tag >= 0 && w.pending[op.Tag].held != 0 {
			issue(op, &gpu.Op{Kind: gpu.Diverge, Text: "a load transposes an argument or a constant, which is not modelled"})
		}
		return true
	}
	d.in.deliver = func(w *wave, lanes uint64, data []byte) {
		eachLane(lanes, func(lane int) {
			for n := range items {
				at := t.from(lane, n)*t.bytes + lane%items*t.bits/8
				x := uint64(data[at])
				if t.bits == 16 {
					x = uint64(binary.LittleEndian.Uint16(data[at:]))
				}
				w.setItem(a.dst.reg, lane, n, t.bits, x)
			}
		})
	}
}
