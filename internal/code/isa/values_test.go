package isa

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// A valueCase is an instruction whose sources are the pairs at v2, v4 and v6, or at s2, s4 and s6. It writes v0 or s0,
// which start as old; a row that ends in "=> REGISTER" reads that.
type valueCase struct {
	chip, text string
	mode       mode
	a, b, c    uint64
	want       uint64
}

const (
	old   = 0xdead0000
	one   = 0x3f800000
	two   = 0x40000000
	qNaN  = 0x7fc00001
	sNaN  = 0x7f800002
	minus = 1 << 31

	flush32 = usualMode &^ 0x30
	flush16 = usualMode &^ 0xc0
)

func (c valueCase) start(t *testing.T, text string) (*Kernel, *wave) {
	t.Helper()
	k := decodeOne(c.chip, text, instructionSet())
	if k == nil {
		t.Fatalf("%s is refused on %s", text, c.chip)
	}
	k.reserve(firstVGPR + 7)
	w := &wave{work: new(workspace)}
	w.start(k.Launch(new(gpu.Program), Launch{Threads: 1, XCDs: []int{0}}).Blocks[0].Waves[0].Code.(*code))
	w.scalar[modeRegister] = uint32(c.mode & k.modelledMode())
	for i, x := range []uint64{old, c.a, c.b, c.c} {
		w.setScalar(2*i, 2, x)
		w.put(&operand{kind: register, reg: firstVGPR + 2*i}, 0, 2, x)
	}
	return k, w
}

func checkValues(t *testing.T, cases []valueCase) {
	t.Helper()
	for _, c := range cases {
		text, result, named := strings.Cut(c.text, " => ")
		if !named {
			result = fields(text)[1]
		}
		k, w := c.start(t, text)
		k.instrs[0].compute(w)
		o, _ := parseOperand(result)
		if got := w.get(&o, 0, o.count); got != c.want {
			t.Errorf("%s on %s in mode %#x, of %#x, %#x, %#x: got %#x, want %#x", c.text, c.chip, c.mode, c.a, c.b, c.c, got, c.want)
		}
	}
}

