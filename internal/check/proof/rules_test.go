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

func rules() []rule {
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

		// foresee.go
		// Also: an HDP drains unless it is withheld.
		// Also: a write goes through an HDP that is not stuck.
		{"a queued write may land first", "a=1", `
			gfx1250 pcie: x gpu1 coarse
			gpu1: a = load x
			gpu0: store x 1`},
		{"a queued write may end a spin", "a=1", `
			gfx1250 pcie: x gpu1 coarse; y gpu0 nc
			gpu1: a = load y; wait; load x
			gpu0: store x 1; load x; wait; sdma_add y 1`},
		{"an unordered HDP drains past a withheld write", "a=1 b=0", `
			gfx942 pcie hdp=any: x gpu1 uc; y gpu1 uc
			gpu0: store x 1; wait; store y 1
			gpu1: a = load y; wait; b = load x`},
		{"a load that is done keeps its value", "a=1 b=0", `
			gfx950: x gpu1 uc; y gpu1 uc
			gpu0: store x 1; store y 1
			gpu1: a = load y; store y.line 2; wait; b = load x`},
		{"a posted store may land first", "a=0 b=1", `
			gfx1250 ack=posted: x gpu1 uc; z host uc
			gpu0: store x 1; wait; store z 1
			gpu1: spin z 1; a = load x; b = load x`},
		{"a NIC in flight may fetch first", "x=20 y=0", `
			gfx1250 final: x gpu1 uc; y gpu0 cc
			gpu0: store x.1 2
			host: nic_write y x.1`},
		// Also: a piece passes a posted store that it need not await.
		{"a withheld store may be posted", "a=1 b=0", `
			gfx950: x gpu1 uc; y gpu1 uc
			gpu0: store x 1; wait; store y 1
			gpu1: a = load y; wait; b = load x`},
		{"a piece in flight may come first", "a=1", `
			gfx1201: y gpu1 coarse
			gpu0: a = load y
			workgroup: store y 1`},
		{"a piece passes a stuck one that it need not follow", "x=1 y=0", `
			gfx1201 final: x gpu1 uc; y gpu1 rw
			gpu0: store x 1; store y 2
			workgroup: sdma_copy y x`},
		{"a piece passes a stuck one of its own instruction", "a=0", `
			gfx942 tear=4: x gpu0 uc
			gpu0: store x.01 1
			gpu1: spin x.1 1; a = load x`},
		{"a piece passes a stuck one of another queue", "a=1", `
			gfx1201: y gpu1 coarse
			gpu0: a = load y
			workgroup: sdma_add y 1`},
		{"a piece passes a store that may be posted", "a=0", `
			gfx950: x gpu1 uc; y gpu1 uc
			gpu0: store x 1; writeback; wait; store y 1
			gpu1: spin y 1; a = load x`},
		{"a write does not wait for an HDP to empty", "wrong-data", `
			gfx950 pcie: x gpu1 nc; y gpu1 cc
			gpu0: store y 2
			gpu0 needs=y: store x 2 agent`},
		{"a cached read does not wait for an HDP", "wrong-data", `
			gfx942 pcie caches=warm: x gpu1 nc; y gpu1 cc
			gpu0: store y 2
			gpu0 needs=y: unless x 1`},
		{"a read may get by before a write enters an HDP", "wrong-data", `
			gfx950 pcie: x gpu1 nc; y gpu1 cc
			gpu0: sdma_add x 1; store y 2 system
			gpu0: store x 2
			gpu0 needs=y: sdma_quiet`},
		{"a flush may come before a write enters its HDP", "a=0", `
			gfx942 pcie: x gpu1 uc; y host uc; z host uc
			gpu0: store x 1; wait; barrier; store z 1
			wave: load y; wait; hdp_flush gpu1
			gpu1: store y 1; spin z 1; a = load x`},
		{"an issue that would have to follow may come first", "a=0", `
			gfx942: y host uc
			gpu0: add y 1
			wave: a = load y`},
		{"a NIC write yet to be issued may fetch first", "x=20 y=0 z=0", `
			gfx1250 final: x gpu1 uc; y gpu0 cc; z gpu1 rw
			gpu0: store x.1 2
			host: nic_read z; nic_write y x.1`},
		{"a request passes a stuck one that it need not follow", "a=0", `
			gfx942: x gpu0 uc; y gpu0 uc; w gpu0 uc
			gpu0: store w 1; wait; sdma_copy x w; sdma_add w 1; sdma_copy y w
			gpu1: spin y 1; a = load x`},
		{"a request passes a stuck one of another queue", "x=3 y=3", `
			gfx942 final: x gpu1 nc; y gpu1 cc
			gpu0: sdma_add x 1; sdma_add y 1; store y 2
			gpu0: store x 2`},
		{"a copy may read through an HDP before a write enters it", "a=0", `
			gfx942 pcie: x gpu1 uc; y gpu1 uc; z host uc
			gpu0: store x 1; wait; barrier; store z 1
			wave: sdma_copy z.1 y; sdma_quiet
			gpu1: spin z 1; a = load x`},
		{"a write-back is foreseen", "x=1 y=0", `
			gfx1250 final: x gpu0 nc; y gpu0 uc
			gpu0: store x 1; wait; barrier; sdma_copy y x
			wave: writeback system`},
		{"an SDMA copy may read its source first", "x=1 y=0", `
			gfx1201 final: x gpu1 uc; y gpu1 rw
			gpu0: store x 1
			workgroup: sdma_copy y x`},
		{"an access may use an HDP before a write enters it", "wrong-data", `
			gfx950 pcie: x gpu1 nc; y gpu1 cc
			gpu0: sdma_add x 1; store y 2
			gpu0: store x 2
			gpu0 needs=y: sdma_quiet`},
		{"a write overtakes a withheld one in an unordered HDP", "a=0", `
			gfx942 hdp=any: x gpu0 uc; y gpu0 uc
			host: store x 1; store y 1
			gpu0: spin y 1; a = load x`},
		{"a store to L2 does not queue in an HDP", "wrong-data", `
			gfx942 pcie caches=warm: x gpu1 nc; y gpu1 cc
			gpu0: store y 2
			gpu0 needs=y: store x 1; unless x 1`},
		{"a write that is foreseen may end a spin", "x=1 y=0", `
			gfx1201 final: x gpu1 uc; y gpu1 rw
			gpu1: store x 1; store y 2
			workgroup: spin y 2; sdma_copy y x`},
		// Also: an invalidate is foreseen.
		{"an invalidate of L1 is foreseen", "a=0", `
			gfx942: x gpu0 coarse
			gpu0: load x; sdma_add x 1; sdma_quiet; barrier; a = load x
			wave: invalidate system`},
		{"an invalidate of L2 is foreseen", "a=0", `
			gfx942: x gpu0 nc
			gpu0: load x cluster; sdma_add x 1; sdma_quiet; barrier; a = load x
			wave: invalidate system`},
		{"a later kernel's start invalidates", "a=0", `
			gfx942: x gpu0 coarse; y gpu0 uc
			gpu0: load x; sdma_add x 1; sdma_quiet; spin y 1; a = load x
			gpu0 stream=1: store y 1`},
		{"a later kernel's start empties the scalar caches", "a=0", `
			gfx942: x gpu0 coarse; y gpu0 uc
			gpu0: load x scalar; sdma_add x 1; sdma_quiet; spin y 1; a = load x scalar
			gpu0 stream=1: store y 1`},
		{"a later kernel's waves are foreseen", "a=2", `
			gfx942: y host uc
			gpu0:
			gpu1: a = load y
			gpu0: store y 2`},
		{"a later kernel's end writes back", "pass", `
			gfx1201: z gpu1 coarse
			gpu1: spin z 1 acquire
			gpu0: store z 2`},
		{"a kernel's output may be checked before a write", "wrong-data", `
			gfx942: x host coarse
			host: store x 2
			gpu0 needs=x:`},
		{"a warm start may come before another stream drops a line", "a=0", `
			gfx942 caches=warm xcds=1: x gpu0 nc; y gpu0 uc
			gpu0: sdma_add x 1; sdma_quiet; store y 1; invalidate system; store y 2
			gpu0 stream=1: spin y 1
			gpu0 stream=1: spin y 2; a = load x`},
		{"an invalidate of the scalar cache is foreseen", "a=0", `
			gfx942: x gpu0 coarse
			gpu0: load x scalar; sdma_add x 1; sdma_quiet
			wave: invalidate scalar; barrier; a = load x scalar`},
		{"an invalidate in flight is foreseen", "a=0", `
			gfx1250 order=loose: x gpu0 coarse
			gpu0: load x; sdma_add x 1; sdma_quiet
			wave: invalidate system; wait; barrier; a = load x`},
		{"a wave's write to its own line may end its spin", "a=0", `
			gfx942 pcie: x gpu1 nc; y gpu1 nc; z host uc
			gpu0: store y 1
			gpu0: store z 1
			gpu1: spin z 1; store x 1; load x; wait; a = load y`},

		// lookahead.go
		// Also: the look-ahead crosses kernel boundaries.
		{"a wave that has ended holds up no barrier or kernel", "a=2", `
			gfx942: y host uc
			gpu0:
			gpu1: a = load y
			gpu0: store y 2`},
		// Also: a barrier does not wait for a wave that can end.
		{"a blocked wave is tried again", "a=1", `
			gfx950: x host uc; y gpu0 coarse
			gpu1: a = load x
			gpu0: barrier; store x 1
			wave: unless y 1; sdma_copy y y`},
		{"a loop may pass a barrier any number of times", "a=1", `
			gfx942: x gpu0 uc; y gpu0 uc
			gpu1: a = load y
			gpu0: barrier; redo x 1
			wave: barrier; barrier; barrier; store y 1; store x 1`},
		{"a wave that comes back less stuck goes further", "a=0", `
			gfx942: x gpu0 uc; y gpu0 uc; z gpu0 uc
			gpu0: store x 1; barrier
			wave: barrier; unless z 1; store x 1; else store y.1 1; wait; store y 1
			gpu1: store z 1; spin y 1; a = load x`},
		{"a wave that comes by fewer barriers goes further", "a=1", `
			gfx942: x gpu0 uc; y gpu0 uc; z gpu0 uc
			gpu1: a = load y
			gpu1 stream=1: store z 1
			gpu0: unless z 1; barrier; barrier; store y 1; store x 1
			wave: barrier; spin x 1`},
		{"a wave that comes back with no stuck request goes further", "a=0", `
			gfx942: x host uc; y host uc; z host uc; w host uc
			host: store w 1; nic_write x w relaxed; if z 1; nic_write w w; nic_write y w relaxed
			gpu1: store z 1; spin y 1; a = load x`},
		{"a partial wait passes a stuck instruction", "x=1 y=0", `
			gfx1201 final: x gpu1 uc; y gpu1 rw
			gpu1: store y 2
			workgroup: store x 1; spin y 2; sdma_copy y x`},
		{"a load may read a value that only a cache holds", "x=1 y=0", `
			gfx1201 final: x gpu1 uc; y gpu1 rw
			gpu1: store x 1; store y 2
			wave: spin y 2; sdma_copy y x`},
		{"every possible edge is followed", "x=1 y=0", `
			gfx1201 final: x gpu1 uc; y gpu1 rw
			gpu1: store x 1; store y 2
			workgroup: spin y 2; sdma_copy y x`},
		{"an atomic or a copy may write any value", "a=2", `
			gfx950: x gpu0 uc; y gpu1 uc; z gpu1 nc
			gpu0: sdma_copy z x; a = load y
			gpu1: store x 2
			gpu1: if z 1; store y 2`},
		{"a load may read any write that is foreseen", "x=1 y=0", `
			gfx1201 final: x host uc; y gpu1 rw
			gpu1: store y 2
			workgroup: store y 1
			workgroup: store x 1; spin y 2; sdma_copy y x`},
		{"a wave passes a split barrier that has opened", "a=1", `
			gfx1250: x gpu0 uc; z gpu0 uc
			gpu0: arrive; a = load x; barrier split
			wave: arrive; load z; wait; barrier split; store x 1
			gpu1: store z 1`},
		// Also: a wave that can signal holds no barrier up.
		{"a wave that has signalled holds no barrier up", "a=1", `
			gfx1250: x gpu0 uc; z gpu0 uc
			gpu1: a = load x; store z 1
			gpu0: load z; wait; arrive; barrier split
			wave: arrive; barrier split; store x 1`},

		// ample.go
		{"an access to a shared line is visible", "a=1", `
			gfx1201: y gpu1 coarse
			gpu0: a = load y
			workgroup: store y 1`},
		{"an invalidate is visible", "a=0", `
			gfx942: x gpu0 coarse
			gpu0: load x; sdma_add x 1; sdma_quiet; barrier; a = load x
			wave: barrier; invalidate system`},
		{"an issue is visible to a neighbour", "a=0", `
			gfx942: y host uc
			gpu0: add y 1
			wave: a = load y`},
		{"a request to a shared queue is visible", "a=3 b=0", `
			gfx942: x gpu0 coarse
			gpu0: sdma_copy x x.1; a = load x
			wave: store x 2; b = load x
			wave: sdma_add x 1`},
		{"a warm start is visible", "a=1", `
			gfx942 caches=warm: x gpu0 nc; y gpu0 uc
			gpu0: store x 1; store x 2 system; wait; store y 1
			gpu1: spin y 1; a = load x`},
		{"a start beside another stream is visible", "a=0", `
			gfx942: x gpu0 coarse; y gpu0 uc
			gpu0: load x; sdma_add x 1; sdma_quiet; store y 1; a = load x
			gpu0 stream=1: spin y 1
			gpu0 stream=1:`},
		{"a neighbour's later instructions may notice an issue", "a=1", `
			gfx942: y host uc; z host uc
			gpu0: store z 2; wait; add y 1
			wave: a = load y`},
		{"a neighbour may notice an issue after a branch", "y=2", `
			gfx942 final: y host uc
			gpu0: add y 1
			wave: load y; wait; store y 1`},
		{"a set holds the evictions that its steps could tell", "a=2", `
			gfx1201: x gpu1 nc; y gpu1 coarse
			gpu0: a = load x; load y
			workgroup xcd=1: store y 1
			wave: store x 2`},
		{"the evictions of a set are watched", "a=0 b=1", `
			gfx942: x gpu0 nc
			gpu0: load x; sdma_add x 1; sdma_quiet; a = load x cluster
			workgroup: b = load x cluster`},
		// Also: an entry that conflicts is watched as any write.
		{"the look-ahead goes on past an entry into an HDP", "wrong-data", `
			gfx950 pcie: x gpu1 nc; y gpu1 cc
			gpu0: sdma_add x 1; store y 2 system
			gpu0: store x 2
			gpu0 needs=y: sdma_quiet`},
		{"only a write alone enters and lands at once", "wrong-data", `
			gfx950 pcie: x gpu1 nc; y gpu1 cc
			gpu0: sdma_add x 1; store y 2
			host: store y 1
			gpu0: store x 2
			gpu0 needs=y: sdma_quiet`},
		{"an issue after a signal holds no neighbour up", "a=1", `
			gfx942: x gpu0 uc; z gpu0 uc
			gpu0: arrive; a = load x; barrier split
			wave: load z; barrier; store x 1`},
		{"another group's barrier holds no neighbour up", "a=0", `
			gfx942: x gpu0 uc; y gpu0 uc
			gpu0: store x 1
			wave group=1: barrier; a = load x
			wave group=1: load y`},

		// park.go
		{"a built-in poll that would end is not parked", "pass", `
			gfx950: y gpu0 uc
			gpu0: add y 1; add y 1
			gpu0: poll y 2`},
		{"a poll that would end is not parked", "pass", `
			gfx1201: y gpu1 coarse
			gpu0: load y`},
		{"a poll whose invalidate would drop a line is not parked", "pass", `
			gfx950 caches=warm: y gpu1 rw
			gpu1: spin y 1 acquire
			gpu1 stream=1: store y 1`},
		{"a poll that holds others up is not parked", "pass", `
			gfx942: y gpu1 rw
			gpu1: store y 2
			wave: spin y 1`},
		{"a parked poll wakes when its line changes", "pass", `
			gfx1250: y gpu0 uc
			gpu1: sdma_add y.1 1; spin y.1 1`},

		// automaton.go
		{"a load of two pieces is no poll", "pass", `
			gfx942 tear=4: x gpu0 uc
			gpu0: spin x.01 11
			gpu1: store x.01 1`},
		{"a load that is taken with another is no poll", "a=0", `
			gfx942: x gpu0 uc; y gpu0 uc
			gpu0: a = load y; load x`},
		{"a built-in poll is no plain one", "hang", `
			gfx1250: x gpu0 coarse
			gpu0: add x 1 system; store x 2 system
			gpu1: poll x 1`},
		{"edges tell values apart", "a=1", `
			gfx1201: y gpu1 coarse
			gpu0: a = load y
			workgroup: store y 1`},
		{"a loop comes back to the same load", "a=0", `
			gfx942: x gpu0 coarse; y gpu0 uc
			gpu0:
			wave: a = load x scalar; unless y 2`},
		{"a loop comes back with the same registers", "a=3", `
			gfx942: x gpu0 uc
			gpu0: a = spin x 2
			gpu1: store x 1; store x 2`},
		{"a loop remembers its invalidate", "pass", `
			gfx950 caches=warm: y gpu1 rw
			gpu1: spin y 1 acquire
			gpu1 stream=1: store y 1`},
		{"nodes tell counters apart", "a=2", `
			gfx942: x gpu1 uc; y host uc
			gpu1: if y 2; a = load y; sdma_add x 1
			gpu0: store y 2`},
		{"nodes tell registers apart", "a=1", `
			gfx1201: y gpu1 coarse
			gpu0: a = load y; wait; if y 1
			workgroup: store y 1`},

		// piece.go
		{"a dirty NC line counts as a fill", "a=0", `
			gfx1250: x gpu0 nc
			gpu0: load x; sdma_add x 1; sdma_quiet; barrier; a = add x 1
			wave: barrier; invalidate system`},

		// What the automaton's nodes take from machine.Fetcher
		{"an invalidate holds a place behind a load on gfx12", "never a=1", `
			gfx1250: x gpu0 uc; y gpu0 uc
			gpu0: a = load x; invalidate agent; wait 1; store y 1
			gpu1: spin y 1; store x 1`},
		{"an invalidate holds no place on gfx9", "a=1", `
			gfx942: x gpu0 uc; y gpu0 uc
			gpu0: a = load x; invalidate agent; wait 1; store y 1
			gpu1: spin y 1; store x 1`},
	}
}
