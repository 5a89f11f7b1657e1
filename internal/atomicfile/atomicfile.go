// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/sys/atomicwriter"

	"github.com/collsim/collsim/internal/diag"
)

// Check reports a path that cannot name a file, so that a command can refuse it before the work.
func Check(path string) error {
	if path == "" {
		return errors.New("the name of the file to write is empty")
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return diag.Errorf(diag.Pos{File: path}, "cannot write the file: this is a folder")
	}
	dir := filepath.Dir(path)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return diag.Errorf(diag.Pos{File: path}, "cannot write the file: there is no folder %s", dir)
	}
	return nil
}

// Write gives path this content, or leaves it as it was. It follows a link to a file, and keeps that file's
// permissions. A device or a pipe cannot be replaced, and is written to directly.
func Write(path string, data []byte) error {
	if err := Check(path); err != nil {
		return err
	}
	err := write(path, data)
	if err == nil {
		return nil
	}
	if e := (*fs.PathError)(nil); errors.As(err, &e) {
		err = e.Err // without the temporary name
	}
	return diag.Errorf(diag.Pos{File: path}, "cannot write the file: %v", err)
}

func write(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode().Perm(); !info.Mode().IsRegular() {
			return os.WriteFile(path, data, mode)
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	return atomicwriter.WriteFile(path, data, mode)
}
