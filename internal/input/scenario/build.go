package scenario

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/collsim/collsim/internal/code/compiled"
	"github.com/collsim/collsim/internal/code/hip"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
)

// compile returns the listing of a kernel's source, IR or bitcode.
func (f *File) compile(u compiled.Request, source Attachment, language hip.Language) (Attachment, error) {
	// Saved schedules know a listing by this text.
	id := attachmentID{fmt.Sprintf("%s for %s at -O%d with %q", source.Path, u.Arch, u.Optimize, u.Defines), source.FromSet}
	if len(u.Flags) > 0 {
		id.path += fmt.Sprintf(" and %q", u.Flags)
	}
	for _, dir := range u.Build.Include {
		id.path += fmt.Sprintf(" including %q", dir.Value)
	}
	return f.attached.once(id, func() (Attachment, error) {
		r := hip.Request{
			Name: source.Name, Source: source.Text, Language: language,
			Arch: u.Arch, Optimize: u.Optimize, Defines: u.Defines, Flags: u.Flags,
		}
		if f.Source.Beside != nil && !source.FromSet {
			r.Beside = f.Source.Beside
		} else {
			r.Dir = filepath.Dir(source.Name)
		}
		for _, dir := range u.Build.Include {
			path, err := f.folder(dir)
			if err != nil {
				return Attachment{}, err
			}
			r.Include = append(r.Include, path)
		}
		text, err := hip.Compile(context.Background(), r)
		return Attachment{Path: id.path, FromSet: id.fromSet, Name: fmt.Sprintf("%s (%s listing)", source.Name, u.Arch), Text: text}, err
	})
}

// folder finds an include folder. The result is absolute, unless it is among the built-in files.
func (f *File) folder(dir syntax.Text) (string, error) {
	path, stat := dir.Value, os.Stat
	var err error
	switch {
	case filepath.IsAbs(path) || dir.Pos.File != f.Source.Name:
		path, err = filepath.Abs(path)
	case f.Source.Beside != nil:
		path = filepath.ToSlash(filepath.Clean(path))
		stat = func(name string) (fs.FileInfo, error) { return fs.Stat(f.Source.Beside, name) }
	default:
		path, err = filepath.Abs(filepath.Join(f.Source.Dir, path))
	}
	if err != nil {
		return "", diag.Errorf(dir.Pos, "cannot find the folder %q: %v", dir.Value, err)
	}
	if info, err := stat(path); err != nil || !info.IsDir() || dir.Value == "" {
		return "", diag.Errorf(dir.Pos, "`include` names %q, which is not a folder", dir.Value).
			WithHint("a path starts at the scenario's folder, or at the working directory if --set gave it")
	}
	return path, nil
}
