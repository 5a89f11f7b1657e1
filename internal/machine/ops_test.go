package machine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/litmus"
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/run"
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
	narrow := add(x, false)
	narrow.Scope = gpu.Wavefront
	scattered, carry, upper := store(x), add(z, false), load(z, 0)
	first := scattered.Spans[0].Addr
	scattered.Spans, scattered.Data = []gpu.Span{{Addr: first, Len: 4}, {Addr: first + 128, Len: 4}, {Addr: first + 4, Len: 4}}, slices.Repeat(scattered.Data, 3)
	carry.Spans[0].Len, carry.Data = 8, []byte{1, 255, 255, 255, 0, 0, 0, 0}
	upper.Spans[0].Addr += 4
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
		{"whatever else its wait takes", "gfx942 init=1", "; a = 0; b = 0", ops{scalar(z, 1), load(none, 0), {Kind: gpu.Wait, Scalars: true}}, "91"},
		{"or passes", "gfx942", "; a = 0", ops{store(x), load(none, 0), wait}, "9"},
		{"a wave may end with a result untaken", "gfx942", "", ops{load(x, 0), store(y)}, "pass"},
		{"lanes are grouped by address", "gfx942", " | 100: a = load(x, system); wait(); b = load(x[1], system)", ops{scattered}, ordered},
		{"an atomic never tears", "gfx942 tear=4 init=255", "; a = 0", ops{carry, upper, wait}, "0"},
		{"scalar loads have a counter", "gfx942", writer, ops{scalar(y, 0), scalars, load(x, 1), wait}, ordered},
		{"of their own", "gfx942", writer, ops{scalar(y, 0), wait, load(x, 1), wait, scalars}, weak},
		{"an invalidate leaves their cache", "gfx942", writer, ops{scalar(x, none), scalars, load(y, 0), wait, {Kind: gpu.Invalidate, Scope: gpu.System}, scalar(x, 1), scalars}, weak},
		{"they follow no store", "gfx942", "; a = 0", ops{store(x), scalar(x, 0), scalars}, "0 1"},
		{"and no store follows them", "gfx942", "; a = 0", ops{scalar(x, 0), store(x), scalars}, "0 1"},
		{"a built-in poll waits for its flag", "gfx942", writer, ops{poll(y, gpu.System), wait, load(x, 1), wait}, "01"},
		{"and so does its wave's next load of that line", "gfx942", writer, ops{poll(y, gpu.System), load(y, 0), wait}, "10"},
		{"but not another wave's store", "gfx942", " | 000:" + flag, ops{poll(y, gpu.System), wait}, "pass"},
		{"a gfx9 atomic has agent scope at least", "gfx942", reader, ops{narrow, wait, store(y)}, ordered},
		{"a gfx12 atomic need not", "gfx1201", reader, ops{narrow, wait, store(y)}, weak},
		{"a built-in poll of a cached flag stalls", "gfx942", writer, ops{poll(y, gpu.Wavefront), wait}, "stall"},
		{"an access past the end", "gfx942", "", ops{{Kind: gpu.Load, Spans: []gpu.Span{{Addr: word(x)[0].Addr + 133, Len: 4}}}}, "fails"},
		{"an access to no buffer", "gfx942", "", ops{load(3, 0)}, "fails"},
		{"a null pointer", "gfx942", "", ops{{Kind: gpu.Load, Spans: []gpu.Span{{Len: 4}}}}, "fails"},
		{"a misaligned atomic", "gfx942", "", ops{{Kind: gpu.Atomic, Data: make([]byte, 4), Spans: []gpu.Span{{Addr: word(x)[0].Addr + 2, Len: 4}}}}, "fails"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := litmus.Build(t, c.chip, "000: wait()"+c.other)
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
		p, op := litmus.Build(t, "gfx942 init=5", "000: a = 0"), add(z, false)
		op.RMW, op.Data, op.Modify = rmw, []byte{253, 255, 255, 255}, func(old, _ uint64) uint64 { return 3 * old }
		p.Kernels[0].Blocks[0].Waves[0].Code = ops{op, load(z, 0), waitFor(0, 0)}
		expect(t, fmt.Sprint("operation ", rmw), p, want)
	}
	check(t, []rule{{"compare and swap", "000: a = atomic_cas(z, $, 7); b = load(z)", []twin{{"gfx942 init=5", "5", "57"}, {"gfx942 init=5", "4", "55"}}}})

	p, op := litmus.Build(t, "gfx942", "000: a = 0"), add(z, false)
	op.Spans, op.Data = slices.Repeat(op.Spans, 2), []byte{1, 0, 0, 0, 2, 0, 0, 0}
	p.Kernels[0].Blocks[0].Waves[0].Code = ops{op, load(z, 0), waitFor(0, 0)}
	expect(t, "two lanes take turns", p, "3")
}

