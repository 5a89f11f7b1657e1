package program

import "github.com/collsim/collsim/internal/diag"

// Limits that keep a slip of the finger from taking all memory or time. The tags of Spec bound its lists.
const (
	mostWorkgroups = 1 << 20
	mostWaves      = 64
	mostInGrid     = 1 << 22 // waves
	mostStreams    = 64      // of one GPU
	mostLaunches   = 1 << 16
	// Over all kernels, GPUs and launches. Each workgroup's LDS takes one of some 7 million ranges of addresses.
	mostWorkgroupsInAll = 1 << 22
	mostWavesInAll      = 1 << 24

	mostBytes  = 2 << 30 // in all buffers together
	mostCopies = 1 << 16 // buffers, counting each GPU's
	mostTerms  = 1 << 33 // evaluated for init and want
)

// gridSize counts what kernels start.
type gridSize struct{ workgroups, waves int64 }

// add counts a kernel's launches, and reports a limit that they pass.
func (all *gridSize) add(k *kernel, launches int64) *diag.Error {
	workgroups := launches * k.workgroups * int64(len(k.places))
	all.workgroups, all.waves = all.workgroups+workgroups, all.waves+workgroups*k.waves
	switch {
	case k.workgroups*k.waves > mostInGrid:
		return diag.Errorf(k.spec.Pos, "the kernel has more than %d waves", mostInGrid).WithHint("lower workgroups, waves or threads")
	case all.waves > mostWavesInAll:
		return diag.Errorf(k.spec.Pos, "the program starts more than %d waves", mostWavesInAll).WithHint("lower launches, workgroups or waves")
	case all.workgroups > mostWorkgroupsInAll:
		return diag.Errorf(k.spec.Pos, "the program starts more than %d workgroups", mostWorkgroupsInAll).WithHint("lower launches or workgroups")
	}
	return nil
}
