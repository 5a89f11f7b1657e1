package scenario

import (
	"reflect"

	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/input/topo"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/proto"
)

// Catalog is what the binary has built in.
type Catalog struct {
	Topologies  []*topo.Topology
	Scenarios   []*File
	Policies    []Choice
	Assumptions []Choice
}

// Choice is a key and the values that it takes, the default first.
type Choice struct {
	Key    string   `json:"key"`
	Values []string `json:"values"`
}

// NewCatalog lists the built-in files, and the keys as the loader reads them.
func NewCatalog() (*Catalog, error) {
	topologies, err := topo.Builtins()
	if err != nil {
		return nil, err
	}
	sources, err := Builtins()
	if err != nil {
		return nil, err
	}
	c := &Catalog{Topologies: topologies, Policies: choices[proto.Policy]("policy"), Assumptions: choices[gpu.Assumptions]("assume")}
	for _, src := range sources {
		file, err := Parse(src, nil)
		if err != nil {
			return nil, err
		}
		c.Scenarios = append(c.Scenarios, file)
	}
	return c, nil
}

// choices lists the keys of a struct of enums.
func choices[T any](section string) []Choice {
	var all []Choice
	for _, key := range decode.Keys(reflect.TypeFor[T]()) {
		all = append(all, Choice{section + "." + key.Name, reflect.Zero(key.Type).Interface().(decode.Enum).Names()})
	}
	return all
}
