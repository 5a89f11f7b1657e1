package isa

import "encoding/binary"

// The registers that a wave starts with: "Initial Kernel Execution State" in LLVM's AMDGPUUsage, and AMDKernelCodeT.h.

const (
	preloadLength = "user_sgpr_kernarg_preload_length"
	preloadOffset = "user_sgpr_kernarg_preload_offset"
)

// firstRegisters is what the waves of a launch have in common at their start.
type firstRegisters struct {
	scalars [scalars]uint32
	// Where each coordinate of the workgroup goes, and its information. What the kernel does not ask for goes to null.
	workgroup [3]int
	info      int
	// threadAxes masks the coordinates in v0. A kernel that asks only for x takes the rest to be 0.
	threadAxes uint32
}

const threadIDBits = 10

func (d *dispatch) findFirstRegisters() {
	f := &d.first
	f.scalars[modeRegister] = uint32(d.firstMode())
	next := max(d.fillUserScalars(), int(d.descriptor["user_sgpr_count"]))
	system := func(key string, otherwise bool) int {
		if on, given := d.descriptor["system_sgpr_workgroup_"+key]; !choose(given, on != 0, otherwise) {
			return null
		}
		next++
		return next - 1
	}
	f.workgroup = [3]int{system("id_x", true), system("id_y", false), system("id_z", false)}
	f.info = system("info", false)
	f.threadAxes = uint32(lowBits(threadIDBits * int(1+d.descriptor["system_vgpr_workitem_id"]&3)))
}

// fillUserScalars returns how many there are.
func (d *dispatch) fillUserScalars() int {
	user := d.first.scalars[:0]
	for _, pointer := range []struct {
		key   string
		value uint64
	}{{"dispatch_ptr", packetBase}, {"queue_ptr", 0}, {"kernarg_segment_ptr", argumentBase}, {"dispatch_id", 0}} {
		if d.descriptor["user_sgpr_"+pointer.key] != 0 {
			user = append(user, uint32(pointer.value), uint32(pointer.value>>32))
		}
	}
	if d.descriptor["user_sgpr_private_segment_size"] != 0 {
		user = append(user, uint32(roundUp(int(d.scratchBytes()), 4)))
	}
	preloaded := d.arguments[min(4*int(d.descriptor[preloadOffset]), len(d.arguments)):]
	for i := range int(d.descriptor[preloadLength]) {
		var word [4]byte
		copy(word[:], preloaded[min(4*i, len(preloaded)):])
		user = append(user, binary.LittleEndian.Uint32(word[:]))
	}
	return len(user)
}

// addPreloadHeader passes over the head of a gfx9 kernel with preloaded arguments, which the hardware enters 256 bytes
// on. Newer compilers load the same registers there. Older ones stop the wave, and pad with s_nop.
func addPreloadHeader(table map[string]opcode) {
	for _, name := range []string{"s_trap", "s_endpgm"} {
		stop := table[name]
		table[name] = func(d *decoder) {
			if d.index != 0 || d.within.name != d.Name || !d.gfx9 || d.descriptor[preloadLength] == 0 {
				stop(d)
			}
		}
	}
}

// start makes a wave that of some code, with its first registers.
func (w *wave) start(c *code) {
	w.reset(c)
	w.scalar = c.first.scalars
	w.setWorkgroup()
	threads := min(w.width, c.Threads-int(c.firstThread))
	w.setScalar(exec, 2, lowBits(threads))
	clear(w.vector)
	ids := w.vector[:threads]
	for lane := range ids {
		at := c.Block.coordinates(int(c.firstThread) + lane)
		ids[lane] = (at[0] | at[1]<<threadIDBits | at[2]<<(2*threadIDBits)) & c.first.threadAxes
	}
}

// setWorkgroup tells a wave where it is in the grid. gfx12's registers are those that clang 22 reads.
func (w *wave) setWorkgroup() {
	f, at := &w.first, w.Grid.coordinates(int(w.workgroup))
	if w.gfx9 {
		for axis, reg := range f.workgroup {
			w.setScalar(reg, 1, uint64(at[axis]))
		}
		w.setScalar(f.info, 1, bit(w.firstThread == 0)<<31|uint64((w.Threads+w.width-1)/w.width))
		return
	}
	const waveShift = 25
	w.scalar[firstTTMP+9] = at[0]
	w.scalar[firstTTMP+8] = uint32(int(w.firstThread)/w.width) << waveShift
	w.scalar[firstTTMP+7] = at[1] | choose(f.workgroup[2] == null, 0, at[2]<<16)
}
