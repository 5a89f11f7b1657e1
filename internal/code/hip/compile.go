// Package hip compiles HIP source to an AMDGPU listing with clang, and no ROCm.
package hip

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/collsim/collsim/internal/diag"
)

//go:embed include
var headers embed.FS

const (
	timeLimit    = time.Minute
	mostListing  = 16 << 20
	mostMessages = 8 << 10
)

// Request is one source file to compile for one chip.
type Request struct {
	// Name is what messages call the source. The listing knows it by the last element, wherever it lies.
	Name   string
	Source []byte
	// Dir, if set, is searched for the source's own headers.
	Dir string
	// Beside, if set, holds such headers that are not on the disk.
	Beside fs.FS
	Arch   string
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
	args, err := r.layOut(work)
	if err != nil {
		return nil, diag.Errorf(pos, "cannot compile: %v", err)
	}
	for _, clang := range compilers {
		listing, messages, err := invoke(ctx, clang, work, args)
		var exit *exec.ExitError
		switch {
		case err == nil:
			return listing, nil
		case !errors.As(err, &exit):
			return nil, diag.Errorf(pos, "cannot compile with %s: %v", clang, err)
		case !cannotTarget.MatchString(messages):
			own := regexp.MustCompile(`(?m)(^|from )` + regexp.QuoteMeta(r.fileName()) + `:`)
			messages = own.ReplaceAllString(messages, "${1}"+strings.ReplaceAll(r.Name, "$", "$$")+":")
			return nil, diag.Errorf(pos, "%s cannot compile this for %s:\n%s", filepath.Base(clang), r.Arch,
				cmp.Or(strings.TrimSpace(messages), err.Error()))
		}
	}
	return nil, diag.Errorf(pos, "%s cannot target %s", strings.Join(compilers, " or "), r.Arch).WithHint(install)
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

// layOut writes what the compiler reads, and returns its arguments.
func (r Request) layOut(work string) ([]string, error) {
	const include = "../collsim"
	own, err := fs.Sub(headers, "include")
	if err != nil {
		return nil, err
	}
	err = errors.Join(os.MkdirAll(work, 0o700), os.CopyFS(filepath.Join(work, include), own))
	if r.Beside != nil {
		err = errors.Join(err, os.CopyFS(work, r.Beside))
	}
	if err := errors.Join(err, os.WriteFile(filepath.Join(work, r.fileName()), r.Source, 0o600)); err != nil {
		return nil, err
	}
	args := []string{
		"-x", "hip", "--offload-arch=" + r.Arch, "--offload-device-only", "-nogpulib", "-nogpuinc", "-S",
		"-O" + string(rune('0'+cmp.Or(r.Optimize, 2))), "-gline-tables-only",
		"-fno-ident", "-fuse-cuid=none", "-fdebug-compilation-dir=.",
		"-nostdinc", "-I" + include, "-fno-color-diagnostics", "-ferror-limit=5",
	}
	if r.Dir != "" {
		dir, err := filepath.Abs(r.Dir)
		if err != nil {
			return nil, err
		}
		args = append(args, "-I"+dir, "-ffile-prefix-map="+dir+"=.")
	}
	for _, d := range r.Defines {
		args = append(args, "-D"+d)
	}
	return append(append(args, r.Flags...), "-o", "-", r.fileName()), nil
}

func invoke(ctx context.Context, clang, dir string, args []string) (listing []byte, messages string, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, errors.New("it was stopped after "+timeLimit.String()))
	defer cancel()
	out, log := &bounded{most: mostListing}, &bounded{most: mostMessages}
	cmd := exec.CommandContext(ctx, clang, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, out, log, time.Second
	switch err = cmd.Run(); {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case out.cut:
		err = errors.New("the listing is larger than 16 MiB")
	case err == nil && out.kept.Len() == 0:
		err = errors.New("it wrote no listing")
	}
	return out.kept.Bytes(), log.kept.String(), err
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
