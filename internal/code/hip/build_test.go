package hip

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestCacheMissesNoChange(t *testing.T) {
	needCompiler(t)
	t.Setenv("COLLSIM_CACHE", t.TempDir())
	first, second := t.TempDir(), t.TempDir()
	stores := func(want string) {
		t.Helper()
		source := []byte("#include <v.h>\n__attribute__((global)) void k(int *p) { *p = V; }")
		listing, err := Compile(t.Context(), Request{Source: source, Arch: "gfx942", Include: []string{first, second}})
		if err != nil || !strings.Contains(string(listing), want) {
			t.Fatalf("the listing lacks %s; error %v", want, err)
		}
	}
	write(t, filepath.Join(second, "v.h"), "#define V 0x1111")
	stores("0x1111")
	c := openCache()
	entries, _ := os.ReadDir(c.dir)
	if len(entries) != 1 {
		t.Fatalf("the cache has %d entries", len(entries))
	}
	c.put(entries[0].Name(), entry{text: []byte("from the cache\n")})
	stores("from the cache")
	write(t, filepath.Join(c.dir, entries[0].Name()), "damaged")
	stores("0x1111")
	write(t, filepath.Join(second, "v.h"), "#define V 0x2222")
	stores("0x2222")
	write(t, filepath.Join(first, "v.h"), "#define V 0x3333")
	stores("0x3333")
}

func TestCommandOfABuild(t *testing.T) {
	dir := t.TempDir()
	source, path := filepath.Join(dir, "k.hip"), filepath.Join(dir, "compile_commands.json")
	write(t, source, "")
	for _, form := range []string{
		`"command": "ccache hipcc -I ../inc '-DT=long int' -Werror -fplugin=x.so -MD -MF k.d -o k.o -c ../k.hip"`,
		`"arguments": ["hipcc", "-I../inc", "-D", "T=long int", "-fplugin=x.so", "-o", "k.o", "../k.hip"]`,
	} {
		c, err := FindCommand(path, []byte(`[{"directory": "out", "file": "../k.hip", `+form+`}]`), source, "gfx942")
		want := []string{"-O3", "-I" + filepath.Join(dir, "inc"), "-DT=long int"}
		if err != nil || !slices.Equal(c.Flags, want) || len(c.Warnings) != 1 || !strings.HasSuffix(c.Warnings[0], ": -fplugin=x.so") {
			t.Errorf("%s: got %q, %v", form, c, err)
		}
	}
	if _, err := FindCommand(path, []byte("[]"), source, "gfx942"); err == nil || !strings.Contains(err.Error(), "no entry") {
		t.Errorf("a missing entry gave %v", err)
	}
}
