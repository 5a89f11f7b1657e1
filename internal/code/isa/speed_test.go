package isa_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sync"
	"testing"

	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// A workload is a launch of a typical kernel. Its first buffer is its output.
type workload struct {
	file, entry string
	threads     int
	args        func(p *gpu.Program, threads int) [][]byte
	t           num.DType
	want        func(i int) float64
}

func count32(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }

// filled allocates elements that count from -2 to 2, over and over.
func filled(p *gpu.Program, t num.DType, count int) []byte {
	data := make([]byte, count*t.Size())
	for i := range count {
		t.Encode(data[i*t.Size():], float64(i%5-2))
	}
	return pointer(p.Alloc(gpu.Buffer{Size: int64(len(data)), Init: data}))
}

func workloads() []workload {
	return []workload{
		{"rectify.hip", "rectify", 64, func(p *gpu.Program, n int) [][]byte {
			out := filled(p, num.F32, n)
			return [][]byte{count32(n), filled(p, num.F32, n), out}
		}, num.F32, func(i int) float64 { return float64(max(i%5-2, 0)) }},
		{"blocksum.hip", "blocksum", 256, func(p *gpu.Program, n int) [][]byte {
			out := filled(p, num.F32, n/256)
			return [][]byte{filled(p, num.F32, n), out}
		}, num.F32, func(i int) float64 { return float64(i%5 - 2) }},
		// All ranks are one, whose signals are already there.
		{"direct.hip", "one_shot", 512, func(p *gpu.Program, n int) [][]byte {
			const signalBytes = 4 * 1360
			out, in := filled(p, num.F16, 8*n), filled(p, num.F16, 8*n)
			mine := p.Alloc(gpu.Buffer{Size: signalBytes, Init: bytes.Repeat([]byte{0x7f}, 4*1280)})
			theirs := p.Alloc(gpu.Buffer{Size: signalBytes})
			return [][]byte{bytes.Repeat(in, 8), bytes.Repeat(pointer(theirs), 8), pointer(mine), out, count32(0), count32(n)}
		}, num.F16, func(i int) float64 { return float64(8 * (i%5 - 2)) }},
	}
}

func (w workload) kernel(t testing.TB, chip string) *isa.Kernel {
	kernel, err := load(string(compile(t, w.file, chip, 2, "RANKS=8", "PUBLISH=1")), w.entry)
	if err != nil {
		t.Fatal(err)
	}
	return kernel
}

func (w workload) program(t testing.TB, chip string, workgroups int) *gpu.Program {
	p := oneGPU(chip)
	args := w.args(p, workgroups*w.threads)
	p.Kernels = append(p.Kernels, w.kernel(t, chip).Launch(p, isa.Launch{Threads: w.threads, XCDs: make([]int, workgroups), Args: args}))
	return p
}

func TestGoroutinesShareALaunch(t *testing.T) {
	for _, w := range workloads() {
		for _, chip := range []string{"gfx942", "gfx1250"} {
			p := w.program(t, chip, 3)
			var group sync.WaitGroup
			for _, start := range []starter{gpu.Start, gpu.Start, inBothWays} {
				group.Go(func() {
					var m flatMemory
					if err := m.execute(p, start); err != nil {
						t.Errorf("%s on %s: %v", w.entry, chip, err)
					}
					for i := range len(m.buffers[0]) / w.t.Size() {
						if got := w.t.Decode(m.buffers[0][i*w.t.Size():]); got != w.want(i) {
							t.Errorf("%s on %s: element %d is %v, want %v", w.entry, chip, i, got, w.want(i))
							return
						}
					}
				})
			}
			group.Wait()
		}
	}
}

