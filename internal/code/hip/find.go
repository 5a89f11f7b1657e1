package hip

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

const install = "install clang 22 or later (Debian: apt-get install clang-22) or set COLLSIM_CLANG to one; a .s listing needs no compiler"

var clangName = regexp.MustCompile(`^clang(?:-(\d+))?(?:\.exe)?$`)

// Available reports whether there is a compiler to try.
func Available() bool {
	_, err := candidates()
	return err == nil
}

// candidates lists the compilers to try: COLLSIM_CLANG alone, or those on PATH from the highest version in a name down
// and then ROCm's.
func candidates() ([]string, error) {
	if name := os.Getenv("COLLSIM_CLANG"); name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return nil, fmt.Errorf("COLLSIM_CLANG names %q, which is no compiler that can be run: %w", name, errors.Unwrap(err))
		}
		path, err = filepath.Abs(path)
		return []string{path}, err
	}
	var found []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) { // as in os/exec, the working directory supplies no programs
			continue
		}
		entries, _ := os.ReadDir(dir) // PATH often names folders that are not there
		for _, e := range entries {
			if !clangName.MatchString(e.Name()) {
				continue
			}
			if path, err := exec.LookPath(filepath.Join(dir, e.Name())); err == nil {
				found = append(found, path)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(version(b), version(a)) })
	if choice, _ := chosenHeaders(); choice != ownHeaders { // compiling reports a bad choice
		for _, root := range append(namedROCm(), usualROCm) {
			if path, err := exec.LookPath(filepath.Join(root, "llvm", "bin", "clang")); err == nil {
				found = append(found, path)
			}
		}
	}
	if len(found) == 0 {
		return nil, errors.New("HIP source needs a compiler, but there is no clang on PATH")
	}
	return found, nil
}

// version is 0 for a name with none.
func version(path string) int {
	n, _ := strconv.Atoi(clangName.FindStringSubmatch(filepath.Base(path))[1])
	return n
}
