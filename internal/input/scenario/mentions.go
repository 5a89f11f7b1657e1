package scenario

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/collsim/collsim/internal/code/object"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/machine/gpu"
)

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
		folders := f.headerFolders(k)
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
				for _, dir := range folders {
					paths = append(paths, filepath.Join(dir, string(m[1])))
				}
			}
		}
	}
	return false
}

const mostHeaders = 1 << 18

// headerFolders lists a kernel's include folders, each absolute or among the built-in files.
func (f *File) headerFolders(kernel *decode.Value) []string {
	var folders []string
	if include := kernel.Get("include"); include != nil {
		for _, dir := range include.OneOrMany() {
			if path, err := f.folder(syntax.Text{Value: dir.Text, Pos: dir.Pos}); err == nil {
				folders = append(folders, path)
			}
		}
	}
	return folders
}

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
