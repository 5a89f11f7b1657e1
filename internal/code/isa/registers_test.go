package isa_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/isa"
)

// A registerFile has the lanes of v0 to v127.
type registerFile [128][64]uint32

// bits reads part of a lane's registers, counting from the first bit of reg.
func (f *registerFile) bits(reg, lane, at, n int) (x uint64) {
	for i := range n {
		x |= uint64(f[reg+(at+i)/32][lane]>>((at+i)%32)&1) << i
	}
	return x
}

func (f *registerFile) setBits(reg, lane, at, n int, x uint64) {
	for i := range n {
		word := &f[reg+(at+i)/32][lane]
		*word = *word&^(1<<((at+i)%32)) | uint32(x>>i&1)<<((at+i)%32)
	}
}

// after returns the registers as one wave leaves them. s[0:1] points to their copy in memory, and v200 is the lane.
func (f *registerFile) after(t *testing.T, chip, body string) *registerFile {
	t.Helper()
	width, wait := oneGPU(chip).GPUs[0].Arch.WaveSize, "s_waitcnt 0\n"
	if width == 32 {
		wait = "s_wait_idle\n"
	}
	var loads, stores strings.Builder
	for reg := 0; reg < len(f); reg++ {
		fmt.Fprintf(&loads, "global_load_b32 v%d, v201, s[0:1] offset:%d\n", reg, 256*reg)
		fmt.Fprintf(&stores, "global_store_b32 v201, v%d, s[0:1] offset:%d\n", reg, 256*reg)
	}
	start := "s_load_b64 s[0:1], s[0:1], 0\nv_mov_b32 v200, v0\nv_lshlrev_b32 v201, 2, v0\n"
	listing := wrap(chip, start+wait+loads.String()+wait+body+"\n"+wait+stores.String())
	kernel, err := load(strings.Replace(listing, "group_segment_fixed_size: 64", "group_segment_fixed_size: 4096", 1), "")
	if err != nil {
		t.Fatal(err)
	}
	memory := make([]byte, 256*len(f))
	view[registerFile](memory)[0] = *f
	got, out := runLaunch(t, chip, kernel, isa.Launch{Threads: width, XCDs: []int{0}}, memory), new(registerFile)
	for reg := range out {
		copy(out[reg][:], got[64*reg:])
	}
	return out
}
