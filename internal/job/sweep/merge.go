package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/report"
)

// Incomplete is the error of a merge that lacks points.
type Incomplete struct {
	// Lines name each shard that is missing or unfinished.
	Lines []string
}

func (e *Incomplete) Error() string { return strings.Join(e.Lines, "\n") }

// Merge joins folders into the whole sweep. They must be of one input. If several builds made the points, each names its own.
func Merge(dirs []string) (*report.Sweep, error) {
	var folders []*Folder
	var absent []error // a shard that never began leaves no folder
	for _, dir := range dirs {
		f, err := readFolder(dir)
		if errors.Is(err, fs.ErrNotExist) {
			absent = append(absent, diag.Errorf(diag.Pos{File: dir}, "no sweep is kept here: there is no %s", manifestName))
			continue
		} else if err != nil {
			return nil, err
		}
		folders = append(folders, f)
		if f.Fingerprint != folders[0].Fingerprint {
			return nil, diag.Errorf(diag.Pos{File: dir}, "against %s, this folder holds %s", folders[0].dir, anotherSweep).
				WithHint("run every shard with the same files and the same arguments")
		}
	}
	if len(folders) == 0 {
		return nil, errors.Join(absent...)
	}
	first := folders[0]
	s := &report.Sweep{Name: first.Name, Description: first.Description, Keys: first.Keys}
	var missing []int
	var builds []string
	for index := range first.Points {
		if p, err := find(folders, index); err != nil {
			return nil, err
		} else if p == nil {
			missing = append(missing, index)
		} else {
			s.Points, builds = append(s.Points, p.point), append(builds, p.Build)
		}
	}
	if len(missing) > 0 {
		e := incomplete(folders, missing)
		for _, err := range absent {
			e.Lines = append(e.Lines, err.Error())
		}
		return nil, e
	}
	if slices.ContainsFunc(builds, func(b string) bool { return b != builds[0] }) {
		for i := range s.Points {
			s.Points[i].Build = builds[i]
		}
	}
	return s, errors.Join(absent...)
}

// find prefers a point by the last build to run in its folder, to one that has yet to be rerun there.
func find(folders []*Folder, index int) (outdated *stored, _ error) {
	for _, f := range folders {
		s, err := f.load(index)
		if err != nil || s != nil && s.origin == f.origin {
			return s, err
		}
		outdated = cmp.Or(outdated, s)
	}
	return outdated, nil
}

func incomplete(folders []*Folder, missing []int) *Incomplete {
	n, begun := 1, map[Shard]bool{}
	for _, f := range folders {
		for _, s := range f.shards() {
			n, begun[s] = max(n, s.N), true
		}
	}
	byShard := map[int][]string{}
	for _, index := range missing {
		byShard[index%n+1] = append(byShard[index%n+1], strconv.Itoa(index+1))
	}
	e := &Incomplete{}
	for _, i := range slices.Sorted(maps.Keys(byShard)) {
		const mostListed = 8
		shard, points, state := Shard{i, n}, byShard[i], "missing"
		if begun[shard] {
			state = "unfinished"
		}
		if len(points) > mostListed {
			points = append(points[:mostListed], fmt.Sprintf("and %d more", len(points)-mostListed))
		}
		e.Lines = append(e.Lines, fmt.Sprintf("shard %s is %s: no result for point %s (of %d); run the sweep with --shard %[1]s",
			shard, state, strings.Join(points, ", "), folders[0].Points))
	}
	return e
}
