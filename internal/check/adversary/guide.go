package adversary

import (
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/schedule"
	"github.com/collsim/collsim/sim/engine"
)

// Guide is a chooser that takes the steps of a path, leaving out those that do not fit, and then follows a policy.
type Guide struct {
	*Chooser
	// Rest is the steps that are still to come, and Misfits counts those that were left out.
	Rest    []engine.ID
	Misfits int
	// OnEnd, if set, is called when the path is used up.
	OnEnd func()

	ended bool
}

// NewGuide returns one for a machine.
func NewGuide(m *machine.Machine, path []engine.ID, then schedule.Policy) *Guide {
	return &Guide{Chooser: NewChooser(m, then), Rest: path}
}

// Offer implements run.Chooser. The steps that are enabled when the path ends are found then.
func (g *Guide) Offer(s machine.Step, turns int) {
	if g.ended {
		g.Chooser.Offer(s, turns)
	}
}

// Next implements run.Chooser.
func (g *Guide) Next() (machine.Step, bool) {
	for len(g.Rest) > 0 {
		s, ok := g.m.Find(g.Rest[0])
		if g.Rest = g.Rest[1:]; ok {
			return s, true
		}
		g.Misfits++
	}
	if !g.ended {
		g.ended = true
		for _, s := range g.m.Steps(nil) {
			g.Chooser.Offer(s, 0)
		}
		if g.OnEnd != nil {
			g.OnEnd()
		}
	}
	return g.Chooser.Next()
}

// Needed implements run.Chooser.
func (g *Guide) Needed(f *machine.Flight) {
	if g.ended {
		g.Chooser.Needed(f)
	}
}
