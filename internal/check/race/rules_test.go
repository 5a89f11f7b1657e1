package race_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/litmus"
	"github.com/collsim/collsim/internal/check/race"
	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/machine/gpu"
)

func races(t *testing.T, p *gpu.Program) []race.Race {
	t.Helper()
	return verify.Search(t.Context(), p, verify.Options{Mode: verify.Sample, Schedules: 4, Effort: verify.Glance}).Races
}

// A twin is a setup, what stands for each $ of the code, and the kind and some words of its one race, or "".
type twin struct{ setup, fill, want string }

const (
	put    = " store(x, 1); "
	set    = "store(y, 1, relaxed, system)"
	await  = " for load(y, relaxed, system) != 1 {}; "
	get    = "a = load(x)"
	signal = "fence(release, system); " + set
	see    = await + "fence(acquire, system); "
)

func TestRules(t *testing.T) {
	for _, rule := range []struct {
		name, code string
		twins      []twin
	}{
		{"something must order two accesses", "000:" + put + signal + " | 100: $" + get, []twin{
			{"gfx942", see, ""}, {"gfx942", "", "unordered: No chain"},
		}},
		{"a write is released at the scope that is needed", "000:" + put + "$" + set + " | 100:" + see + get, []twin{
			{"gfx942", "fence(release, system); ", ""}, {"gfx942", "wait(); ", "no-release: no write-back"},
			{"gfx942", "fence(release, agent); ", "no-release: too narrow"}, {"gfx942", "writeback(system); ", "no-wait: is not waited for"},
			{"gfx942 wait=restored", "writeback(system); ", ""}, {"gfx1201", "fence(release, system); ", ""},
			{"gfx942 x=gpu1:uncached", "wait(); ", ""}, {"gfx942 x=gpu1:uncached", "", "no-wait: still be in flight"},
			{"gfx1250", "wait(); ", ""}, {"gfx1250", "", "no-wait: still be in flight"},
			{"gfx1250 x=gpu0:nc", "fence(release, system); ", ""}, {"gfx1250 x=gpu0:nc order=loose", "fence(release, system); ", "no-wait: does not cover"},
		}},
		{"within a GPU agent scope is enough, wherever the workgroups run", "000:" + put + "$" + set + " | 001:" + see + get, []twin{
			{"gfx942", "fence(release, agent); ", ""}, {"gfx942", "wait(); ", "no-release: no write-back"}, {"gfx942 xcds=1", "wait(); ", ""},
		}},
		{"a read is fresh whether or not its line is cached", "000:" + put + signal + " | 100: $", []twin{
			{"gfx942", await + get, "no-acquire: No invalidate"}, {"gfx942", await + "a = load(x, relaxed, system)", ""},
			{"gfx942", await + "fence(acquire, agent); " + get, "no-acquire: too narrow"},
			{"gfx942", "fence(acquire, system);" + await + get, "no-acquire: does not lie between"},
			{"gfx942 x=gpu0:uc", await + get, ""}, {"gfx942", await + "a = load(x, nt)", "no-acquire: No invalidate"},
			{"gfx942 x=gpu1", await + "a = load(x, nt)", ""}, {"gfx1250 x=gpu1", await + "a = load(x, nt)", "no-acquire: No invalidate"},
		}},
		{"one wave may fence for its workgroup", "000:" + put + "$barrier() | 000: barrier(); " + signal + " | 100:" + see + "barrier() | 100: barrier(); " + get, []twin{
			{"gfx942", "", ""}, {"gfx942 covers=wave", "", "no-wait: does not cover"}, {"gfx942 covers=wave", "wait(); ", ""},
		}},
		{"a barrier orders a workgroup", "000:" + put + "$ | 000: barrier(); " + get, []twin{
			{"gfx942", "barrier()", ""}, {"gfx1250", "barrier()", "no-wait: still be in flight"}, {"gfx1250", "wait(); barrier()", ""},
			{"gfx942", "barrier(); store(x, 2)", "unordered: No barrier"},
		}},
		{"a posted store must land", "000:" + put + "wait(); $" + set + " | 100:" + see + get, []twin{
			{"gfx950 xy=gpu1:uncached", "", "no-release: posted"}, {"gfx950 xy=gpu1:uncached", "fence(release, agent); ", ""},
			{"gfx950 xy=gpu1:uncached", "b = load(z, relaxed, agent); wait(); ", ""}, {"gfx950 xy=gpu1:uncached ack=home", "", ""},
		}},
		{"a write must leave the HDP", "host:" + put + "$" + set + " | 000:" + see + get, []twin{
			{"gfx942 y=host", "", "no-release: HDP"}, {"gfx942 y=host", "hdp_flush(0); ", ""}, {"gfx942 y=host", "b = load(z); ", ""},
			{"gfx942", "", ""}, {"gfx942 hdp=any", "", "no-release: HDP"},
		}},
		{"a copy is waited for", "000: sdma_copy(0, x[0:1], z[0:1]); $ | 100:" + see + get, []twin{
			{"gfx942", signal, "no-wait: the device"}, {"gfx942", "sdma_quiet(0); " + set, ""}, {"gfx942", "sdma_add(0, y, 1)", ""},
			{"gfx942", "sdma_add(1, y, 1)", "no-wait: the device"},
		}},
		{"a copy's source is written back", "000: store(z, 1); $sdma_copy(0, x[0:1], z[0:1])", []twin{
			{"gfx942", "wait(); ", "no-release: no write-back"}, {"gfx942", "fence(release, agent); ", ""},
		}},
		{"a relaxed write of the NIC needs a strict one behind it", "host: nic_write(x[0:1], z[0:1]$); nic_read(x[0:1]); nic_wait(); " + set + " | 000:" + see + get, []twin{
			{"gfx942 yz=host", "", ""}, {"gfx942 yz=host", ", relaxed", "no-release: relaxed ordering"},
			{"gfx942 yz=host", ", relaxed); nic_write(x[33:34], z[0:1]", ""},
		}},
		{"an overwrite follows the reads before it", "100: a = load(x); $" + set + " | 000:" + await + "store(x, 1)", []twin{
			{"gfx942", "wait(); ", ""}, {"gfx942", "", "no-wait: The read"},
		}},
		{"a scoped payload is done before its flag", "000: store(x, 1, relaxed, system); $" + set + " | 100:" + await + "a = load(x, relaxed, system)", []twin{
			{"gfx942", "wait(); ", ""}, {"gfx942", "", "no-wait: still be in flight"},
		}},
		{"atomics need the scope", "000: atomic_add(x, 1, relaxed, $) | 100: atomic_add(x, 1, relaxed, $)", []twin{
			{"gfx942", "system", ""}, {"gfx942", "agent", "unordered: too narrow"}, {"gfx942 x=gpu0:uncached", "agent", ""},
		}},
		{"a chain of atomics passes order on", "000:" + put + "atomic_add(y, 1, $, agent) | 010: atomic_add(y, 1, relaxed, agent) | " +
			"020: for load(y, acquire, agent) != 2 {}; store(y, 0); " + get, []twin{
			{"gfx942", "release", ""}, {"gfx942", "relaxed", "no-release: no write-back"},
		}},
		{"a kernel's boundary releases and acquires", "000:" + put + " || 010:" + get, []twin{
			{"gfx942", "", ""}, {"gfx1201", "", ""}, {"gfx942 boundary=none", "", "no-release: no write-back"},
		}},
		{"a flag in the data's line keeps its order", "000: store(x, 1); store(x[$], 1, relaxed, system) | 100: for load(x[$], acquire, system) != 1 {}; " + get, []twin{
			{"gfx942 x=gpu1:uncached", "31", ""}, {"gfx942 x=gpu1:uncached", "32", "no-wait: still be in flight"},
		}},
		{"a plain store and a load that polls for it synchronise", "000: store(x[0:2], vec(7, 1)) | 100: $", []twin{
			{"gfx942 x=gpu1:uncached", "for load(x[1], nt) != 1 {}; " + get, ""}, {"gfx942 x=gpu1:uncached", "a = load(x[1], nt)", "unordered: No chain"},
			{"gfx942 x=gpu1:uncached tear=4", "for load(x[1], nt) != 1 {}; " + get, "no-wait: still be in flight"},
		}},
	} {
		for _, tw := range rule.twins {
			found := races(t, litmus.Build(t, tw.setup, strings.ReplaceAll(rule.code, "$", tw.fill)))
			kind, words, _ := strings.Cut(tw.want, ": ")
			right := func(r race.Race) bool { return r.Kind.String() == kind && strings.Contains(r.Missing, words) }
			if tw.want == "" && len(found) > 0 || tw.want != "" && !slices.ContainsFunc(found, right) {
				t.Errorf("%s: on %s with %q, want %q and got %+v", rule.name, tw.setup, tw.fill, tw.want, found)
			}
		}
	}
}

