package proof

import (
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// Libraries keep what they only read beside what they write: a connection's pointers beside its step, which one wave
// stores at a kernel's end and all load in the next launch. So sharing is judged by byte, and by launch.

// An epoch is a line during one kernel, or during the whole program where boundaries do not keep its users apart.
type epoch struct {
	line   memory.Line
	kernel int
}

// sharing is the bytes of an epoch that are written, and those that several CUs or waves touch.
type sharing struct{ written, touched, byCUs, byWaves memory.Mask }

type owners struct {
	*System
	epochs map[epoch]*sharing
}

func (o owners) epochOf(w *machine.Wave, line memory.Line) epoch {
	if o.facts.lines[line].streams {
		return epoch{line, -1}
	}
	return epoch{line, w.Workgroup.Kernel}
}

// findOwners works out the sharing of every line that is written, and which are crossed.
func (s *System) findOwners() owners {
	type user struct {
		epoch
		id int32
	}
	o, ofCU, ofWave := owners{s, map[epoch]*sharing{}}, map[user]memory.Mask{}, map[user]memory.Mask{}
	s.eachUse(func(u use) {
		if !s.facts.lines[u.Line].written {
			return
		}
		e := o.epochOf(u.wave, u.Line)
		if o.epochs[e] == nil {
			o.epochs[e] = new(sharing)
		}
		shared, cu, wave := o.epochs[e], user{e, u.wave.CU.Index}, user{e, u.wave.Actor}
		before := shared.touched.And(u.Mask)
		shared.byCUs, shared.byWaves = shared.byCUs.Or(before.Without(ofCU[cu])), shared.byWaves.Or(before.Without(ofWave[wave]))
		shared.touched, ofCU[cu], ofWave[wave] = shared.touched.Or(u.Mask), ofCU[cu].Or(u.Mask), ofWave[wave].Or(u.Mask)
		if u.writes {
			shared.written = shared.written.Or(u.Mask)
		}
		if u.apart {
			shared.byWaves = shared.byWaves.Or(u.Mask)
		}
		if u.astray {
			shared.byCUs = shared.byCUs.Or(u.Mask)
		}
	})
	for e, shared := range o.epochs {
		line := &s.facts.lines[e.line]
		line.crossed = line.crossed || shared.written.Overlaps(shared.byCUs)
	}
	o.noteOutputs()
	return o
}

// noteOutputs counts the check at a kernel's end as a reader, for the waves of other streams, which it may overtake.
// It sees the dirty bytes of its own GPU only.
func (o owners) noteOutputs() {
	for k := range o.Program.Kernels {
		kernel := &o.Program.Kernels[k]
		o.EachLine(kernel.Output, func(line memory.Line, _, _, _ int) {
			use := &o.facts.lines[line]
			use.far = use.far || o.Program.Link(kernel.GPU, o.Program.Buffers[o.Address(line).Buffer()].Home) != gpu.Local
			use.checked = use.checked || o.overlaps(o.StreamOf(k))
		})
	}
}

// contested reports whether another wave, or a check, touches some bytes in the same epoch, and one of them writes.
func (o owners) contested(w *machine.Wave, a *memory.Access) bool {
	shared := o.epochs[o.epochOf(w, a.Line)]
	return shared != nil && (o.facts.lines[a.Line].checked || a.Mask.And(shared.written).Overlaps(shared.byWaves))
}
