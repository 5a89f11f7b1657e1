package sweep

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/collsim/collsim/internal/atomicfile"
	"github.com/collsim/collsim/internal/diag"
)

// A build reruns the points of another, whose files it first copies to a folder of their own. Nothing is moved, and
// each copy has one name, so shards may do this side by side and a kill loses nothing.

// Earlier is a folder, fit to merge, with the results of another build.
type Earlier struct{ Dir, Build string }

// earlier returns the folder for the results of one origin.
func (f *Folder) earlier(o origin) *Folder {
	name := fmt.Sprintf("build-%.6x", sha256.Sum256([]byte(o.Build+"\n"+o.Fingerprint)))
	e := &Folder{dir: filepath.Join(f.dir, "earlier", name), manifest: f.manifest}
	e.origin = o
	return e
}

// takeOver keeps what other builds left in the old folder, and brings back what this one once had there.
func (f *Folder) takeOver(old *Folder) error {
	own := f.earlier(f.origin)
	for index := range old.Points {
		s, err := old.load(index)
		if err != nil {
			return err
		}
		if s != nil && s.origin == f.origin {
			continue
		}
		if s != nil {
			if err := old.keep(index, s); err != nil {
				return err
			}
			if e := (Earlier{old.earlier(s.origin).dir, s.Build}); !slices.Contains(f.Earlier, e) {
				f.Earlier = append(f.Earlier, e)
			}
		}
		if s, err = own.load(index); s != nil {
			err = atomicfile.Write(f.path(index), s.file)
		}
		if err != nil {
			return err
		}
	}
	if old.origin == f.origin {
		return nil
	}
	return f.writeManifest()
}

// keep copies a point to the folder of its origin, and replaces no result there.
func (f *Folder) keep(index int, s *stored) error {
	e := f.earlier(s.origin)
	if err := os.MkdirAll(e.dir, 0o777); err != nil {
		return diag.Errorf(diag.Pos{File: e.dir}, "cannot make the folder for the results of another build: %v", err)
	}
	_, err := readFolder(e.dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = e.writeManifest()
	}
	kept, loadErr := e.load(index)
	if err = cmp.Or(err, loadErr); err != nil || kept != nil {
		return err
	}
	return atomicfile.Write(e.path(index), s.file)
}
