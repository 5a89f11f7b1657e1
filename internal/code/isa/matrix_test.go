package isa_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/num"
)

// A product is one matrix instruction, with A in v0, B in v16, C in v32, D in v64, and scales or indices in v96 and v98.
// Its layouts go from an element to its place, as AMD's guides write them, where the interpreter's go the other way.
type product struct {
	chip, name, family string
	d, c, a, b         string // types
	m, k, blocks       int
	modifiers          string
	// What the modifiers mean.
	blockOfA, laneOfB func(int) int
	signA, signC      float64
}

var matrixName = regexp.MustCompile(`^v_(s?[mw][a-z]+(?:_scale(?:16)?)?)_([a-z0-9]+)_(\d+)x\d+x(\d+)(?:_(\d+)b)?_([a-z0-9]+)(?:_(.f8|fp8))?$`)

var oldMatrixName = regexp.MustCompile(`x\d+x\d+[bfix]`)

func productNamed(name string) (p product, ok bool) {
	parts := matrixName.FindStringSubmatch(name)
	if parts == nil {
		return p, false
	}
	number := func(s string) int { n, _ := strconv.Atoi(s); return max(n, 1) }
	same := func(n int) int { return n }
	p = product{
		"gfx942", name, parts[1], parts[2], parts[2], parts[6], cmp.Or(parts[7], parts[6]),
		number(parts[3]), number(parts[4]), number(parts[5]), "", same, same, 1, 1,
	}
	if p.d == "bf16f32" {
		p.d, p.c = "bf16", "f32"
	}
	if strings.Contains(name, "wmma") {
		p.chip = "gfx1250"
	} else if p.a == "f8f6f4" {
		p.chip = "gfx950"
	}
	if p.a == "f8f6f4" {
		p.a, p.b = "fp8", "fp8"
	}
	return p, true
}

func widthOf(typ string) int {
	n, _ := strconv.Atoi(strings.TrimLeft(typ, "bfpiux"))
	return n
}

// spell gives the bits of a whole number from 0 to 4, or its negative.
func (p *product) spell(typ string, x float64) uint64 {
	if codes, small := map[string][5]uint64{"fp4": {0, 2, 4, 5, 6}, "fp6": {0, 8, 16, 20, 24}, "bf6": {0, 12, 16, 18, 20}}[typ]; small {
		if x < 0 {
			return codes[int(-x)] | 1<<(widthOf(typ)-1)
		}
		return codes[int(x)]
	}
	if typ[0] == 'i' {
		return uint64(int64(x)) & (1<<widthOf(typ) - 1)
	}
	t := map[string]num.DType{"f16": num.F16, "bf16": num.BF16, "f32": num.F32, "xf32": num.F32, "f64": num.F64, "fp8": num.FP8E4M3, "bf8": num.FP8E5M2}[typ]
	if p.chip == "gfx942" {
		t = t.In(num.FNUZ)
	}
	b := make([]byte, 8)
	t.Encode(b, x+0)
	return view[uint64](b)[0]
}

// input places [block, i, k] of a factor with a depth.
func (p *product) input(block, i, k, depth, bits int) (lane, item int) {
	switch perLane := depth * p.m * p.blocks / 64; {
	case p.family == "swmmac" && bits == 16:
		run := depth / 4
		return i + 16*(k/run%2), k/(2*run)*run + k%run
	case p.chip == "gfx1250" && depth == 128 && bits == 8:
		return i + 16*(k/16%2), k/32*16 + k%16
	case p.chip == "gfx1250" && depth == 128:
		return i + 16*(k/32%2), k/64*32 + k%32
	case p.chip == "gfx1250" && depth == 16 && bits == 16:
		return i + 16*(k/4%2), k/8*4 + k%4
	case p.chip == "gfx1250":
		return i + 16*(k/(depth/2)), k % (depth / 2)
	case perLane == 32 && bits == 8:
		return i + p.m*(k%(depth/2)/16), k/(depth/2)*16 + k%16
	default:
		return i + p.m*(block+p.blocks*(k/perLane)), k % perLane
	}
}

func (p *product) output(block, i, j int) (lane, item int) {
	switch {
	case p.chip == "gfx1250":
		return j + 16*(i/8), i % 8
	case p.d == "f64" && p.m == 4:
		return j + 4*block + 16*i, 0
	case p.d == "f64":
		return j + 16*(i%4), i / 4
	case p.m == 4:
		return j + 4*block, i
	case p.m == 16:
		return j + 16*(i/4), 4*block + i%4
	}
	return j + 32*(i/4%2), 16*block + i/8*4 + i%4
}

