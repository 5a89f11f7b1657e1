package isa

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Memory that a wave reaches without the machine lies in apertures far above every buffer.
const (
	apertureSize = 1 << 32
	argumentBase = 0x7f01 << 48
	packetBase   = 0x7f02 << 48
	ldsBase      = 0x7f03 << 48
	scratchBase  = 0x7000 << 48 // gfx1250 takes all that shares its top 6 bits for scratch, and puts the lane at bit 52
	constantBase = 0x7f05 << 48 // each constant has an aperture, from here on
)

// Launch is how a kernel is started. The grid and the workgroups have one dimension.
type Launch struct {
	GPU, Threads int
	XCDs         []int // one for each workgroup
	Args         [][]byte
	SharedBytes  int
}

// dispatch is what all waves of a launch share.
type dispatch struct {
	*Kernel
	Launch
	arguments, packet []byte
	addresses         []uint64 // of the variables
	farBuffers        bool     // some buffer's address is too long for a gfx9 buffer resource
}

// Launch allocates the kernel's LDS and variables, and returns its waves.
func (k *Kernel) Launch(p *gpu.Program, l Launch) gpu.Kernel {
	d := &dispatch{Kernel: k, Launch: l}
	d.fillArguments()
	for i, name := range k.variables {
		d.addresses = append(d.addresses, d.place(p, i, name))
	}
	for i, b := range p.Buffers {
		d.farBuffers = d.farBuffers || !b.LDS && p.Address(i)>>48 != 0
	}
	launched := gpu.Kernel{GPU: l.GPU}
	for wg, xcd := range l.XCDs {
		block, lds := gpu.Block{XCD: xcd}, gpu.Addr(0)
		if size := k.meta.LDSBytes + l.SharedBytes; size > 0 {
			lds = p.Alloc(gpu.Buffer{Name: fmt.Sprintf("gpu%d.wg%d.lds", l.GPU, wg), Home: gpu.Place{Index: l.GPU}, Size: int64(size), LDS: true})
		}
		for first := 0; first < l.Threads; first += k.arch.WaveSize {
			block.Waves = append(block.Waves, gpu.Wave{Code: &code{d, wg, first, lds}})
		}
		launched.Blocks = append(launched.Blocks, block)
	}
	return launched
}

// place returns a variable's address. The kernels of one file on one GPU share it.
func (d *dispatch) place(p *gpu.Program, i int, name string) uint64 {
	v := d.module.variables[name]
	if v.readOnly {
		return constantBase + uint64(i)*apertureSize
	}
	b := gpu.Buffer{Name: fmt.Sprintf("gpu%d.%s", d.GPU, name), Home: gpu.Place{Index: d.GPU}, Size: int64(len(v.data)), Init: v.data}
	if at := slices.IndexFunc(p.Buffers, func(o gpu.Buffer) bool { return o.Name == b.Name && o.Size == b.Size }); at >= 0 {
		return uint64(p.Address(at))
	}
	return uint64(p.Alloc(b))
}

func (d *dispatch) fillArguments() {
	// A wide scalar load may read past the last argument.
	const slack, packetBytes = 64, 64
	d.arguments, d.packet = make([]byte, d.meta.ArgBytes+slack), make([]byte, packetBytes+slack)
	for i, a := range d.Kernel.Args {
		copy(d.arguments[a.offset:a.offset+a.Size], d.Launch.Args[i])
	}
	hidden := map[string]int{
		"hidden_block_count_x": len(d.XCDs), "hidden_block_count_y": 1, "hidden_block_count_z": 1,
		"hidden_group_size_x": d.Threads, "hidden_group_size_y": 1, "hidden_group_size_z": 1,
		"hidden_grid_dims": 1, "hidden_dynamic_lds_size": d.SharedBytes,
	}
	for _, a := range d.meta.Args {
		if n, ok := hidden[a.Kind]; ok {
			copy(d.arguments[a.Offset:a.Offset+a.Size], binary.LittleEndian.AppendUint64(nil, uint64(n)))
		}
	}
	// The dispatch packet: the workgroup's size from byte 4, and the grid's, in threads, from byte 12.
	for i, n := range []int{d.Threads, 1, 1} {
		binary.LittleEndian.PutUint16(d.packet[4+2*i:], uint16(n))
	}
	for i, n := range []int{d.Threads * len(d.XCDs), 1, 1} {
		binary.LittleEndian.PutUint32(d.packet[12+4*i:], uint32(n))
	}
}

// start gives a wave its first registers.
func (w *wave) start() {
	next := 0
	for _, user := range []struct {
		key   string
		value uint64
	}{{"dispatch_ptr", packetBase}, {"queue_ptr", 0}, {"kernarg_segment_ptr", argumentBase}, {"dispatch_id", 0}} {
		if w.descriptor["user_sgpr_"+user.key] != 0 {
			w.setScalar(next, 2, user.value)
			next += 2
		}
	}
	if w.arch.Family == gpu.GFX12 {
		w.scalar[firstTTMP+9] = uint32(w.workgroup)
	} else if w.descriptor["system_sgpr_workgroup_id_x"] != 0 {
		w.scalar[w.descriptor["user_sgpr_count"]] = uint32(w.workgroup)
	}
	lanes := min(w.arch.WaveSize, w.Threads-w.firstThread)
	w.setScalar(exec, 2, 1<<lanes-1)
	for lane := range lanes {
		w.lanesOf(firstVGPR)[lane] = uint32(w.firstThread + lane)
	}
}
