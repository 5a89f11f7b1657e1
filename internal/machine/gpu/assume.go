package gpu

import "cmp"

// Assumptions settle hardware behaviour that is not documented. A zero field takes each architecture's default.
type Assumptions struct {
	StoreAck        StoreAck      `key:"store_ack"`
	Tear            Tear          `key:"tear"`
	WritebackCovers Covers        `key:"writeback_covers"`
	HDPOrder        HDPOrder      `key:"hdp_order"`
	KernelBoundary  Boundary      `key:"kernel_boundary"`
	Caches          Warmth        `key:"caches"`
	Timeouts        Timeouts      `key:"timeouts"`
	WritebackWait   WritebackWait `key:"writeback_wait"`
	CacheOrder      CacheOrder    `key:"cache_order"`
}

// On fills in the defaults of an architecture. Tear stays TearAuto, as its default depends on the path.
func (as Assumptions) On(a *Arch) Assumptions {
	as.StoreAck = cmp.Or(as.StoreAck, a.chip.StoreAck)
	as.WritebackCovers = cmp.Or(as.WritebackCovers, a.chip.Covers)
	as.HDPOrder = cmp.Or(as.HDPOrder, HDPFIFO)
	as.KernelBoundary = cmp.Or(as.KernelBoundary, BoundaryAgent)
	as.Caches = cmp.Or(as.Caches, Cold)
	as.Timeouts = cmp.Or(as.Timeouts, TimeoutsNever)
	as.WritebackWait = cmp.Or(as.WritebackWait, WaitAsCompiled)
	as.CacheOrder = cmp.Or(as.CacheOrder, CacheOrderKept)
	return as
}

// StoreAck is when a store to another device's memory leaves its counter.
type StoreAck uint8

// The values of assume.store_ack.
const (
	AckAuto StoreAck = iota
	AckHome
	AckPosted
)

// Names lists the spellings, by value.
func (StoreAck) Names() []string  { return []string{"auto", "home", "posted"} }
func (v StoreAck) String() string { return v.Names()[v] }

// Tear is the size of the pieces that an access splits into.
type Tear uint8

// The values of assume.tear.
const (
	TearAuto Tear = iota
	Tear4
	Tear8
	Tear16
	Tear32
	Tear64
	Tear128
)

// Names lists the spellings, by value.
func (Tear) Names() []string  { return []string{"auto", "4", "8", "16", "32", "64", "128"} }
func (v Tear) String() string { return v.Names()[v] }

// TearBytes returns a size in bytes, or the path's own if none was chosen.
func TearBytes(v Tear, bytes int) int {
	if v == TearAuto {
		return bytes
	}
	return 2 << v
}

// Covers is whose earlier accesses a write-back waits for.
type Covers uint8

// The values of assume.writeback_covers.
const (
	CoversAuto Covers = iota
	CoversCU
	CoversWave
)

// Names lists the spellings, by value.
func (Covers) Names() []string  { return []string{"auto", "cu", "wave"} }
func (v Covers) String() string { return v.Names()[v] }

// HDPOrder is the order in which writes leave an HDP.
type HDPOrder uint8

// The values of assume.hdp_order.
const (
	HDPAuto HDPOrder = iota
	HDPFIFO
	HDPAny
)

// Names lists the spellings, by value.
func (HDPOrder) Names() []string  { return []string{"auto", "fifo", "any"} }
func (v HDPOrder) String() string { return v.Names()[v] }

// Boundary is the scope of the write-back that ends a kernel and the invalidate that starts one.
type Boundary uint8

// The values of assume.kernel_boundary.
const (
	BoundaryAuto Boundary = iota
	BoundaryAgent
	BoundarySystem
	BoundaryNone
)

// Names lists the spellings, by value.
func (Boundary) Names() []string  { return []string{"auto", "agent", "system", "none"} }
func (v Boundary) String() string { return v.Names()[v] }

// Warmth is whether caches may hold lines when a kernel starts.
type Warmth uint8

// The values of assume.caches.
const (
	WarmthAuto Warmth = iota
	Cold
	Warm
)

// Names lists the spellings, by value.
func (Warmth) Names() []string  { return []string{"auto", "cold", "warm"} }
func (v Warmth) String() string { return v.Names()[v] }

// Timeouts is whether a spin's large limit of turns or time can be reached.
type Timeouts uint8

// The values of assume.timeouts.
const (
	TimeoutsAuto Timeouts = iota
	TimeoutsNever
	TimeoutsExpire
)

// Names lists the spellings, by value.
func (Timeouts) Names() []string  { return []string{"auto", "never", "expire"} }
func (v Timeouts) String() string { return v.Names()[v] }

// WritebackWait is whether a wait follows each write-back, even where the compiler has dropped it.
type WritebackWait uint8

// The values of assume.writeback_wait.
const (
	WaitAuto WritebackWait = iota
	WaitAsCompiled
	WaitRestored
)

// Names lists the spellings, by value.
func (WritebackWait) Names() []string  { return []string{"auto", "as-compiled", "restored"} }
func (v WritebackWait) String() string { return v.Names()[v] }

// CacheOrder is whether a write-back and an invalidate keep their order with their wave's accesses, on a chip where
// that is in doubt.
type CacheOrder uint8

// The values of assume.cache_order.
const (
	CacheOrderAuto CacheOrder = iota
	CacheOrderKept
	CacheOrderLoose
)

// Names lists the spellings, by value.
func (CacheOrder) Names() []string  { return []string{"auto", "kept", "loose"} }
func (v CacheOrder) String() string { return v.Names()[v] }
