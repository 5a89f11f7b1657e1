package isa

import (
	"math/bits"
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Instructions in which lanes see each other.

// A shuffle is DPP's choice of the lane from which each takes its first source.
type shuffle struct {
	from                func(lane int) int // -1 if there is none
	rows, banks         int64
	zeroes, takesAbsent bool
}

// shuffle reads the DPP modifiers, if there are any.
func (d *decoder) shuffle() *shuffle {
	s := &shuffle{from: d.lanePattern()}
	if s.from == nil {
		return nil
	}
	s.rows, s.banks = d.mods.number("row_mask", 15), d.mods.number("bank_mask", 15)
	s.zeroes, s.takesAbsent = d.mods.flag("bound_ctrl"), d.mods.number("fi", 0) == 1
	return s
}

func (d *decoder) lanePattern() func(lane int) int {
	inRow := func(lane, at int) int { return choose(at >= 0 && at < 16, lane&^15|at, -1) }
	if _, ok := d.mods["quad_perm"]; ok {
		order := d.mods.list("quad_perm", 0)
		return func(lane int) int { return lane&^3 | order[lane&3] }
	}
	if order, ok := unwrap(d.mods["dpp8"], "[", "]"); ok && len(order) == len("0,1,2,3,4,5,6,7") {
		d.mods.take("dpp8")
		d.mods["bound_ctrl"] = "1" // a lane that is off gives 0
		return func(lane int) int { return lane&^7 | int(order[2*(lane&7)]&7) }
	}
	for name, from := range map[string]func(lane, n int) int{
		"row_shl": func(l, n int) int { return inRow(l, l&15+n) }, "row_shr": func(l, n int) int { return inRow(l, l&15-n) },
		"row_ror": func(l, n int) int { return inRow(l, (l-n)&15) }, "row_xmask": func(l, n int) int { return inRow(l, (l^n)&15) },
		"row_share": inRow, "row_newbcast": inRow,
		"row_mirror": func(l, _ int) int { return l ^ 15 }, "row_half_mirror": func(l, _ int) int { return l ^ 7 },
		"wave_shl": func(l, _ int) int { return choose(l < 63, l+1, -1) }, "wave_shr": func(l, _ int) int { return l - 1 },
		"wave_rol": func(l, _ int) int { return (l + 1) & 63 }, "wave_ror": func(l, _ int) int { return (l - 1) & 63 },
		"row_bcast": func(l, n int) int { return choose(n == 15, l&^15-1, choose(l >= 32, 31, -1)) },
	} {
		if value, ok := d.mods.take(name); ok {
			n, _ := parseInteger(value)
			return func(lane int) int { return from(lane, int(n&63)) }
		}
	}
	return nil
}

// gather reads each lane's first source, and returns the lanes that go on to write.
func (s *shuffle) gather(w *wave, src *source, into *[2]lanes) (active uint64) {
	on := w.exec()
	eachLane(on, func(lane int) {
		var x uint64
		from := s.from(lane)
		present := from >= 0 && (s.takesAbsent || on>>from&1 != 0)
		if present && from < w.width {
			x = w.read(src, from)
		}
		into[0][lane], into[1][lane] = uint32(x), uint32(x>>32)
		active |= bit((present || s.zeroes) && s.rows>>(lane/16)&1 != 0 && s.banks>>(lane/4%4)&1 != 0) << lane
	})
	return active
}

// acrossLanes decodes a destination and some sources. All lanes' results are known before any is written.
func (d *decoder) acrossLanes(sources int, value func(w *wave, in *[3]source, lane int) uint64) {
	ops := d.want(1 + sources)
	in, dst := d.sources(ops[1:], same(u32, sources)[1:]), destination{operand: d.set(ops[0], 1)}
	dst.sel = selector{}
	d.in.compute = func(w *wave) {
		active := choose(dst.vector(), w.exec(), 1)
		eachLane(active, func(lane int) { w.work.result[0][lane] = uint32(value(w, &in, lane)) })
		w.merge(&dst, 1, active)
	}
}

// activeValue is a source as another lane has it, or 0 if that lane is off.
func (w *wave) activeValue(s *source, lane int) uint64 {
	lane &= w.width - 1
	return w.read(s, lane) * (w.exec() >> lane & 1)
}

func addLanes(table map[string]opcode) {
	table["v_readfirstlane_b32"] = func(d *decoder) {
		d.acrossLanes(1, func(w *wave, in *[3]source, _ int) uint64 { return w.read(&in[0], bits.TrailingZeros64(w.exec())%64) })
	}
	table["v_readlane_b32"] = func(d *decoder) {
		d.in.anyLanes = true
		d.acrossLanes(2, func(w *wave, in *[3]source, _ int) uint64 {
			return w.read(&in[0], int(w.read(&in[1], 0))&(w.width-1))
		})
	}
	table["v_writelane_b32"] = func(d *decoder) {
		ops := d.want(3)
		in, dst := d.sources(ops[1:], []valueType{u32, u32}), d.set(ops[0], 1)
		d.in.compute = func(w *wave) { w.put(&dst, int(w.read(&in[1], 0))&(w.width-1), 1, w.read(&in[0], 0)) }
	}
	table["v_swap_b32"] = func(d *decoder) {
		ops := d.want(2)
		a, b := d.use(d.set(ops[0], 1), 1), d.use(d.set(ops[1], 1), 1)
		d.in.compute = func(w *wave) {
			eachLane(w.exec(), func(lane int) {
				x := w.get(&a, lane, 1)
				w.put(&a, lane, 1, w.get(&b, lane, 1))
				w.put(&b, lane, 1, x)
			})
		}
	}
	for name, first := range map[string]int{"v_mbcnt_lo_u32_b32": 0, "v_mbcnt_hi_u32_b32": 32} {
		table[name] = func(d *decoder) {
			d.acrossLanes(2, func(w *wave, in *[3]source, lane int) uint64 {
				return uint64(bits.OnesCount64(w.read(&in[0], lane)&(lowBits(lane)>>first))) + w.read(&in[1], lane)
			})
		}
	}
	table["ds_bpermute_b32"] = func(d *decoder) {
		offset := uint64(d.mods.number("offset", 0))
		d.throughLDS(2, func(w *wave, in *[3]source, lane int) uint64 {
			return w.activeValue(&in[1], int((w.read(&in[0], lane)+offset)/4))
		})
	}
	table["ds_permute_b32"] = func(d *decoder) {
		offset := uint64(d.mods.number("offset", 0))
		d.throughLDS(2, func(w *wave, in *[3]source, lane int) (x uint64) {
			eachLane(w.exec(), func(from int) {
				if int((w.read(&in[0], from)+offset)/4)&(w.width-1) == lane {
					x = w.read(&in[1], from)
				}
			})
			return x
		})
	}
	table["ds_swizzle_b32"] = func(d *decoder) {
		if from := swizzle(d.mods["offset"]); from != nil {
			d.mods.take("offset")
			d.throughLDS(1, func(w *wave, in *[3]source, lane int) uint64 { return w.activeValue(&in[0], from(lane)) })
		}
	}
	for name, distance := range map[string]int{"v_permlane16_swap_b32": 16, "v_permlane32_swap_b32": 32} {
		table[name] = func(d *decoder) { d.swapRows(distance) }
	}
	define(table, "v_permlane16_b32 v_permlanex16_b32", func(d *decoder) { d.permuteRows(choose(strings.Contains(d.name, "x16"), 16, 0)) })
}

// permuteRows gathers within a row, or from its neighbour. op_sel holds DPP's fi and bound_ctrl (RDNA3 ISA guide, 16.12).
func (d *decoder) permuteRows(distance int) {
	d.permuteWithin(distance, 3, func(w *wave, in *[3]source, lane int) uint64 {
		return w.read(&in[1+lane>>3&1], 0) >> (lane & 7 * 4)
	})
}

// permuteWithin does so with the place in the row that the low four bits of pick give.
func (d *decoder) permuteWithin(distance, sources int, pick func(w *wave, in *[3]source, lane int) uint64) {
	ops, controls := d.want(1+sources), d.mods.list("op_sel", 0)
	in, dst := d.sources(ops[1:], same(u32, sources-1)), destination{operand: d.setVector(ops[0], 1)}
	dst.sel = selector{}
	d.in.compute = func(w *wave) {
		on := w.exec()
		var active uint64
		eachLane(on, func(lane int) {
			from := lane&^15 ^ distance | int(pick(w, &in, lane)&15)
			present := bit(controls[0] == 1) | on>>from&1
			w.work.result[0][lane] = uint32(w.read(&in[0], from) * present)
			active |= (present | bit(controls[1] == 1)) << lane
		})
		w.merge(&dst, 1, active)
	}
}

// swapRows exchanges the odd rows of one register with the even rows of another.
func (d *decoder) swapRows(distance int) {
	ops := d.want(2)
	a, b := d.use(d.set(ops[0], 1), 1), d.use(d.set(ops[1], 1), 1)
	d.in.access = func(w *wave, op *gpu.Op) bool {
		var alone uint64
		eachLane(w.exec(), func(lane int) {
			if alone |= ^w.exec() >> (lane ^ distance) & 1; lane&distance != 0 {
				x := w.get(&a, lane, 1)
				w.put(&a, lane, 1, w.get(&b, lane^distance, 1))
				w.put(&b, lane^distance, 1, x)
			}
		})
		return alone != 0 && issue(op, &gpu.Op{Kind: gpu.Diverge, Text: "a lane swaps with one that is off, which is not modelled"})
	}
}

// swizzle reads a pattern of ds_swizzle as LLVM prints it (AMDGPUModifierSyntax), or returns nil.
func swizzle(text string) func(lane int) int {
	inner, _ := unwrap(text, "swizzle(", ")")
	words := strings.Split(inner, ",")
	var n [4]int
	for i := 0; i < len(n) && i+1 < len(words); i++ {
		x, _ := parseInteger(words[i+1])
		n[i] = int(x & 63)
	}
	switch mask := strings.Trim(words[len(words)-1], `"`); {
	case words[0] == "QUAD_PERM":
		return func(lane int) int { return lane&^3 | n[lane&3]&3 }
	case words[0] == "SWAP":
		return func(lane int) int { return lane ^ n[0] }
	case words[0] == "REVERSE":
		return func(lane int) int { return lane ^ (n[0] - 1) }
	case words[0] == "BROADCAST":
		return func(lane int) int { return lane&^(n[0]-1) | n[1] }
	case words[0] == "BITMASK_PERM" && len(mask) == 5 && strings.Trim(mask, "01pi") == "":
		return func(lane int) int {
			for i, rule := range mask {
				at := 16 >> i
				lane = lane&^choose(rule == '0' || rule == '1', at, 0) ^ choose(rule == '1' || rule == 'i', at, 0)
			}
			return lane
		}
	}
	return nil
}
