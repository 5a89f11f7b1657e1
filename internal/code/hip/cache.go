package hip

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/moby/sys/atomicwriter"
)

const (
	mostCached = 512 << 20
	mostEntry  = mostListing + 1<<10
)

// A cache keeps the compiler's answers across runs, one to a file. It only saves time, so its failures are not reported.
type cache struct {
	// dir is empty if the cache is off.
	dir  string
	most int64
}

// An entry is a listing, or the messages of a refusal.
type entry struct {
	text    []byte
	refused bool
}

func openCache() cache {
	dir := os.Getenv("COLLSIM_CACHE")
	if dir == "off" {
		return cache{}
	}
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return cache{}
		}
		dir = filepath.Join(base, "collsim")
	}
	return cache{dir: filepath.Join(dir, "compiled"), most: mostCached}
}

// label opens an entry's content, under gzip's checksum, so that a file with another's name is not believed.
func label(name string, refused bool) []byte {
	if refused {
		return []byte(name + " refused\n")
	}
	return []byte(name + " listing\n")
}

func (c cache) get(name string) (entry, bool) {
	path := filepath.Join(c.dir, name)
	packed, err := os.ReadFile(path)
	if err != nil {
		return entry{}, false
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return entry{}, false
	}
	content, err := io.ReadAll(io.LimitReader(reader, mostEntry))
	if err != nil || len(content) == mostEntry {
		return entry{}, false
	}
	for _, refused := range []bool{false, true} {
		if text, is := bytes.CutPrefix(content, label(name, refused)); is {
			_ = os.Chtimes(path, time.Time{}, time.Now()) // trim spares what was used last
			return entry{text, refused}, true
		}
	}
	return entry{}, false
}

func (c cache) put(name string, e entry) {
	var packed bytes.Buffer
	// Neither the level nor writing to a buffer can fail.
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = writer.Write(label(name, e.refused))
	_, _ = writer.Write(e.text)
	_ = writer.Close()
	if int64(packed.Len()) > c.most || os.MkdirAll(c.dir, 0o700) != nil {
		return
	}
	if atomicwriter.WriteFile(filepath.Join(c.dir, name), packed.Bytes(), 0o600) == nil {
		c.trim()
	}
}

// entryName also matches what a run that was killed while writing has left.
var entryName = regexp.MustCompile(`^(\.tmp-)?[0-9a-f]{64}\d*$`)

// trim removes the entries that were used longest ago, until the rest fit.
func (c cache) trim() {
	all, _ := os.ReadDir(c.dir)
	var files []fs.FileInfo
	for _, e := range all {
		if info, err := e.Info(); err == nil && entryName.MatchString(e.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	const block = 4 << 10 // what even a small file takes
	var total int64
	for _, f := range files {
		if total += max(f.Size(), block); total > c.most {
			_ = os.Remove(filepath.Join(c.dir, f.Name()))
		}
	}
}
