// Package hip compiles HIP source and LLVM's IR to an AMDGPU listing with clang. It needs no ROCm.
package hip

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/collsim/collsim/internal/diag"
)

const (
	// A whole library takes many minutes, and its listing hundreds of megabytes.
	timeLimit    = 30 * time.Minute
	mostListing  = 1 << 30
	mostMessages = 8 << 10
)

// Language is what a request's source is written in.
type Language uint8

// The languages.
const (
	Source  Language = iota // HIP
	IR                      // LLVM's IR as text
	Bitcode                 // LLVM's IR in binary
)

// Request is one source file to compile for one chip.
type Request struct {
	// Name is what messages call the source. The listing knows it by the last element, wherever it lies.
	Name   string
	Source []byte
	// Language says how to read it. Headers and Defines are for Source alone.
	Language Language
	// Dir, if set, is searched for the source's own headers.
	Dir string
	// Beside, if set, holds such headers that are not on the disk.
	Beside fs.FS
	// Include lists further folders of headers. With Beside, a relative one is in there.
	Include []string
	Arch    string
	// Optimize is the level of -O; 0 stands for 2.
	Optimize int
	// Defines are NAME=VALUE.
	Defines []string
	// Flags are further ones, as the function Flags returns them.
	Flags []string
}

// Compile returns the listing, with line tables. The same request and compiler give the same bytes.
func Compile(ctx context.Context, r Request) ([]byte, error) {
	pos := diag.Pos{File: r.Name}
	compilers, err := candidates()
	if err != nil {
		return nil, diag.Errorf(pos, "%v", err).WithHint(install)
	}
	scratch, err := os.MkdirTemp("", "collsim-hip-")
	if err != nil {
		return nil, diag.Errorf(pos, "cannot compile: %v", err)
	}
	defer func() { _ = os.RemoveAll(scratch) }() // a leftover in the temporary folder harms no result
	// Deep, so that #include "../../x.h" finds nothing of the temporary folder's before it tries Dir.
	work := filepath.Join(scratch, "_", "_", "_", "_", "_", "_")
	if err := r.layOut(work); err != nil {
		return nil, diag.Errorf(pos, "cannot compile: %v", err)
	}
	for _, clang := range compilers {
		listing, err := r.compileWith(ctx, clang, work)
		var refused *refusal
		switch {
		case err == nil:
			return listing, nil
		case !errors.As(err, &refused):
			return nil, diag.Errorf(pos, "cannot compile with %s: %v", clang, err)
		case !cannotTarget.MatchString(refused.messages):
			return nil, r.explain(clang, refused.messages)
		}
	}
	return nil, diag.Errorf(pos, "%s cannot target %s", strings.Join(compilers, " or "), r.Arch).WithHint(install)
}

// A refusal is a compiler's answer to a source that it cannot compile.
type refusal struct{ messages string }

func (r *refusal) Error() string { return r.messages }

// compileWith tries the sets of headers in turn.
func (r Request) compileWith(ctx context.Context, clang, work string) ([]byte, error) {
	try := func(set headerSet) ([]byte, error) {
		args, err := r.arguments(set)
		if err != nil {
			return nil, err
		}
		return invoke(ctx, clang, work, args)
	}
	if r.Language != Source {
		return try(headerSet{})
	}
	var first, second *refusal
	listing, err := try(strictlyBare())
	if !errors.As(err, &first) || cannotTarget.MatchString(first.messages) {
		return listing, err
	}
	if listing, err = try(hosted()); !errors.As(err, &second) {
		return listing, err
	}
	if strings.Contains(first.messages, "__has_include") {
		if listing, err = try(bare()); !errors.As(err, &first) {
			return listing, err
		}
	}
	if noLibrary.MatchString(second.messages) {
		return nil, &refusal{first.messages + "note: no C++ library is installed (Debian: apt-get install libstdc++-12-dev)"}
	}
	return nil, second
}

var (
	noLibrary = regexp.MustCompile(`(?m)^\S*(/collsim/include/hip|/cuda_wrappers)/\S+ (fatal )?error: .*(file not found|Could not find standard)`)
	noHeader  = regexp.MustCompile(`'[^']+' file not found`)
)

// explain words a refusal, with the source under the name that the user knows.
func (r Request) explain(clang, messages string) error {
	source := regexp.MustCompile(`(?m)(^|from )` + regexp.QuoteMeta(r.fileName()) + `:`)
	messages = source.ReplaceAllString(messages, "${1}"+strings.ReplaceAll(r.Name, "$", "$$")+":")
	err := diag.Errorf(diag.Pos{File: r.Name}, "%s cannot compile this for %s:\n%s", filepath.Base(clang), r.Arch, strings.TrimSpace(messages))
	if noHeader.MatchString(messages) {
		return err.WithHint("name the header's folder in the kernel's `include`, or give its `compile_commands`")
	}
	return err
}

