package isa_test

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/hip"
	"github.com/collsim/collsim/internal/code/hip/hiptest"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// TestModeFollowsTheDescriptorAndTheCode packs the wave at a barrier between the change of mode and its use.
func TestModeFollowsTheDescriptorAndTheCode(t *testing.T) {
	const keeps, sum, get = ".amdhsa_float_denorm_mode_32 3\n", "v_add_f32 v1, 1, 2", "s_getreg_b32 s4, hwreg(HW_REG_MODE)\nv_mov_b32 v1, s4"
	for _, c := range []struct {
		chip, descriptor, change, use string
		want                          uint32
		stops                         bool
	}{
		{chip: "gfx942", descriptor: keeps, use: sum, want: 3},
		{chip: "gfx942", use: sum, want: 0},
		{chip: "gfx942", change: "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3", use: sum, want: 3},
		{chip: "gfx1250", descriptor: keeps, change: "s_denorm_mode 12", use: sum, want: 0},
		{chip: "gfx942", descriptor: keeps + ".amdhsa_fp16_overflow 1\n.amdhsa_float_round_mode_16_64 2\n", use: get, want: 0x8003f8},
		{chip: "gfx942", descriptor: ".amdhsa_ieee_mode 0\n", change: "s_setreg_imm32_b32 0xdc1, 1", use: get, want: 0x8001c0},
		{chip: "gfx1250", change: "s_round_mode 0x6", use: "s_getreg_b32 s4, hwreg(HW_REG_WAVE_MODE, 2, 6)\nv_mov_b32 v1, s4", want: 0x31},
		{chip: "gfx942", change: "s_mov_b32 s4, 0xff\ns_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s4", use: get, want: 0x3c3},
		{chip: "gfx942", change: "s_mov_b32 s4, 1\ns_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s4", use: get, stops: true},
	} {
		barrier, store := "\ns_barrier\n", "\nglobal_store_dword v[2:3], v1, off"
		if c.chip == "gfx1250" {
			barrier, store = "\ns_barrier_signal -1\ns_barrier_wait -1\n", "\nglobal_store_b32 v[2:3], v1, off"
		}
		listing := wrap(c.chip, c.change+barrier+c.use+store)
		kernel, err := load(strings.Replace(listing, ".end_amdhsa_kernel", c.descriptor+".end_amdhsa_kernel", 1), "")
		if err != nil {
			t.Fatal(err)
		}
		code := kernel.Launch(oneGPU(c.chip), isa.Launch{Threads: 1, XCDs: []int{0}, Args: [][]byte{pointer(0)}}).Blocks[0].Waves[0].Code
		op, state := code.Next("")
		for op.Kind == gpu.Barrier || op.Kind == gpu.Arrive {
			op, state = code.Next(state)
		}
		if c.stops != (op.Kind == gpu.Diverge) || !c.stops && binary.LittleEndian.Uint32(op.Data) != c.want {
			t.Errorf("%+v: got %v of %x", c, op.Kind, op.Data)
		}
	}
}

// Flushed code has other instructions, and changes the mode around each division. No result of these is a denormal.
func TestFlushedKernelsMatchGo(t *testing.T) {
	if !hiptest.Enabled() {
		t.Skip("no clang is installed")
	}
	for _, chip := range chips {
		listing, err := hip.Compile(t.Context(), hip.Request{
			Name: "float.hip", Source: testdata(t, "kernels/float.hip"), Dir: "testdata/kernels", Arch: chip,
			Flags: []string{"-fgpu-flush-denormals-to-zero"},
		})
		if err != nil {
			t.Fatal(err)
		}
		module, err := isa.Parse("float.s", listing)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range floatModels() {
			if m.entry == "f32_compare" { // its inputs have denormals
				continue
			}
			if err := m.check(module, chip); err != nil {
				t.Errorf("%s on %s: %v", m.entry, chip, err)
			}
		}
	}
}
