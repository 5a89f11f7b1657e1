package verify

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// randomWorkgroup is waves that use what only compiled kernels have: LDS, loads into it, split barriers, the scalar
// cache and limits on spins.
func randomWorkgroup(seed uint64) *gpu.Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 11)), p: &gpu.Program{}}
	p, archs := g.p, gpu.Archs()
	arch := &archs[g.IntN(len(archs))]
	p.GPUs = []gpu.Device{{Arch: arch, XCDs: 1 + g.IntN(2)}, {Arch: arch, XCDs: 2}}
	p.Assume = gpu.Assumptions{
		Timeouts: gpu.Timeouts(g.IntN(3)), WritebackWait: gpu.WritebackWait(g.IntN(3)), CacheOrder: gpu.CacheOrder(g.IntN(3)),
		StoreAck: gpu.StoreAck(g.IntN(3)),
	}
	g.buffers = []gpu.Addr{p.Alloc(gpu.Buffer{Name: "global", Home: gpu.Place{Index: g.IntN(2)}, Size: 8})}
	block := gpu.Block{LDS: p.Alloc(gpu.Buffer{Name: "lds", Size: 136, LDS: true})}
	barriers := g.IntN(3)
	for range 2 + g.IntN(4)/3 {
		block.Waves = append(block.Waves, gpu.Wave{Code: g.cooperate(block.LDS, barriers)})
	}
	p.Kernels = []gpu.Kernel{{Blocks: []gpu.Block{block}}}
	if g.budget = 2; g.IntN(2) == 0 {
		p.Kernels = append(p.Kernels, gpu.Kernel{GPU: 1, Blocks: []gpu.Block{{Waves: []gpu.Wave{{Code: g.code(false)}}}}})
		g.answerPolls()
	}
	return p
}

func (g *generator) cooperate(lds gpu.Addr, barriers int) gpu.Code {
	l := &listing{}
	add := func(op gpu.Op) { l.lines = append(l.lines, line{op: op}) }
	observe := func(op gpu.Op) {
		op.Tag, l.registers = len(l.lines), append(l.registers, len(g.p.Observe))
		g.p.Observe = append(g.p.Observe, fmt.Sprint("r", len(g.p.Observe)))
		l.lines = append(l.lines, line{op: op, keep: len(l.registers)})
	}
	cell := func() gpu.Span { return gpu.Span{Addr: lds + gpu.Addr(g.IntN(4)/3*128), Len: 4} }
	local := func(kind gpu.OpKind) gpu.Op {
		op := g.access(kind, cell())
		op.Path, op.Scope, op.InFlight = gpu.LDS, gpu.Wavefront, true
		return op
	}
	count := func() uint8 { return pickOne[uint8](g, 0, 0, 1, gpu.AnyCount) }
	some := func(most int) {
		for range g.IntN(most + 1) {
			switch g.IntN(12) {
			case 0, 1:
				add(local(gpu.Store))
			case 2, 3:
				observe(local(gpu.Load))
			case 4:
				add(gpu.Op{Kind: gpu.Load, Spans: []gpu.Span{g.word()}, Into: []gpu.Span{cell()}, Tag: -1})
			case 5:
				add(g.access(gpu.Store, g.word()))
			case 6:
				observe(gpu.Op{Kind: gpu.Load, Path: gpu.Scalar, Spans: []gpu.Span{g.word()}, Scope: pickOne(g, gpu.Wavefront, gpu.Cluster)})
			case 7:
				add(pickOne(g, gpu.Op{Kind: gpu.Invalidate, Path: gpu.Scalar}, gpu.Op{Kind: gpu.Invalidate, Scope: gpu.System}, gpu.Op{Kind: gpu.Writeback, Scope: gpu.System}))
			case 8: // a spin with a limit
				top, poll := len(l.lines), pickOne(g, local(gpu.Load), g.access(gpu.Load, g.word()))
				poll.Tag = top
				l.lines = append(l.lines, line{op: poll}, line{op: gpu.Op{Kind: gpu.Wait}}, line{want: 1, jump: top + 4}, line{want: 1, jump: top + 6},
					line{op: gpu.Op{Kind: gpu.Limit, Tag: top + 4}}, line{want: 1, jump: top})
			default:
				add(gpu.Op{Kind: gpu.Wait, Loads: count(), Stores: count(), LDS: count(), Scalars: g.IntN(2) == 0})
			}
		}
	}
	for range barriers {
		if some(2); g.IntN(3) == 0 {
			add(gpu.Op{Kind: gpu.Barrier})
			continue
		}
		add(gpu.Op{Kind: gpu.Arrive})
		some(1)
		add(gpu.Op{Kind: gpu.Barrier, Split: true})
	}
	some(3 - barriers/2)
	add(gpu.Op{Kind: gpu.Wait, Scalars: true})
	g.codes = append(g.codes, l)
	return l
}

func TestReductionOnRandomWorkgroups(t *testing.T) {
	tally := map[Verdict]uint64{}
	for seed := *firstSeed; seed < *firstSeed+*programs && !t.Failed(); seed++ {
		tally[compare(t, fmt.Sprint("seed ", seed), randomWorkgroup(seed))]++
	}
	if t.Log(tally); (tally[Pass] < *programs/3 || tally[Hang] == 0) && !t.Failed() {
		t.Error("too few programs could be compared")
	}
}

func TestTwoPollsOfOneLineLetAWriteLand(t *testing.T) {
	const twoPolls = 9842
	if got := compare(t, "two polls", randomWorkgroup(twoPolls)); got != Pass {
		t.Errorf("got %v", got)
	}
}
