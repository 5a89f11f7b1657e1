package verify

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Random programs at the level of instructions. They reach what kernel text cannot say: flag polls, partial waits,
// shared NIC queues, streams and checks at a kernel's end.

// line is an instruction and how a listing goes on after it.
type line struct {
	op gpu.Op
	// A line with want set is a branch: it goes to jump unless the last value loaded is at least that.
	jump int
	want byte
	keep int // the observed register that takes the load's first byte, plus one
}

// listing is a gpu.Code. Its state is the line, the last value loaded, and the observed registers.
type listing struct {
	lines     []line
	registers []int
	first     []gpu.Op // to go before the lines
}

func (l *listing) Next(state string) (gpu.Op, string) {
	s := make([]byte, 2+len(l.registers))
	copy(s, state)
	for int(s[0]) < len(l.lines) {
		at := int(s[0])
		in := l.lines[at]
		s[0]++
		if in.want == 0 {
			in.op.Site = at
			return in.op, string(s)
		}
		if s[1] < in.want {
			s[0] = byte(in.jump)
		}
		s[1] = 0
	}
	end := gpu.Op{Kind: gpu.End}
	for i, r := range l.registers {
		end.Observed = append(end.Observed, gpu.Observation{Register: r, Value: int64(s[2+i])})
	}
	return end, ""
}

func (l *listing) Deliver(state string, tag int, data []byte) string {
	s := []byte(state)
	if s[1+l.lines[tag].keep] = data[0]; len(data) == 8 {
		s[1+l.lines[tag].keep] += 4 * data[4]
	}
	return string(s)
}

func (l *listing) Source(site int) gpu.Source { return gpu.Source{Pos: fmt.Sprint("line ", site)} }

// poll is a spin, with the store that would end it.
type poll struct {
	by    *listing
	store gpu.Op
}

type generator struct {
	*rand.Rand
	p       *gpu.Program
	buffers []gpu.Addr
	budget  int
	streams bool // most kernels share a GPU, and may overlap there
	codes   []*listing
	polls   []poll
}

func pickOne[T any](g *generator, from ...T) T { return from[g.IntN(len(from))] }

func randomProgram(seed uint64) *gpu.Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 7)), p: &gpu.Program{}}
	p, archs := g.p, gpu.Archs()
	arch, xcds, hive := &archs[g.IntN(len(archs))], 1+g.IntN(2), g.IntN(4)/3
	p.GPUs = []gpu.Device{{Arch: arch, XCDs: xcds}, {Arch: arch, XCDs: xcds, Hive: hive}}
	p.Assume = gpu.Assumptions{
		StoreAck: gpu.StoreAck(g.IntN(3)), Tear: pickOne(g, gpu.TearAuto, gpu.TearAuto, gpu.Tear4),
		WritebackCovers: gpu.Covers(g.IntN(3)), HDPOrder: gpu.HDPOrder(g.IntN(3)),
		KernelBoundary: gpu.Boundary(g.IntN(4)), Caches: gpu.Warmth(g.IntN(12) / 11 * 2),
	}
	for i := range 2 + g.IntN(4)/3 {
		home := pickOne(g, gpu.Place{}, gpu.Place{Index: 1}, gpu.Place{Index: 1}, gpu.Place{Host: true})
		kind := pickOne(g, gpu.Coarse, gpu.Coarse, gpu.Uncached, gpu.Uncached, gpu.Kind(g.IntN(7)))
		g.buffers = append(g.buffers, p.Alloc(gpu.Buffer{Name: fmt.Sprint("b", i), Home: home, Kind: kind, Size: 8}))
	}
	if g.streams = g.IntN(3) == 0; g.streams && g.IntN(4) == 0 {
		p.Assume.Caches = gpu.Warm
	}
	waves := 2 + g.IntN(3)/2
	g.budget = 9 / waves
	for range waves {
		g.place()
	}
	g.answerPolls()
	if g.IntN(3) == 0 {
		s, bad := g.span(), byte(g.IntN(3))
		p.Final = func(read func(gpu.Span) []byte, _ []int64) string {
			return map[bool]string{true: "final"}[read(s)[0] == bad]
		}
	}
	return p
}

