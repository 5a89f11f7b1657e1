package runner

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/hip/hiptest"
	"github.com/collsim/collsim/internal/num"
)

// runWithOwnHeaders runs a kernel of testdata/headers. The launch has its other keys.
func runWithOwnHeaders(t *testing.T, topology, body, file, launch string) *Result {
	t.Helper()
	t.Setenv("COLLSIM_HEADERS", "own")
	path, err := filepath.Abs(filepath.Join("testdata", "headers", file))
	if err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf("topology: %s\nranks: 2\nexplore: {races: fail, mode: sample, schedules: 20}\n%s\nkernels:\n- {at: gpu0, file: %s, %s}\n", topology, body, path, launch)
	if !hiptest.Enabled() {
		t.Skip("no clang is installed")
	}
	return explained(t, text)
}

func TestHeaderFunctionsGiveTheirValues(t *testing.T) {
	const buffers = `buffers:
  in: {at: gpu0, type: i32, count: 128, init: i}
  wrong: {at: gpu0, type: u32, count: 128, init: 1, want: 0}
  h: {at: gpu0, type: f16, count: 4, want: 128}
  b: {at: gpu0, type: bf16, count: 2, want: 128}
  most: {at: gpu0, type: f32, count: 1, want: 127}`
	r := runWithOwnHeaders(t, "mi300x", buffers, "functions.hip", "threads: 128, args: [in, wrong, h, b, most]")
	if r.Verdict != verify.Pass {
		t.Errorf("got %v: %s", r.Verdict, keys(r))
	}
}

func TestGridSyncOrdersWorkgroups(t *testing.T) {
	const body = `params: {SKIP: %d}
buffers:
  data: {at: gpu0, type: i32, count: 384}
  out: {at: gpu0, type: i32, count: 384, want: (i + 128) %% 384 + 1}`
	for skip := range 3 {
		r := runWithOwnHeaders(t, "mi300x", fmt.Sprintf(body, skip), "grid.hip", "workgroups: 3, threads: 128, args: [data, out]")
		if (r.Verdict == verify.Pass) != (skip == 0) {
			t.Errorf("without sync %d: got %v: %s", skip, r.Verdict, keys(r))
		}
	}
}

func TestFP8HeaderAgreesWithNum(t *testing.T) {
	inputs := []float32{0, 1, -1.0625, 1.1875, 1.125, 1.375, 0.3, 0x1p-10, 0x1.8p-9, 0x1p-17, 240, 239, 250, 448, 470, -500, 57344, 62000, 1e9}
	list := func(values []any) string { return strings.ReplaceAll(fmt.Sprint(values), " ", ", ") }
	for _, c := range []struct {
		topology, suffix string
		dtype            num.DType
	}{
		{"mi300x", "e4m3_fnuz", num.FP8E4M3.In(num.FNUZ)},
		{"mi300x", "e5m2_fnuz", num.FP8E5M2.In(num.FNUZ)},
		{"mi355x", "e4m3_fnuz", num.FP8E4M3.In(num.FNUZ)},
		{"mi355x", "e5m2_fnuz", num.FP8E5M2.In(num.FNUZ)},
		{"mi355x", "e4m3", num.FP8E4M3},
		{"mi355x", "e5m2", num.FP8E5M2},
	} {
		var bits, plain, clamped, back []any
		for _, x := range inputs {
			var b [2]byte
			c.dtype.Encode(b[:], float64(x))
			c.dtype.EncodeSaturating(b[1:], float64(x))
			bits, plain, clamped = append(bits, math.Float32bits(x)), append(plain, b[0]), append(clamped, b[1])
			back = append(back, math.Float32bits(float32(c.dtype.Decode(b[1:]))))
		}
		body := fmt.Sprintf(`params: {SUFFIX: %s, AS: __HIP_%s}
buffers:
  bits: {at: gpu0, type: u32, count: %[3]d, init: %[4]s}
  plain: {at: gpu0, type: u8, count: %[3]d, want: %[5]s}
  clamped: {at: gpu0, type: u8, count: %[3]d, want: %[6]s}
  back: {at: gpu0, type: u32, count: %[3]d, want: %[7]s}`,
			c.suffix, strings.ToUpper(c.suffix), len(inputs), list(bits), list(plain), list(clamped), list(back))
		r := runWithOwnHeaders(t, c.topology, body, "fp8.hip", fmt.Sprintf("threads: %d, args: [bits, plain, clamped, back]", len(inputs)))
		if r.Verdict != verify.Pass {
			t.Errorf("%s: got %v: %s", c.suffix, r.Verdict, keys(r))
		}
	}
}