var cannotTarget = regexp.MustCompile(`invalid target ID|[uU]nsupported (HIP|CUDA) gpu architecture|unknown target (CPU|triple)|` +
	`No available targets|(unknown argument|unsupported option):? '-(-offload|nogpu|fuse-cuid)`)

// fileName is the source's name on the command line, where it must not look like an option or a response file.
func (r Request) fileName() string {
	name := filepath.Base(cmp.Or(r.Name, "kernel.hip"))
	if strings.HasPrefix(name, "-") || strings.HasPrefix(name, "@") {
		return "./" + name
	}
	return name
}

// layOut writes what the compiler reads.
func (r Request) layOut(work string) error {
	err := errors.Join(os.MkdirAll(work, 0o700), writeOwnHeaders(work))
	if r.Beside != nil {
		err = errors.Join(err, os.CopyFS(work, r.Beside))
	}
	return errors.Join(err, os.WriteFile(filepath.Join(work, r.fileName()), r.Source, 0o600))
}

// arguments is the command line, but for its output.
func (r Request) arguments(set headerSet) ([]string, error) {
	args := []string{"-O" + string(rune('0'+cmp.Or(r.Optimize, 2))), "-fno-ident", "-fno-color-diagnostics"}
	if r.Language != Source {
		args = append(args, "-x", "ir", "--target=amdgcn-amd-amdhsa", "-mcpu="+r.Arch, "-nogpulib")
		return slices.Concat(args, r.Flags, []string{r.fileName()}), nil
	}
	args = append(args, "-x", "hip", "--offload-arch="+r.Arch, "--offload-device-only", "-fuse-cuid=none",
		"-gline-tables-only", "-fdebug-compilation-dir=.", "-ferror-limit=5")
	folders, err := r.folders()
	if err != nil {
		return nil, err
	}
	for _, d := range r.Defines {
		args = append(args, "-D"+d)
	}
	return slices.Concat(args, set.args, folders, r.Flags, []string{r.fileName()}), nil
}

// folders returns the flags that search the user's folders. The listing names a header by its path from the source's
// folder, or else from the last element of its own folder, and so does not depend on where they lie.
func (r Request) folders() ([]string, error) {
	var args, outer []string
	for _, dir := range r.Include {
		if r.Beside == nil || filepath.IsAbs(dir) {
			var err error
			if dir, err = filepath.Abs(dir); err != nil {
				return nil, err
			}
			outer = append(outer, dir)
		}
		args = append(args, "-I"+filepath.Clean(dir))
	}
	// The last map that fits is used.
	slices.SortStableFunc(outer, func(a, b string) int { return len(b) - len(a) })
	for _, dir := range outer {
		args = append(args, "-ffile-prefix-map="+dir+"/="+filepath.Base(dir)+"/")
	}
	if r.Dir == "" {
		return args, nil
	}
	dir, err := filepath.Abs(r.Dir)
	// As in a build, "x.h" is looked for beside the source first. <x.h> is found there only if it is nowhere else.
	return slices.Concat([]string{"-iquote", dir}, args, []string{"-idirafter", dir, "-ffile-prefix-map=" + dir + "/=./"}), err
}

// invoke returns the listing, or a *refusal.
func invoke(ctx context.Context, clang, dir string, args []string) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, errors.New("it was stopped after "+timeLimit.String()))
	defer cancel()
	out, log := &bounded{most: mostListing}, &bounded{most: mostMessages}
	cmd := exec.CommandContext(ctx, clang, slices.Concat(args, []string{"-S", "-o", "-"})...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, out, log, time.Second
	var exit *exec.ExitError
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case out.cut:
		return nil, errors.New("the listing is larger than 1 GiB")
	case errors.As(err, &exit):
		return nil, &refusal{cmp.Or(log.kept.String(), err.Error())}
	case err != nil:
		return nil, err
	case out.kept.Len() == 0:
		return nil, errors.New("it wrote no listing")
	}
	return out.kept.Bytes(), nil
}

// bounded keeps the start of what is written to it.
type bounded struct {
	kept bytes.Buffer
	most int
	cut  bool
}

func (b *bounded) Write(p []byte) (int, error) {
	room := b.most - b.kept.Len()
	b.cut = b.cut || len(p) > room
	b.kept.Write(p[:min(room, len(p))])
	return len(p), nil
}
