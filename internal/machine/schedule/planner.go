package schedule

import "math/rand/v2"

// Targets is what a policy could hold back, as the steps of some runs have shown.
type Targets struct {
	seen map[hold]bool
	// By breadth: a site for all actors; a route or a whole actor; one site of one actor.
	holds [3][]hold
}

// Note learns from a step.
func (t *Targets) Note(s *Step) {
	t.add(0, hold{site: s.Site})
	t.add(1, hold{route: s.Route})
	t.add(1, hold{actor: s.Actor + 1})
	t.add(2, hold{actor: s.Actor + 1, site: s.Site})
}

func (t *Targets) add(breadth int, h hold) {
	const most = 1 << 12 // more than a search of so large a program has schedules
	if len(t.holds[breadth]) == most || h == (hold{}) || t.seen[h] {
		return
	}
	if t.seen == nil {
		t.seen = map[hold]bool{}
	}
	t.seen[h], t.holds[breadth] = true, append(t.holds[breadth], h)
}

// Merge adds what another has learned.
func (t *Targets) Merge(other *Targets) {
	for breadth, holds := range other.holds {
		for _, h := range holds {
			t.add(breadth, h)
		}
	}
}

// Planner deals out policies: the fixed ones, and then holds and random priorities.
type Planner struct {
	Targets
	// Length is the steps of the shortest run so far.
	Length int

	rng   *rand.Rand
	dealt int
	tried [3]int
}

// NewPlanner returns one whose policies depend only on the seed and on what it is told.
func NewPlanner(seed uint64) *Planner { return &Planner{rng: rand.New(rand.NewPCG(seed, 0))} }

// Fixed is how many adversarial schedules every search begins with.
const Fixed = 4

// Next deals a policy.
func (pl *Planner) Next() Policy {
	p := Policy{salt: pl.rng.Uint64()}
	turn := pl.dealt
	pl.dealt++
	if turn < Fixed {
		p.order = [Fixed]order{lateWrites, onDemand, byStepLate, lateReads}[turn]
		return p
	}
	// Holds and random priorities take turns, so that a small budget gets some of each.
	if turn%2 == 0 {
		for i := range pl.holds {
			if breadth := (i + []int{0, 0, 1, 2}[turn/2%4]) % len(pl.holds); pl.tried[breadth] < len(pl.holds[breadth]) {
				p.hold, p.order = pl.untried(breadth), []order{eagerWrites, lateWrites, byStep}[pl.rng.IntN(3)]
				return p
			}
		}
	}
	p.order = []order{byActor, byStep, bySite, byStepLate, lateWrites, onDemand, onDemand, inBursts, inBursts}[pl.rng.IntN(9)]
	p.evict = []uint64{0, 0, 16, 128}[pl.rng.IntN(4)]
	if holds := pl.holds[pl.rng.IntN(len(pl.holds))]; len(holds) > 0 && pl.rng.IntN(3) == 0 {
		p.hold = holds[pl.rng.IntN(len(holds))]
	}
	if p.order == byActor || p.order == lateWrites {
		for i := range p.demotions {
			p.demotions[i] = 1 + pl.rng.IntN(pl.Length+1)
		}
	}
	return p
}

// untried draws a hold that has not had its turn.
func (pl *Planner) untried(breadth int) hold {
	rest := pl.holds[breadth][pl.tried[breadth]:]
	pick := pl.rng.IntN(len(rest))
	rest[0], rest[pick] = rest[pick], rest[0]
	pl.tried[breadth]++
	return rest[0]
}
