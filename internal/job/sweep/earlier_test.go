package sweep

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/collsim/collsim/internal/input/scenario"
	"github.com/collsim/collsim/internal/report"
	"github.com/collsim/collsim/scenarios"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// quickGrid has two points. The comment changes its fingerprint and nothing else.
func quickGrid(builtin bool, comment string) *Grid {
	src := scenario.Source{Name: "s", Text: []byte("collective: {op: allreduce}\nexplore: {mode: off}\nsweep: {ranks: [2, 3]} #" + comment)}
	if builtin {
		src.Beside = scenarios.FS
	}
	return must(New(must(scenario.Parse(src, nil)), nil, nil, nil))
}

// resume runs a shard, and returns its folder and how many points it ran.
func resume(t *testing.T, g *Grid, dir, build string, shard Shard) (f *Folder, ran int) {
	t.Helper()
	f = must(g.Open(dir, build, shard))
	must(g.Run(t.Context(), Options{Shard: shard, Folder: f, Start: func(todo, _ int) { ran = todo }}))
	return f, ran
}

func builds(s *report.Sweep) (all []string) {
	for _, p := range s.Points {
		all = append(all, p.Build)
	}
	return all
}

func TestAnotherBuildRerunsAndKeeps(t *testing.T) {
	g, dir := quickGrid(false, ""), t.TempDir()
	first, _ := resume(t, g, dir, "one", Shard{})
	oldFile, old := must(os.ReadFile(first.path(0))), must(Merge([]string{dir}))

	second, ran := resume(t, g, dir, "two", Shard{1, 2})
	if ran != 1 || len(second.Earlier) != 1 || second.Earlier[0].Build != "one" {
		t.Fatalf("ran %d points, and kept %v", ran, second.Earlier)
	}
	mixed := must(Merge([]string{dir}))
	want := []string{"These results mix builds of collsim, whose rules and costs may differ: 1 point from two, 1 point from one."}
	if !slices.Equal(builds(mixed), []string{"two", "one"}) || !slices.Equal(mixed.Cautions(), want) {
		t.Errorf("builds %q, cautions %q", builds(mixed), mixed.Cautions())
	}
	if _, ran := resume(t, g, dir, "two", Shard{}); ran != 1 || must(Merge([]string{dir})).Cautions() != nil {
		t.Errorf("the rest took %d points, or still mixes builds", ran)
	}
	kept := second.Earlier[0].Dir
	if !reflect.DeepEqual(must(Merge([]string{kept})), old) || !slices.Equal(must(os.ReadFile(filepath.Join(kept, "point-000001.json"))), oldFile) {
		t.Error("the old results changed")
	}
	if again, ran := resume(t, g, dir, "one", Shard{}); ran != 0 || len(again.Earlier) != 1 || again.Earlier[0].Build != "two" {
		t.Errorf("the first build ran %d points again, and kept %v", ran, again.Earlier)
	}
}

func TestMergePrefersRerunPoints(t *testing.T) {
	g, dirs := quickGrid(false, ""), []string{t.TempDir(), t.TempDir()}
	for i, dir := range dirs {
		resume(t, g, dir, "one", Shard{})
		resume(t, g, dir, "two", Shard{i + 1, 2})
	}
	if s := must(Merge(dirs)); s.Cautions() != nil {
		t.Errorf("builds %q", builds(s))
	}
}

func TestOnlyABuiltinMayChangeWithTheBuild(t *testing.T) {
	for _, c := range []struct {
		builtin bool
		build   string
		resumes bool
	}{{true, "two", true}, {true, "one", false}, {false, "two", false}} {
		dir := t.TempDir()
		resume(t, quickGrid(c.builtin, "old"), dir, "one", Shard{})
		g := quickGrid(c.builtin, "new")
		f, err := g.Open(dir, c.build, Shard{})
		if (err == nil) != c.resumes {
			t.Fatalf("%+v: error %v", c, err)
		}
		if !c.resumes {
			continue
		}
		if _, ran := resume(t, g, dir, c.build, Shard{}); ran != 2 || len(must(Merge([]string{f.Earlier[0].Dir})).Points) != 2 {
			t.Errorf("ran %d points, or lost the old ones", ran)
		}
	}
}
