package proto

import (
	"github.com/collsim/collsim/internal/num"
	"github.com/collsim/collsim/sim/gpu"
)

// program fills the instance's buffers, and turns its groups into kernels that check their outputs.
func (in *instance) program(data source) *gpu.Program {
	p, n := in.memory, len(in.gpus)
	in.resume()
	p.Kernels = make([]gpu.Kernel, in.launches*n)
	for launch, users := range in.users {
		for rank, user := range users {
			in.fill(user.input, data, launch, rank)
			k := &p.Kernels[launch*n+rank]
			k.GPU, k.Blocks = rank, make([]gpu.Block, in.channels)
			if _, bytes := in.userBytes(); bytes > 0 {
				k.Output = gpu.Span{Addr: user.output, Len: int(in.user.Locate(bytes-1) + 1)}
				k.Check = in.checker(data, launch, rank)
			}
		}
	}
	for i := range in.groups {
		g := &in.groups[i]
		block := &p.Kernels[g.Launch*n+g.GPU].Blocks[g.Workgroup]
		block.XCD = g.Workgroup % in.gpus[g.GPU].XCDs
		barrier := 0
		if len(block.Waves) > 0 {
			barrier = block.Waves[len(block.Waves)-1].Group + 1
		}
		shared := &expander{
			group: g, memory: p, dialect: in.dialects[g.GPU], protocol: in.params.Protocol,
			arithmetic: num.Arithmetic{DType: in.params.DType, Reduction: in.params.Reduce, Ranks: n},
			waveBytes:  in.waveBytes, accessBytes: int64(in.gpus[g.GPU].Arch.WaveSize) * laneBytes,
		}
		shared.numberSites()
		for w := range g.Waves {
			block.Waves = append(block.Waves, gpu.Wave{Code: wave{shared, w}, Group: barrier})
		}
	}
	return p
}

// fill writes a rank's input at its home.
func (in *instance) fill(input gpu.Addr, data source, launch, rank int) {
	b, t := &in.memory.Buffers[input.Buffer()], in.params.DType
	b.Init = make([]byte, b.Size)
	bytes, _ := in.userBytes()
	for offset := int64(0); offset < bytes; offset += int64(t.Size()) {
		t.Encode(b.Init[input.Offset()+in.user.Locate(offset):], data(launch, rank, offset/int64(t.Size())))
	}
}
