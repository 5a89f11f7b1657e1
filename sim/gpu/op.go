package gpu

import "github.com/collsim/collsim/internal/machine/gpu"

// Op is one wave-wide instruction, with its operands evaluated.
type Op = gpu.Op

// OpKind is what an instruction does.
type OpKind = gpu.OpKind

// The instruction set.
const (
	End        = gpu.End
	Fail       = gpu.Fail
	Diverge    = gpu.Diverge
	Spin       = gpu.Spin
	Load       = gpu.Load
	Store      = gpu.Store
	Atomic     = gpu.Atomic
	Wait       = gpu.Wait
	Use        = gpu.Use
	Barrier    = gpu.Barrier
	Writeback  = gpu.Writeback
	Invalidate = gpu.Invalidate
	HDPFlush   = gpu.HDPFlush
	SDMACopy   = gpu.SDMACopy
	SDMAAdd    = gpu.SDMAAdd
	SDMAQuiet  = gpu.SDMAQuiet
	NICWrite   = gpu.NICWrite
	NICRead    = gpu.NICRead
	NICWait    = gpu.NICWait
)

// AnyCount in a Wait leaves that counter alone.
const AnyCount = gpu.AnyCount

// Scope is the reach of an instruction's cache bits, or of an atomic or fence before lowering.
type Scope = gpu.Scope

// The scopes, narrowest first.
const (
	Wavefront = gpu.Wavefront
	Workgroup = gpu.Workgroup
	Cluster   = gpu.Cluster
	Agent     = gpu.Agent
	System    = gpu.System
)

// Path is the way that a wave's access takes.
type Path = gpu.Path

// The paths.
const (
	Vector = gpu.Vector
	Scalar = gpu.Scalar
	LDS    = gpu.LDS
)

// RMW is the operation of an atomic.
type RMW = gpu.RMW

// The read-modify-write operations.
const (
	Add         = gpu.Add
	Or          = gpu.Or
	And         = gpu.And
	Xor         = gpu.Xor
	MaxSigned   = gpu.MaxSigned
	MaxUnsigned = gpu.MaxUnsigned
	MinSigned   = gpu.MinSigned
	MinUnsigned = gpu.MinUnsigned
	Exchange    = gpu.Exchange
	CompareSwap = gpu.CompareSwap
	Custom      = gpu.Custom
)

// Order is the memory order of an access or fence.
type Order = gpu.Order

// The orders.
const (
	Plain       = gpu.Plain
	NonTemporal = gpu.NonTemporal
	Volatile    = gpu.Volatile
	Relaxed     = gpu.Relaxed
	Acquire     = gpu.Acquire
	Release     = gpu.Release
	AcqRel      = gpu.AcqRel
	SeqCst      = gpu.SeqCst
)

// Primitive is a memory operation as the source language has it, before Arch.Lower.
type Primitive = gpu.Primitive

// The primitives.
const (
	PrimLoad           = gpu.PrimLoad
	PrimStore          = gpu.PrimStore
	PrimAtomic         = gpu.PrimAtomic
	PrimAtomicNoReturn = gpu.PrimAtomicNoReturn
	PrimFence          = gpu.PrimFence
)

// Span is a run of bytes.
type Span = gpu.Span

// Observation is the last value of an observed register.
type Observation = gpu.Observation

// Code is what one wave or host thread runs. Its state is a string, and its methods must be pure.
type Code = gpu.Code

// Source is where an instruction comes from.
type Source = gpu.Source
