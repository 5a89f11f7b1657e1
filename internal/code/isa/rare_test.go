package isa_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/isa"
)

// Each body starts with 1000 * register + lane in v0 to v127, and leaves its result in v1.
func TestInstructionsOfLibraries(t *testing.T) {
	all := func(x uint32) func(uint32) uint32 { return func(uint32) uint32 { return x } }
	float := func(x float32) func(uint32) uint32 { return all(math.Float32bits(x)) }
	const (
		records = "s_mov_b32 s4, s0\ns_or_b32 s5, s1, 0x1000000\ns_mov_b32 s6, 10\ns_mov_b32 s7, 0x20000\n" // 10, of 256 bytes
		skipped = "s_setvskip 2, %d\nglobal_load_dword v1, v201, s[0:1] offset:512\ns_setvskip 0, 0"
		result  = "\nv_mov_b32 v1, s4"
	)
	inRecords := func(first uint32) func(uint32) uint32 {
		return func(lane uint32) uint32 { return (1000*lane + first) * min(1, 10/(lane+1)) }
	}
	var f registerFile
	for reg := range f {
		for lane := range f[reg] {
			f[reg][lane] = uint32(1000*reg + lane)
		}
	}
	for _, c := range []struct {
		chip, body string
		want       func(lane uint32) uint32
	}{
		{"gfx942", records + "buffer_load_dword v1, v0, s[4:7], 0 idxen offset:12", inRecords(3)},
		{"gfx942", records + "v_mov_b32 v1, 20\nbuffer_load_dword v1, v[0:1], s[4:7], 0 idxen offen", inRecords(5)},
		{"gfx942", records + "s_mov_b32 m0, 64\nbuffer_load_dword v0, s[4:7], 0 idxen lds\ns_waitcnt 0\nds_read_addtid_b32 v1", inRecords(0)},
		{"gfx942", "s_mov_b32 m0, 8\nds_write_addtid_b32 v2 offset:4\nds_read_b32 v1, v201 offset:12", func(lane uint32) uint32 { return 2000 + lane }},
		{"gfx942", fmt.Sprintf(skipped, 0), func(lane uint32) uint32 { return 2000 + lane }},
		{"gfx942", fmt.Sprintf(skipped, 1), func(lane uint32) uint32 { return 1000 + lane }},
		{"gfx942", "s_sendmsg sendmsg(MSG_INTERRUPT)\ns_setreg_imm32_b32 0xdc1, 1\ns_getreg_b32 s4, hwreg(HW_REG_MODE, 20, 4)" + result, all(8)},
		{"gfx942", "s_mov_b32 s4, 1\ns_cmp_eq_u32 0, 0\ns_cmovk_i32 s4, 0xfffe\ns_cmp_eq_u32 0, 1\ns_cmov_b32 s4, 7" + result, all(0xfffffffe)},
		{"gfx942", "s_wqm_b32 s4, 0x2010\ns_quadmask_b32 s4, s4\ns_bitreplicate_b64_b32 s[4:5], s4" + result, all(0xcc)},
		{"gfx942", "s_ff0_i32_b32 s4, 0x17" + result, all(3)},
		{"gfx942", "v_cvt_off_f32_i4 v1, 9", float(-0.4375)},
		{"gfx942", "v_mul_legacy_f32 v1, 0x7f800000, 0", all(0)},
		{"gfx942", "v_lerp_u8 v1, 0x0a0103, 0x140204, 1", all(0x0f0104)},
		{"gfx942", "v_msad_u8 v1, 0x0a09, 0x0300, 1", all(8)},
		{"gfx942", "v_trig_preop_f64 v[2:3], 1.0, 0\nv_cvt_f32_f64 v1, v[2:3]", float(2 / math.Pi)},
		{"gfx942", "v_trig_preop_f64 v[2:3], 1.0, 1\nv_cvt_f32_f64 v1, v[2:3]", float(2/math.Pi - 0x145f306dc9c882p-53)},
		{"gfx942", "v_cvt_pk_u8_f32 v1, 2.5, 1, -1\nv_cvt_pk_u8_f32 v1, -4.0, 2, v1", all(0xff0002ff)},
		{"gfx942", "v_cvt_rpi_i32_f32 v1, -2.5", all(0xfffffffe)},
		// As people type them.
		{"gfx942", "GLOBAL_LOAD_DWORD v1, v[200+1], s[0:1] offset: (1 + 2)*0x100 sc0\ns_waitcnt vmcnt(2-2) & lgkmcnt(0)\n" +
			"v_accvgpr_write a0, v1\nv_accvgpr_read v2, a0\nv_pk_mov_b32 v[0:1], v[2:3], v[2:3] op_sel:[0, 0]", func(lane uint32) uint32 { return 3000 + lane }},
		{"gfx1201", "v_mov_b32 v2, 0x40003c00\nv_mov_b32 v3, 0x44004200\nv_mov_b32 v1, 0\nv_dot2_f16_f16 v1, v2, v3, 1.0", all(0x4a00)},
		{"gfx1201", "v_xor_b32 v2, 1, v0\nv_permlanex16_var_b32 v1, v3, v2", func(lane uint32) uint32 { return 3000 + (lane ^ 17) }},
		{"gfx1201", "v_dot4_f32_fp8_bf8 v1, 0x4038, 0x4442, 0.5", float(1*3 + 2*4 + 0.5)},
		{"gfx1201", "ds_store_b32 v201, v0\nv_mov_b32 v2, 5\nds_cond_sub_u32 v201, v2\nds_load_b32 v1, v201", func(lane uint32) uint32 { return lane - 5*min(1, lane/5) }},
		{"gfx950", "v_mov_b32 v2, 0x44380000\nv_cvt_scalef32_pk_bf16_fp8 v1, v2, 4.0 op_sel:[1,0,0]", all(0x41404080)},
		{"gfx950", "v_mov_b32 v2, 0xf300\nv_cvt_scalef32_pk_f32_fp4 v[2:3], v2, 2.0 op_sel:[1,0,0]\nv_add_f32 v1, v2, v3", float(3 - 12)},
		{"gfx950", "v_mov_b32 v1, 7\nv_cvt_scalef32_pk_fp8_f32 v1, 4.0, -1.0, 2.0 op_sel:[0,0,0,1]", all(0xb0400007)},
		// 2.5 is a tie, and 100 saturates.
		{"gfx950", "v_mov_b32 v1, 7\nv_mov_b32 v2, 0x56404100\nv_cvt_scalef32_pk_fp4_f16 v1, v2, 1.0 op_sel:[0,0,1,1]", all(0x74000007)},
		{"gfx950", "v_cvt_scalef32_pk32_f32_bf6 v[32:63], v[2:7], 2.0\nv_cvt_scalef32_2xpk16_bf6_f32 v[8:13], v[32:47], v[48:63], 2.0\n" +
			"v_and_b32 v1, 0x3f03f, v8", func(lane uint32) uint32 { return (2000+lane)&63 | (2000+lane)>>6<<12 }},
		{"gfx1250", "s_set_vgpr_msb 0x80\nv_mov_b32 v2 /*v514*/, v3\ns_set_vgpr_msb 0x8002\nv_add_nc_u32 v1, v2 /*v514*/, v2\ns_set_vgpr_msb 0x200",
			func(lane uint32) uint32 { return 5000 + 2*lane }},
		{"gfx1201", "v_lshlrev_b32 v2, 8, v0\nglobal_load_tr_b128 v[4:7], v2, s[0:1]\ns_wait_loadcnt 0\nv_and_b32 v1, 0xffff, v5",
			func(lane uint32) uint32 { return (1000*(lane&^7+2) + lane%8/2) * (1 - lane%2) }},
	} {
		got := f.after(t, c.chip, c.body)
		for lane, x := range got[1][:oneGPU(c.chip).GPUs[0].Arch.WaveSize] {
			if want := c.want(uint32(lane)); x != want {
				t.Errorf("%s: lane %d has %#x, want %#x", c.body, lane, x, want)
				break
			}
		}
	}
}

func TestBanksWithoutCommentsAreRefused(t *testing.T) {
	err := runOne(t, "gfx1250", wrap("gfx1250", "s_set_vgpr_msb 0x40\nv_mov_b32 v1, v0")).Refusal
	if err == nil || !strings.Contains(err.Error(), "above v255") {
		t.Errorf("got %v", err)
	}
}

func TestAWaveKnowsWhereItRuns(t *testing.T) {
	const body = `s_getreg_b32 s4, hwreg(HW_REG_XCC_ID, 0, 4)
s_getreg_b32 s5, hwreg(HW_REG_HW_ID)
s_load_dwordx2 s[0:1], s[0:1], 0
v_lshlrev_b32 v0, 3, s2
v_mov_b64 v[2:3], s[4:5]
s_waitcnt 0
global_store_dwordx2 v0, v[2:3], s[0:1]`
	kernel, err := load(wrap("gfx942", body), "")
	if err != nil {
		t.Fatal(err)
	}
	got := runLaunch(t, "gfx942", kernel, isa.Launch{Threads: 1, XCDs: []int{5, 2, 5}}, make([]byte, 24))
	if want := []uint32{5, 0, 2, 0, 5, 1 << 13}; !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}
