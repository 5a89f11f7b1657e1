package proto

// Policy chooses the instructions that a protocol emits. Auto, the zero value of each field, is what RCCL ships.
type Policy struct {
	PostSendFence Fence      `key:"post_send_fence"`
	PollAcquire   Switch     `key:"poll_acquire"`
	FIFOStore     FIFOStore  `key:"fifo_store"`
	FIFOLoad      FIFOLoad   `key:"fifo_load"`
	UserAccess    UserAccess `key:"user_access"`
	AccessWidth   Width      `key:"access_width"`
	LLCleanup     Switch     `key:"ll_cleanup"`

	HDPFlush        Switch   `key:"hdp_flush"`
	NetFlush        NetFlush `key:"net_flush"`
	RelaxedOrdering Switch   `key:"relaxed_ordering"`

	GINSync         GINSync         `key:"gin_sync"`
	GINBarrierFence GINBarrierFence `key:"gin_barrier_fence"`
	GINSignalFence  GINSignalFence  `key:"gin_signal_fence"`
	GINFlush        GINFlush        `key:"gin_flush"`
	GINTransfer     GINTransfer     `key:"gin_transfer"`

	FP8Saturate     Switch      `key:"fp8_saturate"`
	FP8HostEncoding FP8Encoding `key:"fp8_host_encoding"`
	FP8AvgScale     FP8Scale    `key:"fp8_avg_scale"`
	FP8Header       FP8Header   `key:"fp8_header"`
}

// Fence is what stands between a slice's data and its tail.
type Fence uint8

// The values of policy.post_send_fence.
const (
	FenceAuto Fence = iota
	FenceNone
	FenceOneWave
	FenceCheap
	FenceAgent
	FenceSystem
)

// Names lists the spellings, by value.
func (Fence) Names() []string {
	return []string{"auto", "none", "one-wave", "cheap", "agent", "system"}
}
func (v Fence) String() string { return v.Names()[v] }

// FIFOStore is how a FIFO is written.
type FIFOStore uint8

// The values of policy.fifo_store.
const (
	StoreAuto FIFOStore = iota
	StorePlain
	StoreNT
	StoreSystem
	StoreReleasePair
)

// Names lists the spellings, by value.
func (FIFOStore) Names() []string  { return []string{"auto", "plain", "nt", "system", "release-pair"} }
func (v FIFOStore) String() string { return v.Names()[v] }

// FIFOLoad is how a FIFO is read.
type FIFOLoad uint8

// The values of policy.fifo_load.
const (
	LoadAuto FIFOLoad = iota
	LoadPlain
	LoadNT
	LoadSystem
)

// Names lists the spellings, by value.
func (FIFOLoad) Names() []string  { return []string{"auto", "plain", "nt", "system"} }
func (v FIFOLoad) String() string { return v.Names()[v] }

// UserAccess is how the input is read and the output written.
type UserAccess uint8

// The values of policy.user_access.
const (
	UserAuto UserAccess = iota
	UserPlain
	UserNT
	UserSystem
	UserNTLoad
	UserSystemLoad
)

// Names lists the spellings, by value.
func (UserAccess) Names() []string {
	return []string{"auto", "plain", "nt", "system", "nt-load", "system-load"}
}
func (v UserAccess) String() string { return v.Names()[v] }

// Width is the bytes that a lane moves in one FIFO access.
type Width uint8

// The values of policy.access_width.
const (
	WidthAuto Width = iota
	Width16
	Width8
)

// Names lists the spellings, by value.
func (Width) Names() []string  { return []string{"auto", "16", "8"} }
func (v Width) String() string { return v.Names()[v] }

// NetFlush is how a receiving proxy makes sure that the payload has landed.
type NetFlush uint8

// The values of policy.net_flush.
const (
	NetFlushAuto NetFlush = iota
	NetFlushNone
	NetFlushRead
	NetFlushWriteRead
)

// Names lists the spellings, by value.
func (NetFlush) Names() []string  { return []string{"auto", "none", "read", "write-read"} }
func (v NetFlush) String() string { return v.Names()[v] }

// GINSync is how GIN announces its puts.
type GINSync uint8

// The values of policy.gin_sync.
const (
	SyncAuto GINSync = iota
	SyncBarrier
	SyncStrongSignal
	SyncWeakSignal
)

// Names lists the spellings, by value.
func (GINSync) Names() []string  { return []string{"auto", "barrier", "strong-signal", "weak-signal"} }
func (v GINSync) String() string { return v.Names()[v] }

// GINBarrierFence is which transfers GIN's barrier completes.
type GINBarrierFence uint8

// The values of policy.gin_barrier_fence.
const (
	BarrierFenceAuto GINBarrierFence = iota
	BarrierFenceBoth
	BarrierFencePut
	BarrierFenceGet
	BarrierFenceNone
)

// Names lists the spellings, by value.
func (GINBarrierFence) Names() []string  { return []string{"auto", "both", "put", "get", "none"} }
func (v GINBarrierFence) String() string { return v.Names()[v] }

// GINSignalFence is where the system fence stands beside a signal's add.
type GINSignalFence uint8

// The values of policy.gin_signal_fence.
const (
	SignalFenceAuto GINSignalFence = iota
	SignalFenceBefore
	SignalFenceAfter
	SignalFenceNone
)

// Names lists the spellings, by value.
func (GINSignalFence) Names() []string  { return []string{"auto", "before", "after", "none"} }
func (v GINSignalFence) String() string { return v.Names()[v] }

// GINFlush is how a flush learns which SDMA queues to wait for.
type GINFlush uint8

// The values of policy.gin_flush.
const (
	FlushAuto GINFlush = iota
	FlushOwnedBits
	FlushClearAll
	FlushClearFirst
	FlushCounter
)

// Names lists the spellings, by value.
func (GINFlush) Names() []string {
	return []string{"auto", "owned-bits", "clear-all", "clear-first", "counter"}
}
func (v GINFlush) String() string { return v.Names()[v] }

// GINTransfer is whether GIN pushes or pulls.
type GINTransfer uint8

// The values of policy.gin_transfer.
const (
	TransferAuto GINTransfer = iota
	TransferPut
	TransferGet
)

// Names lists the spellings, by value.
func (GINTransfer) Names() []string  { return []string{"auto", "put", "get"} }
func (v GINTransfer) String() string { return v.Names()[v] }

// FP8Encoding is how a host writes and reads FP8.
type FP8Encoding uint8

// The values of policy.fp8_host_encoding.
const (
	EncodingAuto FP8Encoding = iota
	EncodingDevice
	EncodingOCP
	EncodingFNUZ
)

// Names lists the spellings, by value.
func (FP8Encoding) Names() []string  { return []string{"auto", "device", "ocp", "fnuz"} }
func (v FP8Encoding) String() string { return v.Names()[v] }

// FP8Scale is how the 1/n of an average reaches the GPU.
type FP8Scale uint8

// The values of policy.fp8_avg_scale.
const (
	ScaleAuto FP8Scale = iota
	ScaleF32
	ScaleOCP
)

// Names lists the spellings, by value.
func (FP8Scale) Names() []string  { return []string{"auto", "f32", "ocp"} }
func (v FP8Scale) String() string { return v.Names()[v] }

// FP8Header is the header that picks a GPU's FP8 encoding.
type FP8Header uint8

// The values of policy.fp8_header.
const (
	HeaderAuto FP8Header = iota
	HeaderHIP
	HeaderLegacy
)

// Names lists the spellings, by value.
func (FP8Header) Names() []string  { return []string{"auto", "hip", "legacy"} }
func (v FP8Header) String() string { return v.Names()[v] }
