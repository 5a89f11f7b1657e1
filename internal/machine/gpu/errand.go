package gpu

import (
	"fmt"

	"github.com/collsim/collsim/internal/check/trace"
	"github.com/collsim/collsim/sim/engine"
	"github.com/collsim/collsim/sim/memmodel"
)

// Errand says what an enabled step would do, for a chooser that goes by the clock.
func (m *Machine) Errand(id engine.ID) trace.Errand {
	switch a := action(id.Action); a {
	case startKernel, endKernel:
		g := int(id.Actor - m.gpuActor(0))
		e := trace.Errand{Work: trace.Launching, GPU: g, Who: fmt.Sprintf("gpu%d", g)}
		if a == endKernel {
			e.Work = trace.Ending
		}
		return e
	case issue:
		n := m.waves[id.Actor].node
		e := m.errandOf(n, trace.Issuing)
		u := &m.units[n.runner.unit]
		switch {
		case n.op.Kind == HDPFlush:
			e.Work = trace.Flushing
		case n.op.Kind == Invalidate && u.gpu >= 0 && n.op.Scope > Workgroup:
			e.Work, e.Level = trace.Invalidating, level(u.reachesL2(n.op.Scope), memmodel.InL2, memmodel.InL1)
		}
		return e
	case perform, post, fetch:
		l, i := m.findPiece(id)
		return m.pieceErrand(a, &m.lists[l][i])
	case drain:
		g := int(id.Actor - m.hdpActor(0))
		return trace.Errand{Work: trace.Draining, GPU: g, Who: fmt.Sprintf("gpu%d.hdp", g)}
	}
	return trace.Errand{Work: trace.Evicting, GPU: -1}
}

func level(when bool, then, otherwise memmodel.Level) memmodel.Level {
	if when {
		return then
	}
	return otherwise
}

func (m *Machine) errandOf(n *node, work trace.Work) trace.Errand {
	u := &m.units[n.runner.unit]
	return trace.Errand{Work: work, GPU: u.gpu, Who: n.runner.name, Cache: int(u.l2), Describe: func() string { return m.describe(&n.op) }}
}

func (m *Machine) pieceErrand(a action, p *piece) trace.Errand {
	e := m.errandOf(p.node, trace.Reading)
	if p.kind == Writeback {
		e.Work, e.Level = trace.WritingBack, level(m.units[p.node.runner.unit].reachesL2(p.op().Scope), memmodel.InL2, memmodel.InL1)
		if e.Level == memmodel.InL2 {
			m.eachDirty(func(line memmodel.Line, c *memmodel.Copy) {
				if int(c.Cache) == e.Cache {
					e.Buffers = append(e.Buffers, m.lineAddr(line).Buffer())
				}
			})
		}
		return e
	}
	e.Buffers, e.Bytes, e.Level = []int{p.addr.Buffer()}, p.path.Mask.Count(), memmodel.AtHome
	switch {
	case a == post:
		e.Work = trace.Posting
	case p.op().Path == LDS:
		e.Level, e.Poll = memmodel.InL1, p.spins()
	case p.kind == SDMACopy || p.kind == SDMAAdd:
		e.Work = trace.Copying
	case p.node.list != p.node.runner.unit:
		e.Work = trace.Sending
	case p.kind == Load:
		e.Level, e.Poll = m.mem.Level(&p.access), p.spins()
	default:
		e.Work, e.Level = trace.Writing, level(p.dirties(), memmodel.InL2, memmodel.AtHome)
	}
	if len(p.sources) > 0 {
		e.Buffers = append(e.Buffers, p.op().Spans[1].Addr.Buffer())
	}
	return e
}
