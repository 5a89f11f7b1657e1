package blind

import (
	"slices"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// code is what the compiled code that ran says of itself.
type code struct {
	seen     map[codePlace]bool
	warnings []string
	asserts  bool // in a function that was called
}

type codePlace struct {
	code  gpu.Calling
	site  int
	chain gpu.Chain
}

// A callingAsserter is code that knows whether the functions that a wave is in have an assertion or a trap.
type callingAsserter interface {
	AssertsAt(site int, chain gpu.Chain) bool
}

func (c *code) note(in *machine.Instr) {
	op := &in.Op
	if op.Kind != gpu.Writeback && (op.Chain == "" || c.asserts || op.Site < 0) {
		return
	}
	calling, compiled := in.Wave.Code.(gpu.Calling)
	at := codePlace{calling, op.Site, op.Chain}
	if op.Kind != gpu.Writeback {
		at.code, at.site = nil, 0 // one look at each chain is enough
	}
	if !compiled || c.seen[at] {
		return
	}
	if c.seen == nil {
		c.seen = map[codePlace]bool{}
	}
	c.seen[at] = true
	if a, known := calling.(callingAsserter); known && op.Chain != "" && !c.asserts {
		c.asserts = a.AssertsAt(op.Site, op.Chain)
	}
	if warning := calling.SourceIn(op.Site, op.Chain).Warning; warning != "" && !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

// CodeWarnings lists the write-backs without a wait that the run executed, unless that wait is assumed restored.
func (w *Watcher) CodeWarnings() []string {
	if w.program == nil || w.program.Assume.WritebackWait == gpu.WaitRestored {
		return nil
	}
	return w.code.warnings
}
