package race

import (
	"fmt"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Kind returns that of a race with this lack.
func (l Lack) Kind() Kind {
	switch l {
	case NoOrder, NarrowAccess:
		return Unordered
	case NoWriteback, NarrowWriteback, StillPosted, InHDP, RelaxedWrite:
		return NoRelease
	case NoInvalidate, NarrowInvalidate, EarlyInvalidate, InScalarCache:
		return NoAcquire
	}
	return NoWait
}

// advise says what a race is missing, and what is usually done about it. fence is " at FILE:LINE", or empty.
func advise(i *Instance, need gpu.Scope, fence string, lds bool) (missing, fix string) {
	scope, first := need.String()+" scope", "read"
	if i.First.Writes {
		first = "write"
	}
	switch i.Lack {
	case NoOrder:
		if need == gpu.Workgroup {
			return "No barrier stands between the two waves' accesses.", "Put __syncthreads() between them."
		}
		return "No chain of flags, barriers or kernel boundaries leads from one access to the other.",
			"Make one side wait for the other: a release store of a flag and an acquire poll of it at " + scope +
				", with __syncthreads() before the store and after the poll if other waves make the accesses."
	case NarrowAccess:
		return "Both accesses have a scope, but it is too narrow: between these two it must be " + scope + ".", "Give both " + scope + "."
	case InFlight:
		return inFlight(first, fence, lds)
	case InQueue:
		return "Nothing waits for the device to finish the request. No fence does.",
			"Wait for the queue (sdma_quiet or nic_wait) before the signal, or send the signal through the same queue."
	case RelaxedWrite:
		return "The NIC's write has relaxed ordering, so it can complete before it is delivered.",
			"Follow it with a strict write and a read on the same queue, or turn relaxed ordering off."
	case NoWriteback:
		return "The flag follows the write, but no write-back does, so the bytes may stay in the writer's L2.",
			"Release at " + scope + " before the flag, after a barrier if another wave sets it; or give the store " + scope + "."
	case NarrowWriteback:
		return fmt.Sprintf("The release%s is too narrow: between these two it must have %s.", fence, scope), "Give that fence " + scope + "."
	case WritebackInFlight:
		return fmt.Sprintf("The write-back%s is not waited for, so the flag can overtake it.", fence),
			"Wait after it (s_waitcnt vmcnt(0), or s_wait_storecnt 0). clang 22.1.8 can drop that wait: write it out in assembly."
	case StillPosted:
		return "The store is waited for, but a posted store counts as done before it lands (assume.store_ack).",
			"Release at " + scope + " before the flag: a write-back waits for posted stores."
	case InHDP:
		return "The write came over PCIe, and may still be in the GPU's HDP. No fence flushes that.",
			"Flush the HDP, or read back over the same path, before the flag."
	case NoInvalidate:
		return "No invalidate follows the flag, so the read may hit a stale line.",
			"Acquire at " + scope + " after the poll, before any barrier that lets other waves read; or give the load " + scope + "."
	case NarrowInvalidate:
		return fmt.Sprintf("The acquire%s is too narrow: between these two it must have %s.", fence, scope), "Give that fence " + scope + "."
	case EarlyInvalidate:
		return fmt.Sprintf("The invalidate%s does not lie between the write's release and this read, so a stale line can outlast it.", fence),
			"Acquire at " + scope + " after the poll has succeeded, and before the read."
	case InScalarCache:
		return "The read goes through the scalar cache, which no fence invalidates.",
			"Make it a vector load, as an atomic or volatile one is; or use glc or s_dcache_inv."
	}
	return "The register is used before the wait for its load, so it holds an old value.",
		"Wait first. In inline assembly, put the load and its wait in one statement."
}

// refillFix is for two unordered accesses of which one is a refill, which can wait for no flag.
const refillFix = "A refill is ordered only with the kernels of its stream. Others must wait for that stream's next kernel before they " +
	"touch the buffer (an entry barrier), and that kernel must wait for them before it ends (an exit barrier)."

func inFlight(access, fence string, lds bool) (missing, fix string) {
	switch {
	case lds:
		return fmt.Sprintf("The %s of LDS may still be in flight: a barrier waits for no access.", access),
			"Wait before the barrier (lgkmcnt or dscnt; vmcnt for a load into LDS), as __syncthreads() does for LDS."
	case fence != "":
		return fmt.Sprintf("The write may still be in flight when the write-back%s is performed, which does not cover it.", fence),
			"Have the writing wave wait for its stores before that write-back, or before the barrier that leads to it."
	}
	return fmt.Sprintf("The %s may still be in flight at the barrier or the flag that follows it.", access),
		"Release before the flag, or have every wave wait for its own accesses before the barrier."
}
