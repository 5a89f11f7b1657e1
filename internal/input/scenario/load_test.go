package scenario

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// load reads a scenario and its first case, with no access to the disk.
func load(text string, sets ...string) (*Scenario, error) {
	changes, err := ParseChanges(sets)
	if err != nil {
		return nil, err
	}
	f, err := ParseSealed(Source{Name: "f", Text: []byte(text)}, changes, nil)
	if err != nil {
		return nil, err
	}
	if len(f.Cases) > 0 {
		return f.Load(&f.Cases[0])
	}
	return f.Load(nil)
}

func TestSpellingsLoadAlike(t *testing.T) {
	want, err := load("collective: {op: allgather, protocol: ll128, size: 1572864, dtype: f16, reduce: max}\n" +
		"policy: {post_send_fence: one-wave}\nenv: {NCCL_ALGO: Ring}")
	if err != nil {
		t.Fatal(err)
	}
	const rest = "\nPolicy: {Post-Send-Fence: ONE_WAVE}\nENV: {nccl-algo: Ring}"
	const wrong = "COLLECTIVE: {Op: AllGather, Protocol: LL128, Size: 1.5 m, DType: half, Reduce: max}\nPolicy: {Post-Send-Fence: none}\nenv: {nccl_algo: Tree}"
	for _, args := range [][]string{
		{"collective: {op: all_gather_perf, protocol: LL128, size: 1.5MiB, dtype: ncclFloat16, reduce: ncclMax}" + rest},
		{"collective: {op: ncclAllGather, protocol: NCCL_PROTO_LL128, size: '0x180000', dtype: FP16, reduce: MAX, root: ' 0'}" + rest},
		{"x-a: &a {OP: reduce, Protocol: ll128, size: 1536 KB}\ncollective: {<<: *a, op: all-gather, dtype: half, reduce: max}" + rest},
		{wrong, "policy.POST_SEND_FENCE=one-wave", "Env.NCCL_ALGO=Ring"},
		{wrong, "POLICY={Post-Send-Fence: cheap}", "policy.post_send_fence=one-wave", "env.Nccl-Algo=Ring"},
		{wrong + "\nCases: [{Name: a, Set: {policy.post-send-fence: one-wave, ENV.NCCL_ALGO: Ring}}]"},
	} {
		if got, err := load(args[0], args[1:]...); err != nil || !reflect.DeepEqual(got.Collective, want.Collective) {
			t.Errorf("%q: got %+v and %v", args, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	const ok = "collective: {op: allreduce}\n"
	var merges strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&merges, "k%d: 1, ", i)
	}
	for text, want := range map[string]string{
		"collective:\n  size: 1,024":                                       `f:2: collective.size: "1,024" is ambiguous`,
		"collective:\n\u00a0 op: reduce":                                   "no-break space",
		"ranks:\u00a02\nxcds: 1":                                           "no-break space",
		"```yaml\nranks: 2\n```":                                           "Markdown",
		"collective: {size: 1.000}":                                        "ambiguous",
		"collective: {size: 1,024}":                                        "a comma ends a value",
		"collective: {in_place: yes}":                                      "YAML 1.1",
		"collective: {gdr: off}":                                           "YAML 1.1",
		"ranks: 2\ncollective:\n\top: reduce":                              "f:3: not valid YAML: this line is indented with a tab",
		"collective:\n  root: 0\n\top: reduce":                             "f:3: not valid YAML: this line is indented with a tab",
		ok + "ranks: 2\nRanks: 2":                                          `f:3: the key "ranks" is given twice`,
		ok + "env: {NCCL_ALGO: Ring, nccl_algo: Tree}":                     "given twice",
		ok + "sweep: {ranks: [2], RANKS: [4]}":                             "given twice",
		ok + "cases: [{name: a, set: {xcds: 1, XCDs: 2}}]":                 "given twice",
		ok + "assume: {tear: -4}":                                          "unknown value",
		ok + "ranks: *n":                                                   "f:2: the alias *n has no anchor",
		ok + "base: &b {ranks: 2}":                                         "must start with x-",
		ok + "x-a: " + strings.Repeat("[", 200) + strings.Repeat("]", 200): "nested more than",
		"x-a: &a {" + merges.String() + "}\nx-b: [" + strings.Repeat("{<<: *a},", 2000) + "]": "aliases expanded",
		"ranks: 0\nkernels: [{at: GPU0, code: 'x = lod(y)'}]":                                 `unknown function "lod"`,
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	all, err := Builtins()
	if err != nil {
		f.Fatal(err)
	}
	for i := 0; i < len(all); i += 6 {
		f.Add(string(all[i].Text), "ranks=2")
	}
	f.Add("x-a: &a {op: reduce}\ncollective: {<<: [*a], size: 1 M}\nsweep: {Ranks: [2, 4]}", "cases.0={name: a, set: {policy: null}}")
	f.Fuzz(func(t *testing.T, text, set string) {
		if s, err := load(text, set); err == nil && (s.Collective == nil) == (s.Program == nil) {
			t.Error("it loaded as neither a collective nor a program, or as both")
		}
	})
}
