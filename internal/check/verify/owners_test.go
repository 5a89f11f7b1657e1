package verify

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// randomDescriptor is launches that share one line. In each, a word is constant or has an owner, and few accesses break that.
func randomDescriptor(seed uint64) *gpu.Program {
	const words = 3
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 13)), p: &gpu.Program{}}
	p, archs := g.p, gpu.Archs()
	arch := &archs[g.IntN(len(archs))]
	p.GPUs = []gpu.Device{{Arch: arch, XCDs: 1 + min(1, g.IntN(4))}, {Arch: arch, XCDs: 2}}
	p.Assume = gpu.Assumptions{KernelBoundary: gpu.Boundary(g.IntN(4)), Caches: gpu.Warmth(g.IntN(6) / 5 * 2), StoreAck: gpu.StoreAck(g.IntN(3))}
	home := pickOne(g, gpu.Place{}, gpu.Place{}, gpu.Place{}, gpu.Place{Index: 1}, gpu.Place{Host: true})
	descriptor := p.Alloc(gpu.Buffer{Name: "descriptor", Home: home, Kind: pickOne(g, gpu.Coarse, gpu.Kind(g.IntN(7))), Size: 4 * words})
	word := func(i int) gpu.Span { return gpu.Span{Addr: descriptor + gpu.Addr(4*i), Len: 4} }
	launches := 1 + g.IntN(3)
	for range launches {
		k, waves := gpu.Kernel{GPU: g.IntN(12) / 11, Stream: g.IntN(12) / 11}, 1+min(1, g.IntN(3))
		var owner [words]int // a wave's number, or more for nobody
		for i := range owner {
			owner[i] = g.IntN(waves + 1)
		}
		for wave := range waves {
			l := &listing{}
			for range 1 + g.IntN(4-launches/2) {
				i, careless := g.IntN(words), g.IntN(10) == 0
				switch op := g.access(gpu.Load, word(i)); {
				case g.IntN(8) == 0:
					l.lines = append(l.lines, line{op: pickOne(g, gpu.Op{Kind: gpu.Wait}, gpu.Op{Kind: gpu.Invalidate, Scope: gpu.System}, gpu.Op{Kind: gpu.Writeback, Scope: gpu.System})})
				case (owner[i] == wave || careless) && g.IntN(3) > 0:
					l.lines = append(l.lines, line{op: g.access(gpu.Store, word(i))})
				case owner[i] == wave || owner[i] == waves || careless:
					if g.IntN(3) == 0 {
						op.Path, op.Scope = gpu.Scalar, gpu.Wavefront
					}
					op.Tag, l.registers = len(l.lines), append(l.registers, len(p.Observe))
					p.Observe = append(p.Observe, fmt.Sprint("r", len(p.Observe)))
					l.lines = append(l.lines, line{op: op, keep: len(l.registers)})
				}
			}
			if l.lines = append(l.lines, line{op: gpu.Op{Kind: gpu.Wait, Scalars: true}}); wave == 0 || g.IntN(2) == 0 {
				k.Blocks = append(k.Blocks, gpu.Block{XCD: g.IntN(2)})
			}
			last := &k.Blocks[len(k.Blocks)-1]
			last.Waves = append(last.Waves, gpu.Wave{Code: l})
		}
		if bad := byte(1 + g.IntN(2)); g.IntN(6) == 0 && home == (gpu.Place{Index: k.GPU}) {
			k.Output, k.Check = word(g.IntN(words)), func(out []byte) string { return map[bool]string{true: "output"}[out[0] == bad] }
		}
		p.Kernels = append(p.Kernels, k)
	}
	return p
}

func TestReductionOnSharedLines(t *testing.T) {
	tally := map[Verdict]uint64{}
	for seed := *firstSeed; seed < *firstSeed+*programs && !t.Failed(); seed++ {
		tally[compare(t, fmt.Sprint("seed ", seed), randomDescriptor(seed))]++
	}
	if t.Log(tally); tally[Pass] < *programs/2 && !t.Failed() {
		t.Error("too few programs could be compared")
	}
}
