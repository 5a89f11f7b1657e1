package gpu

import "github.com/collsim/collsim/internal/machine/gpu"

// Program is all that a machine runs. It does not change once a machine has it.
type Program = gpu.Program

// Device is one GPU. Its index in Program.GPUs is its rank.
type Device = gpu.Device

// Kernel is one launch on one GPU.
type Kernel = gpu.Kernel

// Block is one workgroup.
type Block = gpu.Block

// Wave is one wave of a kernel.
type Wave = gpu.Wave

// Thread is a host thread with a NIC queue of its own.
type Thread = gpu.Thread

// Buffer is an allocation. It starts on a cache line.
type Buffer = gpu.Buffer

// Addr is a byte address.
type Addr = gpu.Addr

// Place is a GPU or the host of a node.
type Place = gpu.Place

// Kind is how a buffer was allocated.
type Kind = gpu.Kind

// The kinds of memory. The last four force one memory type on every GPU.
const (
	Coarse   = gpu.Coarse
	Fine     = gpu.Fine
	Uncached = gpu.Uncached
	ForceRW  = gpu.ForceRW
	ForceCC  = gpu.ForceCC
	ForceNC  = gpu.ForceNC
	ForceUC  = gpu.ForceUC
)

// Link is the way from a GPU to a memory.
type Link = gpu.Link

// The links.
const (
	Local    = gpu.Local
	XGMI     = gpu.XGMI
	PCIe     = gpu.PCIe
	HostLink = gpu.HostLink
	Network  = gpu.Network
)
