package proof

import (
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/sim/engine"
)

func TestEachRuleKeepsAnOutcome(t *testing.T) {
	const mostStates = 30_000
	for _, rule := range rules() {
		t.Run(rule.name, func(t *testing.T) {
			want, whole := search(t.Context(), rule.program, true, mostStates)
			got, reduced := search(t.Context(), rule.program, false, mostStates)
			if whole.Stop != engine.Complete || reduced.Stop != engine.Complete {
				t.Fatalf("not exhausted in %d states unreduced and %d reduced", whole.Count, reduced.Count)
			}
			if outcome, never := strings.CutPrefix(rule.protects, "never "); slices.Contains(want, outcome) == never {
				t.Errorf("unreduced %q, want %q", want, rule.protects)
			}
			if !slices.Equal(got, want) {
				t.Errorf("reduced %q, unreduced %q", got, want)
			}
		})
	}
}

// A rule has a program, and the verdict or outcome of it that the reduced search gets wrong without the rule.
// Statements that look idle are there to make the reduction choose the step that the rule is about.
type rule struct{ name, protects, program string }

func rules() []rule { return append(conflictRules(), lookaheadRules()...) }

func conflictRules() []rule {
	return []rule{
		// conflict.go
		{"a store that stays in L2 concerns its whole line", "a=0", `
			gfx1250: x gpu0 nc
			gpu0: add x.1 1; barrier; a = load x
			wave: sdma_add x 1; sdma_quiet; store x 1; barrier`},
		{"a fill reads its whole line", "a=0", `
			gfx1250: x gpu0 nc
			gpu1: add x 1 system
			gpu0: load x; barrier; a = load x.1
			wave: sdma_add x.1 1; sdma_quiet`},
		{"an access may push dirty bytes out", "x=0 y=2", `
			gfx1201 final: x gpu1 uc; y gpu1 rw
			gpu1: store y 2
			workgroup: spin y 2; sdma_copy y x; load y.1 system`},
		{"a write-back may bring dirty bytes to an access", "pass", `
			gfx1201: z gpu1 coarse
			gpu1: spin z 1 acquire
			gpu0: store z 2`},
		{"dirty bytes that are pushed out enter an HDP", "a=1 b=0", `
			gfx942 pcie: x gpu1 nc; y gpu1 nc; z host uc
			gpu0: store x 1; wait; barrier; store y 1 system; barrier; store z 1
			wave: barrier; writeback system
			gpu1: spin z 1; a = load y; wait; b = load x`},
		{"a warm start may come before a write", "a=1", `
			gfx942 caches=warm: x gpu0 nc; y gpu0 uc
			gpu0: store x 1 system; store x 2 system; wait; store y 1
			gpu1: spin y 1; a = load x`},
		{"another wave may issue first", "a=0", `
			gfx942: y host uc
			gpu0: add y 1
			wave: a = load y`},
		// Also: a fill of L1 may come before an invalidate.
		{"a fill may come before an invalidate", "a=0", `
			gfx942: x gpu0 coarse
			gpu0: load x; sdma_add x 1; sdma_quiet; barrier; a = load x
			wave: barrier; invalidate system`},
		{"a post holds others up", "a=0", `
			gfx950: x gpu1 uc; y gpu1 uc; z gpu0 coarse
			gpu0: store x 1; wait; barrier; store y 1
			wave: load z system
			gpu1: store z 1
			workgroup: spin y 1; a = load x`},
		{"a NIC's source may change before it is fetched", "x=20 y=2", `
			gfx1250 final: x gpu1 uc; y gpu0 cc
			gpu0: store x.1 2
			host: nic_write y x.1`},
		{"an access may come before an HDP drains", "wrong-data", `
			gfx1201 pcie: x gpu1 cc
			gpu0 needs=x: store x 1`},
		// Also: a load may hit L2 before an eviction.
		{"an access may come before an eviction", "a=0 b=1", `
			gfx942: x gpu0 nc
			gpu0: load x; sdma_add x 1; sdma_quiet; a = load x cluster
			workgroup: b = load x cluster`},
		{"a kernel's start invalidates the L2 of another stream", "a=0", `
			gfx942: x gpu0 nc; y gpu0 uc
			gpu0: load x; sdma_add x 1; sdma_quiet; store y 1; a = load x cluster
			gpu0 stream=1: spin y 1
			gpu0 stream=1:`},
		{"a kernel's start empties the L1 of another stream", "a=0", `
			gfx942 boundary=none: x gpu0 coarse; y gpu0 uc
			gpu0: load x; sdma_add x 1; sdma_quiet; store y 1; a = load x
			gpu0 stream=1: spin y 1
			gpu0 stream=1:`},
		{"a kernel's start empties the scalar cache of another stream", "a=0", `
			gfx942: x gpu0 coarse; y gpu0 uc
			gpu0: load x scalar; sdma_add x 1; sdma_quiet; store y 1; a = load x scalar
			gpu0 stream=1: spin y 1
			gpu0 stream=1:`},
		{"a write may come before a warm start", "a=1", `
			gfx942 caches=warm: x gpu0 nc; y gpu0 uc
			gpu0: store x 1; store x 2 system; wait; store y 1
			gpu1: spin y 1; a = load x`},
		// Also: an access may come before a write-back of its line.
		{"a kernel's end writes back", "x=0 y=2", `
			gfx1201 final: x gpu1 uc; y gpu1 rw
			gpu1: store y 2
			workgroup: spin y 2; sdma_copy y x`},
		{"a write may come before a kernel's output is checked", "wrong-data", `
			gfx942: x host uc
			gpu1:
			workgroup: store x 2
			gpu1 stream=1 rejects=x:`},
		{"a write-back conflicts with what may come before it", "x=0 y=2", `
			gfx1201 final: x gpu1 uc; y gpu1 rw
			gpu1: store y 2
			wave: spin y 2; sdma_copy y x; writeback agent`},
		{"an SDMA copy's source may change before it is read", "x=1 y=1", `
			gfx1201 final: x gpu1 uc; y gpu1 rw
			gpu0: store x 1
			workgroup: sdma_copy y x`},
		{"writes enter an HDP in either order", "wrong-data", `
			gfx950 pcie: x gpu1 nc; y gpu1 cc
			gpu0: sdma_add x 1; store y 2
			gpu0: store x 2
			gpu0 needs=y: sdma_quiet`},
		{"a write-back may come before a store", "x=1 y=0", `
			gfx1250 final: x gpu0 nc; y gpu0 uc
			gpu0: store x 1; wait; barrier; sdma_copy y x
			wave: writeback system`},
		{"an invalidate may come before a fill of L1", "a=0", `
			gfx942: x gpu0 coarse
			gpu0: load x; sdma_add x 1; sdma_quiet; barrier; a = load x
			wave: invalidate system`},
		{"an invalidate may come before a fill of L2", "a=0", `
			gfx942: x gpu0 nc
			gpu0: load x cluster; sdma_add x 1; sdma_quiet; barrier; a = load x
			wave: invalidate system`},
		{"a fill of L2 may come before an invalidate", "a=0", `
			gfx942: x gpu0 nc
			gpu0: load x; sdma_add x 1; sdma_quiet; barrier; a = load x cluster
			wave: barrier; invalidate system`},
		{"a store may come before a write-back", "a=1 x=2", `
			gfx1250 final: x gpu0 nc
			gpu0: load x; barrier; store x 1; sdma_add x 1; sdma_quiet; a = load x cluster
			wave: barrier; writeback system`},
		{"an invalidate may come before a write-back of a whole line", "a=1", `
			gfx942: x gpu0 nc
			gpu0: store x.line 1; wait; barrier; writeback system; wait; barrier; sdma_add x 1; sdma_quiet; a = load x
			wave: barrier; invalidate system`},
		{"two writes conflict", "x=1", `
			gfx1250 final: x gpu1 uc
			gpu1: store x 1
			wave: store x 2`},
		{"a read may come before a write", "a=0", `
			gfx1201: y gpu1 coarse
			gpu0: a = load y
			workgroup: store y 1`},
		{"a write may come before a read", "a=1", `
			gfx1201: y gpu1 coarse
			gpu0: a = load y
			workgroup: store y 1`},
		{"a poll that leaves a trace conflicts with a write", "a=2", `
			gfx942: x gpu1 uc; y host uc
			gpu1: a = load y; sdma_add x 1
			gpu0: store y 2`},
		{"a poll conflicts with a write that changes its way", "a=2", `
			gfx942: y host uc
			gpu1: a = load y
			gpu0: store y 2`},
		// Also: a load that misses L1 drops what another fills there.
		{"two loads conflict if one fills what the other drops", "a=0", `
			gfx1250: x gpu0 coarse
			gpu0: load x; wait; sdma_add x 1; sdma_quiet; a = load x
			wave: load x cluster`},
		{"a bypassing load drops what another fills in L2", "a=0", `
			gfx1250: x gpu0 nc
			gpu0: load x cluster; wait; barrier; sdma_add x 1; sdma_quiet; a = load x
			wave: load x system`},
		{"a streaming load drops what another fills", "a=0", `
			gfx1201: x gpu0 nc
			gpu0: load x cluster; wait; barrier; sdma_add x 1; sdma_quiet; a = load x
			wave: load x nt`},
		{"a built-in poll that fills hears a write", "stall", `
			gfx1201: y gpu1 coarse
			gpu0:
			workgroup: sdma_add y 1
			wave: poll y 1`},
		{"a built-in poll that could end hears a write", "x=2", `
			gfx1250 final: x gpu0 coarse
			gpu0: add x 1 system; store x 2 system
			gpu1: poll x 1`},
		{"a poll that leaves a trace hears a write", "a=0", `
			gfx942: x gpu1 uc; y host uc
			gpu1: a = load y; sdma_add x 1
			gpu0: store y 2`},
		{"a poll hears a write of some of its bytes", "a=10", `
			gfx942: x gpu0 uc
			gpu1: store x 1
			workgroup: store x.1 1
			gpu0: a = spin x.01 10`},
		{"a poll hears a write that changes its way", "a=0", `
			gfx942: y host uc
			gpu1: a = load y
			gpu0: store y 2`},
		{"a write of some of a poll's bytes does not settle its way", "a=1", `
			gfx942: x gpu0 uc; y gpu0 uc
			gpu0: if x.01 11; a = load y
			gpu1: store y 1; store x 1; store x.1 1`},
		{"a poll that fills is not quiet", "stall", `
			gfx1201: y gpu1 rw
			gpu1: store y 2 system
			workgroup: spin y 2`},
		{"another stream may drop a line before a warm start", "a=1", `
			gfx942 caches=warm: x gpu0 nc; y gpu0 uc
			gpu0: store x 1
			gpu0 stream=1: store y 1
			gpu0: spin x 1 system; load x system; spin y 1; sdma_add x 1; sdma_quiet; a = load x`},
		{"a scalar load may come before its cache is invalidated", "a=0", `
			gfx942: x gpu0 coarse
			gpu0: load x scalar; sdma_add x 1; sdma_quiet; barrier; a = load x scalar
			wave: barrier; invalidate scalar`},
		{"a fill may come before an invalidate in flight", "a=0", `
			gfx1250 order=loose: x gpu0 coarse
			gpu0: load x; sdma_add x 1; sdma_quiet; barrier; a = load x
			wave: barrier; invalidate system`},

		// evictions.go
		// Also: a clean copy may be evicted before an access.
		{"an eviction may free a parked load", "stall", `
			gfx1201: y gpu1 coarse
			gpu0:
			workgroup: sdma_add y 1
			wave: poll y 1`},
		{"a copy's source may be evicted first", "a=2", `
			gfx942: x gpu0 coarse; y host uc
			gpu0: store x 2; a = load y
			host: nic_write y x`},
		// Also: a rival's dirty bytes may be evicted before a write-back.
		{"a line may be evicted before a write-back", "x=1 y=2", `
			gfx942 final: x gpu0 nc; y gpu0 uc
			gpu0: store x 1; wait; store y 1; writeback system; wait; store y 3
			gpu1: spin y 1; store x 2; store y 2`},
		{"dirty bytes may be evicted before an access", "a=2", `
			gfx1201: x gpu1 nc
			gpu0: a = load x
			workgroup xcd=1:
			wave: store x 2`},
		// Also: evictions into an HDP are offered.
		{"an eviction may enter an HDP before a write", "a=1 b=0", `
			gfx942 pcie: x gpu1 nc; y gpu1 nc; z host uc
			gpu0: store x 1; store y 1 system; wait; store z 1
			gpu1: spin z 1; a = load x; wait; b = load y`},
		{"dirty bytes may be evicted before an HDP drains", "x=2 y=1", `
			gfx942 final: x gpu0 coarse; y host uc
			host: store x 2; store y 1
			gpu0: spin y 1; store x 1; hdp_flush gpu0`},
		{"dirty bytes may be evicted before a warm start", "a=1 x=3 y=1", `
			gfx942 caches=warm final: x gpu0 nc; y gpu0 uc
			gpu0: store x 1; store y 1
			gpu1: sdma_add x 2; sdma_quiet; a = load x; store y 2`},
		{"a stale line may be evicted before a warm start", "a=1", `
			gfx942 caches=warm boundary=none: x gpu0 nc
			gpu0: sdma_add x 1
			gpu0: sdma_add x 1; sdma_quiet; a = load x`},
		{"a line may be evicted before a kernel's end", "x=1 y=2", `
			gfx942 final: x gpu0 nc; y gpu0 uc
			gpu0: store x 1; wait; store y 1
			gpu0: store y 3
			gpu1: spin y 1; store x 2; store y 2`},
		{"a peer's dirty output may be evicted before it is checked", "wrong-data", `
			gfx942: x gpu0 nc; y gpu0 uc
			gpu1: store x 1; spin y 2
			gpu0 rejects=x:`},
		{"an eviction may enter an HDP before a write-back", "a=1 b=0", `
			gfx942 pcie: x gpu1 nc; y gpu1 nc; z host uc
			gpu0: store x 1; wait; store y 1; writeback system; wait; store z 1
			gpu1: spin z 1; a = load y; wait; b = load x`},
		{"a fresh copy may be evicted before a store", "a=1 x=11 y=0", `
			gfx942 final: x gpu0 nc; y gpu0 uc
			gpu0: load x; store x.1 1; wait; sdma_add x 1; a = load x; wait; sdma_copy y x.1`},
		{"a stale line may leave L1", "a=0 b=1", `
			gfx942: x gpu0 coarse
			gpu0: a = load x
			wave: b = load x
			wave: sdma_add x 1`},
		{"a stale line may leave L2", "stall", `
			gfx1201: x gpu1 nc
			gpu0: poll x 2 cluster
			workgroup xcd=1:
			wave: store x 2`},
		{"a line may leave L1 so that a load fills L2", "a=0", `
			gfx942: x gpu0 nc; y gpu0 uc
			gpu0: load x; wait; store y 1; spin y 2; load x; sdma_add x 1; sdma_quiet; a = load x cluster
			workgroup: spin y 1; invalidate system; store y 2`},

		// facts.go
		// Also: a warm start fills a line that is read through a cache.
		{"a line behind an HDP keeps its caches", "wrong-data", `
			gfx942 pcie caches=warm: x gpu1 nc; y gpu1 cc
			gpu0: store y 2
			gpu0 needs=y: unless x 1`},
		{"a line that two CUs share keeps its caches", "stall", `
			gfx1201: y gpu1 rw
			gpu1: store y 2
			workgroup: spin y 2`},
		{"a pass that learns something is repeated", "a=2", `
			gfx942: y host uc
			gpu0:
			gpu1: a = load y
			gpu0: store y 2`},
		{"a scalar cache counts as another CU", "a=0", `
			gfx950: y gpu0 uc
			gpu0: add y 1; a = load y scalar`},
		{"a device counts as another CU", "a=0", `
			gfx1250: y gpu1 cc
			gpu1: sdma_add y.1 1
			gpu1: a = load y.1`},
		{"a copy's source is shared with its device", "x=1 y=0", `
			gfx1201 final: x gpu1 uc; y gpu1 rw
			gpu1: store x 1
			workgroup: sdma_copy y x`},
		{"a line that two waves share is not lone", "x=1", `
			gfx1250 final: x gpu1 uc
			gpu1: store x 1
			wave: store x 2`},
		{"an invalidate matters where something fills", "a=0", `
			gfx942: x gpu0 coarse
			gpu0: load x; sdma_add x 1; sdma_quiet; barrier; a = load x
			wave: barrier; invalidate system`},
		{"a line that is read through L2 alone is warmed", "a=0", `
			gfx942 caches=warm: x gpu0 nc; y gpu0 uc
			gpu0: store x 1 system; wait; store y 1
			gpu1: spin y 1; a = load x cluster`},
		{"a peer's output keeps its caches", "wrong-data", `
			gfx942: x gpu1 nc
			gpu1: store x 1
			gpu0 needs=x:`},
		{"another stream's output is not lone", "wrong-data", `
			gfx942: x gpu0 uc
			gpu0: store x 1
			gpu0 stream=1 needs=x:`},
	}
}
