package isa_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/hip"
	"github.com/collsim/collsim/internal/code/hip/hiptest"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// callProgram launches a kernel of calls.hip, which must write want.
func callProgram(t *testing.T, module *isa.Module, entry string, n, want uint32) *gpu.Program {
	t.Helper()
	kernel, err := module.Kernel(entry, diag.Pos{File: "test"})
	if err != nil {
		t.Fatal(err)
	}
	p := oneGPU(module.Arch)
	p.Bounded = false
	flag, out := p.Alloc(gpu.Buffer{Name: "flag", Size: 64}), p.Alloc(gpu.Buffer{Name: "out", Size: 4})
	args := [][]byte{pointer(flag), pointer(out), binary.LittleEndian.AppendUint32(nil, n)}
	p.Kernels = append(p.Kernels, kernel.Launch(p, isa.Launch{Threads: 2, XCDs: []int{0}, Args: args, SharedBytes: 16}))
	p.Final = func(read func(gpu.Span) []byte, _ []int64) string {
		if got := binary.LittleEndian.Uint32(read(gpu.Span{Addr: out, Len: 4})); got != want {
			return fmt.Sprint("out is ", got)
		}
		return ""
	}
	return p
}

// prove searches a program, and requires the search that takes every step to agree.
func prove(t *testing.T, p *gpu.Program) verify.Result {
	opts := verify.Options{Mode: verify.Exhaustive, States: 2000, Schedules: 1, Workers: 1}
	reduced := verify.Search(t.Context(), p, opts)
	opts.Machine.Literal, opts.Effort, opts.States = true, verify.Glance, 30_000
	if whole := verify.Search(t.Context(), p, opts); whole.Verdict != reduced.Verdict {
		t.Errorf("reduced %v, unreduced %v: %s", reduced.Verdict, whole.Verdict, whole.Limit)
	}
	return reduced
}

func fib(x uint32) uint32 {
	if x < 2 {
		return x
	}
	return fib(x-1) ^ (fib(x-2) + x)
}