func TestCornersOfOpcodes(t *testing.T) {
	const m, med3, mad = usualMode, "v_med3_f32 v0, v2, v4, v6", "v_mad_i64_i32 v[0:1], s[0:1], v2, v4, v[6:7] => s0"
	checkValues(t, []valueCase{
		{"gfx942", med3, m, qNaN, one, two, one},
		{"gfx942", med3, m, two, qNaN, one, one},
		{"gfx942", med3, m, one, two, qNaN, one},
		{"gfx942", med3, m, 0, minus, minus | one, minus},
		{"gfx1250", "v_med3_num_f16 v0, v2, v4, v6", m, 0x7e00, 0x4000, 0x3c00, old | 0x3c00},
		{"gfx1250", "v_minimum_f32 v0, v2, v4", m, qNaN, minus | infinity, 0, qNaN},
		{"gfx1250", "s_maximum_f32 s0, s2, s4", m, infinity, qNaN, 0, qNaN},
		{"gfx1250", "v_maximum_f32 v0, v2, v4", m, qNaN, sNaN, 0, sNaN | quietNaN},
		{"gfx950", "v_minimum3_f32 v0, v2, v4, v6", m, one, minus | infinity, qNaN, qNaN},
		{"gfx942", "v_max_f32 v0, v2, v4", m, one, sNaN, 0, sNaN | quietNaN},
		{"gfx942", "v_max_f32 v0, v2, v4", m &^ ieee, one, sNaN, 0, one},
		{"gfx942", "v_max_f32 v0, v2, v4", m, one, qNaN, 0, one},
		{"gfx942", "v_min_f16 v0, v2, v4", m, 0x7c01, 0x3c00, 0, 0x7e01},
		{"gfx942", "v_min_f32 v0, v2, v4", m, 0, minus, 0, minus},
		{"gfx1250", "v_max_num_f32 v0, v2, v4", m, one, sNaN, 0, one},
		{"gfx1250", "v_max_num_f32 v0, v2, v4", m, sNaN, qNaN, 0, sNaN | quietNaN},

		{"gfx942", "v_fract_f32 v0, v2", m, 0x8d000000, 0, 0, 0x3f7fffff},
		{"gfx942", "v_fract_f16 v0, v2", m, 0x8001, 0, 0, 0x3bff},
		{"gfx942", "v_fract_f64 v[0:1], v[2:3]", m, 0x81 << 56, 0, 0, 0x3fefffffffffffff},
		{"gfx942", "s_max_i32 s0, s2, s4 => scc", m, 5, 5, 0, 1},
		{"gfx942", "s_max_u32 s0, s2, s4 => scc", m, 4, 5, 0, 0},
		{"gfx942", "s_min_u32 s0, s2, s4 => scc", m, 5, 5, 0, 0},
		{"gfx942", mad, m, 1, 1, math.MaxInt64, 0},
		{"gfx942", mad, m, math.MaxUint32, 1, 1 << 63, 1},
		{"gfx942", mad, m, math.MaxUint32, 2, 1, 1},
		{"gfx942", "s_ashr_i64 s[0:1], 0xffff0000, 16", m, 0, 0, 0, math.MaxUint64},

		// The other half of the register.
		{"gfx950", "v_ashr_pk_i8_i32 v0, v2, v4, 1", m, 0xfffff000, 20, 0, old | 0x0a80},
		{"gfx950", "v_ashr_pk_u8_i32 v0, v2, v4, 1", m, 0xfffff000, 20, 0, old | 0x0a00},
		{"gfx942", "v_frexp_exp_i16_f16 v0, v2", m, 0x3400, 0, 0, 0xffff},
		{"gfx1250", "v_frexp_exp_i16_f16 v0, v2", m, 0x3400, 0, 0, old | 0xffff},
		{"gfx942", "v_fma_f16 v0, v2, v4, v6", m, 0x3c00, 0x3c00, 0x3c00, old | 0x4000},
		{"gfx942", "v_mad_u16 v0, v2, v4, v6", m, 2, 3, 4, old | 10},
		{"gfx942", "v_mad_legacy_u16 v0, v2, v4, v6", m, 2, 3, 4, 10},
		{"gfx942", "v_add_i16 v0, v2, v4", m, 2, 3, 0, old | 5},
		{"gfx942", "v_add_u16 v0, v2, v4", m, 2, 3, 0, 5},
		{"gfx1250", "v_s_rcp_f16 s0, s2", m, 0x4000, 0, 0, 0x3800},

		// (1 + 2^-10)^2 - (1 + 2^-9) is 2^-20, unless the product is rounded.
		{"gfx942", "v_fma_f16 v0, v2, v4, v6", m, 0x3c01, 0x3c01, 0xbc02, old | 0x10},
		{"gfx942", "v_mad_f16 v0, v2, v4, v6", m, 0x3c01, 0x3c01, 0xbc02, old},
		{"gfx942", "v_rcp_f32 v0, v2", m, 0x7f7fffff, 0, 0, 0},
		{"gfx942", "v_sqrt_f32 v0, v2", m, 4, 0, 0, 0},
		{"gfx942", "v_log_f32 v0, v2", m, 4, 0, 0, minus | infinity},
		{"gfx942", "v_exp_f32 v0, v2", m, 0xc3020000, 0, 0, 0},
		{"gfx950", "v_dot2_f32_bf16 v0, v2, v4, v6", m, 1, 0x7f00, 0, 0},
		{"gfx950", "v_dot2_f32_f16 v0, v2, v4, v6", flush16, 1, 0x3c00, 0, 0x33800000},

		// A NaN keeps its payload.
		{"gfx942", "v_pk_add_f16 v0, v2, v4", m, 0x7c01ffff, 0, 0, 0x7e01ffff},
		{"gfx942", "v_cvt_f16_f32 v0, v2", m, quietNaN, 0, 0, 0x7e00},
		{"gfx942", "v_cvt_f32_f16 v0, v2", m, 0xffff, 0, 0, 0xffffe000},
		{"gfx950", "v_cvt_f32_bf16 v0, v2", m, 0xff81, 0, 0, 0xff810000},

		{"gfx942", "v_add_f32 v0, v2, v4 mul:2", m, one, 0, 0, one},
		{"gfx942", "v_add_f32 v0, v2, v4 mul:2", flush32, one, 0, 0, one},
		{"gfx942", "v_add_f32 v0, v2, v4 mul:2", flush32 &^ ieee, one, 0, 0, two},
		{"gfx942", "v_add_f32 v0, v2, v4 clamp", m, qNaN, 0, 0, 0},
		{"gfx942", "v_add_f32 v0, v2, v4 clamp", m &^ clampsNaN, qNaN, 0, 0, qNaN},
		{"gfx1250", "v_add_f32 v0, v2, v4 clamp", m, qNaN, 0, 0, 0},

		// Only lane 0 is on.
		{"gfx1250", "v_permlane16_b32 v0, v2, s4, s6", m, 7, 0, 0, 7},
		{"gfx1250", "v_permlane16_b32 v0, v2, s4, s6", m, 7, 1, 0, old},
		{"gfx1250", "v_permlanex16_b32 v0, s2, s4, s6 op_sel:[0,1]", m, 7, 0, 0, 0},
		{"gfx1250", "v_permlanex16_b32 v0, s2, s4, s6 op_sel:[1,0]", m, 7, 0, 0, 7},
	})
}

