package proto

import (
	"encoding/binary"
	"fmt"

	"github.com/collsim/collsim/internal/machine/gpu"
)

const counterBytes = 8

// An endpoint is a connection as one of its GPUs sees it. The sender fills the FIFO and posts the tail; the receiver
// posts the head. Both count steps, and persist across launches.
type endpoint struct {
	peer             int
	link             gpu.Link
	fifo, head, tail gpu.Addr
	// direct says that final data goes round the FIFO, into a registered output.
	direct bool
}

// A connection joins two ranks on one channel, in one direction. Its ends are the same memory unless something
// stands between them.
type connection struct{ sender, receiver endpoint }

type route struct{ channel, from, to int }

// connect returns a connection, and allocates it when first asked.
func (in *instance) connect(r route) *connection {
	if first := r.from - in.standIn(r.from); first > 0 { // it is the like of one that starts on the first node
		r.from, r.to = r.from-first, (r.to-first+len(in.gpus))%len(in.gpus)
	}
	if conn := in.connections[r]; conn != nil {
		return conn
	}
	conn := &connection{}
	sender, receiver := gpu.Place{Index: r.from}, gpu.Place{Index: r.to}
	switch {
	case in.noLocalTransport || in.gpus[r.from].Node != in.gpus[r.to].Node:
		conn.sender, conn.receiver = in.allocNetworkEnds(r)
	case in.params.Transport == TransportSHM:
		conn.sender = in.allocEnd("", r, in.hostOf(r.from), in.hostOf(r.from), in.hostOf(r.from))
		conn.sender.link = gpu.HostLink
		conn.receiver = conn.sender
	default:
		conn.sender = in.allocEnd("", r, receiver, receiver, sender)
		conn.sender.link, conn.sender.direct = in.memory.Link(r.from, receiver), in.params.Registered && in.params.Protocol == Simple
		conn.receiver = conn.sender
	}
	conn.sender.peer, conn.receiver.peer = r.to, r.from
	in.connections[r] = conn
	return conn
}

// standIn returns the rank whose GPU does a rank's work: itself, unless one node stands for all.
func (in *instance) standIn(rank int) int { return rank % len(in.memory.GPUs) }

func (in *instance) hostOf(rank int) gpu.Place {
	return gpu.Place{Host: true, Index: in.gpus[in.standIn(rank)].Node}
}

func (in *instance) allocEnd(side string, r route, fifo, tail, head gpu.Place) endpoint {
	return endpoint{
		fifo: in.allocFIFO(in.nameOn(side+"fifo", r), fifo),
		tail: in.allocCounter(in.nameOn(side+"tail", r), tail),
		head: in.allocCounter(in.nameOn(side+"head", r), head),
	}
}

func (in *instance) nameOn(what string, r route) string {
	if in.channels > 1 {
		return fmt.Sprintf("ch%d.%s[%d->%d]", r.channel, what, r.from, r.to)
	}
	return fmt.Sprintf("%s[%d->%d]", what, r.from, r.to)
}

func (in *instance) allocFIFO(name string, home gpu.Place) gpu.Addr {
	b := gpu.Buffer{Name: name, Home: home, Kind: in.cfg.Memory.FIFO, Size: in.fifoBytes()}
	// LL's words are data and flags by turns, and LL128's mostly data.
	if t := in.params.DType; in.params.Protocol == Simple {
		b.Elem, b.Format = t.Size(), t.Format
	}
	return in.memory.Alloc(b)
}

func (in *instance) allocCounter(name string, home gpu.Place) gpu.Addr {
	return in.memory.Alloc(gpu.Buffer{Name: name, Home: home, Kind: in.cfg.Memory.Flags, Size: counterBytes, Elem: counterBytes})
}

// resume leaves the connections as the steps before the first one would have.
func (in *instance) resume() {
	count := binary.LittleEndian.AppendUint64(nil, in.firstStep)
	buffers := in.memory.Buffers
	for r, conn := range in.connections {
		var history []byte
		if in.protocol.history != nil && (conn.sender.link != gpu.Network || !in.simpleBetweenNodes) {
			history = in.protocol.history(&in.shape, &in.policies[r.from])
		}
		for _, end := range []endpoint{conn.sender, conn.receiver} {
			buffers[end.head.Buffer()].Init, buffers[end.tail.Buffer()].Init = count, count
			buffers[end.fifo.Buffer()].Init = history
		}
	}
}