// place adds a wave: in a new kernel, workgroup or thread, or beside the last.
func (g *generator) place() {
	p := g.p
	last, how := len(p.Kernels)-1, g.IntN(9)
	switch {
	case how == 0:
		p.Threads = append(p.Threads, gpu.Thread{Name: fmt.Sprint("host", len(p.Threads)), Code: g.code(true)})
	case last >= 0 && how < 3:
		block := &p.Kernels[last].Blocks[0]
		block.Waves = append(block.Waves, gpu.Wave{Code: g.code(false)})
	case last >= 0 && how < 4:
		p.Kernels[last].Blocks = append(p.Kernels[last].Blocks, gpu.Block{XCD: g.IntN(2), Waves: []gpu.Wave{{Code: g.code(false)}}})
	default:
		k := gpu.Kernel{GPU: (len(p.Kernels) + g.IntN(5)/4) % 2, Blocks: []gpu.Block{{XCD: g.IntN(2), Waves: []gpu.Wave{{Code: g.code(false)}}}}}
		if g.streams {
			k.GPU, k.Stream = g.IntN(5)/4, len(p.Kernels)%(2+g.IntN(2))
		}
		if s, bad := g.span(), byte(g.IntN(3)); g.IntN(8) == 0 && p.Buffers[s.Addr.Buffer()].Home == (gpu.Place{Index: k.GPU}) {
			k.Output, k.Check = s, func(out []byte) string { return map[bool]string{true: "output"}[out[0] == bad] }
		}
		p.Kernels = append(p.Kernels, k)
	}
}

func (g *generator) word() gpu.Span {
	return gpu.Span{Addr: pickOne(g, g.buffers...) + gpu.Addr(g.IntN(5)/4*4), Len: 4}
}

func (g *generator) span() gpu.Span {
	if g.IntN(6) == 0 {
		return gpu.Span{Addr: pickOne(g, g.buffers...), Len: 8}
	}
	return g.word()
}

func (g *generator) access(kind gpu.OpKind, s gpu.Span) gpu.Op {
	v := byte(1 + g.IntN(2))
	return gpu.Op{
		Kind: kind, Spans: []gpu.Span{s}, Data: []byte{v, 0, 0, 0, v, 0, 0, 0}[:s.Len], NT: g.IntN(6) == 0,
		Scope: pickOne(g, gpu.Wavefront, gpu.Wavefront, gpu.Cluster, gpu.Agent, gpu.System, gpu.System),
	}
}

func (g *generator) code(host bool) gpu.Code {
	l := &listing{}
	add := func(ops ...gpu.Op) {
		for _, op := range ops {
			l.lines = append(l.lines, line{op: op})
		}
	}
	observe := func(op gpu.Op) {
		op.Tag, l.registers = len(l.lines), append(l.registers, len(g.p.Observe))
		g.p.Observe = append(g.p.Observe, fmt.Sprint("r", len(g.p.Observe)))
		l.lines = append(l.lines, line{op: op, keep: len(l.registers)})
	}
	wait := gpu.Op{Kind: gpu.Wait}
	for range 1 + g.IntN(g.budget+1) {
		switch n, scope := g.IntN(24), pickOne(g, gpu.Agent, gpu.System); {
		case n < 8:
			add(g.access(gpu.Store, g.span()))
		case n < 13:
			observe(g.access(gpu.Load, g.span()))
		case n < 14:
			op := g.access(gpu.Atomic, g.word())
			op.Returns, op.RMW = true, pickOne(g, gpu.Add, gpu.Exchange)
			observe(op)
		case n < 17:
			g.test(l, host)
		case n < 18:
			op := g.access(gpu.Load, g.span())
			op.Flags = []bool{true, false, false, false, g.IntN(2) == 0, false, false, false}[:len(op.Data)]
			observe(op)
			add(wait)
			op.Kind, op.Flags = gpu.Store, nil
			g.polls = append(g.polls, poll{l, op})
		case n < 19 || host && n < 23:
			add(g.request(host)...)
		case n < 20:
			add(gpu.Op{Kind: gpu.Wait, Loads: uint8(g.IntN(3) / 2), Stores: uint8(g.IntN(3) / 2)})
		case n < 21:
			add([]gpu.Op{{Kind: gpu.Writeback, Scope: scope}, wait}[:1+min(1, g.IntN(4))]...)
		case n < 22:
			add([]gpu.Op{wait, {Kind: gpu.Invalidate, Scope: scope}}[g.IntN(4)/3:]...)
		case n < 23:
			add(gpu.Op{Kind: gpu.Barrier})
		default:
			add(wait, gpu.Op{Kind: gpu.HDPFlush, Unit: g.IntN(2)})
		}
	}
	add(wait)
	g.codes = append(g.codes, l)
	return l
}

