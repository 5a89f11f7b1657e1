package schema

import (
	"bytes"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/collsim/collsim/internal/input/scenario"
)

// validator compiles the schema, which also checks it against its dialect.
func validator(t *testing.T) func(text []byte) error {
	t.Helper()
	data, err := JSON()
	if err != nil {
		t.Fatal(err)
	}
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("scenario.json", doc); err != nil {
		t.Fatal(err)
	}
	schema, err := compiler.Compile("scenario.json")
	if err != nil {
		t.Fatal(err)
	}
	return func(text []byte) error {
		var value any
		if err := yaml.Unmarshal(text, &value); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
}

func TestShippedScenariosValidate(t *testing.T) {
	validate := validator(t)
	sources, err := scenario.ReadAll("../../../scenarios", nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, src := range sources {
		if err := validate(src.Text); err != nil {
			t.Errorf("%s: %v", src.Name, err)
		}
	}
}

func TestMistakesDoNotValidate(t *testing.T) {
	validate := validator(t)
	for _, pair := range []struct{ good, bad string }{
		{"collective: {op: all_reduce}", "colective: {op: all_reduce}"},
		{"collective: {op: allreduce}", "collective: {op: allreduse}"},
		{"collective: {size: 4 KiB}", "collective: {size: large}"},
		{"collective: {channels: auto}", "collective: {channels: 0}"},
		{"policy: {poll_acquire: true}", "policy: {poll_aquire: true}"},
		{"policy: {access_width: 8}", "policy: {access_width: 7}"},
		{"ranks: 1024", "ranks: 1000000000"},
		{"explore: {seed: 0, timeout: 2m}", "explore: {seed: -1, timeout: 2m}"},
		{"expect: [hang, fail]", "expect: [hang, crash]"},
		{"topology: [mi300x, ours.yaml]", "topology: []"},
		{"x-shared: {a: 1}", "policy: {x-shared: {a: 1}}"},
		{"buffers: {b: {kind: fine}}", "buffers: {b: {kind: fien}}"},
		{"kernels: [{args: [a, [1, [2]]]}]", "kernels: [{args: [a, [1, {b: 2}]]}]"},
		{"cases: [{name: a}]", "cases: [{expect: pass}]"},
		{"cases: [{name: a, set: {policy.hdp_flush: null}}]", "cases: [{name: a, set: {policy.hdp_flsh: null}}]"},
		{"cases: [{name: a, set: {buffers.b.kind: fine}}]", "cases: [{name: a, set: {buffers.b.kind: fien}}]"},
		{"cases: [{name: a, set: {kernels.0.args.1.0: 2}}]", "cases: [{name: a, set: {kernels.first.args.1.0: 2}}]"},
		{"sweep: {policy.post_send_fence: [none, cheap]}", "sweep: {policy.post_send_fence: [none, cheep]}"},
		{"sweep: {params.N: [1]}", "sweep: {params.N: 1}"},
	} {
		if err := validate([]byte(pair.good)); err != nil {
			t.Errorf("%s: %v", pair.good, err)
		}
		if validate([]byte(pair.bad)) == nil {
			t.Errorf("%s validates", pair.bad)
		}
	}
}

func TestDescriptionsMatchTheKeys(t *testing.T) {
	root, err := document()
	if err != nil {
		t.Fatal(err)
	}
	stale := descriptions()
	walk(root, func(at place, n *schema) {
		delete(stale, at.key)
		if at.fixed() && n.Description == "" {
			t.Errorf("%s has no description", at.key)
		}
	})
	for key := range stale {
		t.Errorf("%s is described, but is no key", key)
	}
}