func TestAWaveInPlaceAllocatesNothing(t *testing.T) {
	kernel, err := load(wrap("gfx942", `s_load_dwordx2 s[0:1], s[0:1], 0
		s_waitcnt lgkmcnt(0)
		.L1: global_load_dwordx4 v[2:5], v0, s[0:1]
		v_pk_add_f32 v[2:3], v[2:3], v[4:5]
		v_sqrt_f32 v4, v2
		scratch_store_dword off, v2, off
		global_store_dwordx4 v0, v[2:5], s[0:1]
		s_branch .L1`), "")
	if err != nil {
		t.Fatal(err)
	}
	launched := kernel.Launch(oneGPU("gfx942"), isa.Launch{Threads: 64, XCDs: []int{0}, Args: [][]byte{pointer(1 << 40)}})
	w, op, data := gpu.Start(launched.Blocks[0].Waves[0].Code, nil), new(gpu.Op), make([]byte, 16*64)
	// The mean is rounded down, which forgives the pools that the race detector empties.
	if n := testing.AllocsPerRun(1000, func() {
		if w.Next(op); op.Kind == gpu.Load {
			w.Deliver(op.Tag, data)
		}
	}); n != 0 {
		t.Errorf("%v allocations for each instruction", n)
	}
}

func TestASpentWaveLeavesNothingBehind(t *testing.T) {
	launch := func(chip, body string) gpu.Code {
		kernel, err := load(wrap(chip, body), "")
		if err != nil {
			t.Fatal(err)
		}
		return kernel.Launch(oneGPU(chip), isa.Launch{Threads: 1, XCDs: []int{0}, Args: [][]byte{pointer(0)}}).Blocks[0].Waves[0].Code
	}
	var op gpu.Op
	spent := gpu.Start(launch("gfx1250", "v_mov_b32 v4, -1\nv_mov_b32 v40, -1\ns_mov_b32 s9, -1\nscratch_store_b32 off, v4, off"), nil)
	for spent.Next(&op); op.Kind != gpu.End; {
		spent.Next(&op)
	}
	w := gpu.Start(launch("gfx942", "v_mov_b32 v3, s9\nscratch_load_dword v4, off, off\ns_waitcnt vmcnt(0)\nglobal_store_dwordx3 v[0:1], v[2:4], off"), spent)
	w.Next(&op)
	w.Deliver(op.Tag, nil)
	w.Next(&op)
	if w.Next(&op); !slices.Equal(op.Data, make([]byte, 12)) {
		t.Errorf("a new wave stores %x, want zeros", op.Data)
	}
}

func TestALaunchAllocatesAFewSlices(t *testing.T) {
	kernel, err := load(wrap("gfx942", ""), "")
	if err != nil {
		t.Fatal(err)
	}
	var p *gpu.Program
	l := isa.Launch{GPU: 3, Threads: 130, XCDs: make([]int, 1000), Args: [][]byte{pointer(0)}}
	if n := testing.AllocsPerRun(1, func() {
		p = new(gpu.Program)
		p.Kernels = append(p.Kernels, kernel.Launch(p, l))
	}); n > 30 {
		t.Errorf("%v allocations for 1000 workgroups", n)
	}
	if name, waves := p.Buffers[999].Name, len(p.Kernels[0].Blocks[999].Waves); name != "gpu3.wg999.lds" || waves != 3 {
		t.Errorf("the last workgroup has %d waves and %s", waves, name)
	}
}

func BenchmarkWaves(b *testing.B) {
	for _, w := range workloads() {
		for _, chip := range []string{"gfx942", "gfx1250"} {
			for _, way := range []struct {
				name  string
				start starter
			}{{"inplace", gpu.Start}, {"packed", packedOnly}} {
				b.Run(w.entry+"/"+chip+"/"+way.name, func(b *testing.B) {
					const workgroups = 32
					p, m := w.program(b, chip, workgroups), new(flatMemory)
					for b.Loop() {
						if err := m.execute(p, way.start); err != nil {
							b.Fatal(err)
						}
					}
					waves := b.N * workgroups * len(p.Kernels[0].Blocks[0].Waves)
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(waves), "ns/wave")
				})
			}
		}
	}
}

func BenchmarkLaunch(b *testing.B) {
	kernel, err := load(wrap("gfx942", ""), "")
	if err != nil {
		b.Fatal(err)
	}
	l := isa.Launch{Threads: 1024, XCDs: make([]int, 65536), Args: [][]byte{pointer(0)}}
	for b.Loop() {
		kernel.Launch(new(gpu.Program), l)
	}
}

func BenchmarkLoad(b *testing.B) {
	listing := string(compile(b, "direct.hip", "gfx942", 2, "RANKS=8", "PUBLISH=1"))
	for b.Loop() {
		if _, err := load(listing, "two_shot"); err != nil {
			b.Fatal(err)
		}
	}
}
