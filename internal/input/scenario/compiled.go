package scenario

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/collsim/collsim/internal/code/compiled"
	"github.com/collsim/collsim/internal/code/hip"
	"github.com/collsim/collsim/internal/code/object"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Listing returns the assembly of a kernel's file. What the compiler makes counts as an attachment, so it is made
// once, a saved schedule replays without the compiler, and a sweep notices a change in a header.
func (f *File) Listing(u compiled.Request) (name string, text []byte, err error) {
	source, err := f.attachKernel(u.File.Pos, u.File.Value)
	if err != nil {
		return "", nil, diag.Errorf(u.File.Pos, "kernel file %v", err)
	}
	switch object.FormOf(source.Path, source.Text) {
	case object.Listing:
		return source.Name, source.Text, nil
	case object.Source:
	default:
		return "", nil, diag.Errorf(u.File.Pos, "%s is neither HIP source nor a listing", source.Name)
	}
	id := attachmentID{fmt.Sprintf("%s for %s at -O%d with %q", source.Path, u.Arch, u.Optimize, u.Defines), source.FromSet}
	if len(u.Flags) > 0 {
		id.path += fmt.Sprintf(" and %q", u.Flags)
	}
	listing, err := f.attached.once(id, func() (Attachment, error) {
		r := hip.Request{Name: source.Name, Source: source.Text, Arch: u.Arch, Optimize: u.Optimize, Defines: u.Defines, Flags: u.Flags}
		if f.Source.Beside != nil && !source.FromSet {
			r.Beside = f.Source.Beside
		} else {
			r.Dir = filepath.Dir(source.Name)
		}
		text, err := hip.Compile(context.Background(), r)
		return Attachment{Path: id.path, FromSet: id.fromSet, Name: fmt.Sprintf("%s (%s listing)", source.Name, u.Arch), Text: text}, err
	})
	return listing.Name, listing.Text, err
}

var quotedInclude = regexp.MustCompile(`(?m)^\s*#\s*include\s*["<]([^">]+)[">]`)

// sourceMentions reports whether a word may occur in the HIP source of the kernels, or in its headers.
func (f *File) sourceMentions(root *decode.Value, word *regexp.Regexp) bool {
	kernels := root.Get("kernels")
	if kernels == nil {
		return false
	}
	for _, k := range kernels.Items {
		file := k.Get("file")
		if file == nil || f.Form(syntax.Text{Value: file.Text, Pos: file.Pos}) != object.Source {
			continue
		}
		if f.attached.sealed { // the run that saved it has checked
			return true
		}
		fromSet := file.Pos.File != f.Source.Name
		paths := f.everyArch(file.Text, fromSet)
		seen := map[string]bool{}
		for i := 0; i < len(paths) && i < mostHeaders; i++ {
			if seen[paths[i]] {
				continue
			}
			seen[paths[i]] = true
			_, text, err := f.read(paths[i], fromSet)
			if err != nil && i == 0 || word.Match(text) { // building reports a missing source
				return true
			}
			for _, m := range quotedInclude.FindAllSubmatch(text, -1) {
				paths = append(paths, filepath.Join(filepath.Dir(paths[i]), string(m[1])), filepath.Join(filepath.Dir(paths[0]), string(m[1])))
			}
		}
	}
	return false
}

const mostHeaders = 4096

// everyArch lists the files that a path with {arch} can name.
func (f *File) everyArch(path string, fromSet bool) []string {
	var found []string
	for _, arch := range gpu.Interpreted() {
		one := strings.ReplaceAll(path, "{arch}", arch)
		if _, _, err := f.read(one, fromSet); err == nil {
			found = append(found, one)
		}
	}
	return append(found, path)
}
