package machine

import "github.com/collsim/collsim/internal/machine/gpu"

// Phase is how far a piece has come.
type Phase uint8

// The phases.
const (
	Pending Phase = iota
	Fetched       // a NIC has read the source
	Posted        // a store has left its counter, but not landed
	Done
)

// Order is which pieces of an instruction must wait for which of an earlier one in the same queue.
type Order uint8

// The orders.
const (
	Unordered  Order = iota
	ByLine           // each waits for those of its line
	AfterAll         // each waits for all
	AfterFetch       // each waits until all have been fetched
)

// Binds reports whether a piece must wait for an earlier one that has come so far.
func (o Order) Binds(later, earlier *Piece, at Phase) bool {
	return at < Posted && (o == AfterAll || o == AfterFetch && at == Pending || o == ByLine && later.Line == earlier.Line)
}

// Order says how an instruction follows an earlier one of its queue.
func (r *Rules) Order(later, earlier *Instr) Order {
	if !later.OnDevice() {
		return r.orderInCU(later, earlier)
	}
	write := earlier.Op.Kind == gpu.NICWrite
	strict, follows := write && (!earlier.Op.Relaxed || r.Sequential), false
	switch later.Op.Kind { // ROCr: the copies of one SDMA queue may overlap
	case gpu.SDMAAdd, gpu.SDMAQuiet:
		follows = true
	case gpu.NICWrite:
		follows = strict || write && !later.Op.Relaxed
	case gpu.NICRead:
		follows = strict
	case gpu.NICWait:
		// Assumed from ROCm/rccl#1570: a relaxed write to a GPU can complete before it is delivered.
		if write && !strict && !r.Program.Buffers[earlier.Op.Spans[0].Addr.Buffer()].Home.Host {
			return AfterFetch
		}
		follows = true
	}
	if follows && !earlier.Marker() {
		return AfterAll
	}
	return Unordered
}

// followsOnlyByLine reports whether Order gives Unordered for every earlier instruction that is on other lines.
func (in *Instr) followsOnlyByLine() bool {
	return !in.OnDevice() && in.Op.Path != gpu.LDS && in.Op.Kind != gpu.Writeback && !in.followsScopedStores()
}

func (in *Instr) followsScopedStores() bool {
	return in.Op.Kind == gpu.Load && in.Op.Scope >= gpu.Agent
}

// KeepsOrder reports whether an access follows an earlier one to the same line, of its own wave or another of the CU.
func (c *CU) KeepsOrder(later, earlier gpu.Path, own bool) bool {
	return later == earlier && (later == gpu.Vector && (own || c.Chip.OrderedCU) || later == gpu.LDS && own)
}

// Covers reports whether a write-back follows the earlier vector accesses of its own wave, or of another of its CU.
func (in *Instr) Covers(own bool) bool {
	return !in.Loose() && (own || in.Wave.CU.Assume.WritebackCovers == gpu.CoversCU)
}

// FollowsStore reports whether a load follows a store of another wave of its CU at a scope, whatever its line. LLVM's
// gfx9 seq_cst sequences rely on it.
func (in *Instr) FollowsStore(scope gpu.Scope) bool {
	return in.followsScopedStores() && in.Op.Path == gpu.Vector && scope >= gpu.Agent && in.Wave.CU.Chip.OrderedCU
}

func (r *Rules) orderInCU(later, earlier *Instr) Order {
	own := later.Wave == earlier.Wave
	switch {
	case !earlier.Accesses(), later.Op.Kind == gpu.Invalidate:
		return Unordered
	case !own && earlier.Op.Flags != nil:
		return Unordered // the turn of a poll that counts may be issued after anything
	case later.Op.Kind == gpu.Writeback:
		// A load that another wave waits for at once might as well be issued after the write-back.
		if earlier.Op.Path == gpu.Vector && later.Covers(own) && (own || r.Literal || !earlier.Awaited) {
			return AfterAll
		}
		return Unordered
	case !later.Wave.CU.KeepsOrder(later.Op.Path, earlier.Op.Path, own):
		return Unordered
	case later.Op.Path == gpu.LDS, !own && earlier.Op.Kind == gpu.Store && later.FollowsStore(earlier.Op.Scope):
		return AfterAll
	case later.low > earlier.high || later.high < earlier.low:
		return Unordered
	}
	return ByLine
}

// Landings is the posted stores of its XCD that an instruction's pieces must wait for (assumption store_ack).
type Landings uint8

// The sets.
const (
	NoLandings   Landings = iota
	LineLandings          // those to the piece's line
	CULandings            // those, and all of its CU
	XCDLandings
)

// Awaits says which posted stores must land before a piece of an instruction is performed.
func (in *Instr) Awaits() Landings {
	wide := in.Wave.CU.ScopeOf(&in.Op) >= gpu.Agent
	switch kind := in.Op.Kind; {
	case in.OnDevice(), kind == gpu.Invalidate, kind == gpu.Writeback && !wide:
		return NoLandings
	case kind == gpu.Writeback:
		return XCDLandings
	case wide && kind != gpu.Store:
		return CULandings
	}
	return LineLandings
}

// AwaitsLanding reports whether a piece must wait for one posted piece of a store.
func (in *Instr) AwaitsLanding(p *Piece, store *Instr, posted *Piece) bool {
	mine, theirs, set := in.Wave.CU, store.Wave.CU, in.Awaits()
	return mine.L2 == theirs.L2 && set != NoLandings && (set == XCDLandings || p.Line == posted.Line || set == CULandings && mine == theirs)
}
