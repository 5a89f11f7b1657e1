package isa_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// wrap makes a listing of one kernel with one pointer.
func wrap(chip, body string) string {
	return `.amdgcn_target "amdgcn-amd-amdhsa--` + chip + `"
k:
` + body + `
s_endpgm
.section .rodata
table:
.long 7
.amdhsa_kernel k
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels:
- {.name: k, .kernarg_segment_size: 8, .group_segment_fixed_size: 64, .private_segment_fixed_size: 16,
  .args: [{.offset: 0, .size: 8, .value_kind: global_buffer}]}
.end_amdgpu_metadata
`
}

// loadAndRun must end without a panic, whatever the text is.
func loadAndRun(t *testing.T, listing string) {
	module, err := isa.Parse("k.s", []byte(listing))
	if err != nil {
		return
	}
	kernel, err := module.Kernel("", diag.Pos{File: "test"})
	if err != nil {
		return
	}
	p := oneGPU(module.Arch)
	buffer := pointer(p.Alloc(gpu.Buffer{Name: "b", Size: 256}))
	args := make([][]byte, len(kernel.Args))
	for i := range args {
		args[i] = buffer
	}
	p.Kernels = append(p.Kernels, kernel.Launch(p, isa.Launch{Threads: 2, XCDs: []int{0}, Args: args}))
	p.Final = func(func(gpu.Span) []byte, []int64) string { return "the output is never right" }
	if verify.RunOnce(t.Context(), p).Verdict == verify.Pass {
		t.Error("passed without a check of the output")
	}
}

func FuzzListing(f *testing.F) {
	for _, chip := range chips[:3] {
		f.Add(wrap(chip, "v_mov_b32 v1, table@rel32@lo+4\nds_write_b32 v0, v1\ns_cbranch_scc1 .L1\n.L1:"))
	}
	f.Add(wrap("gfx942", "flat_atomic_smin_x2 table@rel32@lo+4, table@rel32@lo+4, 64"))
	f.Fuzz(loadAndRun)
}

// FuzzInstruction starts from one use of each opcode in the committed listings.
func FuzzInstruction(f *testing.F) {
	for i, chip := range chips[:3] {
		text, err := os.ReadFile(filepath.Join("testdata", "collective."+chip+".s"))
		if err != nil {
			f.Fatal(err)
		}
		seen := map[string]bool{}
		for line := range strings.Lines(string(text)) {
			if words := strings.Fields(line); len(words) > 1 && line[0] == '\t' && words[0][0] > ';' && !seen[words[0]] {
				seen[words[0]] = true
				f.Add(uint8(i), strings.TrimSpace(line))
			}
		}
	}
	f.Fuzz(func(t *testing.T, chip uint8, body string) { loadAndRun(t, wrap(chips[int(chip)%len(chips)], body)) })
}

// FuzzOperands gives any opcode words that are well formed, but seldom the right ones.
func FuzzOperands(f *testing.F) {
	opcodes := isa.Opcodes()
	words := strings.Fields(`v0 v1 v2 v[0:1] v[2:3] v[2:5] v255 v[254:255] s0 s2 s[0:1] s[0:3] s[0:15] a0 a255 vcc vcc_lo exec exec_lo
		m0 null off scc 0 1 -1 64 0xffffffff 1.0 v1.h -v1 |v1| table@rel32@lo+4 offen offset:-8 offset:99999 offset1:255 sc0 clamp
		op_sel:[1,1,1,1] row_shl:15 row_shr:99 dpp8:[7,6,5,4,3,2,1,9] quad_perm:[3,2,1,9] src0_sel:BYTE_3 th:TH_ATOMIC_RETURN`)
	f.Add(uint8(0), uint16(0), []byte{0, 1, 2})
	f.Fuzz(func(t *testing.T, chip uint8, opcode uint16, picks []byte) {
		text := opcodes[int(opcode)%len(opcodes)]
		for _, pick := range picks[:min(len(picks), 7)] {
			text += " " + words[int(pick)%len(words)] + ","
		}
		loadAndRun(t, wrap(chips[int(chip)%len(chips)], strings.TrimSuffix(text, ",")))
	})
}
