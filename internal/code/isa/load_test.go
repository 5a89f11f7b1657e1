package isa_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/scenarios"
)

func load(listing, entry string) (*isa.Kernel, error) {
	module, err := isa.Parse("k.s", []byte(listing))
	if err != nil {
		return nil, err
	}
	return module.Kernel(entry, diag.Pos{File: "test"})
}

// runOne runs one wave of a listing that wrap made.
func runOne(t *testing.T, chip, listing string) verify.Result {
	t.Helper()
	k, err := load(listing, "")
	if err != nil {
		t.Fatal(err)
	}
	p := oneGPU(chip)
	out := p.Alloc(gpu.Buffer{Name: "out", Size: 64})
	p.Kernels = append(p.Kernels, k.Launch(p, isa.Launch{Threads: 1, XCDs: []int{0}, Args: [][]byte{pointer(out)}}))
	return verify.Search(t.Context(), p, verify.Options{Mode: verify.Exhaustive, Schedules: 1})
}

func TestOnlyWhatIsReachedIsRefused(t *testing.T) {
	for instruction, cause := range map[string]string{
		"v_imagined_b32 v0, v1":                             "unknown opcode",
		"global_load_dword v0, v[0:1], off sc7":             "unknown operand or modifier sc7",
		"s_setreg_imm32_b32 hwreg(HW_REG_TRAPSTS, 0, 1), 1": "a hardware register other than MODE",
		"s_branch .Lnowhere":                                "no such label",
		"global_store_dwordx2 v[0:1], null, off":            "its data must be in vector registers",
		"global_store_dword v[0:1], off, off":               "its data must be in vector registers",
		"v_pk_add_f16 s0, v0, v1":                           "its destination is no vector register",
		"v_add_u32_e32 v0, v1":                              "it has 2 operands",
		"s_setpc_b64 s[0:1]":                                "not where its code seems to lead|no function",
		"s_call_b64 s[30:31], _ZN2ns4goneEi":                "ns::gone is not defined",
	} {
		r := runOne(t, "gfx942", wrap("gfx942", instruction))
		want := "k.s:3: .*" + regexp.QuoteMeta(instruction) + ".*(" + cause + ").*\n  hint: "
		if r.Refusal == nil || r.Failure != nil || !regexp.MustCompile(want).MatchString(r.Refusal.Error()) {
			t.Errorf("got %v and %v, want %q", r.Verdict, r.Refusal, want)
		}
		if r := runOne(t, "gfx942", wrap("gfx942", "s_cbranch_execnz .Lend\n"+instruction+"\n.Lend:")); r.Verdict != verify.Pass || !r.Exhaustive {
			t.Errorf("%s, where no wave goes: got %v and %v", instruction, r.Verdict, r.Refusal)
		}
	}
	split := strings.ReplaceAll(shipped(t, "release-wait-kept.gfx942.s"), "tg_split 0", "tg_split 1")
	if _, err := load(split, "send"); err == nil || !strings.Contains(err.Error(), ".amdhsa_tg_split is set") {
		t.Errorf("got %v for tg_split", err)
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
		if len(k.Warnings()) != want || want > 0 && !strings.Contains(k.Warnings()[0], "llvm-project/pull/178316") {
			t.Errorf("%s: got %q, want %d that name the bug", file, k.Warnings(), want)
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
	var functions strings.Builder
	for i := range 60_001 {
		fmt.Fprintf(&functions, "f%d:\n", i)
	}
	good := wrap("gfx942", "")
	for want, listing := range map[string]string{
		"more than 60000 functions":     functions.String() + good,
		"more than 200000 instructions": wrap("gfx942", strings.Repeat("s_nop 0\n", 200_000)),
		"more than 256 MiB":             strings.Repeat(".comm v,1048576\n", 257) + good,
		"more than 256 keys":            strings.Replace(good, "amdhsa.kernels", keys.String()+"amdhsa.kernels", 1),
		"a wave's scratch":              strings.Replace(good, "size: 16", "size: 0x400000000000000", 1),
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
