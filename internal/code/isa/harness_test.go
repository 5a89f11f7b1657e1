package isa_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/hip"
	"github.com/collsim/collsim/internal/code/hip/hiptest"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// The launch that testdata/kernels/common.h expects.
const (
	threads  = 100
	total    = 2 * threads
	inBytes  = 16 * total
	outBytes = 128 * total
)

var chips = []string{"gfx942", "gfx950", "gfx1250", "gfx1201"}

// A model computes in Go what one kernel must write.
type model struct {
	entry string
	fill  func(r *rand.Rand, input []byte)
	want  func(r *buffers)
	extra func(a, b gpu.Addr) [][]byte // the arguments after the three pointers
}

// buffers are a kernel's two inputs and its output.
type buffers struct {
	arch      *gpu.Arch
	a, b, out []byte
}

func view[T any](b []byte) []T {
	var elem T
	return unsafe.Slice((*T)(unsafe.Pointer(&b[0])), len(b)/int(unsafe.Sizeof(elem)))
}

// whole models a kernel by its effect on whole buffers.
func whole[In, Out any](entry string, fill func(*rand.Rand, []byte), f func(r *buffers, a, b []In, out []Out)) model {
	return model{entry: entry, fill: fill, want: func(r *buffers) { f(r, view[In](r.a), view[In](r.b), view[Out](r.out)) }}
}

// perThread models a kernel in which thread i ends in put.
func perThread[In, Out any](entry string, fill func(*rand.Rand, []byte), f func(r *buffers, i int, a, b []In) []Out) model {
	return whole(entry, fill, func(r *buffers, a, b []In, out []Out) {
		for i := range total {
			for row, x := range f(r, i, a, b) {
				out[row*total+i] = x
			}
		}
	})
}

// mapped models a MAP.
func mapped[In, Out any](entry string, fill func(*rand.Rand, []byte), f func(a, b In) []Out) model {
	return perThread(entry, fill, func(_ *buffers, i int, a, b []In) []Out { return f(a[i], b[i]) })
}

// uniform models a UNIFORM.
func uniform[In, Out any](entry string, fill func(*rand.Rand, []byte), f func(a, b In) []Out) model {
	return perThread(entry, fill, func(_ *buffers, i int, a, b []In) []Out { return f(a[i/threads], b[i/threads]) })
}

// noise is random words, with edge cases and short numbers among them.
func noise(r *rand.Rand, input []byte) {
	edges := []uint64{0, 1, math.MaxUint64, 1 << 63, 1<<63 - 1, 1 << 31, 1<<32 - 1, 0x80007fff807f00ff}
	for i := range view[uint64](input) {
		x := r.Uint64()
		switch kind := r.IntN(8); {
		case i < 2: // the scalar kernels have only these
		case kind == 0:
			x = edges[r.IntN(len(edges))]
		case kind < 3:
			x >>= r.IntN(64)
		}
		view[uint64](input)[i] = x
	}
}

// reals gives numbers of either sign from 1/16 to 128, some of them ties for rounding.
func reals(t num.DType, size int) func(*rand.Rand, []byte) {
	return func(r *rand.Rand, input []byte) {
		for i := 0; i < len(input); i += size {
			x := math.Ldexp(1+r.Float64(), r.IntN(11)-4)
			if r.IntN(8) == 0 {
				x = float64(r.IntN(8)) + 0.5
			}
			t.Encode(input[i:], x*float64(1-2*r.IntN(2)))
		}
	}
}

var f16s, bf16s, f32s, f64s = reals(num.F16, 2), reals(num.BF16, 2), reals(num.F32, 4), reals(num.F64, 8)

// specials is f32s with zeros, infinities and NaNs.
func specials(r *rand.Rand, input []byte) {
	f32s(r, input)
	odd := []uint32{0, 1 << 31, 0x7f800000, 0xff800000, 0x7fc00000, 1}
	for i := 0; i < total; i += 1 + r.IntN(3) {
		view[uint32](input)[i] = odd[r.IntN(len(odd))]
	}
}

func pointer(a gpu.Addr) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(a)) }

func oneGPU(chip string) *gpu.Program {
	arch, _ := gpu.FindArch(chip)
	return &gpu.Program{GPUs: []gpu.Device{{Arch: arch, XCDs: 1}}, Bounded: true}
}

