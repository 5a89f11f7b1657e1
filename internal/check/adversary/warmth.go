package adversary

import (
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/memory"
	"github.com/collsim/collsim/internal/machine/run"
	"github.com/collsim/collsim/internal/machine/schedule"
)

// Warmth returns the machine.Options.Warms of a program that is too large to have every line in every cache, or nil.
// It lists the lines that each CU reads through a cache in the plain schedule, if anyone writes them.
func Warmth(ctx context.Context, l *machine.Layout, opts machine.Options) func(*machine.CU) iter.Seq[memory.Line] {
	if !l.Warm() || l.SmallEnoughToWarm() {
		return nil
	}
	opts.Warms = machine.NoLines
	m, uses := run.NewMachine(ctx, l, opts), &lineUses{read: make([]map[memory.Line]bool, len(l.CUs)), written: map[memory.Line]bool{}}
	run.Run(ctx, m, NewChooser(m, schedule.Plain(0)), run.Options{Observers: []machine.Observer{uses}})
	lines := make([][]memory.Line, len(l.CUs))
	for cu, read := range uses.read {
		lines[cu] = slices.DeleteFunc(slices.Sorted(maps.Keys(read)), func(line memory.Line) bool { return !uses.written[line] })
	}
	return func(cu *machine.CU) iter.Seq[memory.Line] { return slices.Values(lines[cu.Index]) }
}

type lineUses struct {
	read    []map[memory.Line]bool // by CU
	written map[memory.Line]bool
}

func (u *lineUses) Observe(e *machine.Event) {
	switch {
	case e.Kind == machine.Writes:
		u.written[e.Access.Line] = true
	case e.Kind == machine.Reads && !e.Access.Bypass:
		cu := e.Instr.Wave.CU.Index
		if u.read[cu] == nil {
			u.read[cu] = map[memory.Line]bool{}
		}
		u.read[cu][e.Access.Line] = true
	}
}