func TestARacyBufferIsAccepted(t *testing.T) {
	p := litmus.Build(t, "gfx942", "000: store(x, 1); store(y, 1) | 100: a = load(x); b = load(y)")
	p.Buffers[0].Racy = true
	if found := races(t, p); len(found) != 1 || found[0].Buffer != "y" {
		t.Errorf("got %+v", found)
	}
}

func TestARaceSaysWhatWouldMakeItFail(t *testing.T) {
	for _, c := range []struct{ code, want string }{
		{"000:" + put + signal + " | 100:" + await + "assert(load(x) == 1)", "assume.caches: warm"},
		{"000:" + put + "fence(release, agent); " + set + " | 100:" + see + "assert(load(x) == 1)", "xcds: 1"},
	} {
		for mode, want := range []verify.Verdict{race.Report: verify.Pass, race.Fail: verify.Race, race.Off: verify.Pass} {
			got := verify.Search(t.Context(), litmus.Build(t, "gfx942", c.code), verify.Options{Races: race.Mode(mode)})
			if got.Verdict != want || (len(got.Races) == 0) != (race.Mode(mode) == race.Off) || len(got.Races) > 0 && got.Races[0].FailsWith != c.want {
				t.Errorf("%s, races %v: got %v, %+v", c.code, race.Mode(mode), got.Verdict, got.Races)
			}
		}
	}
}