func TestDenormalModes(t *testing.T) {
	const add, least = "v_add_f32 v0, v2, v4", 0x00800000
	checkValues(t, []valueCase{
		{"gfx942", add, usualMode, 1, least, 0, least + 1},
		{"gfx942", add, flush16, 1, least, 0, least + 1},
		{"gfx942", add, flush32, 1, least, 0, least},
		{"gfx942", add, flush32 | 0x10, 1, least, 0, least + 1},
		{"gfx942", add, flush32 | 0x10, least, minus | least + 1, 0, minus},
		{"gfx942", add, flush32 | 0x20, least, minus | least + 1, 0, minus | 1},
		{"gfx1250", "s_add_f32 s0, s2, s4", flush32, 1, least, 0, least},
		{"gfx942", "v_pk_add_f32 v[0:1], v[2:3], v[4:5]", flush32, 1<<32 | one, 0, 0, one},
		{"gfx942", "v_pk_add_f16 v0, v2, v4", flush16, 0x00013c00, 0, 0, 0x3c00},
		{"gfx942", "v_pk_add_f16 v0, v2, v4", flush32, 0x00013c00, 0, 0, 0x00013c00},
		{"gfx942", "v_add_f64 v[0:1], v[2:3], v[4:5]", flush16, 1, 1, 0, 0},
		{"gfx942", "v_max_f32 v0, v2, v2", flush32, minus | 1, 0, 0, minus},
		{"gfx942", "v_ceil_f32 v0, v2", flush32, 1, 0, 0, 0},
		{"gfx942", "v_cvt_f64_f32 v[0:1], v2", flush32, 1, 0, 0, 0},
		{"gfx942", "v_cvt_f16_f32 v0, v2", flush16, 0x33800000, 0, 0, 0},
		{"gfx942", "v_cvt_f16_f32 v0, v2", flush32, 0x33800000, 0, 0, 1},
		{"gfx1250", "s_cvt_hi_f32_f16 s0, s2", flush16, 0x10000, 0, 0, 0},
		{"gfx1250", "s_cvt_hi_f32_f16 s0, s2", flush32, 0x10000, 0, 0, 0x33800000},
		{"gfx950", "v_cvt_pk_f16_f32 v0, v2, v4", flush16, one, 0x33800000, 0, 0x3c00},
		{"gfx942", "v_fma_mix_f32 v0, v2, v4, v6 op_sel_hi:[1,0,0]", flush16, 1, one, 1, 1},
		{"gfx942", "v_cmp_eq_f32 s[0:1], v2, v4", flush32, minus | 1, 0, 0, 1},
		{"gfx942", "v_cmp_eq_f32 s[0:1], v2, v4", flush16, minus | 1, 0, 0, 0},
		{"gfx1250", "s_cmp_eq_f32 s2, s4 => scc", flush32, minus | 1, 0, 0, 1},
		{"gfx942", "v_cmp_class_f32 s[0:1], v2, v4", flush32, 1, 1 << 7, 0, 1},
		{"gfx942", "v_mov_b32 v0, v2", flush32, 1, 0, 0, 1},
		{"gfx942", "v_cndmask_b32 v0, -v2, v4, s[6:7]", flush32, 1, 0, 0, minus | 1},
	})
}

func TestOverflowOfHalves(t *testing.T) {
	const m, huge = usualMode | saturatesF16, 0x7f000000
	checkValues(t, []valueCase{
		{"gfx942", "v_pk_add_f16 v0, v2, v4", usualMode, 0xfbff7c00, 0xfbff3c00, 0, 0xfc007c00},
		{"gfx942", "v_pk_add_f16 v0, v2, v4", m, 0xfbff7c00, 0xfbff3c00, 0, 0xfbff7c00},
		{"gfx942", "v_cvt_f16_f32 v0, v2", m, huge, 0, 0, 0x7bff},
		{"gfx950", "v_cvt_pk_f16_f32 v0, v2, v4", m, huge, infinity, 0, 0x7c007bff},
		{"gfx942", "v_rcp_f16 v0, v2", m, 1, 0, 0, 0x7bff},
		{"gfx942", "v_rcp_f16 v0, v2", m, 0, 0, 0, 0x7c00},
		{"gfx942", "v_add_f32 v0, v2, v2", m, huge, 0, 0, infinity},
		{"gfx950", "v_cvt_pk_fp8_f32 v0, v2, v4", m, huge, minus | infinity, 0, old | 0xfe7e},
		{"gfx950", "v_cvt_pk_bf8_f32 v0, v2, v4", usualMode, huge, minus | infinity, 0, old | 0xfc7c},
	})
}

