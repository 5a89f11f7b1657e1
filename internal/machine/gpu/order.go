package gpu

// phase is how far a piece has come.
type phase uint8

const (
	pending phase = iota
	fetched       // a NIC has read the source
	posted        // a store has left its counter, but not landed
	loaded        // a load has its value, which the wave has yet to take
)

// follows reports whether a piece must wait for an earlier one of another instruction in the same list.
func (m *Machine) follows(later, earlier *part, at phase) bool {
	if earlier.marker() || at >= posted {
		return false
	}
	strictWrite := earlier.kind == NICWrite && !earlier.op().Relaxed
	switch later.kind {
	case SDMACopy:
		return false // ROCr: packets of one queue may overlap
	case SDMAAdd, SDMAQuiet:
		return true
	case NICWrite:
		return strictWrite || earlier.kind == NICWrite && !later.op().Relaxed
	case NICRead:
		return strictWrite
	case NICWait:
		// Assumed from ROCm/rccl#1570: a relaxed write to a GPU can complete before it is delivered.
		return at == pending || earlier.kind == NICRead || strictWrite || !earlier.toGPU
	}
	return m.followsInCU(later, earlier)
}

func (m *Machine) followsInCU(later, earlier *part) bool {
	u := &m.units[later.node.runner.unit]
	switch {
	case earlier.kind == Writeback, earlier.op().Path != Vector, later.op().Path != Vector:
		return false
	case later.actor() == earlier.actor():
		return later.kind == Writeback || later.path.Line == earlier.path.Line
	case !earlier.flags.Empty():
		return false // the turn of a poll that counts may be issued after anything
	case later.kind == Writeback:
		// A load that its wave waits for at once might as well be issued after the write-back.
		return u.assume.WritebackCovers == CoversCU && (m.opts.Literal || !earlier.node.awaited)
	case u.arch.Family != GFX9:
		return false
	}
	// LLVM's gfx9 seq_cst sequences rely on the waves of a CU seeing each other's accesses in order.
	return later.path.Line == earlier.path.Line ||
		later.kind == Load && earlier.kind == Store && later.op().Scope >= Agent && earlier.op().Scope >= Agent
}

// awaitsLanding reports whether a wave's piece must wait for a posted store to land (assumption store_ack).
func (m *Machine) awaitsLanding(p, store *part) bool {
	mine, theirs := p.node.runner.unit, store.node.runner.unit
	switch {
	case p.node.list != mine || m.units[mine].l2 != m.units[theirs].l2:
		return false
	case p.kind == Writeback:
		return p.op().Scope >= Agent
	case p.path.Line == store.path.Line:
		return true
	case p.kind == Atomic && m.units[mine].arch.Family == GFX9:
		return mine == theirs
	}
	return mine == theirs && p.kind != Store && p.op().Scope >= Agent
}
