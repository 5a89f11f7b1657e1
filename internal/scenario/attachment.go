package scenario

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/collsim/collsim/internal/diag"
)

// Attachment is a file that a scenario refers to.
type Attachment struct {
	// Path is as the user wrote it, so that it means the same on every system.
	Path string
	// FromSet says that the path was given by --set, and so starts at the working directory.
	FromSet bool
	// Name is what messages call the file.
	Name string
	Text []byte
}

// attachments records what a scenario has read.
type attachments struct {
	mu    sync.Mutex
	files []Attachment
	// sealed forbids the disk: the files are all that there is.
	sealed bool
}

// Attachments returns every file that loading has read so far, besides the scenario's own.
func (f *File) Attachments() []Attachment {
	f.attached.mu.Lock()
	defer f.attached.mu.Unlock()
	return slices.Clone(f.attached.files)
}

// Seal makes later loads read these files, and nothing from the disk.
func (f *File) Seal(files []Attachment) {
	f.attached.mu.Lock()
	defer f.attached.mu.Unlock()
	f.attached.files, f.attached.sealed = files, true
}

// Attach reads the file that a path at pos names. A scenario reads no file in any other way, so that a saved
// schedule can hold them all.
func (f *File) Attach(pos diag.Pos, path string) (Attachment, error) {
	f.attached.mu.Lock()
	defer f.attached.mu.Unlock()
	a := Attachment{Path: path, FromSet: pos.File != f.Source.Name, Name: path}
	for _, known := range f.attached.files {
		if known.Path == a.Path && known.FromSet == a.FromSet {
			return known, nil
		}
	}
	if f.attached.sealed {
		return a, diag.Errorf(diag.Pos{File: path}, "the saved schedule does not hold this file")
	}
	if !a.FromSet && !filepath.IsAbs(path) {
		a.Name = filepath.Join(f.Source.Dir, path)
	}
	var err error
	if a.Text, err = readFile(a.Name); err != nil {
		return a, err
	}
	f.attached.files = append(f.attached.files, a)
	return a, nil
}
