package proto

import "github.com/collsim/collsim/internal/script"

// LL128 ends each line with one 64-bit flag, so a line must be stored and loaded whole (RCCL,
// src/device/prims_ll128.h).

const (
	// ll128FIFOBytes is gfx9's. We assume it of gfx1250 too, whose figure is not public.
	ll128FIFOBytes = 458752
	ll128FlagBytes = 8
	// ll128Unroll is how many loads a wave issues before it looks at their flags.
	ll128Unroll = 4
)

func ll128Geometry(c *Collective) geometry {
	size := c.chips[0].ll128Line
	lines := script.Lines{Size: size, Payload: size - ll128FlagBytes, Flags: 1}
	return flaggedGeometry(lines, ll128FIFOBytes, int64(c.gpus[0].Arch.WaveSize)*laneBytes*ll128Unroll/int64(size))
}

func emitLL128(to []script.Instr, s slice) []script.Instr {
	return s.closeFlagged(s.move(s.openFlagged(to)))
}
