package topo

import (
	"errors"
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/decode"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/sim/gpu"
	"github.com/collsim/collsim/topologies"
)

// builtinNames is in the order in which an architecture name picks a topology. The first is the default.
func builtinNames() []string {
	return []string{"mi300x", "mi355x", "mi455x", "r9700", "mi300x-pcie"}
}

// Default names the topology of a scenario that gives none.
func Default() string { return builtinNames()[0] }

// Builtins returns the topologies in the binary.
func Builtins() ([]*Topology, error) {
	var all []*Topology
	for _, name := range builtinNames() {
		data, err := topologies.FS.ReadFile(name + ".yaml")
		if err != nil {
			return nil, err
		}
		t, err := parse("topologies/"+name+".yaml", data, nil)
		if err != nil {
			return nil, err
		}
		all = append(all, t)
	}
	return all, nil
}

// Find returns the built-in topology with this name, or else the first with this architecture.
func Find(pos diag.Pos, name string) (*Topology, error) {
	all, err := Builtins()
	if err != nil {
		return nil, err
	}
	if t := find(all, name); t != nil {
		return t, nil
	}
	return nil, diag.Unknown(pos, "topology", name, append(builtinNames(), archNames()...))
}

func find(all []*Topology, name string) *Topology {
	arch, isArch := gpu.FindArch(strings.ToLower(name))
	for _, t := range all {
		if strings.EqualFold(t.Name, name) || isArch && t.Arch == arch.Name {
			return t
		}
	}
	return nil
}

func archNames() []string {
	var names []string
	for _, a := range gpu.Archs() {
		names = append(names, a.Name)
	}
	return names
}

// Parse reads a topology file. Timing keys that it leaves out are those of its architecture's built-in topology, so
// a file outlives the addition of a key.
func Parse(file string, data []byte) (*Topology, error) {
	builtins, err := Builtins()
	if err != nil {
		return nil, err
	}
	return parse(file, data, builtins)
}

func parse(file string, data []byte, builtins []*Topology) (*Topology, error) {
	root, err := decode.Parse(file, data)
	if root == nil {
		return nil, err
	}
	t := &Topology{XGMI: XGMI{Links: 1}, notes: readNotes(data)}
	if arch := root.Get("arch"); arch != nil {
		if like := find(builtins, arch.Text); like != nil {
			t.Timing = like.Timing
		}
	}
	if err := errors.Join(err, decode.Into(root, t)); err != nil {
		return nil, err
	}
	if err := t.check(root); err != nil {
		return nil, root.Locate(err)
	}
	return t, nil
}

func (t *Topology) check(root *decode.Node) error {
	var errs []error
	required := []string{"name", "arch", "gpus", "cus", "pcie.gen", "pcie.lanes"}
	if t.NICs.Count > 0 {
		required = append(required, "nics.gbit")
	}
	for _, key := range required {
		if root.Get(key) == nil {
			errs = append(errs, diag.Keyf(key, "a topology needs the key %s", key))
		}
	}
	if len(errs) > 0 {
		return errors.Join(errs...)
	}
	if _, ok := gpu.FindArch(t.Arch); !ok {
		errs = append(errs, diag.Unknown(root.Where("arch"), "architecture", t.Arch, archNames()))
	}
	seen := map[int]bool{}
	for i, members := range t.XGMI.Hives {
		key := fmt.Sprintf("xgmi.hives.%d", i)
		for _, g := range members {
			if g >= t.GPUs {
				errs = append(errs, diag.Keyf(key, "there is no GPU %d", g).WithHint("they count from 0 to %d", t.GPUs-1))
			} else if seen[g] {
				errs = append(errs, diag.Keyf(key, "GPU %d is listed twice", g).WithHint("a GPU is in at most one hive"))
			}
			seen[g] = true
		}
	}
	if err := t.Timing.Check(); err != nil {
		errs = append(errs, diag.Keyf("timing", "%v", err))
	}
	return errors.Join(errs...)
}
