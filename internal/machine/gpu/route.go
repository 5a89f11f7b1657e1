package gpu

import "github.com/collsim/collsim/sim/memmodel"

// These are the only sizes that are promised not to tear on their paths.
const (
	hostTear = 8
	pcieTear = 8
)

// route is how one agent reaches one buffer with one kind of instruction.
type route struct {
	access   memmodel.Access // lacks the line and the mask
	tear     int
	postable bool // a store may leave its counter before it lands
}

// waveRoute applies the cache rules to a load, a store or an atomic.
func (m *Machine) waveRoute(u *unit, b *Buffer, op *Op) route {
	if u.gpu < 0 {
		return route{access: m.uncachedPath(b, true), tear: min(hostTear, m.prog.Assume.Tear.or(hostTear))}
	}
	link := m.prog.Link(u.gpu, b.Home)
	a := m.uncachedPath(b, link == PCIe)
	if m.opts.Sequential || b.LDS {
		return route{access: a, tear: memmodel.LineSize}
	}
	a.L1, a.L2, a.MType = u.l1, u.l2, u.arch.chip.MType(b.Kind, link)
	if op.Path == Scalar {
		a.L1 = u.scalar
	}
	scope := op.Scope
	if op.Kind == Atomic && u.arch.Family == GFX9 {
		scope = max(scope, Agent) // the encoding has one scope bit
	}
	a.Bypass = a.MType == memmodel.UC || u.reachesL2(scope) || op.Kind == Atomic && a.MType == memmodel.CC
	a.Stream = op.NT && op.Kind == Load && u.arch.chip.NT == NTStreamsL2
	a.MissL1 = a.Bypass || scope > Workgroup || op.Kind == Atomic || a.Stream || op.NT && u.arch.chip.NT == NTMissesL1
	a.Pulled = u.arch.chip.PullsDirty && a.MType == memmodel.RW
	// A clean RW or CC line of the GPU's own memory always equals the home, so keeping it only multiplies states.
	a.Transient = !m.opts.Literal && link == Local && a.MType != memmodel.NC

	tear := u.arch.chip.Tear
	switch {
	case link == PCIe:
		tear = pcieTear
	case scope >= Agent:
		tear = u.arch.chip.WideTear
	}
	posted := u.assume.StoreAck == AckPosted && (link == XGMI || link == HostLink)
	return route{access: a, tear: u.assume.Tear.or(tear), postable: posted && op.Kind == Store && !a.Dirties()}
}

// dmaRoute is the way of an SDMA engine, if u is a CU, or else of a NIC.
func (m *Machine) dmaRoute(u *unit, b *Buffer) route {
	r := route{access: m.uncachedPath(b, u.gpu < 0 || m.prog.Link(u.gpu, b.Home) == PCIe), tear: memmodel.LineSize}
	for _, gpu := range m.prog.GPUs {
		if gpu.Node == m.prog.node(b.Home) && !m.opts.Sequential {
			r.tear = m.prog.Assume.Tear.or(gpu.Arch.chip.DMATear)
			break
		}
	}
	return r
}

// uncachedPath goes straight to the home; over PCIe, into a GPU's memory, that is through its HDP.
func (m *Machine) uncachedPath(b *Buffer, overPCIe bool) memmodel.Access {
	a := memmodel.Access{L1: memmodel.NoCache, L2: memmodel.NoCache, Via: memmodel.NoHDP, Bypass: true, MissL1: true}
	if overPCIe && !b.Home.Host && !m.opts.Sequential {
		a.Via = memmodel.HDP(b.Home.Index)
	}
	return a
}
