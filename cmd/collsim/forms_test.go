package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/hip"
)

// A workshop is a folder in which post.hip is built into its other forms.
type workshop struct {
	*testing.T
	dir string
}

func newWorkshop(t *testing.T) workshop {
	for _, tool := range []string{"clang", "llvm-objdump", "ld.lld", "llvm-ar", "llvm-strip"} {
		if len(hip.Tools(tool)) == 0 && os.Getenv("COLLSIM_FULL_TEST") != "1" {
			t.Skipf("no %s is installed", tool)
		}
	}
	w := workshop{t, t.TempDir()}
	if err := os.CopyFS(w.dir, os.DirFS("../../internal/code/object/testdata")); err != nil {
		t.Fatal(err)
	}
	return w
}

// build runs commands that are separated by semicolons.
func (w workshop) build(commands string) {
	w.Helper()
	commands = strings.NewReplacer(
		"DEVICE", "clang -x hip -nogpulib -nogpuinc -O2 -gline-tables-only post.hip --offload-device-only",
		"HOST", "clang -x hip -nogpulib -nogpuinc -O2 -gline-tables-only post.hip -c -fPIC --target=x86_64-linux-gnu",
		"=CHIP", "=gfx942", "=BOTH", "=gfx90a,gfx942:xnack-",
	).Replace(commands)
	for line := range strings.SplitSeq(commands, ";") {
		args := strings.Fields(line)
		tools := append(hip.Tools(args[0]), args[0])
		cmd := exec.CommandContext(w.Context(), tools[0], args[1:]...)
		cmd.Dir = w.dir
		if out, err := cmd.CombinedOutput(); err != nil {
			w.Fatalf("%s: %v\n%s", line, err, out)
		}
	}
}

func (w workshop) path(name string) string { return filepath.Join(w.dir, name) }

// install gives a file the name that post.yaml knows, which tells nothing of its form.
func (w workshop) install(name string, change func([]byte) []byte) {
	w.Helper()
	data, err := os.ReadFile(w.path(name))
	if err == nil {
		err = os.WriteFile(w.path("kernel"), change(data), 0o600)
	}
	if err != nil {
		w.Fatal(err)
	}
}

func collsim(args ...string) (string, error) {
	var out bytes.Buffer
	cmd := newRoot()
	cmd.SetArgs(args)
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	err := cmd.Execute()
	return out.String(), err
}

func TestEveryFormGivesTheSameVerdicts(t *testing.T) {
	w := newWorkshop(t)
	check := func(name, topology string) {
		if out, err := collsim("check", w.path("post.yaml"), "--set", "topology="+topology); err != nil {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
	for _, form := range []struct{ file, topology, commands string }{
		{"post.hip", "mi300x", ""},
		{"k.ll", "mi300x", "DEVICE --offload-arch=CHIP -S -emit-llvm -o k.ll"},
		{"k.bc", "mi300x", "clang --target=amdgcn-amd-amdhsa -nogpulib -c -emit-llvm k.ll -o k.bc"},
		{"k.s", "mi300x", "DEVICE --offload-arch=CHIP -S -o k.s"},
		{"text", "mi300x", "DEVICE --offload-arch=BOTH -S --gpu-bundle-output -o text"},
		{"relocatable.o", "mi300x", "clang --target=amdgcn-amd-amdhsa -mcpu=CHIP -nogpulib -c k.s -o relocatable.o"},
		{"k.co", "mi300x", "ld.lld -shared relocatable.o -o k.co"},
		{"stripped.co", "mi300x", "llvm-strip k.co -o stripped.co"},
		{"v4", "mi300x", "DEVICE --offload-arch=CHIP -mcode-object-version=4 -c -o v4"},
		{"v5", "mi300x", "DEVICE --offload-arch=CHIP -mcode-object-version=5 --offload-compress -c -o v5"},
		{"generic", "mi355x", "DEVICE --offload-arch=gfx9-4-generic -c -o generic"},
		{"far", "mi300x", "DEVICE --offload-arch=CHIP -Xoffload-linker -mllvm=-amdgpu-s-branch-bits=4 -mllvm -amdgpu-s-branch-bits=4 -c -o far"},
		{"gfx1250", "mi455x", "DEVICE --offload-arch=gfx1250 -Xoffload-linker -mllvm=-amdgpu-s-branch-bits=4 -mllvm -amdgpu-s-branch-bits=4 -c -o gfx1250"},
		{"host.o", "mi300x", "HOST --offload-arch=BOTH -o host.o"},
		{"lib.so", "mi300x", "HOST --offload-arch=CHIP -DONLY_SCALE --offload-compress -o other.o; ld.lld -shared other.o host.o -o lib.so"},
		{"program", "mi300x", "ld.lld -e 0 --unresolved-symbols=ignore-all -s host.o other.o -o program"},
		{"lib.a", "mi300x", "llvm-ar rc lib.a other.o host.o"},
		{"rdc.a", "mi300x", "HOST --offload-arch=CHIP -fgpu-rdc -DNO_SCALE -o a.o; HOST --offload-arch=CHIP -fgpu-rdc --offload-new-driver -DONLY_SCALE -o b.o; llvm-ar rc rdc.a a.o b.o"},
	} {
		if form.commands != "" {
			w.build(form.commands)
		}
		w.install(form.file, bytes.Clone)
		check(form.file, form.topology)
	}
	w.install("k.s", func(text []byte) []byte {
		return append([]byte("\xef\xbb\xbf"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...)
	})
	check("a listing from Windows", "mi300x")

	out, err := collsim("list", w.path("lib.so"))
	for _, want := range []string{"gfx90a: 3 kernels", "gfx942:xnack-: 3 kernels", "post::send<int, false>", "2  pointer  int volatile*"} {
		if err != nil || !strings.Contains(out, want) {
			t.Errorf("list: %v, or no %q in\n%s", err, want, out)
		}
	}
}

func TestScheduleOfLibraryReplaysAlone(t *testing.T) {
	w := newWorkshop(t)
	w.build("HOST --offload-arch=CHIP -o kernel")
	first, _ := collsim("run", w.path("post.yaml"), "--case", "no fence", "--save", w.path("saved.json"))
	if !strings.Contains(first, "post.hip:19") || !strings.Contains(first, "post.hip:24") {
		t.Errorf("the store is not cited by its inlined line and its caller's:\n%s", first)
	}
	if err := os.Remove(w.path("kernel")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", "")
	t.Setenv("COLLSIM_CLANG", "")
	t.Setenv("COLLSIM_OBJDUMP", "")
	if out, err := collsim("replay", w.path("saved.json")); !strings.Contains(out, "wrong-data") {
		t.Errorf("%v\n%s", err, out)
	}
	saved, err := os.ReadFile(w.path("saved.json"))
	if err != nil || !bytes.Contains(saved, []byte("function _ZN4postL6letter")) || bytes.Contains(saved, []byte("function _ZN4postL4same")) {
		t.Errorf("%v, or the schedule does not hold just the functions that ran", err)
	}
	w.install("tiny.co", bytes.Clone)
	if _, err := collsim("run", w.path("post.yaml"), "--set", "kernels.0.entry=tiny"); err == nil || !strings.Contains(err.Error(), "needs llvm-objdump") {
		t.Errorf("with no llvm-objdump: %v", err)
	}
}
