package gpu

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/sim/memmodel"
)

// A unit is a CU, or a host thread. Its index is also that of its list of pieces in flight.
type unit struct {
	gpu            int // -1 for a host thread
	node           int
	arch           *Arch
	assume         Assumptions
	l1, l2, scalar memmodel.Cache
	manyL2         bool
}

// reachesL2 reports whether a write-back or an invalidate of this scope acts on the L2.
func (u *unit) reachesL2(s Scope) bool { return s == System || s == Agent && u.manyL2 }

// A runner is one wave of one kernel, or a host thread. Successive kernels reuse actors, the slots that waves run in.
type runner struct {
	id    int32
	name  string
	code  Code
	actor int32
	unit  int32
	block []*runner // its workgroup
	group []*runner // shares its barrier; holds itself too
	// alone says that no other wave can tell when this one issues an access.
	alone bool
	entry *node
}

type device struct {
	kernels []int // indexes into Program.Kernels
	units   []int32
	l2s     []memmodel.Cache
	// The scopes of the kernel boundary; Wavefront leaves the L2s alone.
	acquire, release Scope
}

// layout places a program on the machine.
type layout struct {
	prog      *Program
	firstLine []memmodel.Line // of each buffer, and one past the last
	units     []unit
	devices   []device
	runners   []*runner
	kernels   [][]*runner
	threads   []*runner
	actors    int32
	caches    []string  // names
	sharing   [][]int32 // the units behind each cache
}

func newLayout(p *Program) *layout {
	l := &layout{prog: p, firstLine: make([]memmodel.Line, len(p.Buffers)+1), devices: make([]device, len(p.GPUs))}
	for i, b := range p.Buffers {
		l.firstLine[i+1] = l.firstLine[i] + memmodel.Line((b.Size+memmodel.LineSize-1)/memmodel.LineSize)
	}
	seats := seating{units: map[[3]int]int32{}, l2s: map[[2]int]memmodel.Cache{}, actors: map[[2]int]int32{}}
	for k := range p.Kernels {
		l.addKernel(k, &seats)
	}
	for i := range l.units {
		l.units[i].scalar = l.addCache(strings.Replace(l.caches[l.units[i].l1], "L1", "scalar cache", 1))
		l.sharing[l.units[i].scalar] = []int32{int32(i)}
	}
	for g, gpu := range p.GPUs {
		d := &l.devices[g]
		switch p.Assume.On(gpu.Arch).KernelBoundary {
		case BoundaryAgent:
			d.acquire, d.release = gpu.Arch.chip.StartInvalidate, Agent
		case BoundarySystem:
			d.acquire, d.release = System, System
		}
	}
	for _, t := range p.Threads {
		l.units = append(l.units, unit{gpu: -1, node: t.Node, l1: memmodel.NoCache, l2: memmodel.NoCache, scalar: memmodel.NoCache})
		r := l.addRunner(t.Name, t.Code, l.actors, int32(len(l.units)-1))
		r.alone, r.group = true, []*runner{r}
		l.actors++
		l.threads = append(l.threads, r)
	}
	return l
}

// seating remembers the CUs, L2s and actors that earlier kernels used.
type seating struct {
	units  map[[3]int]int32          // by GPU, XCD and rank within the XCD
	l2s    map[[2]int]memmodel.Cache // by GPU and XCD
	actors map[[2]int]int32          // by unit and wave
}

func (l *layout) addKernel(k int, seats *seating) {
	kernel := &l.prog.Kernels[k]
	g := kernel.GPU
	l.devices[g].kernels = append(l.devices[g].kernels, k)
	var all []*runner
	taken := map[int]int{}
	for b, block := range kernel.Blocks {
		xcd := block.XCD % l.prog.GPUs[g].XCDs
		u := l.seat(seats, g, xcd, taken[xcd], b)
		taken[xcd]++
		groups := map[int][]*runner{}
		for w, wave := range block.Waves {
			actor, ok := seats.actors[[2]int{int(u), w}]
			if !ok {
				actor, seats.actors[[2]int{int(u), w}] = l.actors, l.actors
				l.actors++
			}
			r := l.addRunner(fmt.Sprintf("gpu%d.wg%d.wave%d", g, b, w), wave.Code, actor, u)
			r.alone = len(block.Waves) == 1 || l.units[u].arch.Family == GFX12 && l.units[u].assume.WritebackCovers == CoversWave
			groups[wave.Group] = append(groups[wave.Group], r)
			all = append(all, r)
		}
		waves := all[len(all)-len(block.Waves):]
		for w, r := range waves {
			r.block, r.group = waves, groups[block.Waves[w].Group]
		}
	}
	l.kernels = append(l.kernels, all)
}

// seat returns the nth CU of an XCD, making it and its L2 on first use.
func (l *layout) seat(seats *seating, g, xcd, nth, block int) int32 {
	if u, ok := seats.units[[3]int{g, xcd, nth}]; ok {
		return u
	}
	gpu, d, u := l.prog.GPUs[g], &l.devices[g], int32(len(l.units))
	l2, ok := seats.l2s[[2]int{g, xcd}]
	if !ok {
		l2 = l.addCache(fmt.Sprintf("the L2 of gpu%d.xcd%d", g, xcd))
		seats.l2s[[2]int{g, xcd}], d.l2s = l2, append(d.l2s, l2)
	}
	l1 := l.addCache(fmt.Sprintf("the L1 of gpu%d.wg%d", g, block))
	l.sharing[l1], l.sharing[l2] = []int32{u}, append(l.sharing[l2], u)
	l.units = append(l.units, unit{
		gpu: g, node: gpu.Node, arch: gpu.Arch, assume: l.prog.Assume.On(gpu.Arch), l1: l1, l2: l2, manyL2: gpu.XCDs > 1,
	})
	seats.units[[3]int{g, xcd, nth}], d.units = u, append(d.units, u)
	return u
}

func (l *layout) addCache(name string) memmodel.Cache {
	l.caches, l.sharing = append(l.caches, name), append(l.sharing, nil)
	return memmodel.Cache(len(l.caches) - 1)
}

func (l *layout) addRunner(name string, code Code, actor, unit int32) *runner {
	r := &runner{id: int32(len(l.runners)), name: name, code: code, actor: actor, unit: unit}
	l.runners = append(l.runners, r)
	return r
}

func (l *layout) lines() int { return int(l.firstLine[len(l.prog.Buffers)]) }

// locate returns the line of an address that is in bounds, and its offset there.
func (l *layout) locate(a Addr) (memmodel.Line, int) {
	return l.firstLine[a.Buffer()] + memmodel.Line(a.Offset()/memmodel.LineSize), int(a % memmodel.LineSize)
}

// eachLine calls f for each part of a span that lies in one line; at is the part's offset in the span.
func (l *layout) eachLine(s Span, f func(line memmodel.Line, offset, n, at int)) {
	for at := 0; at < s.Len; {
		line, offset := l.locate(s.Addr + Addr(at))
		n := min(s.Len-at, memmodel.LineSize-offset)
		f(line, offset, n, at)
		at += n
	}
}

func (l *layout) content() []memmodel.Bytes {
	content := make([]memmodel.Bytes, l.lines())
	for i, b := range l.prog.Buffers {
		for at := 0; at < len(b.Init); at += memmodel.LineSize {
			copy(content[int(l.firstLine[i])+at/memmodel.LineSize][:], b.Init[at:])
		}
	}
	return content
}
