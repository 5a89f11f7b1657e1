package isa_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/hip"
	"github.com/collsim/collsim/internal/code/hip/hiptest"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// runLaunch runs a kernel whose first argument is a buffer, and returns what that ends with.
func runLaunch(t *testing.T, chip string, kernel *isa.Kernel, l isa.Launch, memory []byte) []uint32 {
	t.Helper()
	p := oneGPU(chip)
	p.GPUs[0].XCDs = 1 + slices.Max(l.XCDs)
	out := p.Alloc(gpu.Buffer{Name: "out", Size: int64(len(memory)), Init: memory})
	l.Args = append([][]byte{pointer(out)}, l.Args...)
	p.Kernels = append(p.Kernels, kernel.Launch(p, l))
	var got []byte
	p.Final = func(read func(gpu.Span) []byte, _ []int64) string {
		got = bytes.Clone(read(gpu.Span{Addr: out, Len: len(memory)}))
		return ""
	}
	if result := verify.RunOnce(t.Context(), p); got == nil {
		t.Fatalf("%v: %+v", result.Verdict, result.Failure)
	}
	return view[uint32](got)
}

func TestGridsAndPreloadedArguments(t *testing.T) {
	if !hiptest.Enabled() {
		t.Skip("no clang is installed")
	}
	block, grid := isa.Shape{5, 7, 3}, isa.Shape{2, 3, 4}
	l := isa.Launch{Threads: block.Size(), XCDs: make([]int, grid.Size()), Block: block, Grid: grid, Args: [][]byte{{9}, {0, 1, 0, 0}}}
	prologue := regexp.MustCompile(`(?s)(\nplaces:).*?s_branch \S+`)
	for _, chip := range chips {
		listing, err := hip.Compile(t.Context(), hip.Request{
			Name: "grid.hip", Source: testdata(t, "kernels/grid.hip"), Dir: "testdata/kernels", Arch: chip, Optimize: 2,
			Flags: []string{"-mllvm", "-amdgpu-kernarg-preload-count=16"},
		})
		if err != nil {
			t.Fatal(err)
		}
		forms := []string{string(listing)}
		width := oneGPU(chip).GPUs[0].Arch.WaveSize
		if width == 64 { // as older compilers write it
			forms = append(forms, prologue.ReplaceAllString(forms[0], "$1\n\ts_trap 2\n\t.fill 63, 4, 0xbf800000"))
		}
		var places, rows []uint32
		for i := range uint32(block.Size() * grid.Size()) {
			thread, group := i%105, i/105
			places = append(places, thread%5|thread/5%7<<8|thread/35<<16, group%2|group/2%3<<8|group/6<<16, thread%uint32(width), 9+256+7*3)
		}
		rows = append(slices.Repeat([]uint32{7 * 3 * 2 * 4 * (1 + 2 + 3)}, 5), 0)
		for _, form := range forms {
			for entry, want := range map[string][]uint32{"places": places, "rows": rows, "cooperative": {24}} {
				kernel, err := load(form, entry)
				if err != nil {
					t.Fatal(err)
				}
				if got := runLaunch(t, chip, kernel, l, make([]byte, 4*len(want))); !slices.Equal(got, want) {
					t.Errorf("%s on %s: got %.60s, want %.60s", entry, chip, fmt.Sprint(got), fmt.Sprint(want))
				}
			}
		}
	}
}

func TestDescriptorChoosesTheFirstScalars(t *testing.T) {
	// After the two pointers: the size of scratch, a preloaded word, z alone, and the workgroup's information.
	const keys = `.amdhsa_user_sgpr_dispatch_ptr 1
.amdhsa_user_sgpr_private_segment_size 1
.amdhsa_user_sgpr_kernarg_preload_length 1
.amdhsa_user_sgpr_kernarg_preload_offset 1
.amdhsa_system_sgpr_workgroup_id_x 0
.amdhsa_system_sgpr_workgroup_id_z 1
.amdhsa_system_sgpr_workgroup_info 1
.end_amdhsa_kernel`
	const body = `s_load_dwordx2 s[8:9], s[2:3], 0
s_load_dword s10, s[0:1], 28
s_waitcnt 0
s_sub_u32 s5, s5, s9
v_mov_b64 v[2:3], s[4:5]
v_mov_b32 v4, s10
v_mov_b32 v5, s7
v_lshrrev_b32 v0, 6, v0
v_lshl_add_u32 v0, s6, 1, v0
v_lshlrev_b32 v0, 4, v0
global_store_dwordx4 v0, v[2:5], s[8:9]`
	kernel, err := load(strings.Replace(wrap("gfx942", body), ".end_amdhsa_kernel", keys, 1), "")
	if err != nil {
		t.Fatal(err)
	}
	got := runLaunch(t, "gfx942", kernel, isa.Launch{Threads: 65, XCDs: []int{0, 0}, Grid: isa.Shape{1, 1, 2}, SharedBytes: 8}, make([]byte, 64))
	if want := slices.Repeat([]uint32{16, 0, 64 + 8, 1<<31 | 2, 16, 0, 64 + 8, 2}, 2); !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestRequiredBlock(t *testing.T) {
	for key, want := range map[string]isa.Shape{"": {}, ".reqd_workgroup_size: [8, 2, 1], ": {8, 2, 1}} {
		kernel, err := load(strings.Replace(wrap("gfx942", ""), ".name: k", key+".name: k", 1), "")
		if err != nil {
			t.Fatal(err)
		}
		if got, fixed := kernel.RequiredBlock(); got != want || fixed != (key != "") {
			t.Errorf("%q: got %v, %v", key, got, fixed)
		}
	}
}

func TestOnlyAKernelHasAPreloadHeader(t *testing.T) {
	const body = `s_trap 2
s_getpc_b64 s[4:5]
s_add_u32 s4, s4, f@rel32@lo+4
s_addc_u32 s5, s5, f@rel32@hi+12
s_swappc_b64 s[30:31], s[4:5]
s_endpgm
.type f,@function
f:
%s
s_setpc_b64 s[30:31]`
	for first, fails := range map[string]bool{"s_nop 0": false, "s_trap 2": true} {
		listing := strings.Replace(wrap("gfx942", fmt.Sprintf(body, first)), ".end_amdhsa_kernel", ".amdhsa_user_sgpr_kernarg_preload_length 2\n.end_amdhsa_kernel", 1)
		if result := runOne(t, "gfx942", listing); (result.Failure != nil) != fails || !fails && result.Verdict != verify.Pass {
			t.Errorf("%s: got %v", first, result.Verdict)
		}
	}
}
