package machine

import "github.com/collsim/collsim/internal/machine/gpu"

// On a crowded GPU the workgroups of each XCD start in order, each when a CU there has room for it.

// occupancy is what a CU's workgroups take of it.
type occupancy struct {
	// slots is the share of its wave slots and registers, out of allSlots.
	slots, lds int
	started    int // how many it has been given
}

// allSlots is divisible by every count of waves that a SIMD can hold, times its CU's SIMDs.
const allSlots = 4 * 720720

func (m *Machine) demand(k, b int, chip *gpu.Chip) occupancy {
	kernel := &m.Program.Kernels[k]
	block, most := &kernel.Blocks[b], chip.WaveSlots
	if kernel.WavesPerCU > 0 {
		most = min(most, kernel.WavesPerCU)
	}
	need := occupancy{slots: len(block.Waves) * allSlots / most}
	if block.LDS != 0 {
		need.lds = (int(m.Program.Buffers[block.LDS.Buffer()].Size) + chip.LDSGranule - 1) / chip.LDSGranule * chip.LDSGranule
	}
	return need
}

// nextWorkgroup returns the one that a stream would start in an XCD, and the CU with room that has been given the
// fewest, or nil.
func (m *Machine) nextWorkgroup(stream int32, xcd int) (block int, best *CU) {
	k, s := m.KernelOn(stream), &m.Streams[stream]
	if !m.streams[stream].running || xcd >= len(m.kernels[k].byXCD) {
		return 0, nil
	}
	waiting := m.kernels[k].byXCD[xcd][m.dispatched[s.firstXCD+xcd]:]
	if len(waiting) == 0 {
		return 0, nil
	}
	cus := m.Devices[s.GPU].xcds[xcd]
	chip := m.CUs[cus[0]].Chip
	need := m.demand(k, int(waiting[0]), chip)
	for _, i := range cus {
		now := &m.occupancy[i]
		// One that is too large for any CU has an empty one to itself.
		fits := now.slots == 0 || now.slots+need.slots <= allSlots && now.lds+need.lds <= chip.LDSBytes
		if fits && (best == nil || now.started < m.occupancy[best.Index].started) {
			best = &m.CUs[i]
		}
	}
	return int(waiting[0]), best
}

func (m *Machine) dispatchStep(stream int32, xcd int) (Step, bool) {
	b, cu := m.nextWorkgroup(stream, xcd)
	if cu == nil {
		return Step{}, false
	}
	return Step{Dispatch, stream, int32(xcd), uint32(m.kernels[m.KernelOn(stream)].firstWave[b])}, true
}

func (m *Machine) offerDispatch(stream int32, xcd int) {
	if m.listener == nil {
		return
	}
	if s, ok := m.launchStep(stream, true, xcd); ok {
		m.listener.Enabled(s)
	}
}

func (m *Machine) dispatch(stream int32, xcd int) {
	k := m.KernelOn(stream)
	b, cu := m.nextWorkgroup(stream, xcd)
	need, now := m.demand(k, b, cu.Chip), &m.occupancy[cu.Index]
	*now = occupancy{now.slots + need.slots, now.lds + need.lds, now.started + 1}
	m.dispatched[m.Streams[stream].firstXCD+xcd]++
	m.offerDispatch(stream, xcd)
	m.startWorkgroup(m.workgroup(k, b, cu))
}

func (m *Machine) vacate(g *Workgroup, cu *CU) {
	need, now := m.demand(g.Kernel, g.Index, cu.Chip), &m.occupancy[cu.Index]
	now.slots, now.lds = now.slots-need.slots, now.lds-need.lds
	for _, stream := range m.Devices[cu.GPU].Streams {
		m.offerDispatch(stream, cu.XCD)
	}
}

// Unseated counts the workgroups of running kernels that have yet to start.
func (m *Machine) Unseated() (n int) {
	for stream := range int32(len(m.streams)) {
		if !m.streams[stream].running {
			continue
		}
		for xcd, blocks := range m.kernels[m.KernelOn(stream)].byXCD {
			n += len(blocks) - int(m.dispatched[m.Streams[stream].firstXCD+xcd])
		}
	}
	return n
}
