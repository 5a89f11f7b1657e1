package proof

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Litmus programs are written in instructions, since kernel text cannot say flag polls, partial waits or shared queues.
// Each line is a heading, a colon, and statements between semicolons. The first has the machine and its buffers:
//
//	gfx942 pcie ack=posted: x gpu0 coarse; y host uc
//
// There are two GPUs of two XCDs, unless xcds=1. With "final", what the buffers hold at the end is part of the outcome.
// Each further line is a wave, in a new kernel ("gpu0"), "workgroup" or "host" thread, or beside the last ("wave"):
//
//	gpu1 stream=1 xcd=1: store x 1 system; wait; a = load y agent nt
//
// x is a buffer's first word, x.1 its second, x.01 both and x.line its whole line. Two words read as decimal digits.
// A kernel with rejects=x fails if x is not 0 at its end, and one with needs=x if it is.

// An instruction is an op, or else a branch on the last value loaded.
type instruction struct {
	gpu.Op
	register int // that takes the result, plus one
	jumps    func(loaded byte) bool
	to       int
}

// listing is a gpu.Code. Its state is the next instruction, the last value tested, and the observed registers.
type listing struct {
	code      []instruction
	registers []int
}

func (l *listing) Next(state string) (gpu.Op, string) {
	s := make([]byte, 2+len(l.registers))
	copy(s, state)
	for int(s[0]) < len(l.code) {
		in := l.code[s[0]]
		in.Site = int(s[0])
		if s[0]++; in.jumps == nil {
			return in.Op, string(s)
		}
		if in.jumps(s[1]) {
			s[0] = byte(in.to)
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
	s, in := []byte(state), &l.code[tag]
	if in.register > 0 {
		s[1+in.register] |= valueOf(data) // so that it tells of every turn of a loop
	}
	if in.Polls {
		s[1] = valueOf(data)
	}
	return string(s)
}

func (*listing) Source(site int) gpu.Source { return gpu.Source{Pos: fmt.Sprint("instruction ", site)} }

func valueOf(data []byte) byte {
	if len(data) > 4 {
		return data[0] + 10*data[4]
	}
	return data[0]
}

// words is a heading or a statement.
type words []string

func (w words) has(word string) bool { return slices.Contains(w, word) }

func (w words) setting(key string) string {
	for _, word := range w {
		if value, ok := strings.CutPrefix(word, key+"="); ok {
			return value
		}
	}
	return ""
}

func number(s string) int {
	n, err := strconv.Atoi(s)
	if err != nil && s != "" {
		panic(err)
	}
	return n
}

// named returns the value with a spelling, or the first if there is no spelling.
func named[T interface {
	~uint8
	Names() []string
}](name string) (v T) {
	i := slices.Index(v.Names(), name)
	if i < 0 && name != "" {
		panic("unknown word " + name)
	}
	return T(max(i, 0))
}

// A parser panics at what it cannot read.
type parser struct {
	gpu.Program
	final bool
}

func parse(text string) *parser {
	p := new(parser)
	for i, line := range strings.Split(strings.TrimSpace(text), "\n") {
		heading, rest, _ := strings.Cut(line, ":")
		var statements []words
		for s := range strings.SplitSeq(rest, ";") {
			if w := strings.Fields(s); len(w) > 0 {
				statements = append(statements, w)
			}
		}
		if i == 0 {
			p.machine(strings.Fields(heading), statements)
		} else {
			p.place(strings.Fields(heading), p.listing(statements))
		}
	}
	return p
}

func (p *parser) machine(w words, buffers []words) {
	arch, ok := gpu.FindArch(w[0])
	if !ok {
		panic("unknown chip " + w[0])
	}
	d := gpu.Device{Arch: arch, XCDs: 2}
	if w.has("xcds=1") {
		d.XCDs = 1
	}
	if p.GPUs, p.final = []gpu.Device{d, d}, w.has("final"); w.has("pcie") {
		p.GPUs[1].Hive = 1
	}
	p.Assume = gpu.Assumptions{
		StoreAck: named[gpu.StoreAck](w.setting("ack")), Tear: named[gpu.Tear](w.setting("tear")),
		WritebackCovers: named[gpu.Covers](w.setting("covers")), HDPOrder: named[gpu.HDPOrder](w.setting("hdp")),
		KernelBoundary: named[gpu.Boundary](w.setting("boundary")), Caches: named[gpu.Warmth](w.setting("caches")),
		CacheOrder: named[gpu.CacheOrder](w.setting("order")),
	}
	for _, b := range buffers {
		home := gpu.Place{Host: true}
		if b[1] != "host" {
			home = gpu.Place{Index: gpuOf(b[1])}
		}
		p.Alloc(gpu.Buffer{Name: b[0], Home: home, Kind: named[gpu.Kind](b[2]), Size: 128})
	}
}

func gpuOf(name string) int { return map[string][]int{"gpu0": {0}, "gpu1": {1}}[name][0] }

func (p *parser) place(w words, code gpu.Code) {
	block := gpu.Block{XCD: number(w.setting("xcd")), Waves: []gpu.Wave{{Code: code}}}
	switch w[0] {
	case "host":
		p.Threads = append(p.Threads, gpu.Thread{Name: "host", Code: code})
	case "wave":
		blocks := p.Kernels[len(p.Kernels)-1].Blocks
		last := &blocks[len(blocks)-1]
		last.Waves = append(last.Waves, gpu.Wave{Code: code, Group: number(w.setting("group"))})
	case "workgroup":
		k := &p.Kernels[len(p.Kernels)-1]
		k.Blocks = append(k.Blocks, block)
	default:
		k := gpu.Kernel{GPU: gpuOf(w[0]), Stream: number(w.setting("stream")), Blocks: []gpu.Block{block}}
		for _, key := range []string{"rejects", "needs"} {
			if name := w.setting(key); name != "" {
				k.Output, k.Check = p.span(name), func(out []byte) string {
					return map[bool]string{true: "wrong output"}[(out[0] == 0) == (key == "needs")]
				}
			}
		}
		p.Kernels = append(p.Kernels, k)
	}
}

func (p *parser) span(name string) gpu.Span {
	name, part, _ := strings.Cut(name, ".")
	b := slices.IndexFunc(p.Buffers, func(b gpu.Buffer) bool { return b.Name == name })
	s, ok := map[string]gpu.Span{"": {Len: 4}, "1": {Addr: 4, Len: 4}, "01": {Len: 8}, "line": {Len: 128}}[part]
	if b < 0 || !ok {
		panic("unknown place " + name)
	}
	s.Addr += p.Address(b)
	return s
}

func (p *parser) listing(statements []words) *listing {
	l, skip, guard := new(listing), -1, -1
	for _, w := range append(statements, words{"wait"}) {
		if w[0] == "else" {
			l.code = append(l.code, instruction{jumps: func(byte) bool { return true }})
			l.code[guard].to, skip, w = len(l.code), len(l.code)-1, w[1:]
		}
		first, register := len(l.code), 0
		if len(w) > 2 && w[1] == "=" {
			l.registers, p.Observe = append(l.registers, len(p.Observe)), append(p.Observe, w[0])
			w, register = w[2:], len(l.registers)
		}
		l.code = append(l.code, p.statement(w, first)...)
		if l.code[first].register = register; skip >= 0 {
			l.code[skip].to, skip = len(l.code), -1
		}
		if w[0] == "if" || w[0] == "unless" {
			skip, guard = len(l.code)-1, len(l.code)-1
		}
	}
	l.code = append(l.code, instruction{Op: gpu.Op{Kind: gpu.Wait, Scalars: true}}) // the one above may be skipped
	return l
}

// statement returns the instructions of one that begins at an index.
func (p *parser) statement(w words, at int) []instruction {
	op := gpu.Op{Tag: at, NT: w.has("nt"), Relaxed: w.has("relaxed"), Split: w.has("split"), Unit: number(w.setting("queue"))}
	for s, name := range op.Scope.Names() {
		if w.has(name) {
			op.Scope = gpu.Scope(s)
		}
	}
	if w.has("scalar") {
		op.Path = gpu.Scalar
	}
	access := func(kind gpu.OpKind, value string) {
		op.Kind, op.Spans = kind, []gpu.Span{p.span(w[1])}
		op.Data = make([]byte, op.Spans[0].Len)
		for i := 0; i < len(op.Data); i += 4 {
			op.Data[i] = byte(number(value))
		}
	}
	wait := instruction{Op: gpu.Op{Kind: gpu.Wait, Scalars: true}}
	switch w[0] {
	case "load":
		access(gpu.Load, "")
	case "store":
		access(gpu.Store, w[2])
	case "add":
		access(gpu.Atomic, w[2])
		op.Returns = true
	case "poll": // a built-in poll, whose flag is the first byte
		access(gpu.Load, w[2])
		op.Flags = make([]bool, len(op.Data))
		op.Flags[0] = true
		return []instruction{{Op: op}, wait}
	case "spin", "redo", "if", "unless":
		access(gpu.Load, "")
		return branchOn(w, op)
	case "wait": // for all but the newest so many
		if len(w) > 1 {
			wait.Loads, wait.Stores = uint8(number(w[1])), uint8(number(w[1]))
		}
		return []instruction{wait}
	case "hdp_flush":
		op.Kind, op.Unit = gpu.HDPFlush, gpuOf(w[1])
	case "sdma_add":
		access(gpu.SDMAAdd, w[2])
	case "sdma_copy":
		op.Kind, op.Spans = gpu.SDMACopy, []gpu.Span{p.span(w[1]), p.span(w[2])}
	case "nic_write":
		op.Kind, op.Spans = gpu.NICWrite, []gpu.Span{p.span(w[1]), p.span(w[2])}
	case "nic_read":
		op.Kind, op.Spans = gpu.NICRead, []gpu.Span{p.span(w[1])}
	default:
		var ok bool
		if op.Kind, ok = map[string]gpu.OpKind{
			"barrier": gpu.Barrier, "writeback": gpu.Writeback, "invalidate": gpu.Invalidate, "fail": gpu.Fail,
			"arrive": gpu.Arrive, "sdma_quiet": gpu.SDMAQuiet, "nic_wait": gpu.NICWait,
		}[w[0]]; !ok {
			panic("unknown statement " + w[0])
		}
	}
	return []instruction{{Op: op}}
}

// branchOn loads a value and asks if it has reached a number. Until it has, "spin" loads again and "redo" starts the wave
// again. "if" and "unless" guard the next statement, which an "else" may follow.
// With "acquire", each load is followed by an invalidate.
func branchOn(w words, load gpu.Op) []instruction {
	load.Polls = true
	code := []instruction{{Op: load}, {Op: gpu.Op{Kind: gpu.Use, Tag: load.Tag}}}
	if w[0] == "redo" || load.Path == gpu.Scalar {
		code[1].Op = gpu.Op{Kind: gpu.Wait, Scalars: true}
	}
	if w.has("acquire") {
		code = append(code, instruction{Op: gpu.Op{Kind: gpu.Invalidate, Scope: gpu.System}})
	}
	want := byte(number(w[2]))
	branch := instruction{jumps: func(loaded byte) bool { return (loaded < want) != (w[0] == "unless") }}
	if w[0] == "spin" {
		branch.to = load.Tag
	}
	return append(code, branch)
}
