package flow

// Large is the least number of turns that makes a limit a time-out. A loop with a smaller one is just run.
const Large = 256

// A Spin is a loop that polls, and counts its turns or reads a clock.
type Spin struct {
	Polls    []int
	Counters []Counter
	// Exits are the instructions that follow it. Each clears Gates, the bits that its counters use.
	Exits []int
	Gates Gates
}

// Gates is a set of bits in a wave's state. Each says that a test, when it last ran, had no need of its counter.
type Gates uint32

// A Counter is a count of turns or a clock. It stands still while all of its Gates are set.
type Counter struct {
	Clock bool
	Steps []Step
	Tests []Test
	Gates Gates
}

// A Step is an operation that adds to Args[Count], or reads the clock and then sets Gate.
type Step struct {
	Instr, Op, Count int
	Gate             Gates
}

// A Test compares Args[Count] with a limit.
type Test struct {
	Instr, Count int
	Op           *Op
	Gate         Gates // none, if the limit is known to be large
	// Turns is how far off the limit is, or 0 if that is not known.
	Turns uint64
	// Holders are the variables that must reach the limit when it expires, as they are compared with it again later.
	Holders []int

	stride int64 // what a turn adds; 0 for a clock, whose direction does not matter
	resets bool
	scaled bool // its clock is converted to other units
	pause  bool // it ends a delay within the spin
}

// Standing is where a counter is, seen from its limit.
type Standing uint8

// The standings.
const (
	Near  Standing = iota // it must count
	Far                   // the test's result is the opposite if the limit expires
	Past                  // the result stays as it is
	Pause                 // time is not modelled, so the result is the opposite at once
)

// Tick is what a clock gains with each reading, and DelayTick is that for one of Delays.
const Tick, DelayTick = 4, 1 << 16

// Judge says how a test stands with some operands, and what the count must gain to reach the limit.
func (t *Test) Judge(operands [2]uint64) (s Standing, gain uint64) {
	shift := 64 - t.Op.Bits
	count, limit := operands[t.Count]<<shift, operands[1-t.Count]<<shift
	if t.Op.Signed {
		count, limit = count^1<<63, limit^1<<63
	}
	holds := t.Op.Holds
	if t.Count == 1 {
		holds = holds&Equal | holds&Below<<2 | holds&Above>>2
	}
	stride, beyond := uint64(t.stride), Above
	if t.stride < 0 {
		count, limit, stride, beyond = limit, count, -stride, Below
	}
	distance := (limit - count) >> shift
	switch {
	case t.stride == 0:
		return t.judgeTime((max(count, limit) - min(count, limit)) >> shift), 0
	case ordered(holds):
		strict := (holds&Equal != 0) != (holds&beyond != 0)
		if passed := count > limit || count == limit && !strict; passed && t.resets {
			return Near, 0
		} else if passed {
			return Past, 0
		}
		if strict && distance+1 != 0 {
			distance++
		}
	}
	if distance/stride < Large {
		return Near, 0
	}
	if t.stride < 0 {
		return Far, -distance
	}
	return Far, distance
}

func (t *Test) judgeTime(distance uint64) Standing {
	if t.scaled || distance >= Large*Tick {
		return Far
	}
	return Near
}

func ordered(r Relation) bool { return (r&Below != 0) != (r&Above != 0) }
