package hip

import (
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/syntax"
)

func checkFlags(line string) ([]string, error) {
	var given []syntax.Text
	for flag := range strings.FieldsSeq(line) {
		given = append(given, syntax.Text{Value: flag})
	}
	return Flags(given)
}

func TestFlagsThatDoMoreThanChangeTheCodeAreRefused(t *testing.T) {
	for _, line := range []string{
		"-fplugin=x.so", "-fpass-plugin=x.so", "-Xclang -load", "-mllvm -load=x.so", "-mllvm=-info-output-file=x", "-mllvm @x", "-mllvm",
		"-mllvm -amdgpu-module-splitting-print-module-dotcfg=1", "@x", "-D @x", "-D@x", "-U @x", "--config=x", "-o x", "-MD", "-MFx",
		"-save-temps", "-ftime-trace", "-fsave-optimization-record", "-Wp,-MD,x", "-Wl,-x", "-Wa,-x", "-B.", "-fuse-ld=x", "x.hip", "-I@x", "-include-pch x", "-Xarch_device -fplugin=x.so", "-Xclang -mllvm -Xclang -load=x.so",
	} {
		if flags, err := checkFlags("-O3 " + line); err == nil || !strings.Contains(err.Error(), "is not allowed") {
			t.Errorf("%s: got %q, %v", line, flags, err)
		}
	}
}

func TestAllowedFlagsReachTheCompiler(t *testing.T) {
	needCompiler(t)
	flags, err := checkFlags("-D VALUE=1234 -std=c++20 -Wall -fno-strict-aliasing -ffp-contract=off -mcumode -mllvm -amdgpu-early-inline-all=true")
	if err != nil {
		t.Fatal(err)
	}
	source := []byte("__attribute__((global)) void k(int *p) { *p = VALUE; }")
	listing, err := Compile(t.Context(), Request{Source: source, Arch: "gfx1201", Flags: flags})
	if text := string(listing); err != nil || !strings.Contains(text, "0x4d2") || !strings.Contains(text, "workgroup_processor_mode 0") {
		t.Errorf("got %v and\n%s", err, listing)
	}
}
