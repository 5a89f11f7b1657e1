package blind_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/input/scenario"
	"github.com/collsim/collsim/internal/job/runner"
)

// pair is a scenario of two GPUs. Its first kernel's code begins on line 10.
func pair(topology, kind, first, second, rest string) string {
	indent := strings.NewReplacer("; ", "\n      ")
	return fmt.Sprintf(`topology: %s
ranks: 2
buffers:
  data: {at: each, count: 8}
  flag: {at: each, kind: %s, count: 8}
  spare: {at: gpu0}
kernels:
  - at: gpu0
    code: |
      %s
  - at: gpu1
    code: |
      %s
%s`, topology, kind, indent.Replace(first), indent.Replace(second), rest)
}

func run(t *testing.T, text string) *runner.Result {
	t.Helper()
	job, err := runner.PrepareCase(func(c scenario.Changes) (*scenario.File, error) {
		return scenario.Parse(scenario.Source{Name: "t.yaml", Text: []byte(text)}, c)
	}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	r, err := job.Run(t.Context(), 1)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestWarnings(t *testing.T) {
	const (
		send    = "store(data[1][0], 1); store(flag[1][0], 1, release)"
		await   = "for load(flag[1][0], acquire) != 1 {}"
		receive = await + "; assert(load(data[1][0]) == 1)"
		checked = "final: spare[0] == 0"

		offer = "store(data[0][0], 1); store(flag[1][0], 1, release); for load(flag[0][0], acquire) != 1 {}"
		pull  = await + "; assert(load(data[0][0]) == 1); store(flag[0][0], 1, release)"
		wide  = "for load(flag[1][0:4], system)[3] != 1 {}"
	)
	mi300x := func(first, second, rest string) string { return pair("mi300x", "uncached", first, second, rest) }
	for _, row := range []struct{ name, text, want string }{
		{"an ordinary program", mi300x(send, receive, ""), ""},
		{"no check", mi300x(send, await, ""), "nothing checks the data"},
		{"a final condition", mi300x(send, await, checked), ""},

		{"an agent-scope release", mi300x("store(data[1][0], 1); fence(release, agent); store(flag[1][0], 1, system)", receive, ""), "t.yaml:11: agent scope"},
		{"an agent-scope acquire", mi300x(send, "for load(flag[1][0], system) != 1 {}; fence(acquire, agent)", checked), "t.yaml:15: agent scope"},
		{"an agent-scope flag", pair("mi300x", "fine", "store(flag[1][0], 1, agent)", await, checked), "through flag[1]"},
		{"the same where nothing caches it", mi300x("store(flag[1][0], 1, agent)", await, checked), ""},
		{"agent scope beside a peer's flag", pair("mi300x", "fine", send, "atomic_add(flag[1][1], 1, acq_rel, agent); "+receive, ""), ""},

		{"a wide poll", mi300x("store(flag[1][0:4], vec(1, 1, 1, 1), system)", wide, checked), "wider than the 8 bytes"},
		{"one that tears", mi300x("store(flag[1][0:4], vec(1, 1, 1, 1), system)", wide, checked+"\nassume: {tear: 8}"), ""},
		{"one that is promised", pair("mi455x", "uncached", "store(flag[1][0:4], vec(1, 1, 1, 1), system)", wide, checked), ""},

		{"a plain poll", pair("mi300x", "uc", send, "for load(flag[1][0]) != 1 {}", checked), "an unscoped load polls flag[1]"},
		{"a spin with a limit", mi300x(send, "for n = 0;n < 1000000 && load(flag[1][0], acquire) != 1;n++ {}", checked), "never to reach its limit"},
		{"an atomic over PCIe", pair("mi300x-pcie", "uncached", "atomic_add(flag[1][0], 1)", await, checked), "reaches flag[1] over PCIe"},
		{"an atomic over xGMI", mi300x("atomic_add(flag[1][0], 1)", await, checked), ""},

		{"an input that stays", mi300x(offer, pull, ""), "peers read data[0], which no launch rewrites"},
		{"one that is written elsewhere", mi300x(offer+"; store(data[0][1], 2)", pull, ""), "peers read data[0]"},
		{"one that its kernel rewrites", mi300x(offer+"; store(data[0][0], 2)", pull, ""), ""},
		{"one that a later kernel writes", mi300x(offer, pull, "  - {at: gpu0, code: 'store(data[0][1], 2)'}"), ""},
	} {
		r := run(t, row.text)
		got := strings.Join(r.Warnings, "\n")
		if r.Verdict != verify.Pass || len(r.Warnings) != min(len(row.want), 1) || !strings.Contains(got, row.want) {
			t.Errorf("%s: %s, with the warnings %q, want %q", row.name, r.Verdict, got, row.want)
		}
	}
}

func TestOnlyAPassOfAProgramIsWarnedOf(t *testing.T) {
	for text, want := range map[string]verify.Verdict{
		pair("mi300x", "uncached", "wait()", "for load(flag[1][0], acquire) != 1 {}", ""): verify.Hang,
		"{topology: mi300x, ranks: 2, collective: {protocol: ll128}}":                     verify.Pass,
	} {
		if r := run(t, text); r.Verdict != want || len(r.Warnings) > 0 {
			t.Errorf("%s, with the warnings %q", r.Verdict, r.Warnings)
		}
	}
}
