package proto

import (
	"fmt"

	"github.com/collsim/collsim/internal/script"
	"github.com/collsim/collsim/sim/gpu"
)

// An instance is a collective at one shape: its buffers, its connections and its groups of waves.
type instance struct {
	*Collective
	shape
	memory      *gpu.Program
	groups      []script.Group
	dialects    []*dialect // by rank
	connections map[route]*connection
	users       [][]userBuffers // by launch and rank
}

type userBuffers struct{ input, output gpu.Addr }

// instantiate lays a shape out. With merge, like channels become one weighted group.
func (c *Collective) instantiate(s shape, merge bool) *instance {
	in := &instance{
		Collective: c, shape: s,
		memory:      &gpu.Program{GPUs: c.gpus, Assume: c.assume},
		connections: map[route]*connection{},
		users:       make([][]userBuffers, s.launches),
	}
	for launch := range in.users {
		for rank := range c.gpus {
			in.users[launch] = append(in.users[launch], in.allocUser(launch, rank))
		}
	}
	channels := c.listChannels(&in.shape, merge)
	for rank, d := range c.gpus {
		in.dialects = append(in.dialects, newDialect(d.Arch, c.chips[rank], c.policies[rank]))
		for _, ch := range channels {
			for _, t := range c.schedule.teams(&in.shape, ch, rank) {
				in.addTeam(t, ch, rank)
			}
		}
	}
	return in
}

// userBytes returns the payload of an input and of an output.
func (in *instance) userBytes() (input, output int64) {
	i, o := in.schedule.blocks(len(in.gpus))
	return int64(i) * in.blockBytes, int64(o) * in.blockBytes
}

func (in *instance) allocUser(launch, rank int) userBuffers {
	alloc := func(name string, bytes int64) gpu.Addr {
		if name = fmt.Sprintf("%s[%d]", name, rank); in.launches > 1 {
			name = fmt.Sprintf("launch%d.%s", launch, name)
		}
		t := in.params.DType
		return in.memory.Alloc(gpu.Buffer{
			Name: name, Home: gpu.Place{Index: rank}, Kind: in.cfg.Memory.User, Size: in.user.Wire(bytes),
			Elem: t.Size(), Format: t.Format,
		})
	}
	input, output := in.userBytes()
	if !in.params.InPlace {
		return userBuffers{alloc("input", input), alloc("output", output)}
	}
	// The shorter of the two is the rank's own block of the longer.
	whole := alloc("buffer", max(input, output))
	own := whole + gpu.Addr(in.user.Locate(int64(rank)*in.blockBytes))
	switch {
	case input < output:
		return userBuffers{own, whole}
	case output < input:
		return userBuffers{whole, own}
	}
	return userBuffers{whole, whole}
}

// addTeam binds a team to its connections, and adds a group for each launch.
func (in *instance) addTeam(t team, ch *channel, rank int) {
	ports, calls := make([]port, len(t.stages)), 0
	for i, st := range t.stages {
		p := port{stage: st, dialect: in.dialects[rank], shape: &in.shape}
		for _, peer := range st.from {
			p.inbound = append(p.inbound, &in.connect(route{ch.index, peer, rank}).receiver)
		}
		for _, peer := range st.to {
			p.outward = append(p.outward, &in.connect(route{ch.index, rank, peer}).sender)
		}
		ports[i], calls = p, calls+st.calls
	}
	for launch := range in.launches {
		in.groups = append(in.groups, script.Group{
			GPU: rank, Launch: launch, Workgroup: ch.index, Waves: t.waves, Weight: ch.weight, Calls: calls,
			Emit: func(i int, to []script.Instr) []script.Instr {
				k := 0
				for ; i >= ports[k].calls; k++ {
					i -= ports[k].calls
				}
				return in.emitCall(to, &ports[k], launch, in.users[launch][rank], i)
			},
		})
	}
}

// emitCall cuts a call into slices for the protocol.
func (in *instance) emitCall(to []script.Instr, p *port, launch int, user userBuffers, i int) []script.Instr {
	c, start := p.call(i), in.startStep()
	if i == 0 && launch == 0 && start != in.firstStep {
		for _, end := range p.inbound {
			to = post(to, end.head, start, "return the steps that were skipped")
		}
	}
	s := slice{
		port: p, primitive: c.primitive,
		recvStep: start + uint64((int64(launch)*p.recvs+c.received)*in.chunkSteps()),
		sendStep: start + uint64((int64(launch)*p.sends+c.sent)*in.chunkSteps()),
	}
	length := in.sliceBytes(c.bytes, in.params.DType.Size())
	for k := range in.slices {
		done := min(k*length, c.bytes)
		s.bytes = min(length, c.bytes-done)
		s.input = user.input + gpu.Addr(in.user.Locate(c.src+done))
		s.output = user.output + gpu.Addr(in.user.Locate(c.dst+done))
		to = in.protocol.emit(to, s)
		s.recvStep += uint64(in.sliceSteps)
		s.sendStep += uint64(in.sliceSteps)
	}
	return to
}

func (in *instance) plan() *script.Plan { return &script.Plan{Memory: in.memory, Groups: in.groups} }
