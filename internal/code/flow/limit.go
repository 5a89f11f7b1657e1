package flow

import "fmt"

// Large is the least number of turns that makes a limit a time-out. A loop with a smaller one is just run.
const Large = 256

// Tick is what a clock gains with each reading, and DelayTick is that in a Delay.
const Tick, DelayTick = 4, 1 << 16

// Gates is a set of bits in a wave's state. Each says that an instruction, when it last ran, had no need of a counter.
type Gates uint32

// A Counter is a count of turns, or the clock, in a loop that polls. A count stands still while all of its Gates are set,
// and a reading of the clock while its own is.
type Counter struct {
	Clock bool
	Polls []int
	Steps []Step
	Tests []Test
	Gates Gates

	Leftover Leftover
}

// A Step is an operation that adds to its Args[Count], or one that reads the clock and then sets Gate.
type Step struct {
	Instr, Count int
	Op           *Op
	Gate         Gates
}

// A Test compares Args[Count] with a limit.
type Test struct {
	Instr, Count int
	Op           *Op
	// Holders are the variables that must gain what is missing when the limit expires, since they are compared with it
	// again. For a count that takes two variables they are the first of each pair.
	Holders []int
	// Jumps says the same of the clock.
	Jumps bool

	gate     Gates  // none, if the limit is known to be large
	distance uint64 // from the start to the limit, or 0 if that is not known
	stride   int64  // what a step adds; 0 for the clock, whose direction does not matter
	exact    bool   // it must go on counting beyond the limit
	scaled   bool   // its clock is converted to other units
}

// A Delay is a loop that polls nothing, and reads the clock until it ends.
type Delay struct {
	Readings []int
	// Exits follow it, if it is part of a spin. The clock is set back there, so that the spin repeats a state.
	Exits []int
}

// Standing is where a counter is, seen from its limit.
type Standing uint8

// The standings.
const (
	Near Standing = iota // it must count
	Far                  // the test gives the opposite if the limit expires
	Past                 // the test gives what it does now from here on
)

// Judge says how a test stands with some operands, and what the count must gain to reach the limit.
func (t *Test) Judge(operands [2]uint64) (s Standing, gain uint64) {
	// At the top of 64 unsigned bits, numbers of every type wrap and compare alike.
	shift := 64 - t.Op.Bits
	from, to := operands[t.Count]<<shift, operands[1-t.Count]<<shift
	if t.Op.Signed {
		from, to = from^1<<63, to^1<<63
	}
	if t.stride == 0 {
		if gain = (max(from, to) - min(from, to)) >> shift; t.scaled || gain >= Large*Tick {
			return Far, gain + Tick
		}
		return Near, 0
	}
	stride, beyond := uint64(t.stride), Above
	if t.stride < 0 {
		from, to, stride = ^from, ^to, -stride
	}
	if (t.stride < 0) != (t.Count == 1) {
		beyond = Below
	}
	distance := (to - from) >> shift
	if holds := t.Op.Holds; ordered(holds) {
		strict := (holds&Equal != 0) != (holds&beyond != 0)
		switch passed := from > to || from == to && !strict; {
		case passed && (t.exact || ^from>>shift < Large): // or it is about to wrap
			return Near, 0
		case passed:
			return Past, 0
		case strict && distance+1 != 0:
			distance++
		}
	}
	switch {
	case distance/stride < Large:
		return Near, 0
	case t.stride < 0:
		return Far, -distance
	}
	return Far, distance
}

// After returns a wave's gates after the test, given whether any lane was Near.
func (t *Test) After(gates Gates, near bool) Gates {
	switch {
	case near:
		return gates &^ t.gate
	case t.stride == 0: // the readings set their own
		return gates
	}
	return gates | t.gate
}

func ordered(r Relation) bool { return (r&Below != 0) != (r&Above != 0) }

// Describe names the counter's largest limit for a report, or returns "" if it has only small ones.
func (c *Counter) Describe(position func(instr int) string) string {
	var text string
	var largest uint64
	for _, t := range c.Tests {
		switch {
		case c.Clock:
			text = fmt.Sprintf("a time limit (%s)", position(t.Instr))
		case t.gate == 0 && t.distance > largest:
			text, largest = fmt.Sprintf("%d turns (%s)", rounded(t.distance), position(t.Instr)), t.distance
		case t.distance == 0 && text == "":
			text = fmt.Sprintf("a limit of turns (%s)", position(t.Instr))
		}
	}
	return text
}

// rounded undoes the little by which peeling a turn, or rewriting a comparison, moves a round limit.
func rounded(n uint64) uint64 {
	for _, unit := range []uint64{100, 256} {
		if near := n + slack; near%unit <= 2*slack {
			return near - near%unit
		}
	}
	return n
}
