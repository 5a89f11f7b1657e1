package isa_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// runBody runs instructions, parted by "|", on two lanes. They find a buffer of the words 10, 11 and so on in s[0:1]
// and v[2:3], the arguments in s[4:5], LDS in v[4:5], and four times their lane in v9.
func runBody(t *testing.T, chip, body string) (words []uint32, early []string) {
	t.Helper()
	start := "s_mov_b64 s[4:5], s[0:1]|s_load_dwordx2 s[0:1], s[0:1], 0|s_waitcnt lgkmcnt(0)|v_lshlrev_b32 v9, 2, v0|" +
		"v_or_b32 v2, s0, v9|v_mov_b32 v3, s1|s_mov_b64 s[6:7], src_shared_base|v_mov_b32 v4, v9|v_mov_b32 v5, s7|"
	kernel, err := load(wrap(chip, strings.ReplaceAll(start+body, "|", "\n")), "")
	if err != nil {
		t.Fatal(err)
	}
	p, first := oneGPU(chip), make([]byte, 32)
	for i := range 8 {
		first[4*i] = byte(10 + i)
	}
	out := p.Alloc(gpu.Buffer{Name: "out", Size: 32, Init: first, Racy: true})
	p.Kernels = append(p.Kernels, kernel.Launch(p, isa.Launch{Threads: 2, XCDs: []int{0}, Args: [][]byte{pointer(out)}}))
	if err := new(flatMemory).execute(p, inBothWays); err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	p.Final = func(read func(gpu.Span) []byte, _ []int64) string {
		words = view[uint32](bytes.Clone(read(gpu.Span{Addr: out, Len: 32})))
		return ""
	}
	uses := watchEarlyUses(p)
	if result := verify.RunOnce(t.Context(), p); words == nil {
		t.Fatalf("%s: %v", body, result.Verdict)
	}
	return words, *uses
}

func TestEarlyUses(t *testing.T) {
	const (
		global, other, use = "global_load_dword v1, v9, s[0:1]|", "global_load_dword v6, v9, s[0:1]|", "v_mov_b32 v8, v1"
		lds, otherLDS      = "ds_read_b32 v1, v9|", "ds_read_b32 v6, v9|"
		flatLDS, flat      = "flat_store_dword v[4:5], v9|", "flat_load_dword v6, v[2:3]|"
	)
	for _, c := range []struct {
		chip, body string
		early      int
	}{
		{"gfx942", global + use + "|" + use, 1},
		{"gfx942", global + other + "v_add_u32 v8, v1, v6", 2},
		{"gfx942", global + "v_mov_b32 v1, 0", 1},
		{"gfx942", global + "s_waitcnt lgkmcnt(0)|" + use, 1},
		{"gfx942", global + other + "s_waitcnt vmcnt(1)|" + use, 0},
		{"gfx942", other + global + "s_waitcnt vmcnt(1)|" + use, 1},
		// Loads on one counter return in order, and others do not.
		{"gfx942", global + global, 0},
		{"gfx942", global + lds, 1},
		{"gfx942", "s_load_dword s8, s[0:1], 0|s_load_dword s8, s[0:1], 4", 1},
		{"gfx942", "s_mov_b64 exec, 1|" + global + "s_mov_b64 exec, 2|" + use, 0},
		{"gfx942", "s_mov_b64 exec, 1|" + global + "s_mov_b64 exec, 2|v_readlane_b32 s8, v1, 0", 1},
		{"gfx1250", "global_load_d16_hi_b16 v1, v9, s[0:1]|v_mov_b16 v8.l, v1.l", 0},
		{"gfx1250", "global_load_d16_hi_b16 v1, v9, s[0:1]|v_mov_b16 v8.l, v1.h", 1},
		// What needs no machine waits all the same.
		{"gfx942", "s_load_dword s8, s[4:5], 0|s_mov_b32 s9, s8", 1},
		{"gfx942", "s_load_dword s8, s[4:5], 0|" + lds + "s_waitcnt lgkmcnt(1)|s_mov_b32 s9, s8", 1},
		{"gfx942", "scratch_load_dword v1, off, off|" + use, 1},
		{"gfx942", "scratch_load_dword v1, off, off|s_waitcnt vmcnt(0)|" + use, 0},
		{"gfx942", "ds_bpermute_b32 v1, v9, v9|" + use, 1},
		{"gfx942", "ds_bpermute_b32 v1, v9, v9|" + otherLDS + "s_waitcnt lgkmcnt(1)|" + use, 0},
		{"gfx942", lds + "s_load_dword s8, s[0:1], 0|s_waitcnt lgkmcnt(1)|" + use, 1},
		// A flat access is done on the counter of the memory that it reaches.
		{"gfx942", "flat_load_dword v1, v[2:3]|s_waitcnt lgkmcnt(0)|" + use, 1},
		{"gfx942", "flat_load_dword v1, v[2:3]|s_waitcnt vmcnt(0)|" + use, 0},
		{"gfx942", "flat_load_dword v1, v[4:5]|s_waitcnt vmcnt(0)|" + use, 1},
		{"gfx942", "flat_load_dword v1, v[4:5]|s_waitcnt lgkmcnt(0)|" + use, 0},
		// It holds its place on both counters on gfx12, and on neither on gfx9.
		{"gfx942", global + flatLDS + "s_waitcnt vmcnt(1)|" + use, 1},
		{"gfx942", global + flat + "s_waitcnt vmcnt(1)|" + use, 1},
		{"gfx942", lds + flat + "s_waitcnt lgkmcnt(1)|" + use, 1},
		{"gfx942", flatLDS + global + other + "s_waitcnt vmcnt(1)|" + use, 0},
		{"gfx1201", global + flat + "s_wait_loadcnt 1|" + use, 0},
		{"gfx1201", global + "flat_load_b32 v6, v[4:5]|s_wait_loadcnt 1|" + use, 0},
		{"gfx1201", lds + flat + "s_wait_dscnt 1|" + use, 0},
		{"gfx1201", lds + flat + "s_wait_dscnt 2|" + use, 1},
	} {
		if _, early := runBody(t, c.chip, c.body); len(early) != c.early {
			t.Errorf("%s on %s: got %q, want %d early uses", c.body, c.chip, early, c.early)
		}
	}
}