// answerPolls gives most spins a store from another wave, or nearly every program would hang.
func (g *generator) answerPolls() {
	for _, p := range g.polls {
		others := slices.DeleteFunc(slices.Clone(g.codes), func(l *listing) bool { return l == p.by })
		l := pickOne(g, others...)
		if g.IntN(3) > 0 {
			l.lines = slices.Insert(l.lines, len(l.lines)-g.IntN(2), line{op: p.store})
		} else {
			l.first = append(l.first, p.store)
		}
	}
	for _, l := range g.codes {
		for i := range l.lines {
			l.lines[i].jump += len(l.first)
			l.lines[i].op.Tag += len(l.first)
		}
		for _, op := range l.first {
			l.lines = slices.Insert(l.lines, 0, line{op: op})
		}
	}
}

// test adds a load that is spun on, or that decides whether a store or a failure follows.
func (g *generator) test(l *listing, host bool) {
	top, load := len(l.lines), g.access(gpu.Load, g.word())
	load.Tag = top
	l.lines = append(l.lines, line{op: load}, line{op: gpu.Op{Kind: gpu.Use, Tag: top}})
	if !host && g.IntN(3) == 0 {
		l.lines = append(l.lines, line{op: gpu.Op{Kind: gpu.Invalidate, Scope: gpu.System}})
	}
	want := byte(1 + g.IntN(4)/3)
	if g.IntN(3) > 0 {
		l.lines = append(l.lines, line{jump: top, want: want})
		store := g.access(gpu.Store, load.Spans[0])
		store.Data[0] = max(store.Data[0], want)
		g.polls = append(g.polls, poll{l, store})
		return
	}
	then := pickOne(g, g.access(gpu.Store, g.word()), g.access(gpu.Store, g.word()), gpu.Op{Kind: gpu.Fail, Text: "assert"})
	l.lines = append(l.lines, line{jump: len(l.lines) + 2, want: want}, line{op: then})
}

func (g *generator) request(host bool) []gpu.Op {
	to, from, queue := g.word(), g.word(), g.IntN(2)
	ops := []gpu.Op{
		{Kind: gpu.SDMACopy, Spans: []gpu.Span{to, from}},
		{Kind: gpu.SDMAAdd, Spans: []gpu.Span{g.word()}, Data: []byte{1, 0, 0, 0}}, {Kind: gpu.SDMAQuiet},
	}
	if host {
		ops = []gpu.Op{
			{Kind: gpu.NICWrite, Spans: []gpu.Span{to, from}, Relaxed: g.IntN(2) == 0, Unit: queue},
			{Kind: gpu.NICRead, Spans: []gpu.Span{to}, Unit: queue}, {Kind: gpu.NICWait, Unit: queue},
		}
	}
	return pickOne(g, ops[:1], ops[:2], ops, ops[2:], []gpu.Op{ops[0], ops[2]})
}