// scale is the multiplier of [i, k] that the bytes from reg on hold.
func (p *product) scale(f *registerFile, reg, i, k int) float64 {
	exponent := uint64(127)
	switch p.family {
	case "mfma_scale":
		exponent = f.bits(reg, i+p.m*(k/32), 8*map[int]int{96: 1, 98: 2}[reg], 8)
	case "wmma_scale":
		exponent = f.bits(reg, i+8*(reg-96), k/32*8, 8)
	case "wmma_scale16":
		exponent = f.bits(reg, i+8*(reg-96), k/16*8, 8)
	}
	return math.Ldexp(1, int(exponent)-127)
}

func (p *product) text() string {
	operands := map[string]string{
		"smfmac": "v96 abid:1", "swmmac": "v96 index_key:1", "mfma_scale": "v[32:63], v96, v98 op_sel:[1,0,0] op_sel_hi:[0,1,0]",
		"wmma_scale":   "v[32:63], v96, v98 matrix_b_scale:MATRIX_SCALE_ROW1",
		"wmma_scale16": "v[32:63], v[96:97], v[98:99] matrix_b_scale:MATRIX_SCALE_ROW1",
	}
	text := fmt.Sprintf("%s v[64:95], v[0:15], v[16:31], %s %s", p.name, cmp.Or(operands[p.family], "v[32:63]"), p.modifiers)
	if strings.HasPrefix(p.a, "iu") {
		text += " neg_lo:[1,1,0]"
	}
	return text
}

// factors fills the registers of A, B and the scales, and returns A with the zeros that a sparse one leaves out.
func (p *product) factors(f *registerFile, r *rand.Rand) (a map[[3]int]float64, b map[[2]int]float64) {
	a, b = map[[3]int]float64{}, map[[2]int]float64{}
	bitsA, bitsB, sparse := widthOf(p.a), widthOf(p.b), p.family[0] == 's'
	for i := range 4 * 64 * 4 {
		f.setBits(96, i%64, i/64*8, 8, uint64(126+r.IntN(3)))
	}
	for n := range p.blocks * p.m * p.k {
		block, i, k := n/(p.m*p.k), n/p.k%p.m, n%p.k
		x, y := float64(r.IntN(9)-4), float64(r.IntN(9)-4)
		lane, item := p.input(block, i, k, p.k, bitsB)
		f.setBits(16, lane, item*bitsB, bitsB, p.spell(p.b, y))
		b[[2]int{lane, item}] = y
		if lane, item = p.input(block, i, k, p.k, bitsA); sparse {
			if k%2 != 0 {
				continue
			}
			lane, item = p.input(block, i, k/2, p.k/2, bitsA)
			k += r.IntN(2)
			perLane := p.k / 2 * p.m / map[string]int{"smfmac": 64, "swmmac": 32}[p.family]
			f.setBits(96, lane, 2*(perLane+item), 2, uint64(k%4))
		}
		f.setBits(0, lane, item*bitsA, bitsA, p.spell(p.a, x))
		a[[3]int{block, i, k}] = x
	}
	return a, b
}

func (p *product) check(t *testing.T) {
	t.Helper()
	var f registerFile
	r, want := rand.New(rand.NewPCG(1, 2)), map[[2]int]float64{}
	a, b := p.factors(&f, r)
	for n := range p.blocks * p.m * p.m {
		block, i, j := n/(p.m*p.m), n/p.m%p.m, n%p.m
		c := float64(r.IntN(9) - 4)
		lane, item := p.output(block, i, j)
		for _, reg := range []int{32, 64} {
			f.setBits(reg, lane, item*widthOf(p.c), widthOf(p.c), p.spell(p.c, c))
		}
		sum := p.signC * c
		for k := range p.k {
			from, nth := p.input(block, j, k, p.k, widthOf(p.b))
			sum += p.signA * a[[3]int{p.blockOfA(block), i, k}] * b[[2]int{p.laneOfB(from), nth}] * p.scale(&f, 96, i, k) * p.scale(&f, 98, j, k)
		}
		want[[2]int{lane, item}] = sum
	}
	got, bits := f.after(t, p.chip, p.text()), widthOf(p.d)
	for at, sum := range want {
		if x := got.bits(64, at[0], at[1]*bits, bits); x != p.spell(p.d, sum) && (sum != 0 || x<<(65-bits) != 0) {
			t.Errorf("%s: lane %d, item %d: got %#x, want %v", p.text(), at[0], at[1], x, sum)
			return
		}
	}
}