func TestWhatAccessesLeaveInMemory(t *testing.T) {
	const (
		wait     = "|s_waitcnt vmcnt(0) lgkmcnt(0)|"
		put      = wait + "global_store_dword v9, v1, s[0:1]"
		putS8    = wait + "v_mov_b32 v1, s8" + put
		store    = "s_mov_b32 s9, 7|s_store_dword s9, s[0:1], 4"
		resource = "s_mov_b32 s2, 12|s_mov_b32 s3, "
		fromLDS  = wait + "ds_read_b32 v1, v9 offset:16" + put
		dirtyLDS = "v_mov_b32 v1, -1|ds_write_b32 v9, v1 offset:16|s_mov_b32 m0, 8" + wait
		change   = "s_load_dword s8, s[0:1], 0" + wait + "v_mov_b32 v1, 5" + put + wait
	)
	for _, c := range []struct {
		chip, body string
		want       [2]uint32
	}{
		{"gfx942", "global_load_dword v6, v9, s[0:1]|v_add_u32 v1, 1, v6" + put, [2]uint32{1, 1}},
		{"gfx942", "scratch_load_dword v1, off, off|global_load_dword v1, v9, s[0:1] offset:8" + put, [2]uint32{12, 13}},

		{"gfx942", store, [2]uint32{10, 11}},
		{"gfx942", store + " glc", [2]uint32{10, 7}},
		{"gfx942", store + "|s_dcache_wb", [2]uint32{10, 7}},
		{"gfx942", store + "|s_load_dwordx2 s[10:11], s[0:1], 0" + wait + "s_add_u32 s8, s10, s11" + putS8, [2]uint32{17, 17}},
		{"gfx942", "s_mov_b32 s8, 99|s_atomic_inc s8, s[0:1], 4", [2]uint32{10, 12}},
		{"gfx942", "s_mov_b32 s8, 1|s_atomic_add s8, s[0:1], 8 glc" + putS8, [2]uint32{12, 12}},
		{"gfx942", "s_mov_b32 s8, 3|s_mov_b32 s9, 11|s_atomic_cmpswap s[8:9], s[0:1], 4", [2]uint32{10, 3}},
		{"gfx942", change + "s_load_dword s8, s[0:1], 0" + putS8, [2]uint32{10, 10}},
		{"gfx942", change + "s_load_dword s8, s[0:1], 0 glc" + putS8, [2]uint32{5, 5}},
		{"gfx942", change + "s_dcache_inv|s_load_dword s8, s[0:1], 0" + putS8, [2]uint32{5, 5}},
		{"gfx1201", change + "s_load_b32 s8, s[0:1], 0 scope:SCOPE_DEV" + putS8, [2]uint32{5, 5}},
		{"gfx942", resource + "0x20000|s_buffer_load_dword s8, s[0:3], 8" + putS8, [2]uint32{12, 12}},
		{"gfx942", resource + "0x20000|s_buffer_load_dword s8, s[0:3], 12" + putS8, [2]uint32{0, 0}},

		{"gfx942", resource + "0x20000|buffer_load_dword v1, v9, s[0:3], 0 offen offset:8" + put, [2]uint32{12, 0}},
		{"gfx942", resource + "0|buffer_load_dword v1, v9, s[0:3], 0 offen" + put, [2]uint32{0, 0}},
		{"gfx942", resource + "0|buffer_store_dword v9, v9, s[0:3], 0 offen", [2]uint32{10, 11}},
		{"gfx1201", resource + "0x31027000|buffer_load_b32 v1, v9, s[0:3], null offen offset:8" + put, [2]uint32{12, 0}},
		{"gfx1201", resource + "0x21027000|buffer_load_b32 v1, v9, s[0:3], null offen offset:8" + put, [2]uint32{12, 13}},
		{"gfx1201", resource + "0x20000|buffer_load_b32 v1, v9, s[0:3], null offen" + put, [2]uint32{0, 0}},

		{"gfx942", dirtyLDS + "global_load_lds_dword v9, s[0:1] offset:8" + fromLDS, [2]uint32{12, 13}},
		{"gfx942", dirtyLDS + "global_load_lds_ubyte v[2:3], off offset:8" + fromLDS, [2]uint32{12, 13}},
		{"gfx950", dirtyLDS + "s_mov_b32 m0, 0|global_load_lds_dwordx4 v9, s[0:1]" + fromLDS, [2]uint32{11, 12}},
		{"gfx942", dirtyLDS + resource + "0x20000|buffer_load_dword v9, s[0:3], 0 offen offset:8 lds" + fromLDS, [2]uint32{12, 0}},
	} {
		if words, _ := runBody(t, c.chip, c.body); [2]uint32(words) != c.want {
			t.Errorf("%s on %s: got %d, want %d", c.body, c.chip, words[:2], c.want)
		}
	}
}

