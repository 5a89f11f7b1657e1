package hip

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A key sums up all that decides a job's result.
type key struct{ command, files [sha256.Size]byte }

func (k key) name() string {
	sum := sha256.Sum256(append(k.command[:], k.files[:]...))
	return hex.EncodeToString(sum[:])
}

const dependencyFile = "../read.d"

// listDependencies goes past the driver, which ignores -MF when it compiles for the device alone.
func listDependencies() []string {
	return []string{"-Xclang=-dependency-file", "-Xclang=" + dependencyFile, "-Xclang=-MT", "-Xclang=x", "-Xclang=-sys-header-deps"}
}

// identify returns a job's key, if it can be cached. It asks the preprocessor each time which files the source reads:
// a list kept from an earlier run would miss a new header that hides another.
func (c compiler) identify(ctx context.Context, j job) (k key, ok bool) {
	binary, err := os.Stat(c.path)
	if c.cache.dir == "" || err != nil {
		return k, false
	}
	// The driver prints its full version and its real command line, with what its environment and its configuration add.
	probe := []string{"-###", "-S", "-o", "-"}
	if j.preprocessed {
		probe = append(listDependencies(), "-E", "-o", "../read.i", "-v", "-w")
	}
	_, driver, err := c.run(ctx, slices.Concat(j.args, probe))
	if err != nil {
		return k, false
	}
	driver = scratchName.ReplaceAllString(driver, "")
	k.command = sha256.Sum256(fmt.Appendf(nil, "%q %d %d %q %q", c.path, binary.Size(), binary.ModTime().UnixNano(), j.args, driver))
	k.files, ok = c.sumFiles(j)
	return k, ok
}

var (
	scratchName = regexp.MustCompile(`collsim-hip-\d+`)
	// A dependency is written as make reads it.
	dependency = regexp.MustCompile(`(\\[ #]|\S)+`)
)

// unchanged reports whether the compile read what the key says, and no file was edited meanwhile.
func (c compiler) unchanged(k key, j job) bool {
	files, ok := c.sumFiles(j)
	return ok && files == k.files
}

// sumFiles hashes the names and contents of the files that the last run read.
func (c compiler) sumFiles(j job) (sum [sha256.Size]byte, ok bool) {
	names := slices.Clone(j.inputs)
	if j.preprocessed {
		list, err := os.ReadFile(filepath.Join(c.work, dependencyFile))
		if err != nil {
			return sum, false
		}
		unescape := strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
		for _, word := range dependency.FindAllString(strings.TrimPrefix(string(list), "x:"), -1) {
			if word != `\` {
				names = append(names, unescape.Replace(word))
			}
		}
	}
	hash := sha256.New()
	for _, name := range names {
		path := name
		if !filepath.IsAbs(name) {
			path = c.work + string(filepath.Separator) + name // Join would take .. back across a link
		}
		text, err := os.ReadFile(path)
		if err != nil || readsMore(text) {
			return sum, false
		}
		_, _ = fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256(text)) // a hash cannot fail
	}
	return [sha256.Size]byte(hash.Sum(nil)), true
}

// readsMore reports whether a file may bring in what no dependency shows: the time, or a file that the assembler reads.
func readsMore(text []byte) bool {
	return slices.ContainsFunc([]string{"__DATE__", "__TIME__", "__TIMESTAMP__", ".incbin", ".include "}, func(word string) bool {
		return bytes.Contains(text, []byte(word))
	})
}
