package runner

import (
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/blind"
	"github.com/collsim/collsim/internal/check/verify"
)

const messagePassing = `
topology: mi300x
ranks: 2
params: {SCOPE: system}
buffers:
  data: {at: gpu1}
  flag: {at: gpu1, kind: uncached}
kernels:
  - at: gpu0
    code: |
      store(data, 1)
      store(flag, 1, release, SCOPE)
  - at: gpu1
    code: |
      for load(flag, acquire, system) != 1 {}
      assert(load(data) == 1)`

const unwaitedWriteback = `
topology: mi300x
ranks: 2
buffers:
  data: {at: gpu1}
  flag: {at: gpu1, kind: uncached}
kernels:
  - at: gpu0
    code: |
      store(data, 1)
      writeback(system)
      store(flag, 1, system)
  - at: gpu1
    code: |
      for load(flag, acquire, system) != 1 {}
      assert(load(data) == 1)`

func TestDependsOnTheNewerAlternatives(t *testing.T) {
	for _, row := range []struct {
		text       string
		set        []string
		verdict    verify.Verdict
		key, words string
		want       bool
	}{
		{messagePassing, []string{"params.SCOPE=agent"}, verify.Pass, "xcds", "(xcds: 1), it fails", true},
		{messagePassing, nil, verify.Pass, "xcds", "", false},
		{unwaitedWriteback, nil, verify.WrongData, "writeback_wait", "(assume.writeback_wait: restored), it passes", true},
		{unwaitedWriteback, []string{"assume.writeback_wait=restored"}, verify.Pass, "writeback_wait", "as-compiled), it fails", true},
		{unwaitedWriteback, []string{"topology=mi455x", "buffers.data.kind=nc", "assume.writeback_wait=restored"}, verify.Pass, "cache_order", "loose), it fails", true},
		{messagePassing, nil, verify.Pass, "cache_order", "", false},
	} {
		r := explained(t, row.text, row.set...)
		i := slices.IndexFunc(r.DependsOn, func(d Dependence) bool { return d.Key == row.key })
		if r.Verdict != row.verdict || i >= 0 != row.want || i >= 0 && !strings.Contains(r.DependsOn[i].Text, row.words) {
			t.Errorf("%s with %v: %v, depends on %+v", row.key, row.set, r.Verdict, r.DependsOn)
		}
	}
}

func TestOnlyWhatCanMatterIsTried(t *testing.T) {
	for _, row := range []struct {
		verdict verify.Verdict
		uses    blind.Uses
		set     []string
		want    string
	}{
		{verify.Pass, blind.Uses{Writeback: true}, nil, "xcds=1"},
		{verify.Pass, blind.Uses{}, []string{"xcds=1"}, ""},
		{verify.Pass, blind.Uses{Limit: true, CacheOps: true, UnwaitedWriteback: true}, nil, "timeouts=expire cache_order=loose xcds=1"},
		{verify.WrongData, blind.Uses{Limit: true, CacheOps: true, Writeback: true}, nil, ""},
		{verify.WrongData, blind.Uses{Limit: true, UnwaitedWriteback: true}, []string{"assume.timeouts=expire"}, "timeouts=never writeback_wait=restored"},
		{verify.Hang, blind.Uses{Limit: true}, nil, "timeouts=expire"},
	} {
		var got []string
		for _, alt := range jobOf(t, messagePassing, row.set...).alternatives(row.verdict, row.uses) {
			if slices.Contains([]string{"timeouts", "writeback_wait", "cache_order", "xcds"}, alt.key) {
				got = append(got, alt.key+"="+alt.value)
			}
		}
		if strings.Join(got, " ") != row.want {
			t.Errorf("%+v: tries %q", row, got)
		}
	}
}

func TestARelaxedNICWriteIsAFaultOfOrdering(t *testing.T) {
	r := explained(t, simple, "nodes=2", "ranks=2", "env.NCCL_GDR_FLUSH_DISABLE=1")
	if r.Verdict != verify.WrongData || r.Sequential != NeedsWeak {
		t.Errorf("with no flush: %v, %q", r.Verdict, r.Sequential.Text())
	}
	for wait, want := range map[string]Sequential{"nic_wait()": NeedsWeak, "": FailsToo} {
		r := explained(t, `
topology: mi300x
ranks: 1
buffers:
  from: {at: host, init: 1}
  data: {at: gpu0, kind: uncached}
  flag: {at: host, kind: uncached}
kernels:
  - at: host
    code: |
      nic_write(data, from, relaxed)
      `+wait+`
      store(flag, 1)
  - at: gpu0
    code: |
      for load(flag, acquire, system) != 1 {}
      assert(load(data, system) == 1)`)
		if r.Verdict != verify.WrongData || r.Sequential != want {
			t.Errorf("with %q: %v, %q", wait, r.Verdict, r.Sequential.Text())
		}
	}
}