func TestLaunches(t *testing.T) {
	for stream, want := range []string{"hang", "pass"} {
		p := litmus.Build(t, "gfx942", "000: for load(y, system) == 0 {} || 000:"+flag)
		p.Kernels[1].Stream = stream
		expect(t, "only streams overlap", p, want)
	}
	for group, want := range []string{"hang", "pass"} {
		p := litmus.Build(t, "gfx942", "000: barrier(); "+flag+" | 000: for load(y, system) == 0 {}")
		p.Kernels[0].Blocks[0].Waves[1].Group = group
		expect(t, "a barrier joins one group", p, want)
	}
	for stored, want := range []string{"fails", "pass"} {
		p := litmus.Build(t, "gfx942 boundary=none", fmt.Sprintf("000: store(x, %d)", stored))
		p.Kernels[0].Output = word(x)[0]
		p.Kernels[0].Check = func(out []byte) string { return map[byte]string{0: "unwritten"}[out[0]] }
		expect(t, "a kernel's check sees its dirty bytes", p, want)
	}
	for _, relaunch := range []bool{false, true} {
		p := litmus.Build(t, "gfx942", "000: a = 0; b = 0 || 000: wait() | 100:"+publish)
		scalars := gpu.Op{Kind: gpu.Wait, Scalars: true}
		first, second, want := ops{scalar(x, none), scalars, load(y, 0), scalars}, ops{scalar(x, 1), scalars}, ordered
		if !relaunch {
			first, second, want = append(first, second...), nil, weak
		}
		p.Kernels[0].Blocks[0].Waves[0].Code, p.Kernels[1].Blocks[0].Waves[0].Code = first, second
		expect(t, "a boundary empties the scalar cache", p, want)
		p.Kernels = append(p.Kernels, gpu.Kernel{Stream: 1}, gpu.Kernel{Stream: 1, Blocks: []gpu.Block{{}}})
		expect(t, "and does so beside a stream of empty kernels", p, want)
	}
	p := litmus.Build(t, "gfx942 x=gpu1", "000: load(x)")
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
			p := litmus.Build(t, "gfx942", strings.ReplaceAll(c.code, "$", gridBarrier))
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

func TestWorkgroupsSpreadOverCUs(t *testing.T) {
	for seats, want := range map[string]string{"001:$ | 002: wait()": ordered, "001: wait() | 002:$": weak} {
		p := litmus.Build(t, "gfx942", "000: load(x) | "+strings.ReplaceAll(seats, "$", await+"b = load(x)")+" | 100:"+publish)
		gpu.ChipOf(p.GPUs[0].Arch).CUs = 2
		expect(t, seats, p, want)
	}
}

func TestAWarmStartFillsEveryCU(t *testing.T) {
	p := litmus.Build(t, "gfx942 caches=warm y=gpu1:rw", "000: wait() | 001: wait() | 002: wait()")
	p.Buffers[z].LDS, p.GPUs[1].Node, gpu.ChipOf(p.GPUs[0].Arch).CUs = true, 1, 2
	m := run.NewMachine(t.Context(), machine.NewLayout(p), machine.Options{Literal: true})
	m.Begin()
	got := []int{m.Unseated()}
	m.Apply(m.Steps(nil)[0])
	got = append(got, m.Unseated())
	for buffer := range p.Buffers {
		line, _ := m.LinesOf(buffer)
		got = append(got, len(m.Memory.Copies(line)))
	}
	// Two L1s and an L2 have x; none has another node's memory, or LDS.
	if want := []int{0, 3, 3, 0, 0}; !slices.Equal(got, want) {
		t.Errorf("unseated before and after, and copies of x, y and z: got %v, want %v", got, want)
	}
}

func TestSequentialMemory(t *testing.T) {
	for _, writer := range []string{"000", "100", "host"} {
		p := litmus.Build(t, "gfx950 pcie y=host", writer+": store(x, 1); store(y, 1) | 010: load(x); a = load(y); b = load(x)")
		if got := search(t, p, machine.Options{Sequential: true}); got != ordered {
			t.Errorf("writer %s: got %s, want %s", writer, got, ordered)
		}
	}
}

func TestLDSIsDoneBeforeItsWaveGoesOn(t *testing.T) {
	p := litmus.Build(t, "gfx1250", "000: wait() | 000: a = 0; b = 0")
	lds := p.Alloc(gpu.Buffer{Name: "lds", LDS: true, Size: 256})
	at := func(op gpu.Op, offset gpu.Addr) gpu.Op {
		op.Path, op.Scope, op.Spans = gpu.LDS, gpu.Wavefront, []gpu.Span{{Addr: lds + offset, Len: 4}}
		return op
	}
	block := &p.Kernels[0].Blocks[0]
	block.LDS = lds
	block.Waves[0].Code = ops{at(store(x), 0), at(store(x), 128)}
	block.Waves[1].Code = ops{at(load(x, 0), 128), at(load(x, 1), 0)}
	expect(t, "LDS", p, ordered)
}

func TestANICTearsAsItsTargetDoes(t *testing.T) {
	for target, want := range map[string]string{"gfx942": weak, "gfx1250": ordered} {
		p := litmus.Build(t, "gfx942 init=1 x=gpu1", "host: nic_write(x[15:17], z[0:2]) | 100: a = load(x[16], system); wait(); b = load(x[15], system)")
		p.GPUs[1].Node = 1
		p.GPUs[1].Arch, _ = gpu.FindArch(target)
		expect(t, target, p, want)
	}
}
