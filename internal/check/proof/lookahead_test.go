package proof

func lookaheadRules() []rule {
	return []rule{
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
