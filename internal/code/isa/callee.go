package isa

import (
	"slices"

	"github.com/collsim/collsim/internal/code/flow"
)

// Where the jumps through registers lead, as far as the code of one function tells.

// findCalls sorts a copy's jumps into far branches, returns and calls. It returns the calls whose callee is known.
func (k *Kernel) findCalls(r *routine, f *instance) (known []*call) {
	instrs := r.instrs[f.base:]
	if !slices.ContainsFunc(instrs, func(in instr) bool { return in.call != nil }) {
		return nil
	}
	for i := range instrs {
		if c := instrs[i].call; c != nil && c.kind == tailCall {
			f.findFarBranch(instrs, i)
		}
	}
	before, reached := make([][]int, len(instrs)), make([]bool, len(instrs))
	reached[f.entry] = true
	for todo := []int{f.entry}; len(todo) > 0; todo = todo[1:] {
		r.successors(f.base+todo[0], func(next int) {
			if next -= f.base; !reached[next] {
				reached[next], todo = true, append(todo, next)
			}
			before[next] = append(before[next], todo[0])
		})
	}
	for i := range instrs {
		c := instrs[i].call
		if c == nil {
			continue
		}
		name := c.label
		if name == "" {
			name = traceSymbol(instrs, before, i, c.address.reg)
		}
		if c.kind == tailCall && name == "" && c.address.reg == f.link {
			c.kind = returning
		} else if name != "" {
			k.nameCallee(c, name)
		}
		if c.callee != nil && reached[i] {
			known = append(known, c)
		}
	}
	return known
}

func (k *Kernel) nameCallee(c *call, name string) {
	if entry, ok := c.within.labels[name]; ok && c.label != "" && k.module.functions[name] == nil {
		c.callee, c.entry, c.local = c.within.procedure, entry, true
		return
	}
	address, _ := k.module.locate(name)
	if c.callee, c.missing = k.module.functionAt(address), k.module.missingAt(address); c.label != "" {
		c.address = operand{kind: integer, value: address}
	}
}

// findFarBranch makes a plain branch of a jump to a label whose address has just been worked out.
func (f *instance) findFarBranch(instrs []instr, at int) {
	const farthest = 8
	in := &instrs[at]
	for i := at - 1; i >= max(at-farthest, 0) && instrs[i].target < 0 && instrs[i].call == nil; i-- {
		m := &instrs[i].meaning
		if to, ok := f.labels[m.symbol]; ok && m.reference == toLabel && instrs[i].kills.has(in.call.address.reg) {
			target := f.base + to
			in.call, in.access, in.target, in.compute = nil, nil, target, func(w *wave) { w.pc = target }
			return
		}
	}
}

// traceSymbol returns the symbol whose address a register holds before an instruction, on every path, or "".
func traceSymbol(instrs []instr, before [][]int, at, reg int) (name string) {
	type place struct {
		at, variable int
		loaded       bool // from the global offset table
	}
	seen := map[place]bool{}
	for todo := []place{{at, reg, false}}; len(todo) > 0; todo = todo[1:] {
		if len(before[todo[0].at]) == 0 {
			return ""
		}
		for _, i := range before[todo[0].at] {
			p, m := place{i, todo[0].variable, todo[0].loaded}, &instrs[i].meaning
			switch op := m.definition(p.variable); {
			case m.slot != 0 && m.slot == p.variable && m.writesLane():
				if p.variable = m.laneSource; p.variable < 0 {
					return ""
				}
			case op == nil:
			case m.slot != 0 && !m.writesLane():
				p.variable = m.slot
			case m.symbol != "" && m.reference == choose(p.loaded, toEntry, toSymbol) && (name == "" || name == m.symbol):
				name = m.symbol
				continue
			case op.Kind == flow.Copy && op.Args[0].Size == 1:
				p.variable = op.Args[0].Var
			case op.Kind == flow.Load && !p.loaded && len(op.Address) == 1 && op.Offset == 0:
				p.variable, p.loaded = op.Address[0].Var, true
			default:
				return ""
			}
			if !seen[p] {
				seen[p], todo = true, append(todo, p)
			}
		}
	}
	return name
}

func (m *meaning) definition(variable int) *flow.Op {
	for n := range m.ops {
		if slices.Contains(m.ops[n].Defs, variable) {
			return &m.ops[n]
		}
	}
	return nil
}

func (m *meaning) writesLane() bool { return m.slot != 0 && m.laneSource != readsLane }
