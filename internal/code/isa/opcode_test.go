package isa_test

import (
	"bytes"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// TestRareOpcodes runs what no test kernel compiles to. A body finds its lane in v0, four times that in v9 and a
// resource of the output in s[0:3], and leaves its result in v1.
func TestRareOpcodes(t *testing.T) {
	all := func(x uint32) func(uint32) uint32 { return func(uint32) uint32 { return x } }
	const pairs = "v_mov_b32 v1, v0\nv_add_u32 v2, 100, v0\n"
	swapped := func(distance uint32) func(uint32) uint32 {
		return func(lane uint32) uint32 {
			if lane&distance != 0 {
				return 100 + lane - distance
			}
			return lane
		}
	}
	for _, c := range []struct {
		chip, body string
		want       func(lane uint32) uint32
	}{
		{"gfx1250", "v_mov_b32_dpp v1, v0 dpp8:[1,2,3,4,5,6,7,0]", func(lane uint32) uint32 { return lane&^7 | (lane+1)&7 }},
		{"gfx950", pairs + "v_permlane16_swap_b32 v1, v2", swapped(16)},
		{"gfx950", pairs + "v_permlane32_swap_b32 v1, v2", swapped(32)},
		{"gfx1250", pairs + "v_dual_mov_b32 v2, v1 :: v_dual_mov_b32 v1, v2\nv_lshl_add_u32 v1, v2, 8, v1", func(lane uint32) uint32 { return (100 + lane) + lane<<8 }},
		// 1*3 + 2*4 + 0.5
		{"gfx942", "v_mov_b32 v2, 0x40003c00\nv_mov_b32 v3, 0x44004200\nv_mov_b32 v4, 0.5\nv_dot2_f32_f16 v1, v2, v3, v4", all(0x41380000)},
		{"gfx950", "v_mov_b32 v2, 0x40003f80\nv_mov_b32 v3, 0x40804040\nv_mov_b32 v1, 0.5\nv_dot2c_f32_bf16 v1, v2, v3", all(0x41380000)},
		{"gfx942", "v_mov_b32 v2, 0x0123ffff\nv_sat_pk_u8_i16 v1, v2\nv_and_b32 v1, 0xffff, v1", all(0xff00)},
		{"gfx950", "v_mov_b32 v2, 0xfffff000\nv_ashr_pk_i8_i32 v1, v2, 20, 1\nv_and_b32 v1, 0xffff, v1", all(0x0a80)},
		{"gfx950", "v_mov_b32 v2, 0x1000\nv_ashr_pk_u8_i32 v1, -8, v2, 1\nv_and_b32 v1, 0xffff, v1", all(0xff00)},
		{"gfx942", "buffer_atomic_add v0, v9, s[0:3], 0 offen\nbuffer_atomic_add v0, v9, s[0:3], 0 offen\ns_waitcnt vmcnt(0)\n" +
			"buffer_atomic_swap v1, v9, s[0:3], 0 offen sc0\ns_waitcnt vmcnt(0)", func(lane uint32) uint32 { return 2 * lane }},
	} {
		start, end := "s_load_dwordx2 s[0:1], s[0:1], 0\ns_waitcnt lgkmcnt(0)\n", "\nglobal_store_dword v9, v1, s[0:1]"
		if c.chip == "gfx1250" {
			start, end = "s_load_b64 s[0:1], s[0:1], 0\ns_wait_kmcnt 0\n", "\nglobal_store_b32 v9, v1, s[0:1]"
		}
		kernel, err := load(wrap(c.chip, start+"v_lshlrev_b32 v9, 2, v0\ns_mov_b32 s2, 256\ns_mov_b32 s3, 0x20000\n"+c.body+end), "")
		if err != nil {
			t.Error(err)
			continue
		}
		p := oneGPU(c.chip)
		out := p.Alloc(gpu.Buffer{Name: "out", Size: 256})
		p.Kernels = append(p.Kernels, kernel.Launch(p, isa.Launch{Threads: 64, XCDs: []int{0}, Args: [][]byte{pointer(out)}}))
		var got []byte
		p.Final = func(read func(gpu.Span) []byte, _ []int64) string {
			got = bytes.Clone(read(gpu.Span{Addr: out, Len: 256}))
			return ""
		}
		if result := verify.RunOnce(t.Context(), p); got == nil {
			t.Errorf("%s: %v", c.body, result.Verdict)
			continue
		}
		for lane, x := range view[uint32](got) {
			if want := c.want(uint32(lane)); x != want {
				t.Errorf("%s: lane %d has %#x, want %#x", c.body, lane, x, want)
				break
			}
		}
	}
}
