package engine

import (
	"math/rand/v2"

	"github.com/collsim/collsim/internal/digest"
)

// A policy chooses one schedule by giving each step a priority.
type policy struct {
	order order
	hold  hold
	salt  uint64
	burst uint64 // ranks the actors for now
	// evict is the chance, out of 256, that an optional step is taken when it is first offered.
	evict uint64
	// demotions are the moments at which the running actor drops to the lowest priority (PCT).
	demotions [3]int
}

// order ranks the steps that are not held.
type order uint8

const (
	eagerWrites order = iota // every write lands at once: close to sequential consistency
	lateWrites               // writes wait until nothing else can move, and the newest goes first
	lateReads                // the same for reads
	byActor                  // each actor has a random priority (Burckhardt et al., PCT, ASPLOS 2010)
	byStep                   // each step has a random priority (Yuan et al., partial order sampling, CAV 2018)
	bySite                   // each place in each actor's code has one
	byStepLate               // as byStep, with half of the sites' writes late
	onDemand                 // as byStep, but a write is late unless an actor waits for it
	inBursts                 // as onDemand, but actors are ranked, and ranked anew every few steps
)

// hold picks steps that wait until all else is blocked. Zero fields match anything; the zero hold matches nothing.
type hold struct {
	actor       int32 // plus one
	site, route uint32
}

func (h hold) matches(s *Step) bool {
	return h != hold{} && (h.actor == 0 || h.actor == s.Actor+1) && (h.site == 0 || h.site == s.Site) &&
		(h.route == 0 || h.route == s.Route && s.Class == Write)
}

func (id ID) word() uint64 {
	return uint64(id.Action)<<59 ^ uint64(id.Actor)<<43 ^ uint64(id.Part)<<24 ^ uint64(id.Seq)
}

// priority ranks a step; demoted says when its actor was last demoted, if ever.
func (p *policy) priority(s *Step, demoted int) uint64 {
	const tier, noise = 1 << 56, 1<<32 - 1
	random := digest.Of(p.salt, s.word()) & noise
	actor := digest.Of(p.salt, uint64(s.Actor)) & 0xffff << 40
	newest := actor | uint64(s.Seq)&0xffffff<<16 | random>>16
	oldest := actor | uint64(^s.Seq)&0xffffff<<16 | uint64(^s.Part)&0xffff
	switch {
	case s.Idle:
		return random
	case s.Repeats:
		return tier/2 + random
	case p.hold.matches(s):
		return tier + newest
	case demoted > 0:
		return 2*tier + uint64(^uint32(demoted))<<24 + random>>8
	}
	switch p.order {
	case eagerWrites:
		return (4+uint64(s.Class))*tier + oldest
	case lateWrites, lateReads:
		if s.Class == Write && p.order == lateWrites || s.Class == Read && p.order == lateReads {
			return 3*tier + newest
		}
		return 4*tier + oldest
	case byActor:
		return 4*tier + actor + random
	case bySite:
		return 4*tier + digest.Of(p.salt, uint64(s.Actor)<<32|uint64(s.Site))&0xffffff<<32 + random
	case onDemand, inBursts:
		if s.Class == Write && !s.Needed {
			return 3*tier + newest
		}
		if p.order == inBursts {
			return 4*tier + digest.Of(p.burst, uint64(s.Actor))&0xffff<<40 + random
		}
	case byStepLate:
		if s.Class == Write && digest.Of(p.salt, uint64(s.Site))&1 == 0 {
			return 3*tier + random
		}
	}
	return 4*tier + random
}

// planner deals out policies, meanest first.
type planner struct {
	rng    *rand.Rand
	dealt  int
	length int // of the shortest run so far
	seen   map[hold]bool
	// The holds met so far, by breadth: a site or route for all actors, a whole actor, one site of one actor.
	holds [3][]hold
	tried [3]int
}

func newPlanner(seed uint64) *planner {
	return &planner{rng: rand.New(rand.NewPCG(seed, 0)), seen: map[hold]bool{}}
}

// note learns what can be held back from a step that was taken.
func (pl *planner) note(s *Step) {
	fine := hold{actor: s.Actor + 1, site: s.Site}
	if pl.seen[fine] {
		return
	}
	for _, h := range []struct {
		breadth int
		hold
	}{{0, hold{site: s.Site}}, {1, hold{route: s.Route}}, {1, hold{actor: s.Actor + 1}}, {2, fine}} {
		if h.hold != (hold{}) && !pl.seen[h.hold] {
			pl.seen[h.hold] = true
			pl.holds[h.breadth] = append(pl.holds[h.breadth], h.hold)
		}
	}
}

// meanSchedules is how many policies are dealt before any hold.
const meanSchedules = 4

func (pl *planner) next() policy {
	p := policy{salt: pl.rng.Uint64()}
	turn := pl.dealt
	pl.dealt++
	if turn < meanSchedules {
		p.order = [meanSchedules]order{lateWrites, onDemand, byStepLate, lateReads}[turn]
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
			p.demotions[i] = 1 + pl.rng.IntN(pl.length+1)
		}
	}
	return p
}

// untried draws a hold that has not had its turn.
func (pl *planner) untried(breadth int) hold {
	rest := pl.holds[breadth][pl.tried[breadth]:]
	pick := pl.rng.IntN(len(rest))
	rest[0], rest[pick] = rest[pick], rest[0]
	pl.tried[breadth]++
	return rest[0]
}