// check runs a kernel and compares all of its output buffer with the model's.
func (m model) check(module *isa.Module, chip string) error {
	kernel, err := module.Kernel(m.entry, diag.Pos{File: "test"})
	if err != nil {
		return err
	}
	p := oneGPU(chip)
	r := &buffers{p.GPUs[0].Arch, make([]byte, inBytes), make([]byte, inBytes), make([]byte, outBytes)}
	random := rand.New(rand.NewPCG(7, uint64(len(m.entry))))
	m.fill(random, r.a)
	m.fill(random, r.b)
	m.want(r)

	a := p.Alloc(gpu.Buffer{Name: "A", Size: inBytes, Init: r.a})
	b := p.Alloc(gpu.Buffer{Name: "B", Size: inBytes, Init: r.b})
	out := p.Alloc(gpu.Buffer{Name: "out", Size: outBytes})
	args := [][]byte{pointer(a), pointer(b), pointer(out)}
	if m.extra != nil {
		args = append(args, m.extra(a, b)...)
	}
	launched := kernel.Launch(p, isa.Launch{Threads: threads, XCDs: []int{0, 0}, Args: args, SharedBytes: 8 * threads})
	p.Kernels = append(p.Kernels, launched)
	if err := new(flatMemory).execute(p, inBothWays); err != nil {
		return err
	}
	var got []byte
	p.Final = func(read func(gpu.Span) []byte, _ []int64) string {
		got = bytes.Clone(read(gpu.Span{Addr: out, Len: outBytes}))
		return ""
	}
	early := watchEarlyUses(p)
	if result := verify.RunOnce(context.Background(), p); len(*early) > 0 {
		return fmt.Errorf("used before its wait: %s", (*early)[0])
	} else if result.Failure != nil {
		return fmt.Errorf("%v: %s", result.Verdict, result.Failure.Summary)
	} else if got == nil {
		return fmt.Errorf("%v: the kernel did not end", result.Verdict)
	}
	for i := 0; i < outBytes; i += 4 {
		if !bytes.Equal(got[i:i+4], r.out[i:i+4]) {
			return fmt.Errorf("byte %d of out: got %#x, want %#x", i, view[uint32](got)[i/4], view[uint32](r.out)[i/4])
		}
	}
	return nil
}

func checkAll(t *testing.T, file string, listing []byte, chip string, models []model) {
	t.Helper()
	module, err := isa.Parse(file, listing)
	if err != nil {
		t.Fatal(err)
	}
	if n := bytes.Count(listing, []byte(".end_amdhsa_kernel")); n != len(models) {
		t.Errorf("%d kernels, but %d models", n, len(models))
	}
	for _, m := range models {
		if err := m.check(module, chip); err != nil {
			t.Errorf("%s: %v", m.entry, err)
		}
	}
}

func TestCompiledKernelsMatchGo(t *testing.T) {
	for file, models := range map[string][]model{
		"integer": integerModels(), "float": floatModels(), "wave": waveModels(), "memory": memoryModels(),
		"globals": globalModels(), "collective": collectiveModels(), "idioms": idiomModels(), "builtins": builtinModels(),
	} {
		for _, chip := range chips {
			for _, level := range []int{1, 2, 3} {
				t.Run(fmt.Sprintf("%s/%s/O%d", file, chip, level), func(t *testing.T) {
					t.Parallel()
					checkAll(t, file+".s", compile(t, file+".hip", chip, level), chip, models)
				})
			}
		}
	}
}

// The listings are of kernels/collective.hip, and need no compiler.
func TestCommittedListingsMatchGo(t *testing.T) {
	for _, chip := range chips[:3] {
		t.Run(chip, func(t *testing.T) {
			file := "collective." + chip + ".s"
			checkAll(t, file, testdata(t, file), chip, collectiveModels())
		})
	}
}

func testdata(t testing.TB, file string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func compile(t testing.TB, file, chip string, level int, defines ...string) []byte {
	t.Helper()
	if !hiptest.Enabled() {
		t.Skip("no clang is installed")
	}
	listing, err := hip.Compile(t.Context(), hip.Request{
		Name: file, Source: testdata(t, "kernels/"+file), Dir: "testdata/kernels", Arch: chip, Optimize: level,
		Defines: defines,
	})
	if err != nil {
		t.Fatal(err)
	}
	return listing
}

// A watched code notes its early uses.
type watched struct {
	gpu.Code
	early *[]string
}

type watchedWave struct {
	gpu.Context
	of watched
}

func (c watched) Start(gpu.Context) gpu.Context { return watchedWave{gpu.Start(c.Code, nil), c} }

func (w watchedWave) Next(op *gpu.Op) {
	if w.Context.Next(op); op.Kind == gpu.EarlyUse {
		*w.of.early = append(*w.of.early, w.of.Source(op.Unit).Instruction+" by "+w.of.Source(op.Site).Instruction)
	}
}

// watchEarlyUses returns the list to which single runs of a program add them.
func watchEarlyUses(p *gpu.Program) *[]string {
	early := new([]string)
	for _, k := range p.Kernels {
		for _, b := range k.Blocks {
			for i := range b.Waves {
				b.Waves[i].Code = watched{b.Waves[i].Code, early}
			}
		}
	}
	return early
}
