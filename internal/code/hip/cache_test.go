package hip

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestCacheEvictsWhatWasUsedLongestAgo(t *testing.T) {
	c := cache{dir: t.TempDir(), most: 8 << 10} // room for two small entries
	used, unused, newest := strings.Repeat("a", 64), strings.Repeat("b", 64), strings.Repeat("c", 64)
	write(t, filepath.Join(c.dir, "notes"), "not an entry")
	c.put(used, entry{text: []byte("1")})
	c.put(unused, entry{text: []byte("2")})
	for i, name := range []string{"notes", used, unused} {
		if err := os.Chtimes(filepath.Join(c.dir, name), time.Time{}, time.Unix(int64(1000*(i+1)), 0)); err != nil {
			t.Fatal(err)
		}
	}
	c.get(used)
	c.put(newest, entry{text: []byte("3")})
	for name, want := range map[string]bool{used: true, unused: false, newest: true, "notes": true} {
		if _, err := os.Stat(filepath.Join(c.dir, name)); (err == nil) != want {
			t.Errorf("%s is kept: %t, want %t", name, err == nil, want)
		}
	}
}

func TestCompilesWithACacheThatCannotBeWritten(t *testing.T) {
	needCompiler(t)
	readOnly, file := t.TempDir(), filepath.Join(t.TempDir(), "file")
	if err := os.Mkdir(filepath.Join(readOnly, "compiled"), 0o500); err != nil {
		t.Fatal(err)
	}
	write(t, file, "") // root writes to any folder, but cannot make one in a file
	for _, dir := range []string{readOnly, file} {
		t.Setenv("COLLSIM_CACHE", dir)
		listing, err := Compile(t.Context(), Request{Source: []byte("__attribute__((global)) void k(int *p) { *p = 0x1111; }"), Arch: "gfx942"})
		if err != nil || !strings.Contains(string(listing), "0x1111") {
			t.Errorf("%s: the listing lacks the store; error %v", dir, err)
		}
	}
}
