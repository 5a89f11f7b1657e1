package isa_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Two lanes spin on a word that stays 0, and count in v10 and s20. The rest of a row follows the spin.
func TestCountsThatAreLeftBehind(t *testing.T) {
	const (
		spin = "s_load_dwordx2 s[0:1], s[0:1], 0|s_waitcnt lgkmcnt(0)|v_lshlrev_b32 v9, 2, v0|v_mov_b32 v10, 0|s_mov_b32 s20, 0|" +
			".Lspin:|global_load_dword v1, v9, s[0:1] sc0 sc1|s_waitcnt vmcnt(0)|v_cmp_ne_u32 vcc, 0, v1|s_cbranch_vccnz .Lout|%s|.Lout:|"
		inLanes = "v_add_u32 v10, 1, v10|v_cmp_gt_u32 vcc, 0xf4240, v10|s_cbranch_vccnz .Lspin"
		inWave  = "s_add_i32 s20, s20, 1|s_cmp_lt_u32 s20, 0xf4240|s_cbranch_scc1 .Lspin"
		store   = "global_store_dword v9, v10, s[0:1] offset:8"
	)
	only := func(lane int, body string) string {
		return fmt.Sprintf("v_cmp_eq_u32 vcc, %d, v0|s_and_saveexec_b64 s[4:5], vcc|%s|s_or_b64 exec, exec, s[4:5]|", lane, body)
	}
	const set, moved = "v_add_u32 v10, 5, v0", "v_mov_b32 v11, v10|"
	for _, row := range []struct {
		name, count, rest string
		read              bool
	}{
		{"each lane replaces it", inLanes, only(0, set) + only(1, set) + store, false},
		{"one lane does not", inLanes, only(0, set) + only(2, set) + store, true},
		{"those that replace it read it", inLanes, only(1, set) + only(1, store), false},
		{"another reads it", inLanes, only(1, set) + only(0, store), true},
		{"a copy is replaced", inLanes, only(1, set) + moved + only(1, "global_store_dword v9, v11, s[0:1] offset:8"), false},
		{"a copy is read", inLanes, only(1, set) + moved + only(0, "global_store_dword v9, v11, s[0:1] offset:8"), true},
		{"the first lane replaces it", inLanes, only(0, set) + "v_readfirstlane_b32 s8, v10|v_mov_b32 v10, s8|" + store, false},
		{"the first lane does not", inLanes, only(1, set) + "v_readfirstlane_b32 s8, v10|v_mov_b32 v10, s8|" + store, true},
		{"a mask is built on it", inWave, "s_or_b64 s[20:21], s[20:21], exec|v_cndmask_b32_e64 v10, 0, 1, s[20:21]|" + store, false},
	} {
		kernel, err := load(wrap("gfx942", strings.ReplaceAll(fmt.Sprintf(spin, row.count)+row.rest, "|", "\n")), "")
		if err != nil {
			t.Fatal(err)
		}
		for timeouts, want := range map[gpu.Timeouts]verify.Verdict{gpu.TimeoutsNever: verify.Hang, gpu.TimeoutsExpire: verify.Pass} {
			p := oneGPU("gfx942")
			p.Bounded, p.Assume.Timeouts = false, timeouts
			words := p.Alloc(gpu.Buffer{Name: "words", Size: 16})
			p.Kernels = append(p.Kernels, kernel.Launch(p, isa.Launch{Threads: 2, XCDs: []int{0}, Args: [][]byte{pointer(words)}}))
			if want == verify.Pass && row.read {
				want = verify.Inconclusive
			}
			r := verify.Search(t.Context(), p, verify.Options{Mode: verify.Exhaustive, States: 500, Schedules: 1, Workers: 1})
			if r.Verdict != want || want == verify.Inconclusive && !strings.Contains(r.Limit, "count of turns") {
				t.Errorf("%s: got %v, want %v: %s", row.name, r.Verdict, want, summary(r))
			}
		}
	}
}
