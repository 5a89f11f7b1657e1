package isa

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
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
	farBuffers        bool     // some buffer's address is too long for a buffer resource's 48 bits
}

// Launch allocates the kernel's LDS and variables, and returns its waves.
func (k *Kernel) Launch(p *gpu.Program, l Launch) gpu.Kernel {
	d := &dispatch{Kernel: k, Launch: l}
	d.fillArguments()
	for i, name := range k.variables {
		d.addresses = append(d.addresses, d.place(p, i, name))
	}
	d.farBuffers = k.usesResources && !gpu.ChipOf(k.arch).WideResources && hasFarBuffer(p)
	width := k.arch.WaveSize
	each := (l.Threads + width - 1) / width
	codes, waves, blocks := make([]code, each*len(l.XCDs)), make([]gpu.Wave, each*len(l.XCDs)), make([]gpu.Block, len(l.XCDs))
	firstLDS, hasLDS := d.allocLDS(p)
	for wg, xcd := range l.XCDs {
		var lds gpu.Addr
		if hasLDS {
			lds = p.Address(firstLDS + wg)
		}
		first := wg * each
		for i := range each {
			codes[first+i] = code{d, lds, int32(wg), int32(i * width)}
			waves[first+i].Code = &codes[first+i]
		}
		blocks[wg] = gpu.Block{XCD: xcd, LDS: lds, Waves: waves[first : first+each : first+each]}
	}
	return gpu.Kernel{GPU: l.GPU, Blocks: blocks, WavesPerCU: d.wavesPerCU(each)}
}

func hasFarBuffer(p *gpu.Program) bool {
	for i := len(p.Buffers) - 1; i >= 0 && p.Address(i)>>48 != 0; i-- {
		if !p.Buffers[i].LDS {
			return true
		}
	}
	return false
}

// allocLDS gives each workgroup a buffer, if the kernel has LDS, and returns the index of the first.
func (d *dispatch) allocLDS(p *gpu.Program) (first int, ok bool) {
	first, size := len(p.Buffers), d.meta.LDSBytes+d.SharedBytes
	if size <= 0 {
		return 0, false
	}
	p.Buffers = slices.Grow(p.Buffers, len(d.XCDs))
	prefix := fmt.Sprintf("gpu%d.wg", d.GPU)
	var names strings.Builder // one allocation holds them all
	names.Grow(len(d.XCDs) * (len(prefix) + len("65535.lds")))
	for wg := range d.XCDs {
		var digits [20]byte
		from := names.Len()
		names.WriteString(prefix)
		names.Write(strconv.AppendInt(digits[:0], int64(wg), 10))
		names.WriteString(".lds")
		p.Alloc(gpu.Buffer{Name: names.String()[from:], Home: gpu.Place{Index: d.GPU}, Size: int64(size), LDS: true})
	}
	return first, true
}

// place returns a variable's address. The kernels of one file on one GPU share it.
func (d *dispatch) place(p *gpu.Program, i int, name string) uint64 {
	v := d.module.variables[name]
	if v.readOnly {
		return constantBase + uint64(i)*apertureSize
	}
	b := gpu.Buffer{Name: fmt.Sprintf("gpu%d.%s", d.GPU, name), Home: gpu.Place{Index: d.GPU}, Size: int64(len(v.data)), Init: v.data}
	for at := range p.Buffers {
		if o := &p.Buffers[at]; !o.LDS && o.Size == b.Size && o.Name == b.Name {
			return uint64(p.Address(at))
		}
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

// findFirstScalars works out the scalar registers that all waves start with.
func (k *Kernel) findFirstScalars() {
	k.firstScalars[modeRegister] = uint32(k.firstMode())
	next := 0
	for _, user := range []struct {
		key   string
		value uint64
	}{{"dispatch_ptr", packetBase}, {"queue_ptr", 0}, {"kernarg_segment_ptr", argumentBase}, {"dispatch_id", 0}} {
		if k.descriptor["user_sgpr_"+user.key] != 0 {
			k.firstScalars[next], k.firstScalars[next+1] = uint32(user.value), uint32(user.value>>32)
			next += 2
		}
	}
	switch {
	case !k.gfx9:
		k.workgroupRegister = firstTTMP + 9
	case k.descriptor["system_sgpr_workgroup_id_x"] != 0:
		k.workgroupRegister = int(k.descriptor["user_sgpr_count"])
	default:
		k.workgroupRegister = null
	}
}

// start makes a wave that of some code, with its first registers.
func (w *wave) start(c *code) {
	w.reset(c)
	w.scalar = c.firstScalars
	w.setScalar(c.workgroupRegister, 1, uint64(c.workgroup))
	threads := min(w.width, c.Threads-int(c.firstThread))
	w.setScalar(exec, 2, lowBits(threads))
	clear(w.vector)
	ids := w.vector[:threads]
	for lane := range ids {
		ids[lane] = uint32(c.firstThread) + uint32(lane)
	}
}
