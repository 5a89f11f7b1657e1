package isa_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/scenarios"
)

func load(listing, entry string) (*isa.Kernel, error) {
	module, err := isa.Parse("k.s", []byte(listing))
	if err != nil {
		return nil, err
	}
	return module.Kernel(entry, diag.Pos{File: "test"})
}

func TestEveryRefusalIsInOneMessage(t *testing.T) {
	faults := []struct{ instruction, cause string }{
		{"v_mfma_f32_32x32x2_f32 a[0:15], v0, v1, 0 cbsz:1", "a broadcast that the instruction does not define"},
		{"v_imagined_b32 v0, v1", "unknown opcode"},
		{"global_load_dword v0, v[0:1], off sc7", "unknown operand or modifier sc7"},
		{"buffer_load_dword v0, v1, s[0:3], 0 offen tfe", "unknown operand or modifier tfe"},
		{"ds_swizzle_b32 v0, v1 offset:swizzle(FFT,1)", "unknown operand or modifier offset"},
		{"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 12, 2), 3", "a bit of MODE other than"},
		{"s_setreg_imm32_b32 hwreg(HW_REG_TRAPSTS, 0, 1), 1", "a hardware register other than MODE"},
		{"s_swappc_b64 s[30:31], s[0:1]", "a call"},
		{"s_branch .Lnowhere", "no such label"},
		{"global_store_dwordx2 v[0:1], null, off", "its data must be in vector registers"},
		{"global_store_dword v[0:1], off, off", "its data must be in vector registers"},
		{"v_pk_add_f16 s0, v0, v1", "its destination is no vector register"},
		{"v_add_u32_e32 v0, v1", "it has 2 operands"},
	}
	// They stand where no wave goes: they are refused all the same.
	before, after, _ := strings.Cut(shipped(t, "release-wait-kept.gfx942.s"), "\ts_endpgm\n")
	listing := before + "\ts_endpgm\n"
	wants := []string{".amdhsa_tg_split is set"}
	for _, f := range faults {
		wants = append(wants, fmt.Sprintf("k.s:%d: %s: %s", strings.Count(listing, "\n")+1, f.instruction, f.cause))
		listing += "\t" + f.instruction + "\n"
	}
	listing += strings.ReplaceAll(after, "tg_split 0", "tg_split 1")
	_, err := load(listing, "send")
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := load(before+"\tv_imagined_b32 v0, v1\n\ts_endpgm\n"+after, "receive"); err != nil {
		t.Errorf("a fault in another kernel: %v", err)
	}
}

func TestBadListingsNameTheirCause(t *testing.T) {
	good := shipped(t, "release-wait-kept.gfx942.s")
	for _, c := range []struct{ listing, entry, want string }{
		{"int main() {}", "send", "no AMDGPU listing"},
		{good[:strings.Index(good, ".end_amdgpu_metadata")], "send", "has no end"},
		{strings.ReplaceAll(good, "gfx942", "gfx90a"), "send", "gfx90a"},
		{good, "sned", "sned"},
		{good, "", "2 kernels"},
	} {
		if _, err := load(c.listing, c.entry); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestWritebackWithNoWaitWarns(t *testing.T) {
	for file, want := range map[string]int{"release-wait-dropped.gfx942.s": 1, "release-wait-kept.gfx942.s": 0} {
		k, err := load(shipped(t, file), "send")
		if err != nil {
			t.Fatal(err)
		}
		if len(k.Warnings) != want || want > 0 && !strings.Contains(k.Warnings[0], "llvm-project/pull/178316") {
			t.Errorf("%s: got %q, want %d that name the bug", file, k.Warnings, want)
		}
	}
}

// The twin of TestCommittedListingsMatchGo.
func TestAChangedInstructionIsNoticed(t *testing.T) {
	listing := strings.ReplaceAll(string(testdata(t, "collective.gfx942.s")), "v_rndne_f32", "v_floor_f32")
	module, err := isa.Parse("k.s", []byte(listing))
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range collectiveModels() {
		if err := m.check(module, "gfx942"); (err != nil) != (m.entry == "quantised") {
			t.Errorf("%s: got %v", m.entry, err)
		}
	}
}

func TestLimits(t *testing.T) {
	var keys strings.Builder
	for i := range 300 {
		fmt.Fprintf(&keys, "k%d: 0\n", i)
	}
	good := wrap("gfx942", "")
	for want, listing := range map[string]string{
		"more than 2000000 lines":       strings.Repeat("\n", 2_000_000) + good,
		"more than 200000 instructions": wrap("gfx942", strings.Repeat("s_nop 0\n", 200_000)),
		"more than 256 MiB":             strings.Repeat(".comm v,1048576\n", 257) + good,
		"more than 256 keys":            strings.Replace(good, "amdhsa.kernels", keys.String()+"amdhsa.kernels", 1),
		"a wave's scratch":              strings.Replace(good, "size: 16", "size: 0x400000000000000", 1),
		"unknown opcode":                wrap("gfx942", strings.Repeat(".L: ", 500_000)+"v_imagined"),
	} {
		if _, err := load(listing, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

// shipped returns a listing of the built-in scenarios.
func shipped(t *testing.T, file string) string {
	t.Helper()
	text, err := scenarios.FS.ReadFile("compiled/" + file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
