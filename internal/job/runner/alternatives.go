package runner

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/collsim/collsim/internal/check/blind"
	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// A variant is the scenario's machine, or one like it.
type variant struct {
	assume gpu.Assumptions
	oneXCD bool
}

// xcdsKey is the one alternative that is not under assume.
const xcdsKey = "xcds"

// An alternative is one value of one setting.
type alternative struct {
	key, value string
	// means completes "if ...".
	means string
	set   func(*variant)
}

// assuming makes the alternative for a value of an assumption. Each has a type of its own, which gives its key.
func assuming[T fmt.Stringer](value T, means string) alternative {
	all := reflect.TypeFor[gpu.Assumptions]()
	keys := decode.Keys(all)
	key := keys[slices.IndexFunc(keys, func(k reflect.StructField) bool { return all.FieldByIndex(k.Index).Type == reflect.TypeFor[T]() })]
	return alternative{key.Name, value.String(), means, func(v *variant) {
		reflect.ValueOf(&v.assume).Elem().FieldByIndex(key.Index).Set(reflect.ValueOf(value))
	}}
}

func (alt alternative) inForce(assume gpu.Assumptions) bool { return alt.on(assume).assume == assume }

func (alt alternative) on(assume gpu.Assumptions) variant {
	v := variant{assume: assume}
	alt.set(&v)
	return v
}

// A scale is the values of one assumption, from the one that allows most behaviours to the one that allows fewest.
type scale struct {
	// matters says whether the run did anything that it governs.
	matters bool
	values  []alternative
}

func scales(base gpu.Assumptions, uses blind.Uses) []scale {
	return []scale{
		{true, []alternative{
			assuming(gpu.AckPosted, "a store to a peer or the host counts as done before it lands"),
			assuming(gpu.AckHome, "a store counts as done only once it has landed"),
		}},
		{true, []alternative{
			assuming(gpu.CoversWave, "a write-back waits only for its own wave's accesses"),
			assuming(gpu.CoversCU, "a write-back waits for the accesses of its whole CU"),
		}},
		{true, []alternative{
			assuming(gpu.HDPAny, "writes leave an HDP in any order"),
			assuming(gpu.HDPFIFO, "writes leave an HDP in order"),
		}},
		{true, []alternative{
			assuming(gpu.BoundaryNone, "kernels begin and end with no work on L2"),
			assuming(gpu.BoundaryAgent, "kernels begin and end with agent-scope fences"),
			assuming(gpu.BoundarySystem, "kernels begin and end with system-scope fences"),
		}},
		{true, []alternative{
			assuming(gpu.Warm, "caches already hold lines when a kernel starts"),
			assuming(gpu.Cold, "caches start empty"),
		}},
		{uses.Limit, []alternative{
			expiring(),
			assuming(gpu.TimeoutsNever, "no spin reaches its limit of turns or time"),
		}},
		{uses.UnwaitedWriteback || uses.Writeback && base.WritebackWait == gpu.WaitRestored, []alternative{
			assuming(gpu.WaitAsCompiled, "a write-back has only the wait that the code gives it"),
			assuming(gpu.WaitRestored, "a wait follows each write-back"),
		}},
		{uses.CacheOps, []alternative{
			assuming(gpu.CacheOrderLoose, "write-backs and invalidates keep no order with their wave's accesses"),
			assuming(gpu.CacheOrderKept, "write-backs and invalidates keep their order with their wave's accesses"),
		}},
	}
}

func expiring() alternative {
	return assuming(gpu.TimeoutsExpire, "a spin can reach its limit of turns or time")
}

// alternatives lists those that could change a verdict: weaker ones a pass, and stronger ones a failure.
func (j *Job) alternatives(verdict verify.Verdict, uses blind.Uses) []alternative {
	base, gpus, failed := j.Scenario.Assume, j.Scenario.Cluster.GPUs, verdict.Failed()
	var all []alternative
	for i, s := range scales(base, uses) {
		for strength, alt := range s.values {
			if s.matters && slices.ContainsFunc(gpus, func(d gpu.Device) bool {
				now := slices.IndexFunc(s.values, func(v alternative) bool { return v.inForce(base.On(d.Arch)) })
				return strength != now && (strength > now) == failed
			}) {
				all = append(all, alt)
			}
		}
		if i == 0 { // the order of the reports
			all = append(all, tears(base, failed)...)
		}
	}
	if stuck := verdict == verify.Stall || verdict == verify.Hang; stuck && uses.Limit && !expiring().inForce(base) {
		all = append(all, expiring()) // the limit may be the way out
	}
	if !failed && slices.ContainsFunc(gpus, func(d gpu.Device) bool { return d.XCDs > 1 }) {
		all = append(all, alternative{xcdsKey, "1", "each GPU is a single XCD, with one L2 and fewer CUs", func(v *variant) { v.oneXCD = true }})
	}
	return all
}

// tears is no scale, as the default depends on the path.
func tears(base gpu.Assumptions, failed bool) []alternative {
	all := []alternative{assuming(gpu.Tear8, "accesses tear at 8 bytes, which is all that is promised")}
	if failed {
		all = append(all, assuming(gpu.TearAuto, "accesses tear at each path's usual size"), assuming(gpu.Tear128, "whole cache lines stay together"))
	}
	return slices.DeleteFunc(all, func(alt alternative) bool { return alt.inForce(base) })
}

// fit gives a program the variant's GPUs. Its workgroups then all land on the one XCD.
func (v variant) fit(p *gpu.Program) {
	if !v.oneXCD {
		return
	}
	p.GPUs = slices.Clone(p.GPUs)
	for i := range p.GPUs {
		p.GPUs[i].XCDs = 1
	}
}