func TestEveryMatrixInstructionMultiplies(t *testing.T) {
	count := 0
	for _, name := range isa.Opcodes() {
		if p, ok := productNamed(name); ok {
			p.check(t)
			count++
		} else if (strings.Contains(name, "mfma") || strings.Contains(name, "wmma")) && !oldMatrixName.MatchString(name) {
			t.Errorf("%s is not tested", name)
		}
	}
	if count == 0 {
		t.Error("there are no matrix instructions")
	}
}

func TestMatrixModifiers(t *testing.T) {
	with := func(name, modifiers string, change func(p *product)) {
		p, _ := productNamed(name)
		p.modifiers = modifiers
		change(&p)
		p.check(t)
	}
	with("v_mfma_f32_4x4x4_16b_f16", "cbsz:4 abid:5", func(p *product) { p.blockOfA = func(int) int { return 5 } })
	with("v_mfma_f32_16x16x1_4b_f32", "cbsz:1 abid:1", func(p *product) { p.blockOfA = func(b int) int { return b/2*2 + 1 } })
	for i, rows := range [][4]int{{0, 1, 0, 1}, {2, 3, 2, 3}, {1, 2, 3, 0}, {0, 0, 0, 0}, {1, 1, 1, 1}, {2, 2, 2, 2}, {3, 3, 3, 3}} {
		with("v_mfma_f32_16x16x4_f32", fmt.Sprint("blgp:", i+1), func(p *product) { p.laneOfB = func(l int) int { return 16*rows[l/16] + l%16 } })
	}
	with("v_mfma_f32_32x32x4_2b_bf16", "", func(p *product) { p.name = "v_mfma_f32_32x32x4bf16_1k" })
	with("v_mfma_f64_16x16x4_f64", "neg:[0,1,1]", func(p *product) { p.signA, p.signC = -1, -1 })
	with("v_wmma_f32_16x16x16_f16", "neg_lo:[1,0,1] neg_hi:[1,0,0]", func(p *product) { p.signA, p.signC = -1, -1 })
	types := []string{"fp8", "bf8", "fp6", "bf6", "fp4"}
	for _, pair := range [][2]string{{"bf8", "fp4"}, {"fp6", "fp8"}, {"fp4", "bf6"}} {
		choose := func(p *product) { p.a, p.b = pair[0], pair[1] }
		numbered := fmt.Sprintf("cbsz:%d blgp:%d", slices.Index(types, pair[0]), slices.Index(types, pair[1]))
		with("v_mfma_scale_f32_32x32x64_f8f6f4", numbered, choose)
		with("v_mfma_f32_16x16x128_f8f6f4", numbered, choose)
		named := fmt.Sprintf("matrix_a_fmt:MATRIX_FMT_%s matrix_b_fmt:MATRIX_FMT_%s", strings.ToUpper(pair[0]), strings.ToUpper(pair[1]))
		with("v_wmma_scale_f32_16x16x128_f8f6f4", named, choose)
	}
}

func TestCompiledGEMM(t *testing.T) {
	const side, depth = 16, 64
	memory, r := make([]byte, 4*side*side+2*2*side*depth), rand.New(rand.NewPCG(3, 4))
	factors, values := memory[4*side*side:], make([]float64, 2*side*depth)
	for i := range values {
		values[i] = float64(r.IntN(17) - 8)
		num.F16.Encode(factors[2*i:], values[i])
	}
	for _, chip := range chips {
		kernel, err := load(string(compile(t, "gemm.hip", chip, 2)), "")
		if err != nil {
			t.Fatal(err)
		}
		got := runLaunch(t, chip, kernel, isa.Launch{Threads: oneGPU(chip).GPUs[0].Arch.WaveSize, XCDs: []int{0}}, memory)
		for n := range side * side {
			sum := 0.0
			for k := range depth {
				sum += values[n/side*depth+k] * values[side*depth+k*side+n%side]
			}
			if x := math.Float32frombits(got[n]); float64(x) != sum {
				t.Fatalf("%s: element %d is %v, want %v", chip, n, x, sum)
			}
		}
	}
}
