package isa_test

import (
	"fmt"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
)

func TestArgumentPointerMayBeCutTo48Bits(t *testing.T) {
	const body = `s_and_b32 s1, s1, %s
s_load_dwordx2 s[2:3], s[0:1], 0
v_mov_b32 v0, 0
s_waitcnt lgkmcnt(0)
global_store_dword v0, v0, s[2:3]`
	for mask, fails := range map[string]bool{"0xffff": false, "0": true} {
		r := runOne(t, "gfx942", wrap("gfx942", fmt.Sprintf(body, mask)))
		if (r.Failure != nil) != fails || !fails && r.Verdict != verify.Pass {
			t.Errorf("with the mask %s: got %v", mask, r.Verdict)
		}
	}
}
