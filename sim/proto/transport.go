package proto

import (
	"encoding/binary"
	"fmt"

	"github.com/collsim/collsim/sim/gpu"
)

const counterBytes = 8

// An endpoint is a connection as one of its GPUs sees it. The sender fills the FIFO and posts the tail; the receiver
// posts the head. Both count steps, and persist across launches.
type endpoint struct {
	peer             int
	link             gpu.Link
	fifo, head, tail gpu.Addr
}

// A connection joins two ranks on one channel, in one direction. Its ends are the same memory unless something
// stands between them.
type connection struct{ sender, receiver endpoint }

type route struct{ channel, from, to int }

// connect returns a connection, and allocates it when first asked.
func (in *instance) connect(r route) *connection {
	if conn := in.connections[r]; conn != nil {
		return conn
	}
	sender, receiver := gpu.Place{Index: r.from}, gpu.Place{Index: r.to}
	if in.params.Transport == TransportSHM {
		sender = gpu.Place{Host: true, Index: in.gpus[r.from].Node}
		receiver = sender
	}
	end := endpoint{
		peer: r.to, link: in.memory.Link(r.from, receiver),
		fifo: in.allocFIFO(in.nameOn("fifo", r), receiver),
		tail: in.allocCounter(in.nameOn("tail", r), receiver),
		head: in.allocCounter(in.nameOn("head", r), sender),
	}
	conn := &connection{sender: end, receiver: end}
	conn.receiver.peer = r.from
	in.connections[r] = conn
	return conn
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
		if in.protocol.history != nil {
			history = in.protocol.history(&in.shape, &in.policies[r.from])
		}
		for _, end := range []endpoint{conn.sender, conn.receiver} {
			buffers[end.head.Buffer()].Init, buffers[end.tail.Buffer()].Init = count, count
			buffers[end.fifo.Buffer()].Init = history
		}
	}
}