func TestCalls(t *testing.T) {
	if !hiptest.Enabled() {
		t.Skip("no clang is installed")
	}
	for i, chip := range chips {
		t.Run(chip, func(t *testing.T) {
			t.Parallel()
			request := hip.Request{Name: "calls.hip", Source: testdata(t, "kernels/calls.hip"), Dir: "testdata/kernels", Arch: chip, Optimize: 2}
			if i > 0 { // most branches are then far ones
				request.Flags = []string{"-mllvm", "-amdgpu-s-branch-bits=5"}
			}
			listing, err := hip.Compile(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			module, err := isa.Parse("calls.s", listing)
			if err != nil {
				t.Fatal(err)
			}
			checkResults(t, module)
			checkEndings(t, module)
			checkSpins(t, module)
			checkRealCounts(t, module)
		})
	}
}

func checkResults(t *testing.T, module *isa.Module) {
	for entry, want := range map[string]uint32{
		"direct": 46, "recursive": fib(10), "by_lane": 68, "tail_indirect": 11, "pointers": 25, "lds": 13, "other_lds": 14,
		"stack": 55, "cases": 26, "asserts": 1, "prints": 10, "undefined": 1,
	} {
		p := callProgram(t, module, entry, 10, want)
		if err := new(flatMemory).execute(p, inBothWays); err != nil {
			t.Errorf("%s: %v", entry, err)
		}
		early := watchEarlyUses(p)
		if r := verify.RunOnce(t.Context(), p); r.Verdict != verify.Pass || len(*early) > 0 {
			t.Errorf("%s: got %v, early uses %q: %s", entry, r.Verdict, *early, summary(r))
		}
	}
}

func checkEndings(t *testing.T, module *isa.Module) {
	for entry, want := range map[string]string{"asserts": "the assertion `x == 10` is false", "stack": "stack overflow", "undefined": "far::away is not defined"} {
		r := verify.RunOnce(t.Context(), callProgram(t, module, entry, 500, 0))
		if !strings.Contains(summary(r), want) || (r.Refusal != nil) != (entry == "undefined") {
			t.Errorf("%s: got %v, want %q: %s", entry, r.Verdict, want, summary(r))
		}
	}
	code := callProgram(t, module, "asserts", 0, 0).Kernels[0].Blocks[0].Waves[0].Code
	var op gpu.Op
	for wave := gpu.Start(code, nil); op.Kind != gpu.Fail; {
		if wave.Next(&op); op.Kind == gpu.End {
			t.Fatal("the assertion holds")
		}
	}
	lines := strings.Split(string(testdata(t, "kernels/calls.hip")), "\n")
	marked := func(mark string) string {
		return fmt.Sprint("calls.hip:", 1+slices.IndexFunc(lines, func(l string) bool { return strings.HasSuffix(l, mark) }))
	}
	if s := gpu.SourceOf(code, &op); s.Pos != marked("// asserts") || s.Function != "insist" ||
		!slices.Equal(s.Callers, []gpu.Caller{{Function: "asserts", Pos: marked("// calls")}}) {
		t.Errorf("the assertion is at %+v", s)
	}
}

func checkSpins(t *testing.T, module *isa.Module) {
	for entry := range strings.FieldsSeq("in_callee poll_in_callee by_value by_reference in_struct struct_by_table spin_by_table in_scratch asked_later") {
		p := callProgram(t, module, entry, 0, 2)
		if r := prove(t, p); r.Verdict != verify.Hang || !strings.Contains(summary(r), "turns") {
			t.Errorf("%s: got %v, want a hang that names its limit: %s", entry, r.Verdict, summary(r))
		}
		p.Assume.Timeouts = gpu.TimeoutsExpire
		if r := prove(t, p); r.Verdict != verify.Pass || !r.Exhaustive {
			t.Errorf("%s: got %v if it expires, want a proof: %s", entry, r.Verdict, summary(r))
		}
	}
}

func checkRealCounts(t *testing.T, module *isa.Module) {
	for i, entry := range strings.Fields("passed_by_table pointed_to returned returned_by_table passed works_in_callee bumped sums_on_stack") {
		p := callProgram(t, module, entry, 300, 300)
		if i < 2 {
			p.Assume.Timeouts = gpu.TimeoutsExpire
		}
		if r := verify.Search(t.Context(), p, verify.Options{Mode: verify.Sample, Schedules: 1}); r.Verdict != verify.Pass && (i >= 2 || r.Refusal == nil) {
			t.Errorf("%s: got %v, though its count is real: %s", entry, r.Verdict, summary(r))
		}
	}
}

// library is a listing whose kernel calls function number *out, which stores its number. It lacks the functions' text.
func library(functions int) (listing string, text func(name string) string) {
	var declared, table strings.Builder
	for i := range functions {
		fmt.Fprintf(&declared, ".type f%d,@function\n", i)
		fmt.Fprintf(&table, ".quad f%d\n", i)
	}
	listing = strings.Replace(wrap("gfx942", `s_load_dwordx2 s[4:5], s[0:1], 0
		s_waitcnt lgkmcnt(0)
		s_load_dword s6, s[4:5], 0
		s_getpc_b64 s[8:9]
		s_add_u32 s8, s8, table@rel32@lo+4
		s_addc_u32 s9, s9, table@rel32@hi+12
		s_waitcnt lgkmcnt(0)
		s_lshl_b32 s6, s6, 3
		s_load_dwordx2 s[8:9], s[8:9], s6
		s_waitcnt lgkmcnt(0)
		s_swappc_b64 s[30:31], s[8:9]`), ".long 7\n", table.String()+".size table, 0\n", 1)
	return declared.String() + listing, func(name string) string {
		return fmt.Sprintf(".text\n%s:\ns_call_b64 s[10:11], .Lset\nglobal_store_dword v0, v1, s[4:5] offset:4\ns_setpc_b64 s[30:31]\n"+
			".Lset:\nv_mov_b32 v1, %s\ns_setpc_b64 s[10:11]\n", name, name[1:])
	}
}

// callNumber runs that kernel up to its store, and returns what the machine sees there.
func callNumber(k *isa.Kernel, n byte) (op gpu.Op, state string) {
	p := oneGPU("gfx942")
	out := p.Alloc(gpu.Buffer{Name: "out", Size: 8})
	wave := gpu.Start(k.Launch(p, isa.Launch{Threads: 1, XCDs: []int{0}, Args: [][]byte{pointer(out)}}).Blocks[0].Waves[0].Code, nil)
	for wave.Next(&op); op.Kind == gpu.Load || op.Kind == gpu.Wait; wave.Next(&op) {
		if op.Kind == gpu.Load {
			wave.Deliver(op.Tag, []byte{n, 0, 0, 0})
		}
	}
	return op, wave.State()
}

func TestFunctionsAreReadWhenCalledInAnyOrder(t *testing.T) {
	listing, text := library(1000)
	var seen [2][8]string
	for order := range seen {
		module, err := isa.Parse("k.s", []byte(listing))
		if err != nil {
			t.Fatal(err)
		}
		asked := make(chan string, 1000)
		module.More = func(name string) ([]byte, error) { asked <- name; return []byte(text(name)), nil }
		k, err := module.Kernel("", diag.Pos{})
		if err != nil {
			t.Fatal(err)
		}
		var waves sync.WaitGroup
		for i := range 8 {
			n := i ^ (7 * order)
			waves.Go(func() { callNumber(k, byte(n)) })
			op, state := callNumber(k, byte(n))
			if seen[order][n] = fmt.Sprint(op.Site, op.Chain, state); op.Kind != gpu.Store || op.Data[0] != byte(n) {
				t.Errorf("function %d gives %+v", n, op)
			}
		}
		if waves.Wait(); len(asked) != 8 {
			t.Errorf("%d functions were asked for, and 8 called", len(asked))
		}
	}
	if seen[0] != seen[1] {
		t.Error("sites, chains or states depend on the order of decoding")
	}
}

func BenchmarkLoadLibrary(b *testing.B) {
	listing, text := library(1000)
	all := []byte(listing)
	for i := range 1000 {
		all = append(append(all, text(fmt.Sprint("f", i))...), strings.Repeat("\t.loc\t1 20 3 ; a.h:20:3 @[ b.hip:7:1 ]\n\tv_add_u32_e32 v1, v2, v3\n", 4000)...)
	}
	for b.Loop() {
		if _, err := load(string(all), ""); err != nil {
			b.Fatal(err)
		}
	}
}
