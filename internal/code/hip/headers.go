package hip

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
)

// own has the stand-ins for HIP's headers in include, and those for the C library's in bare.
//
//go:embed headers
var own embed.FS

// ownDir is where they lie, seen from the source. Reports know them by it.
const ownDir = "../collsim"

func writeOwnHeaders(work string) error {
	sub, err := fs.Sub(own, "headers")
	if err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(work, ownDir), sub)
}

// A headerSet is one way to supply the headers that a source does not bring.
type headerSet struct {
	// name is what reports call it.
	name string
	// args come before the user's flags, so that a folder of theirs with ROCm's headers does not mix the two.
	args []string
	// inputs are files that the compiler reads, but does not list among the source's dependencies.
	inputs []string
	// dir, if set, is where the headers lie on the disk.
	dir string
}

// bare needs no C or C++ library, and compiles several times faster than they do.
func bare() headerSet {
	return headerSet{name: "collsim's headers", args: []string{"-nogpulib", "-nogpuinc", "-nostdinc", "-I" + ownDir + "/include", "-isystem", ownDir + "/bare"}}
}

// strictlyBare fails on a source that asks which headers exist, as the answer would not be that of a real build.
func strictlyBare() headerSet {
	set := bare()
	set.args = append(set.args, "-Wno-builtin-macro-redefined", "-D__has_include(x)=@")
	return set
}

// withWrappers makes clang search its cuda_wrappers, which it does only if it knows of a recent HIP.
const withWrappers = "--hip-version=6.3.0"

func hosted() headerSet {
	return headerSet{
		name: "collsim's headers and the C++ library",
		args: []string{"-nogpulib", "-nogpuinc", withWrappers, "-I" + ownDir + "/include", "-include", ownDir + "/include/hip/hosted.h"},
	}
}