func TestABarrierIsSplitOnlyRoundWhatTheMachineSees(t *testing.T) {
	for between, want := range map[string][]string{
		"v_mov_b32 v1, 0":     {"barrier"},
		"ds_store_b32 v1, v1": {"arrive", "split"},
		".L1:":                {"arrive", "split"},
	} {
		kernel, err := load(wrap("gfx1201", "s_cbranch_scc1 .L1\ns_barrier_signal -1\n"+between+"\ns_barrier_wait -1\n"+pick(between == ".L1:", "", ".L1:")), "")
		if err != nil {
			t.Fatal(err)
		}
		w := gpu.Start(kernel.Launch(oneGPU("gfx1201"), isa.Launch{Threads: 1, XCDs: []int{0}, Args: [][]byte{pointer(0)}}).Blocks[0].Waves[0].Code, nil)
		var got []string
		var op gpu.Op
		for w.Next(&op); op.Kind != gpu.End; w.Next(&op) {
			if name := map[gpu.OpKind]string{gpu.Arrive: "arrive", gpu.Barrier: pick(op.Split, "split", "barrier")}[op.Kind]; name != "" {
				got = append(got, name)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("round %q: got %q, want %q", between, got, want)
		}
	}
}

func TestReportsCiteTheUsersInnermostLine(t *testing.T) {
	for frames, want := range map[string]string{
		"./ring.h:7:3 @[ ./all.h:20:1 @[ k.hip:3:5 ] ]":                               "ring.h:7",
		"../collsim/hip/hip_runtime.h:90:3 @[ ./all.h:20:1 @[ k.hip:3:5 ] ]":          "all.h:20",
		"/opt/rocm/include/hip/amd_detail/amd_hip_atomic.h:9:1 @[ k.hip:3:5 ]":        "k.hip:3",
		"/opt/rocm/lib/llvm/lib/clang/20/include/__clang_hip_math.h:9:1 @[ k.h:4:5 ]": "k.h:4",
		"./ring.h:0:3 @[ k.hip:3:5 ]":                                                 "k.hip:3",
	} {
		kernel, err := load(wrap("gfx942", ".loc 1 1 1 ; "+frames), "")
		if err != nil {
			t.Fatal(err)
		}
		if got := kernel.Listing()[0].Pos; got != want {
			t.Errorf("%s: got %s, want %s", frames, got, want)
		}
	}
}

func TestOccupancyIsTheCompilers(t *testing.T) {
	comment := regexp.MustCompile(`(?s)\.amdhsa_kernel (\w+).*?; Occupancy: (\d+)`)
	for _, chip := range chips {
		listing, seen := string(compile(t, "occupancy.hip", chip, 2)), map[int]bool{}
		for _, m := range comment.FindAllStringSubmatch(listing, -1) {
			kernel, err := load(listing, m[1])
			if err != nil {
				t.Fatal(err)
			}
			want, _ := strconv.Atoi(m[2])
			if got := kernel.Launch(oneGPU(chip), isa.Launch{Threads: 64, XCDs: []int{0}}).WavesPerCU; got != 4*want {
				t.Errorf("%s on %s: got %d waves on a CU, want %d", m[1], chip, got, 4*want)
			}
			seen[want] = true
		}
		if len(seen) < 5 {
			t.Errorf("%s: only the occupancies %v were tried", chip, seen)
		}
	}
}

// A third workgroup of 40 KiB fits in a WGP's 128 KiB, but not in either half.
func TestCUModeHalvesAWGP(t *testing.T) {
	for mode, want := range []int{2, 64} {
		listing := strings.Replace(wrap("gfx1201", ""), ".end_amdhsa_kernel", fmt.Sprintf(".amdhsa_workgroup_processor_mode %d\n.end_amdhsa_kernel", mode), 1)
		kernel, err := load(listing, "")
		if err != nil {
			t.Fatal(err)
		}
		l := isa.Launch{Threads: 32, XCDs: []int{0}, Args: [][]byte{pointer(0)}, SharedBytes: 40 << 10}
		if got := kernel.Launch(oneGPU("gfx1201"), l).WavesPerCU; got != want {
			t.Errorf("mode %d: got %d waves, want %d", mode, got, want)
		}
	}
}
