package machine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// These are the rules that kernel text cannot reach.

// ops is straight-line code. The results with tags 0 and 1 go to the registers a and b.
type ops []gpu.Op

func (o ops) Next(state string) (gpu.Op, string) {
	s := make([]byte, 3)
	if copy(s, state); int(s[2]) == len(o) {
		end := gpu.Op{Kind: gpu.End}
		for r := range 2 {
			if s[r] > 0 {
				end.Observed = append(end.Observed, gpu.Observation{Register: r, Value: int64(s[r])})
			}
		}
		return end, ""
	}
	op := o[s[2]]
	op.Site = int(s[2])
	s[2]++
	return op, string(s)
}

func (ops) Deliver(state string, tag int, data []byte) string {
	s := []byte(state)
	if s[tag] = 9; data != nil { // 9 is for a load with no lanes
		s[tag] = data[0]
	}
	return string(s)
}

func (ops) Source(int) gpu.Source { return gpu.Source{} }

const x, y, z, none = 0, 1, 2, -1

func word(buffer int) []gpu.Span {
	if buffer == none {
		return nil
	}
	return []gpu.Span{{Addr: new(gpu.Program).Address(buffer), Len: 4}}
}

func load(buffer, tag int) gpu.Op {
	return gpu.Op{Kind: gpu.Load, Scope: gpu.System, Spans: word(buffer), Tag: tag}
}

func store(buffer int) gpu.Op {
	return gpu.Op{Kind: gpu.Store, Scope: gpu.System, Spans: word(buffer), Data: []byte{1, 0, 0, 0}}
}

func add(buffer int, returns bool) gpu.Op {
	op := store(buffer)
	op.Kind, op.Returns, op.Tag = gpu.Atomic, returns, none
	return op
}

func scalar(buffer, tag int) gpu.Op {
	return gpu.Op{Kind: gpu.Load, Path: gpu.Scalar, Spans: word(buffer), Tag: tag}
}

func poll(buffer int, scope gpu.Scope) gpu.Op {
	op := store(buffer)
	op.Kind, op.Scope, op.Tag, op.Flags = gpu.Load, scope, none, []bool{true, false, false, false}
	return op
}

func waitFor(loads, stores uint8) gpu.Op { return gpu.Op{Kind: gpu.Wait, Loads: loads, Stores: stores} }

