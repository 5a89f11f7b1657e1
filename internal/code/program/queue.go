package program

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// A queue is a stream of a GPU, with the buffers that it refills before each launch and checks after it.
type queue struct {
	gpu, stream int
	// xcd is one that its kernels use, so that a refill brings no cache of its own into the machine.
	xcd             int
	refills, checks []bufferCopy
}

type bufferCopy struct {
	*buffer
	rank int64
	addr gpu.Addr
}

// findQueues gives each copy of a buffer that changes with the launch to a stream.
func (b *builder) findQueues(size gridSize) {
	if len(b.changing) == 0 {
		return
	}
	for i := range b.kernels {
		k := &b.kernels[i]
		for _, at := range k.places {
			if !at.Host && !slices.ContainsFunc(b.queues, func(q queue) bool { return q.gpu == at.Index && q.stream == k.stream }) {
				b.queues = append(b.queues, queue{gpu: at.Index, stream: k.stream, xcd: k.placement(b.prog.GPUs[at.Index])[0]})
			}
		}
	}
	for _, buf := range b.changing {
		const mostForEach = 4 // a refill, its two fences and a check
		if size.workgroups += mostForEach * b.launches * int64(len(buf.homes)); size.workgroups > mostWorkgroupsInAll {
			b.faults.Add(diag.Errorf(buf.spec.Pos, "with %s, the launches have too many buffers to refill and check", buf.Name).WithHint("lower launches"))
			return
		}
		for i, home := range buf.homes {
			q, c := b.queueOf(buf, home), bufferCopy{buf, int64(home.Index), buf.Addrs[i]}
			if q == nil {
				break
			}
			if buf.init.uses(expr.Launch) {
				q.refills = append(q.refills, c)
			}
			if buf.want.uses(expr.Launch) {
				q.checks = append(q.checks, c)
			}
		}
	}
}

// queueOf returns the stream that a buffer names, or else the lowest of its GPU. It is nil after a fault.
func (b *builder) queueOf(buf *buffer, home gpu.Place) (found *queue) {
	named := buf.spec.Stream
	stream := int(b.names.Count(named, "stream", 0, mostStreams-1))
	refuse := func(why, hint string) *queue {
		b.faults.Add(diag.Errorf(buf.spec.Pos, "%s changes with the launch, but %s", buf.Name, why).WithHint("%s", hint))
		return nil
	}
	on := home.Index
	if home.Host {
		if len(b.queues) == 0 || slices.ContainsFunc(b.queues, func(q queue) bool { return q.gpu != b.queues[0].gpu }) {
			return refuse("it is in host memory, and no one GPU's stream orders it", "put it on a GPU, or let a kernel write or check it")
		}
		on = b.queues[0].gpu
	}
	for i := range b.queues {
		if q := &b.queues[i]; q.gpu == on && (named.Value == "" || q.stream == stream) && (found == nil || q.stream < found.stream) {
			found = q
		}
	}
	switch {
	case found != nil:
		return found
	case named.Value != "":
		return refuse(fmt.Sprintf("no kernel runs in stream %d of gpu%d", stream, on), "give it the `stream` of a kernel there")
	}
	return refuse(fmt.Sprintf("no kernel runs on gpu%d, so no stream orders it", on), "put it on a GPU that runs one, or let a kernel write or check it")
}

func (b *builder) enqueue(q *queue, k gpu.Kernel) {
	k.GPU, k.Stream = q.gpu, q.stream
	b.prog.Kernels = append(b.prog.Kernels, k)
}

// refill adds the copies that come before a launch. A kernel acquires at its start and releases at its end, and a copy
// of HIP's does the reverse too, so an empty kernel stands on either side of them.
func (b *builder) refill(launch int64) {
	for i := range b.queues {
		q := &b.queues[i]
		if len(q.refills) == 0 {
			continue
		}
		fence := gpu.Kernel{Runtime: &gpu.Runtime{Launch: launch}}
		b.enqueue(q, fence)
		for _, c := range q.refills {
			code := &refill{to: c.addr, size: c.size(), pattern: b.pattern(c.init, c.rank, launch), pos: c.init.pos}
			b.enqueue(q, gpu.Kernel{
				Blocks:  []gpu.Block{{XCD: q.xcd, Waves: []gpu.Wave{{Code: code}}}},
				Runtime: &gpu.Runtime{Launch: launch, Fills: gpu.Span{Addr: c.addr, Len: int(code.size)}, Content: code.content},
			})
		}
		b.enqueue(q, fence)
	}
}

// check adds the checks that come after a launch.
func (b *builder) check(launch int64) {
	for i := range b.queues {
		for _, c := range b.queues[i].checks {
			w := &wanted{c.buffer, c.rank, c.addr, b.pattern(c.want, c.rank, launch), launch}
			b.enqueue(&b.queues[i], gpu.Kernel{Output: gpu.Span{Addr: c.addr, Len: int(c.size())}, Runtime: &gpu.Runtime{Launch: launch, Judge: w.check}})
		}
	}
}
