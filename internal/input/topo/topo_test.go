package topo

import (
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/topologies"
)

func TestEveryFileIsBuiltIn(t *testing.T) {
	files, err := topologies.FS.ReadDir(".")
	if err != nil || len(files) != len(builtinNames()) {
		t.Fatalf("%d files for %d names, error %v", len(files), len(builtinNames()), err)
	}
	for _, name := range builtinNames() {
		if got, err := Find(diag.Pos{}, name); err != nil || got.GPUs < 4 || got.NICs.Count == 0 {
			t.Errorf("%s: got %+v and %v", name, got, err)
		}
	}
}

func edited(t *testing.T, old, text string) (*Topology, error) {
	t.Helper()
	data, err := topologies.FS.ReadFile("mi300x.yaml")
	if err != nil || !strings.Contains(string(data), old) {
		t.Fatalf("mi300x.yaml has no %q, error %v", old, err)
	}
	return Parse("f", []byte(strings.Replace(string(data), old, text, 1)))
}

const fullHive = "[[0, 1, 2, 3, 4, 5, 6, 7]]"

func TestDealLinksRanks(t *testing.T) {
	node, err := edited(t, fullHive, "[[1, 2]]")
	if err != nil {
		t.Fatal(err)
	}
	c, err := Deal([]*Topology{node, node}, 8, 0)
	if err != nil {
		t.Fatal(err)
	}
	p := gpu.Program{GPUs: c.GPUs}
	for pair, want := range map[[2]int]gpu.Link{
		{1, 2}: gpu.XGMI, {5, 6}: gpu.XGMI, {0, 1}: gpu.PCIe, {0, 3}: gpu.PCIe, {3, 4}: gpu.Network, {1, 5}: gpu.Network,
	} {
		if got := p.Link(pair[0], gpu.Place{Index: pair[1]}); got != want {
			t.Errorf("ranks %v are joined by %s, want %s", pair, got, want)
		}
	}
	if timed := c.Timed()[1]; timed.XGMI[2][1] != 1 || timed.XGMI[0][1] != 0 || timed.PCIeGBps != 64 {
		t.Errorf("the timed run gets %+v", timed)
	}
}

func TestBadTopologies(t *testing.T) {
	for want, edit := range map[string][2]string{
		"there is no GPU 8":     {fullHive, "[[0, 8]]"},
		"GPU 1 is listed twice": {fullHive, "[[0, 1], [1, 2]]"},
		`did you mean "gfx942"`: {"arch: gfx942", "arch: gfx9422"},
		"needs the key gpus":    {"gpus: 8", ""},
	} {
		if _, err := edited(t, edit[0], edit[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
