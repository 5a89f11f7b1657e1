package hip_test

import (
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/hip"
	"github.com/collsim/collsim/internal/code/hip/hiptest"
)

func TestBytesBitsAndVirtualMemory(t *testing.T) {
	if !hiptest.Enabled() {
		t.Skip("no clang is installed")
	}
	const source = `#include <hip/hip_runtime.h>
#include <hip/hip_bfloat16.h>
bool host(hipMemGenericAllocationHandle_t *handle, hipDataType type) {
  hipMemAllocationProp prop = {};
  prop.location.type = hipMemLocationTypeDevice;
  return type == HIP_R_16BF && hipMemCreate(handle, 4096, &prop, 0) == CUDA_SUCCESS;
}
__global__ void k(volatile unsigned *out) {
  *out = __byte_perm(0x44332211, 0x88776655, 0xf1c63);
  *out = hip_bfloat16(1.5f).data;
}`
	listing, err := hip.Compile(t.Context(), hip.Request{Name: "k.hip", Source: []byte(source), Arch: "gfx942", Optimize: 2})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"0x22557744", "0x3fc0"} {
		if !strings.Contains(string(listing), want) {
			t.Errorf("the kernel does not store %s", want)
		}
	}
}
