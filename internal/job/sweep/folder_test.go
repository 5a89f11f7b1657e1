package sweep

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/input/scenario"
)

func smallGrid(t *testing.T) *Grid {
	t.Helper()
	file, err := scenario.Parse(scenario.Source{Name: "s.yaml", Text: []byte("collective: {op: allreduce}\nsweep: {ranks: [2, 3]}")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	g, err := New(file, nil, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestVersion1FolderMerges(t *testing.T) {
	s, err := Merge([]string{filepath.Join("testdata", "version1")})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, p := range s.Points {
		got = append(got, p.Verdict)
	}
	if !slices.Equal(got, []string{"wrong-data", "invalid", "pass", "invalid"}) || !slices.Equal(s.Fastest(), []bool{false, false, true, false}) {
		t.Errorf("verdicts %v, fastest %v", got, s.Fastest())
	}
	if change, ok := s.Points[0].Change(); !ok || change >= 0 || len(s.Points[0].Failure.Steps) == 0 {
		t.Errorf("the first point lost its change or its story: %+v", s.Points[0])
	}
}

func TestNewerFolderIsRefused(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, manifestName), []byte(`{"version": 2}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Merge([]string{dir}); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("error %v", err)
	}
}

func TestInterruptKeepsOnlyFinishedPoints(t *testing.T) {
	g, dir := smallGrid(t), t.TempDir()
	folder, err := g.Open(dir, "one", Shard{})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s, err := g.Run(ctx, Options{Workers: 1, Folder: folder, Done: cancel})
	if err != nil || !s.Interrupted || len(s.Points) != 1 || s.Points[0].Verdict != "pass" {
		t.Fatalf("%+v, error %v", s, err)
	}
	if _, err := Merge([]string{dir}); err == nil || !strings.Contains(err.Error(), "no result for point 2 ") {
		t.Errorf("error %v", err)
	}
}

func TestPointsAreBoundedWhereTheirProductOverflows(t *testing.T) {
	var args []string
	for i := range 64 {
		args = append(args, "params.p"+strings.Repeat("x", i)+"=0,1")
	}
	axes, err := ParseAxes(args)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := New(smallGrid(t).file, nil, nil, axes); err == nil || !strings.Contains(err.Error(), "more than 100000 points") {
		t.Errorf("error %v", err)
	}
}
