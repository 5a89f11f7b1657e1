package verify

import (
	"slices"

	"github.com/collsim/collsim/internal/check/adversary"
	"github.com/collsim/collsim/internal/check/race"
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/run"
	"github.com/collsim/collsim/internal/machine/schedule"
)

// aim runs schedules aimed at each race that has had none. They may cost as much again as the fixed schedules did, or
// as the search's budget for sampling.
func (s *search) aim() {
	budget := s.spareWork()
	for ; s.aimed < len(s.sampler.Races) && !s.over() && budget > 0; s.aimed++ {
		for _, d := range race.AimAt(&s.sampler.Races[s.aimed]).Delays {
			sample := adversary.Once(s.ctx, s.layout, s.machine, schedule.Delaying(d), adversary.Extras{})
			if budget -= sample.Work; sample.Ending == run.Stopped {
				return
			}
			s.aimedRuns++
			s.result.Schedules++
			if s.noteSample(sample, s.result.Schedules); s.over() {
				return
			}
		}
	}
}

func (s *search) spareWork() int64 {
	return max(s.budget.sampleWork, schedule.Fixed*s.sampler.Work/int64(max(s.sampler.Count, 1)))
}

// A setting is a change of the machine under which a race may do the harm that it does not do as things are.
type setting struct{ warm, oneL2 bool }

func (c setting) String() string {
	switch {
	case c.warm && c.oneL2:
		return "xcds: 1 and assume.caches: warm"
	case c.warm:
		return "assume.caches: warm"
	}
	return "xcds: 1"
}

func (c setting) apply(p gpu.Program) *gpu.Program {
	if p.GPUs = slices.Clone(p.GPUs); c.warm {
		p.Assume.Caches = gpu.Warm
	}
	for i := 0; c.oneL2 && i < len(p.GPUs); i++ {
		p.GPUs[i].XCDs = 1
	}
	return &p
}

// findTriggers looks for settings under which the races of a run that passes would fail.
func (s *search) findTriggers(races []race.Race) {
	budget, p := s.spareWork(), s.layout.Program
	severalL2s := slices.ContainsFunc(p.GPUs, func(d gpu.Device) bool { return d.XCDs > 1 })
	for i := 0; i < len(races) && budget > 0 && s.ctx.Err() == nil; i++ {
		aim := race.AimAt(&races[i])
		c := setting{warm: aim.Stale && !s.layout.Warm(), oneL2: aim.Narrow && severalL2s}
		if c == (setting{}) {
			continue
		}
		l, opts := machine.NewLayout(c.apply(*p)), s.machine
		opts.Warms = adversary.Warmth(s.ctx, l, opts)
		for _, d := range aim.Delays {
			sample := adversary.Once(s.ctx, l, opts, schedule.Delaying(d), adversary.Extras{})
			if budget -= sample.Work; sample.Ending == run.Failed {
				races[i].FailsWith = c.String()
				break
			}
		}
	}
}
