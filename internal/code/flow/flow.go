// Package flow finds the spins of a routine by dataflow: the loads that poll, and the counters and clocks that only
// limit them. It knows no instruction set. Its time grows with the size of the code times the depth of its loops.
package flow

// Kind is what an operation does, as far as the analysis cares.
type Kind uint8

// The kinds. Each comment says what Args holds.
const (
	Compute Kind = iota // anything
	Logic               // masks or bits, which it combines without accumulating
	Copy                // one variable or constant
	Add                 // two terms, and perhaps a carry
	Sub                 // likewise, and the second is taken from the first
	Carry               // those of the Add or Sub whose carry it defines, or those of a Compare that gives the same
	Select              // two values, and then what chooses between them
	Compare             // two integers
	Clock               // nothing: it reads a clock
	Load                // what it leaves of its destination. An atomic is a Load and a Store
	Store               // the data
	Branch              // what chooses the next instruction
	Keep                // a value that is put where the analysis may not see it read. A count may be; a sum is work
	Use                 // values that matter in some other way
)

// An Operand is Size consecutive variables, of 32 bits each if there are several, or with a Size of 0 a constant.
type Operand struct {
	Var, Size int
	Const     int64
}

// Relation is a set of the ways in which one number can stand to another.
type Relation uint8

// The relations.
const (
	Below Relation = 1 << iota
	Equal
	Above
)

// An Op defines variables from others.
type Op struct {
	Kind Kind
	// Bits is the width of an Add, a Sub or a Compare, which is true if its operands stand in one of Holds.
	Bits   uint8
	Holds  Relation
	Signed bool
	// Shared says that an access is to the memory through which the waves of a workgroup pass values.
	Shared bool
	// Idempotent says that a Store is that of an atomic which changes nothing when it is repeated.
	Idempotent bool
	// Masks says that its operands are sets of lanes, and OneLane that it reads only the first lane that is on.
	Masks, OneLane bool

	Defs []int
	Args []Operand
	// An access is at Offset from what Address gives.
	Address []Operand
	Offset  int64
	// Form is equal, and not empty, for operations that give equal results from equal operands.
	// For a load it tells its size and cache bits.
	Form string
	// Line is where a load stands in the source, if a compiler may have copied it.
	Line string
}

// An Instr is an instruction. All of its Ops read before any writes.
type Instr struct {
	Ops   []Op
	Next  []int
	Fails bool // it ends the wave with an error
}

// Spins is what Analyze finds. Instructions are named by their index.
type Spins struct {
	Polls    []int // ascending
	Counters []Counter
	Delays   []Delay
	// Clears has the gates that each instruction after a spin must clear.
	Clears map[int]Gates
}

// Analyze finds the spins of code that starts at its first instruction.
func Analyze(code []Instr) Spins {
	g := newGraph(code)
	if len(g.loops) == 0 {
		return Spins{}
	}
	g.findControl()
	g.findValues()
	a := &analysis{graph: g, polls: make([]bool, len(g.code)), claimed: set{}}
	found := Spins{Clears: map[int]Gates{}}
	var counted, delayed []*loop
	for _, l := range g.loops {
		t := a.turnOf(l)
		for _, c := range t.counters() {
			found.Counters, counted = append(found.Counters, c), append(counted, l)
		}
		if d := t.findDelay(); len(d.Readings) > 0 {
			found.Delays, delayed = append(found.Delays, d), append(delayed, l)
		}
	}
	for n, l := range counted {
		c := &found.Counters[n]
		if c.Clock { // or each turn of an outer spin would advance it
			l = l.outermostSpin()
		}
		for _, i := range g.after(l) {
			if c.Gates != 0 {
				found.Clears[i] |= c.Gates
			}
		}
	}
	for n, l := range delayed {
		if l.outermostSpin() != nil {
			found.Delays[n].Exits = g.after(l)
		}
	}
	for i, polls := range a.polls {
		if polls {
			found.Polls = append(found.Polls, i)
		}
	}
	return found
}

type analysis struct {
	*graph
	polls    []bool
	claimed  set // the steps, tests and readings that an inner loop has taken
	lastGate int
}

func (t *turn) counters() []Counter {
	if !t.waits {
		return nil
	}
	all := t.findCounters()
	if c, found := t.findClock(); found {
		all = append(all, c)
	}
	for n := range all {
		for _, v := range t.polls {
			all[n].Polls = append(all[n].Polls, v.at)
		}
	}
	return all
}
