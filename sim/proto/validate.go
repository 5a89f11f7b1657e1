package proto

import (
	"errors"
	"slices"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/num"
	"github.com/collsim/collsim/sim/gpu"
)

const (
	mostBytes     = 1 << 39 // a buffer must fit its range of addresses
	mostFirstStep = 1 << 62
)

// validate finds what is impossible, or not built, before anything is resolved.
func (c *Collective) validate() error {
	p, n := &c.params, len(c.gpus)
	if n < 2 {
		return diag.Keyf("ranks", "a collective needs at least 2 ranks, not %d", n)
	}
	var errs []error
	refuse := func(bad bool, key, hint, cause string, args ...any) {
		if bad {
			errs = append(errs, diag.Keyf(key, cause, args...).WithHint("%s", hint))
		}
	}
	mixed := slices.ContainsFunc(c.gpus, func(d gpu.Device) bool { return d.Arch.Family != c.gpus[0].Arch.Family })
	refuse(mixed, "topology", "give every node a GPU of one family", "gfx9 and gfx12 GPUs cannot share a collective")
	refuse(p.Root < 0 || p.Root >= n, "collective.root", "ranks count from 0", "there is no rank %d among %d", p.Root, n)
	refuse(p.Launches < 1, "collective.launches", "give 1 or more", "%d launches run nothing", p.Launches)
	refuse(p.Size > mostBytes, "collective.size", "the limit is "+Size(mostBytes).String(), "%s is too large", p.Size)
	refuse(p.FirstStep > mostFirstStep, "collective.first_step", "LL's flag first wraps at step 4294967295",
		"step %d is beyond 2^62", p.FirstStep)

	refuse(c.nodes() > 1, "nodes", "use one node", "collectives over the network are not supported yet")
	refuse(p.Protocol == GIN, "collective.protocol", "use ll, ll128 or simple", "gin is not supported yet")
	refuse(p.DType == num.FP8E4M3 || p.DType == num.FP8E5M2, "collective.dtype", "use a type that is not FP8",
		"collectives on %s are not supported yet", p.DType)
	refuse(p.Registered, "collective.registered", "leave it false", "registered buffers are not supported yet")
	refuse(p.Fill != nil, "collective.fill", "leave it out: the search chooses its own data",
		"constant inputs are not supported yet")
	return errors.Join(errs...)
}

// findSchedule returns the schedule of the operation and the algorithm.
func findSchedule(op Op, algorithm Algorithm) (schedule, error) {
	all := schedules()
	if i := slices.IndexFunc(all, func(s schedule) bool { return s.op == op && s.algorithm == algorithm }); i >= 0 {
		return all[i], nil
	}
	if i := slices.IndexFunc(all, func(s schedule) bool { return s.op == op }); i >= 0 {
		return schedule{}, diag.Keyf("collective.algorithm", "%s by %s is not supported yet", op, algorithm).
			WithHint("use %s", all[i].algorithm)
	}
	return schedule{}, diag.Keyf("collective.op", "%s is not supported yet", op).WithHint("use %s", all[0].op)
}

// validateResolved finds what is wrong only with the protocol that was chosen.
func (c *Collective) validateResolved() error {
	p := &c.params
	if c.cfg.Policy.FIFOStore == StoreReleasePair && p.Protocol != LL {
		return diag.Keyf("policy.fifo_store", "release-pair is LL's way to store a line, and the protocol is %s", p.Protocol).
			WithHint("set collective.protocol to ll, or choose plain, nt or system")
	}
	if p.Protocol == LL128 && !c.runsLL128() {
		c.warn("RCCL would refuse LL128 here: it needs xGMI between all ranks, and is never used on gfx1201")
	}
	if bytes := c.bytes(); bytes != p.Size {
		c.warn("collective.size was rounded down to %d B, a whole number of %s elements", int64(bytes), p.DType)
	}
	return nil
}
