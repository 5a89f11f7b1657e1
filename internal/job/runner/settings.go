package runner

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/input/scenario"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/sim/proto"
)

func setting(key string, value any) proto.Setting {
	return proto.Setting{Key: key, ByNode: []any{value}}
}

// byNode asks the first GPU of each node for a value, and keeps one if all agree.
func byNode(s *scenario.Scenario, key string, value func(gpu.Device) any) proto.Setting {
	var values []any
	for _, g := range s.Cluster.GPUs {
		if g.Node == len(values) {
			values = append(values, value(g))
		}
	}
	if !slices.ContainsFunc(values, func(v any) bool { return v != values[0] }) {
		values = values[:1]
	}
	return proto.Setting{Key: key, ByNode: values}
}

func machineSettings(s *scenario.Scenario) []proto.Setting {
	return []proto.Setting{
		byNode(s, "topology", func(g gpu.Device) any { return s.Cluster.Nodes[g.Node].Name }),
		byNode(s, "arch", func(g gpu.Device) any { return g.Arch.Name }),
		setting("nodes", int64(len(s.Cluster.Nodes))),
		setting("ranks", int64(len(s.Cluster.GPUs))),
		byNode(s, "xcds", func(g gpu.Device) any { return int64(g.XCDs) }),
	}
}

func assumeSettings(s *scenario.Scenario) []proto.Setting {
	var all []proto.Setting
	for _, key := range decode.Keys(reflect.TypeFor[gpu.Assumptions]()) {
		all = append(all, byNode(s, "assume."+key.Name, func(g gpu.Device) any {
			value := reflect.ValueOf(s.Assume.On(g.Arch)).FieldByIndex(key.Index).Interface()
			switch tear, isTear := value.(gpu.Tear); {
			case isTear && tear == gpu.TearAuto:
				return "by path" // no one size stands for it
			case isTear:
				return int64(2) << tear
			}
			return fmt.Sprint(value)
		}))
	}
	return all
}

// typed gives a parameter the JSON type that its text has in YAML.
func typed(text string) any {
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return n
	}
	if text == "true" || text == "false" {
		return text == "true"
	}
	return text
}

// hypotheses names the architectures on which posted stores are in force because we conjecture them.
func hypotheses(s *scenario.Scenario) []string {
	var all []string
	for _, g := range s.Cluster.GPUs {
		if s.Assume.StoreAck != gpu.AckAuto || s.Assume.On(g.Arch).StoreAck != gpu.AckPosted {
			continue
		}
		text := fmt.Sprintf("on %s a store to a peer counts as done before it lands (assume.store_ack: posted)", g.Arch.Name)
		if !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	return all
}
