package hip

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	if os.Setenv("COLLSIM_CACHE", "off") != nil || os.Setenv("COLLSIM_HEADERS", "own") != nil {
		os.Exit(1)
	}
	m.Run()
}

func needCompiler(t *testing.T) {
	if !Available() && os.Getenv("COLLSIM_FULL_TEST") != "1" {
		t.Skip("no clang is installed")
	}
}

// callee matches the address of a function. Those of strings start with a dot, or with __PRETTY_FUNCTION__.
var callee = regexp.MustCompile(`\s(_Z|__[a-z]|[a-z])\w*@(rel|gotpcrel)`)

func TestHeadersCompileWithNoCalls(t *testing.T) {
	needCompiler(t)
	source, err := os.ReadFile("testdata/names.hip")
	if err != nil {
		t.Fatal(err)
	}
	for _, arch := range []string{"gfx942", "gfx950", "gfx1250"} {
		listing, err := Compile(t.Context(), Request{Name: "names.hip", Source: source, Arch: arch, Defines: []string{"VALUE=2", "T=1", "N=1", "S=1"}})
		if err != nil {
			t.Fatal(err)
		}
		// A failed assertion is the one call that is meant to stay.
		text := strings.ReplaceAll(string(listing), "__assert_fail@", "")
		if !strings.Contains(text, "names.hip:12") || callee.MatchString(text) {
			t.Errorf("%s: the listing has calls, or no source lines", arch)
		}
	}
}

func TestListingDoesNotDependOnTheFolder(t *testing.T) {
	needCompiler(t)
	var listings [2][]byte
	for i := range listings {
		dir := t.TempDir()
		err := os.WriteFile(filepath.Join(dir, "k.h"), []byte("#include <hip/hip_runtime.h>\n__device__ inline void f(int *p) { *p = 1; }"), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		source := []byte("#include \"k.h\"\n__global__ void k(int *p) { f(p); }")
		if listings[i], err = Compile(t.Context(), Request{Name: filepath.Join(dir, "k.hip"), Source: source, Dir: dir, Arch: "gfx942"}); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(listings[0], listings[1]) {
		t.Error("the listings differ")
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	fails := func(arch, want string) {
		t.Helper()
		_, err := Compile(t.Context(), Request{Name: "dir/k.hip", Source: []byte("\nint x = y;"), Arch: arch})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	t.Run("with a compiler", func(t *testing.T) {
		needCompiler(t)
		fails("gfx942", "dir/k.hip:2:9: error")
		fails("gfx7", "cannot target gfx7")
	})
	t.Setenv("COLLSIM_CLANG", filepath.Join(t.TempDir(), "absent"))
	fails("gfx942", "COLLSIM_CLANG")
	t.Setenv("COLLSIM_CLANG", "")
	t.Setenv("PATH", t.TempDir())
	fails("gfx942", "no clang on PATH")
}
