package isa

import (
	"math"
	"math/big"
	"strings"
	"sync"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Instructions of hand-written kernels and of math libraries, from the pseudocode of the CDNA4 and RDNA4 ISA guides.

func addRare(table map[string]opcode) {
	addRareScalars(table)
	addRareVectors(table)
	define(table, `s_prefetch_inst s_prefetch_data s_prefetch_data_pc_rel s_buffer_prefetch_data global_prefetch_b8 flat_prefetch_b8
		s_version s_sleep_var s_ttracedata s_ttracedata_imm s_incperflevel s_decperflevel s_setprio_inc_wg`, func(d *decoder) { clear(d.mods) })
	table["s_setvskip"] = (*decoder).skipVectors
	define(table, "ds_read_addtid_b32 ds_load_addtid_b32", func(d *decoder) { d.ldsByLane(gpu.Load) })
	define(table, "ds_write_addtid_b32 ds_store_addtid_b32", func(d *decoder) { d.ldsByLane(gpu.Store) })
}

func addRareScalars(table map[string]opcode) {
	row := func(name string, set flag, f function, types ...valueType) {
		table[name] = func(d *decoder) { d.scalarOp(of(f, types...), set) }
	}
	for name, types := range map[string][2]valueType{"s_cmov_b32": {u32, u32}, "s_cmov_b64": {u64, u64}, "s_cmovk_i32": {u32, i16}} {
		table[name] = func(d *decoder) {
			ops := d.want(2)
			d.operands = []operand{ops[0], ops[1], ops[0], {kind: register, reg: scc, count: 1}}
			d.scalarOp(of(func(a, b, c uint64) uint64 { return choose(c != 0, a, b) }, types[0], types[1], types[0], u32), nil)
		}
	}
	// regroup sets a group of bits for each group that is not zero.
	regroup := func(from, to int) function {
		return func(a, _, _ uint64) (x uint64) {
			for i := range 64 / max(from, to) {
				x |= bit(a>>(i*from)&lowBits(from) != 0) * lowBits(to) << (i * to)
			}
			return x
		}
	}
	for size, t := range map[string]valueType{"32": u32, "64": u64} {
		row("s_ff0_i32_b"+size, nil, func(a, _, _ uint64) uint64 { return trailing(t.normalize(^a)) }, u32, t)
		row("s_wqm_b"+size, nonzero, regroup(4, 4), t, t)
		row("s_quadmask_b"+size, nonzero, regroup(4, 1), t, t)
	}
	row("s_bitreplicate_b64_b32", nil, regroup(1, 2), u64, u32)
}

func addRareVectors(table map[string]opcode) {
	row := func(names string, f formula) { define(table, names, func(d *decoder) { d.vectorOp(f, false) }) }
	row("v_cvt_off_f32_i4", of(func(a, _, _ uint64) uint64 { return f32.fromFloat(float64(int64(signExtend(a, 4))) / 16) }, f32, u32))
	row("v_mul_legacy_f32 v_mul_dx9_zero_f32", inFloats(f32, 2, func(a, b, _ float64) float64 { return choose(a == 0 || b == 0, 0, a*b) }))
	row("v_fma_dx9_zero_f32", inFloats(f32, 3, func(a, b, c float64) float64 { return choose(a == 0 || b == 0, c, fused(f32, a, b, c)) }))
	row("v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32", of(func(a, _, _ uint64) uint64 { return i32.fromFloat(math.Floor(f32.float(a) + 0.5)) }, i32, f32))
	// The guides do not say how it rounds. Kernels that use it say to nearest even.
	row("v_cvt_pk_u8_f32", of(func(a, b, c uint64) uint64 {
		return selector{uint8(8 * (b & 3)), 8}.insert(c, min(u32.fromFloat(math.RoundToEven(f32.float(a))), 0xff))
	}, u32, f32, u32, u32))
	for _, t := range []valueType{f16, bf16} {
		row(t.spell("v_dot2_#_#"), of(func(a, b, c uint64) uint64 {
			return t.fromFloat(t.float(a)*t.float(b) + t.float(a>>16)*t.float(b>>16) + t.float(c))
		}, t, u32, u32, t))
	}
	for name, distance := range map[string]int{"v_permlane16_var_b32": 0, "v_permlanex16_var_b32": 16} {
		table[name] = func(d *decoder) {
			d.permuteWithin(distance, 2, func(w *wave, in *[3]source, lane int) uint64 { return w.read(&in[1], lane) })
		}
	}
	row("v_trig_preop_f64", of(trigSegment, f64, f64, u32))
	row("v_lerp_u8", of(func(a, b, c uint64) (x uint64) {
		for at := 0; at < 32; at += 8 {
			x |= (a>>at&0xff + b>>at&0xff + c>>at&1) >> 1 << at
		}
		return x
	}, same(u32, 3)...))
	for name, term := range map[string]func(a, b uint64) uint64{
		"v_msad_u8":   func(a, b uint64) uint64 { return (max(a, b) - min(a, b)) * bit(b != 0) },
		"v_sad_hi_u8": func(a, b uint64) uint64 { return (max(a, b) - min(a, b)) << 16 },
	} {
		table[name] = func(d *decoder) { d.sumOver(8, u32, false, false, term) }
	}
	for types := range strings.FieldsSeq("fp8_fp8 fp8_bf8 bf8_fp8 bf8_bf8") {
		table["v_dot4_f32_"+types] = func(d *decoder) {
			x, y := d.element(types[:3]), d.element(types[4:])
			d.vectorOp(of(func(a, b, c uint64) uint64 {
				sum := f32.float(c)
				for at := 0; at < 32; at += 8 {
					sum += x.value(a>>at) * y.value(b>>at)
				}
				return f32.fromFloat(sum)
			}, f32, u32, u32, f32), false)
		}
	}
}

// trigBits is how many bits of 2/π the hardware has.
const trigBits = 1201

// twoOverPi is 2/π times 2 to the trigBits, by Machin's formula. It is never changed.
var twoOverPi = sync.OnceValue(func() *big.Int {
	const precision = trigBits + 64
	arccot := func(x int64) *big.Int {
		sum, power := new(big.Int), new(big.Int).Lsh(big.NewInt(1), precision)
		power.Quo(power, big.NewInt(x))
		for n := int64(1); power.Sign() != 0; n += 2 {
			sum.Add(sum, new(big.Int).Quo(power, big.NewInt(n)))
			power.Quo(power, big.NewInt(-x*x))
		}
		return sum
	}
	quarter := arccot(5)
	quarter.Lsh(quarter, 2).Sub(quarter, arccot(239))
	return quarter.Quo(new(big.Int).Lsh(big.NewInt(1), precision+trigBits-1), quarter)
})

// trigSegment returns the nth 53 bits of 2/π that matter to the reduction of an angle.
func trigSegment(angle, nth, _ uint64) uint64 {
	const width = 53
	exponent := int(f64.magnitude(angle) >> f64.fraction())
	shift, segment := int(nth&31)*width+max(exponent-1077, 0), uint64(0)
	for i := range width {
		at := trigBits - 1 - shift - i
		segment = segment<<1 | bit(at >= 0 && twoOverPi().Bit(at) != 0)
	}
	return math.Float64bits(math.Ldexp(float64(segment), choose(exponent >= 1968, 128, 0)-width-shift))
}

// skipVectors decodes gfx9's s_setvskip, which turns vector instructions off until the next one. Kernels put single
// memory accesses between two, and only that is modelled.
func (d *decoder) skipVectors() {
	in := d.sources(d.want(2), []valueType{u32, u32})
	d.in.access = func(w *wave, op *gpu.Op) bool {
		if w.read(&in[0], 0)>>(w.read(&in[1], 0)&31)&1 == 0 {
			return false
		}
		for next := w.pc; next < len(w.instrs); next++ {
			skipped := &w.instrs[next]
			if strings.HasPrefix(skipped.text, "s_setvskip") {
				w.pc = next
				return false
			}
			if a := skipped.meaning.memory; a == nil || a.template.Path == gpu.Scalar {
				break
			}
		}
		return issue(op, &gpu.Op{Kind: gpu.Diverge, Text: "s_setvskip covers more than vector memory accesses, which is not modelled"})
	}
}

// ldsByLane decodes an access to the words that follow m0, one for each lane.
func (d *decoder) ldsByLane(kind gpu.OpKind) {
	a := access{kind: kind, format: format{bytes: 4}, elements: 1, template: gpu.Op{Path: gpu.LDS}}
	if data := d.want(1)[0]; kind == gpu.Load {
		a.dst = d.set(data, 1)
	} else {
		a.data[0] = d.use(data, 1)
	}
	d.use(operand{kind: register, reg: m0, count: 1}, 1)
	offset := uint64(uint16(d.mods.number("offset", 0)))
	a.address = func(w *wave, to []uint64, _ int) {
		for lane := range to {
			to[lane] = ldsBase + offset + uint64(uint16(w.scalar[m0])) + 4*uint64(lane)
		}
	}
	d.install(&a)
}