func TestRoundingModes(t *testing.T) {
	const up, down, toZero = usualMode | 5, usualMode | 10, usualMode | 15
	checkValues(t, []valueCase{
		{"gfx942", "v_add_f32 v0, v2, v4", up, one, 1, 0, one + 1},
		{"gfx942", "v_add_f32 v0, v2, v4", usualMode | 4, one, 1, 0, one},
		{"gfx942", "v_sub_f32 v0, v2, v4", toZero, one, 1, 0, one - 1},
		{"gfx942", "v_sub_f32 v0, v2, v2", down, one, 0, 0, minus},
		{"gfx942", "v_add_f32 v0, v2, v2", down, 0, 0, 0, 0},
		{"gfx942", "v_mul_f32 v0, v2, v2", toZero, 0x7f000000, 0, 0, 0x7f7fffff},
		{"gfx942", "v_mul_f32 v0, v2, v2", up, 1, 0, 0, 1},
		{"gfx942", "v_ldexp_f32 v0, v2, v4", down, minus | one, 1<<32 - 5000, 0, minus | 1},
		{"gfx942", "v_div_fixup_f32 v0, v2, v4, v6", down, 0, 0x40400000, one, 0x3eaaaaaa},
		{"gfx942", "v_cvt_f32_u32 v0, v2", toZero, math.MaxUint32, 0, 0, 0x4f7fffff},
		{"gfx942", "v_cvt_f32_ubyte0 v0, v2", up, 0xff01, 0, 0, one},
		{"gfx942", "v_cvt_f16_f32 v0, v2", usualMode | 4, one + 1, 0, 0, 0x3c01},
		{"gfx942", "v_cvt_f32_f64 v0, v[2:3]", usualMode | 4, 0x3ff0000000000001, 0, 0, one + 1},
		{"gfx950", "v_cvt_pk_f16_f32 v0, v2, v4", up, one + 1, 0, 0, 0x3c00},
	})
}

func TestDirectedRoundingMatchesBigFloats(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	var cases []valueCase
	for range 300 {
		to, format, text := r.IntN(3), f32, "v_fma_f32 v0, v2, v4, v6"
		if r.IntN(2) == 0 {
			format, text = f64, "v_fma_f64 v[0:1], v[2:3], v[4:5], v[6:7]"
		}
		random := func() uint64 { return format.fromFloat(math.Ldexp(r.NormFloat64(), r.IntN(80)-40)) }
		c := valueCase{"gfx942", text, usualMode | mode(1+to)*5, random(), random(), random(), 0}
		product := new(big.Float).SetPrec(200).Mul(big.NewFloat(format.float(c.a)), big.NewFloat(format.float(c.b)))
		sum := new(big.Float).SetPrec(uint(format.fraction() + 1)).SetMode([]big.RoundingMode{big.ToPositiveInf, big.ToNegativeInf, big.ToZero}[to])
		want, _ := sum.Add(product, big.NewFloat(format.float(c.c))).Float64()
		c.want = format.fromFloat(want)
		cases = append(cases, c)
	}
	checkValues(t, cases)
}

func TestFloatAtomics(t *testing.T) {
	for _, c := range []valueCase{ // a is the operand, and c what memory holds
		{"gfx942", "ds_add_f32 v4, v2", usualMode, 1, 0, 2, 3},
		{"gfx942", "ds_add_f32 v4, v2", flush32, 1, 0, 2, 0},
		{"gfx942", "ds_pk_add_f16 v4, v2", flush16, 0x3c000001, 0, 0x3c000001, 0x40000000},
		{"gfx942", "ds_add_f64 v4, v[2:3]", flush16, 1, 0, 2, 3},
		{"gfx942", "ds_max_f32 v4, v2", flush32, 1, 0, minus | one, 1},
		{"gfx1250", "ds_max_num_f32 v4, v2", flush32, 1, 0, minus | one, 0},
		{"gfx942", "ds_max_f32 v4, v2", usualMode, sNaN, 0, one, sNaN | quietNaN},
		{"gfx1250", "ds_max_num_f32 v4, v2", usualMode, sNaN, 0, one, one},
		{"gfx1250", "global_atomic_add_f32 v[4:5], v2, off", flush32, 1, 4096, 2, 3},
	} {
		k, w := c.start(t, c.text)
		var op gpu.Op
		if w.pc++; !k.instrs[0].access(w, &op) || op.Modify(c.c, c.a) != c.want {
			t.Errorf("%s in mode %#x does not make %#x of %#x and %#x", c.text, c.mode, c.want, c.c, c.a)
		}
	}
}

func TestClampsThatMeanSomethingElseAreRefused(t *testing.T) {
	for _, text := range []string{"v_add_nc_u64 v[0:1], v[2:3], v[4:5]", "v_cvt_pk_fp8_f32 v0, v2, v4", "v_cvt_pk_f16_f32 v0, v2, v4"} {
		if decodeOne("gfx1250", text, instructionSet()) == nil || decodeOne("gfx1250", text+" clamp", instructionSet()) != nil {
			t.Errorf("%s must be refused with a clamp, and only then", text)
		}
	}
}