func TestCounters(t *testing.T) {
	const many, reader, writer = gpu.AnyCount, " | 100:" + read, "; a = 0; b = 0 | 100:" + publish
	wait, scalars, inv := waitFor(0, 0), gpu.Op{Kind: gpu.Wait, Loads: many, Stores: many, Scalars: true}, gpu.Op{Kind: gpu.Invalidate}
	idle := func(n int) ops { return slices.Repeat(ops{{Kind: gpu.Store}}, n) }
	for _, c := range []struct {
		name, chip, other string
		code              ops
		want              string
	}{
		{"a partial wait takes the oldest", "gfx942", reader, ops{store(x), store(z), waitFor(1, many), store(y)}, ordered},
		{"and leaves the youngest", "gfx942", reader, ops{store(z), store(x), waitFor(1, many), store(y)}, weak},
		{"places move up", "gfx942", reader, ops{store(z), store(x), waitFor(1, many), store(z), waitFor(1, many), store(y)}, ordered},
		{"one counter takes the smaller count", "gfx942", reader, ops{store(x), waitFor(many, 0), store(y)}, ordered},
		{"a wait for stores", "gfx1250", reader, ops{store(x), waitFor(many, 0), store(y)}, ordered},
		{"a wait for loads leaves stores", "gfx1250", reader, ops{store(x), waitFor(0, many), store(y)}, weak},
		{"a wait for stores leaves loads", "gfx1250", writer, ops{load(y, 0), waitFor(many, 0), load(x, 1), wait}, weak},
		{"a returning atomic is a load", "gfx1250", reader, ops{add(x, true), waitFor(0, many), store(y)}, ordered},
		{"any other is a store", "gfx1250", reader, ops{add(x, false), waitFor(0, many), store(y)}, weak},
		{"an invalidate counts on gfx12", "gfx1250", writer, ops{load(y, 0), inv, waitFor(1, many), load(x, 1), wait}, ordered},
		{"and not on gfx9", "gfx942", writer, ops{load(y, 0), inv, waitFor(1, many), load(x, 1), wait}, weak},
		{"63 on a counter block", "gfx942", reader, slices.Concat(ops{store(x)}, idle(62), ops{store(y)}), ordered},
		{"62 do not", "gfx942", reader, slices.Concat(ops{store(x)}, idle(61), ops{store(y)}), weak},
		{"a load with no lanes delivers nothing", "gfx942 init=1", "; a = 0; b = 0", ops{load(none, 0), load(z, 1), wait}, "91"},
		{"scalar loads have a counter", "gfx942", writer, ops{scalar(y, 0), scalars, load(x, 1), wait}, ordered},
		{"of their own", "gfx942", writer, ops{scalar(y, 0), wait, load(x, 1), wait, scalars}, weak},
		{"an invalidate leaves their cache", "gfx942", writer, ops{scalar(x, none), scalars, load(y, 0), wait, {Kind: gpu.Invalidate, Scope: gpu.System}, scalar(x, 1), scalars}, weak},
		{"they follow no store", "gfx942", "; a = 0", ops{store(x), scalar(x, 0), scalars}, "0 1"},
		{"and no store follows them", "gfx942", "; a = 0", ops{scalar(x, 0), store(x), scalars}, "0 1"},
		{"a built-in poll waits for its flag", "gfx942", writer, ops{poll(y, gpu.System), wait, load(x, 1), wait}, "01"},
		{"in a cache, for ever", "gfx942", writer, ops{poll(y, gpu.Wavefront), wait}, "stall"},
		{"an access past the end", "gfx942", "", ops{{Kind: gpu.Load, Spans: []gpu.Span{{Addr: word(x)[0].Addr + 133, Len: 4}}}}, "fails"},
		{"an access to no buffer", "gfx942", "", ops{load(3, 0)}, "fails"},
		{"a null pointer", "gfx942", "", ops{{Kind: gpu.Load, Spans: []gpu.Span{{Len: 4}}}}, "fails"},
		{"a misaligned atomic", "gfx942", "", ops{{Kind: gpu.Atomic, Data: make([]byte, 4), Spans: []gpu.Span{{Addr: word(x)[0].Addr + 2, Len: 4}}}}, "fails"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := build(t, c.chip, "000: wait()"+c.other)
			p.Kernels[0].Blocks[0].Waves[0].Code = c.code
			expect(t, c.chip, p, c.want)
		})
	}
}

func TestAtomicOperations(t *testing.T) {
	for rmw, want := range map[gpu.RMW]string{
		gpu.Add: "2", gpu.Or: "253", gpu.And: "5", gpu.Xor: "248", gpu.MaxSigned: "5", gpu.MaxUnsigned: "253",
		gpu.MinSigned: "253", gpu.MinUnsigned: "5", gpu.Exchange: "253", gpu.Custom: "15",
	} {
		p, op := build(t, "gfx942 init=5", "000: a = 0"), add(z, false)
		op.RMW, op.Data, op.Modify = rmw, []byte{253, 255, 255, 255}, func(old, _ uint64) uint64 { return 3 * old }
		p.Kernels[0].Blocks[0].Waves[0].Code = ops{op, load(z, 0), waitFor(0, 0)}
		expect(t, fmt.Sprint("operation ", rmw), p, want)
	}
	check(t, []rule{{"compare and swap", "000: a = atomic_cas(z, $, 7); b = load(z)", []twin{{"gfx942 init=5", "5", "57"}, {"gfx942 init=5", "4", "55"}}}})

	p, op := build(t, "gfx942", "000: a = 0"), add(z, false)
	op.Spans, op.Data = slices.Repeat(op.Spans, 2), []byte{1, 0, 0, 0, 2, 0, 0, 0}
	p.Kernels[0].Blocks[0].Waves[0].Code = ops{op, load(z, 0), waitFor(0, 0)}
	expect(t, "two lanes take turns", p, "3")
}

