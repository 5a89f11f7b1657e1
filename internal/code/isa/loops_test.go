package isa

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// decodeOne returns a kernel of one instruction, or nil if that is refused.
func decodeOne(chip, text string, set *table) *Kernel {
	m, _ := index("k.s", []byte("k:\n"+text+"\n.amdhsa_kernel k"))
	m.Arch, m.metadata = chip, []metadata{{Name: "k"}}
	k, _ := m.kernel("k", diag.Pos{}, set)
	if k == nil || k.instrs[0].refused != nil {
		return nil
	}
	return k
}

func oneOf(r *rand.Rand, words string) string {
	all := strings.Fields(words)
	return all[r.IntN(len(all))]
}

// randomInstruction has operands that overlap, and that may not suit the opcode.
func randomInstruction(r *rand.Rand, name string) string {
	text := name + " " + oneOf(r, "v[0:1] v[0:1] v[1:2] v[2:3] v[2:3] v1.h s[4:5]")
	for range 1 + r.IntN(4) {
		text += ", " + oneOf(r, "v[0:1] v[1:2] v[2:3] v[3:4] v[4:5] v[4:5] -v[2:3] |v[3:4]| sext(v[4:5]) s[0:1] s[2:3] vcc 0 3 -1 0.5")
	}
	if r.IntN(3) == 0 {
		text += " " + oneOf(r, "src0_sel:WORD_1 src1_sel:BYTE_1 op_sel:[1,0,1] op_sel_hi:[0,1] neg_hi:[1,0] clamp row_shr:1")
	}
	return text
}

func randomWord(r *rand.Rand) uint32 {
	edges := []uint32{0, 1, 1 << 31, 1<<31 - 1, 1<<32 - 1, 0x7f800000, 0xff800000, 0x7f800001, 0x3f800000, 0x7c00fc00, 0x80000001, 0x477ff000, 0x33000000}
	switch r.IntN(4) {
	case 0:
		return edges[r.IntN(len(edges))]
	case 1:
		return math.Float32bits(float32(math.Ldexp(r.NormFloat64(), r.IntN(48)-28)))
	}
	return r.Uint32()
}

// afterOne executes a kernel's first instruction on random registers.
func afterOne(k *Kernel, seed uint64) *wave {
	r, w := rand.New(rand.NewPCG(seed, 1)), &wave{work: new(workspace)}
	w.start(k.Launch(new(gpu.Program), Launch{Threads: 1, XCDs: []int{0}}).Blocks[0].Waves[0].Code.(*code))
	for _, registers := range [][]uint32{w.vector, w.scalar[:]} {
		for i := range registers {
			registers[i] = randomWord(r)
		}
	}
	w.scalar[modeRegister] = choose(r.IntN(4) == 0, r.Uint32(), uint32(usualMode))
	w.setScalar(exec, 2, []uint64{1<<64 - 1, 1<<64 - 1, lowBits(r.IntN(64)), r.Uint64()}[r.IntN(4)])
	k.instrs[0].compute(w)
	return w
}

func TestLoopsEqualFormulas(t *testing.T) {
	fast := instructionSet()
	plain, r := &table{opcodes: fast.opcodes}, rand.New(rand.NewPCG(11, 0))
	names := slices.Collect(maps.Keys(fast.loops))
	for name := range fast.opcodes {
		if strings.HasPrefix(name, "v_cmp_") || strings.HasPrefix(name, "v_pk_") && fast.loops["v_"+name[len("v_pk_"):]] != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range names {
		if fast.opcodes[name] == nil {
			t.Fatalf("%s has a loop, but is no opcode", name)
		}
		// Which payload an operation on NaNs keeps is up to the host's compiler.
		anyNaN := strings.HasSuffix(name, "_f32") && !strings.Contains(name, "cvt") && !strings.Contains(name, "max") && !strings.Contains(name, "min")
		half := choose(strings.HasSuffix(name, "_bf16"), bf16, f16)
		anyHalfNaN := strings.HasSuffix(name, "f16") && !strings.Contains(name, "cvt") && !strings.Contains(name, "pack")
		halfAlike := func(a, b uint32) bool {
			return uint16(a) == uint16(b) || half.isNaN(uint64(a)) && half.isNaN(uint64(b))
		}
		alike := func(a, b uint32) bool {
			return a == b || anyNaN && min(a<<1, b<<1) > infinity<<1 || anyHalfNaN && halfAlike(a, b) && halfAlike(a>>16, b>>16)
		}
		for tried := 0; tried < 40; {
			chip, text, seed := oneOf(r, "gfx942 gfx1250"), randomInstruction(r, name), r.Uint64()
			k := decodeOne(chip, text, fast)
			if k == nil || anyNaN && strings.Contains(text, ".h") {
				continue
			}
			tried++
			got, want := afterOne(k, seed), afterOne(decodeOne(chip, text, plain), seed)
			if !slices.EqualFunc(got.vector, want.vector, alike) || !slices.EqualFunc(got.scalar[:], want.scalar[:], alike) {
				t.Errorf("%s on %s, seed %d:\ngot  %x %x\nwant %x %x", text, chip, seed, got.vector, got.scalar, want.vector, want.scalar)
				break
			}
		}
	}
}

func TestNarrowFloatsConvertAsTheirTypesDo(t *testing.T) {
	for _, c := range []struct {
		t      valueType
		plain  num.DType
		widen  func(uint32) float32
		narrow func(float32) uint32
	}{{f16, num.F16, widenF16, narrowF16}, {bf16, num.BF16, widenBF16, narrowBF16}} {
		for x := range uint32(1 << 16) {
			exact := word(c.widen(x))
			if c.t.isNaN(uint64(x)) {
				if got := c.narrow(single(exact)); uint64(got) != c.t.quiet(uint64(x)) {
					t.Fatalf("the NaN %v %#x comes back as %#x", c.t, x, got)
				}
				continue
			}
			if want := f32.fromFloat(decode(c.plain, uint64(x))); uint64(exact) != want {
				t.Fatalf("%v %#x widens to %#x, want %#x", c.t, x, exact, want)
			}
			tie := word(c.widen(x)/2 + c.widen(x+1)/2)
			for _, y := range []uint32{exact, tie - 1, tie, tie + 1, x << 16, x<<16 | 0xf000, x<<16 | 0xefff} {
				if got, want := c.narrow(single(y)), c.t.fromFloat(f32.float(uint64(y))); uint64(got) != want {
					t.Fatalf("%#x narrows to %v %#x, want %#x", y, c.t, got, want)
				}
			}
		}
	}
}
