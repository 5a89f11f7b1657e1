package scenario

import (
	"errors"
	"slices"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/input/topo"
)

// nodes reads the keys topology and nodes, and returns one topology for each node.
func (f *File) nodes(key *decode.Value, count int) ([]*topo.Topology, error) {
	if key == nil {
		key = &decode.Value{Kind: decode.Scalar, Text: topo.Default()}
	}
	items := key.OneOrMany()
	switch {
	case len(items) == 0 || len(items) > maxNodes:
		return nil, diag.Errorf(key.Pos, "topology must list from 1 to %d nodes, not %d", maxNodes, len(items))
	case key.Kind != decode.List:
		items = slices.Repeat(items, max(count, 1))
	case count != 0 && count != len(items):
		return nil, diag.Keyf("nodes", "nodes is %d, but topology lists %d", count, len(items)).
			WithHint("leave nodes out, or name one topology for all of them")
	}
	nodes := make([]*topo.Topology, len(items))
	loaded := map[string]*topo.Topology{}
	var errs []error
	for i, item := range items {
		t, seen := loaded[item.Text]
		if !seen {
			var err error
			t, err = f.topology(item)
			loaded[item.Text], errs = t, append(errs, err)
		}
		nodes[i] = t
	}
	return nodes, errors.Join(errs...)
}

// maxNodes repeats the bound on the key nodes.
const maxNodes = 4096

func (f *File) topology(n *decode.Value) (*topo.Topology, error) {
	switch {
	case n.Kind != decode.Scalar:
		return nil, diag.Errorf(n.Pos, "a topology is a name or a path, not %s", n.Kind)
	case !topo.IsPath(n.Text):
		return topo.Find(n.Pos, n.Text)
	}
	file, err := f.Attach(n.Pos, n.Text)
	if err != nil {
		return nil, diag.Errorf(n.Pos, "topology %v", err)
	}
	return topo.Parse(file.Name, file.Text)
}