func TestLaunches(t *testing.T) {
	for stream, want := range []string{"hang", "pass"} {
		p := build(t, "gfx942", "000: for load(y, system) == 0 {} || 000:"+flag)
		p.Kernels[1].Stream = stream
		expect(t, "only streams overlap", p, want)
	}
	for group, want := range []string{"hang", "pass"} {
		p := build(t, "gfx942", "000: barrier(); "+flag+" | 000: for load(y, system) == 0 {}")
		p.Kernels[0].Blocks[0].Waves[1].Group = group
		expect(t, "a barrier joins one group", p, want)
	}
	for stored, want := range []string{"fails", "pass"} {
		p := build(t, "gfx942 boundary=none", fmt.Sprintf("000: store(x, %d)", stored))
		p.Kernels[0].Output = word(x)[0]
		p.Kernels[0].Check = func(out []byte) string { return map[byte]string{0: "unwritten"}[out[0]] }
		expect(t, "a kernel's check sees its dirty bytes", p, want)
	}
	for _, relaunch := range []bool{false, true} {
		p := build(t, "gfx942", "000: a = 0; b = 0 || 000: wait() | 100:"+publish)
		scalars := gpu.Op{Kind: gpu.Wait, Scalars: true}
		first, second, want := ops{scalar(x, none), scalars, load(y, 0), scalars}, ops{scalar(x, 1), scalars}, ordered
		if !relaunch {
			first, second, want = append(first, second...), nil, weak
		}
		p.Kernels[0].Blocks[0].Waves[0].Code, p.Kernels[1].Blocks[0].Waves[0].Code = first, second
		expect(t, "a kernel's start empties the scalar cache", p, want)
	}
	p := build(t, "gfx942 x=gpu1", "000: load(x)")
	p.GPUs[1].Node = 1
	expect(t, "only a NIC reaches another node", p, "fails")
}

// The chip is cut down to one CU in each XCD, so that two workgroups crowd it.
func TestResidency(t *testing.T) {
	const gridBarrier = "atomic_add(x, 1); for load(x, system) != 2 {}"
	for _, c := range []struct {
		name, code      string
		wavesPerCU, lds int
		want            string
	}{
		{"both fit", "000: $ | 001: $", 2, 32 << 10, "pass"},
		{"too many registers", "000: $ | 001: $", 1, 0, "hang"},
		{"too much LDS", "000: $ | 001: $", 2, 32<<10 + 1, "hang"},
		{"each XCD has its own room", "000: $ | 001: wait() | 012: $", 1, 0, "pass"},
		{"an end makes room", "000: store(x, 1) | 001: a = load(x) || 000: b = load(x) | 001: wait()", 1, 0, "11"},
		{"an oversized one runs alone", "000: store(x, 1) | 001: a = load(x)", 2, 65 << 10, "1"},
		{"they start in order", "000: for load(y, system) == 0 {} | 001:" + flag, 1, 0, "hang"},
		{"they share an L1", "000: load(x) | 001:" + await + "b = load(x) | 100:" + publish, 1, 0, weak},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := build(t, "gfx942", strings.ReplaceAll(c.code, "$", gridBarrier))
			gpu.ChipOf(p.GPUs[0].Arch).CUs = 1
			for k := range p.Kernels {
				p.Kernels[k].WavesPerCU = c.wavesPerCU
				for b := 0; c.lds > 0 && b < len(p.Kernels[k].Blocks); b++ {
					p.Kernels[k].Blocks[b].LDS = p.Alloc(gpu.Buffer{Name: "lds", LDS: true, Size: int64(c.lds)})
				}
			}
			expect(t, c.name, p, c.want)
		})
	}
}

func TestSequentialMemory(t *testing.T) {
	for _, writer := range []string{"000", "100", "host"} {
		p := build(t, "gfx950 pcie y=host", writer+": store(x, 1); store(y, 1) | 010: load(x); a = load(y); b = load(x)")
		if got := search(t, p, machine.Options{Sequential: true}); got != ordered {
			t.Errorf("writer %s: got %s, want %s", writer, got, ordered)
		}
	}
}
