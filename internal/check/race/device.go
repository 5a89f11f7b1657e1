package race

import (
	"slices"

	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// A class is the requests to a device that the machine's rules cannot tell apart.
type class uint8

const (
	sdmaCopies class = iota
	sdmaAdds
	strictWrites
	relaxedToGPU
	relaxedToHost
	nicReads
	markers
	classes
)

// A request is an access's place in the queue of an SDMA engine or a NIC.
type request struct {
	queue  *queue
	class  class
	number uint32 // from 1
	// For each class, the last request that is done before this one is performed, and the last that has been fetched.
	after, afterFetch [classes]uint32
}

type queue struct {
	length uint32
	waves  []*wave // that have used it
	// The last request of each class, and enough of its instruction to ask the machine's rules.
	last   [classes]*request
	instrs [classes]machine.Instr
}

func (d *Detector) classOf(in *machine.Instr) class {
	switch op := &in.Op; {
	case in.Marker():
		return markers
	case op.Kind == gpu.SDMACopy:
		return sdmaCopies
	case op.Kind == gpu.SDMAAdd:
		return sdmaAdds
	case op.Kind == gpu.NICRead:
		return nicReads
	case !op.Relaxed:
		return strictWrites
	case d.m.Program.Buffers[op.Spans[0].Addr.Buffer()].Home.Host:
		return relaxedToHost
	}
	return relaxedToGPU
}

// submit puts an access in its device's queue, behind all that it follows, directly or not.
func (d *Detector) submit(a *access, in *machine.Instr) {
	q := d.queues[in.Queue]
	if q == nil {
		q = new(queue)
		d.queues[in.Queue] = q
	}
	q.length++
	r := &request{queue: q, class: d.classOf(in), number: q.length}
	for c, earlier := range q.last {
		if earlier == nil {
			continue
		}
		order := d.m.Order(in, &q.instrs[c])
		if order != machine.Unordered {
			r.afterFetch[c] = earlier.number
		}
		if order == machine.AfterAll {
			r.after[c] = earlier.number
			for other, n := range earlier.after {
				r.after[other] = max(r.after[other], n)
			}
		}
	}
	kept := &q.instrs[r.class]
	spans := append(kept.Op.Spans[:0], in.Op.Spans...)
	*kept = machine.Instr{Op: gpu.Op{Kind: in.Op.Kind, Relaxed: in.Op.Relaxed, Spans: spans}, Wave: in.Wave, Queue: in.Queue}
	q.last[r.class], a.request = r, r
	if a.note(requests); !slices.Contains(q.waves, a.wave) {
		q.waves = append(q.waves, a.wave)
	}
}

// follows reports whether a request is performed only once another is done, or has read its source.
func (a *access) follows(earlier *access, source bool) bool {
	r, e := a.request, earlier.request
	return r != nil && e != nil && r.queue == e.queue && (r.after[e.class] >= e.number || source && r.afterFetch[e.class] >= e.number)
}

// served reports whether a view knows that a device is done with a request, or with its source.
func served(a *access, v *view, source bool) bool {
	return latest(a.request.queue.waves, requests, v, a, func(later *access) bool {
		return later.follows(a, source) && (v.knows(later.done) || later.sighted(v, false))
	})
}
