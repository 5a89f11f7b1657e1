// Package lang turns a scenario's buffers and kernel text into a program for the machine.
package lang

import (
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// Text is code, an expression or a name, as the scenario spells it. An empty Value means that the key is absent.
type Text struct {
	Value string
	Pos   diag.Pos // of the text's first line
}

// Spec is a program as a scenario describes it. Params and Buffers are maps there, kept in order; the key is Name.
type Spec struct {
	Params    []Param  `key:"params" most:"4096"`
	Buffers   []Buffer `key:"buffers" most:"16384"`
	Kernels   []Kernel `key:"kernels" most:"16384"`
	Launches  Text     `key:"launches"`
	Functions Text     `key:"functions"`
	Observe   []Text   `key:"observe" most:"1024"`
	Final     Text     `key:"final"`
	// Loader supplies the files that kernels name.
	Loader Loader
}

// Param names an integer, a boolean or a modifier.
type Param struct {
	Name  string
	Value Text
}

// Buffer is an allocation, or one on every GPU.
type Buffer struct {
	Name  string
	Pos   diag.Pos   // of the name
	At    Text       `key:"at" case:"any"`
	Kind  gpu.Kind   `key:"kind"`
	Type  *num.DType `key:"type"` // nil is u32
	Count Text       `key:"count"`
	Init  Text       `key:"init"`
	Want  Text       `key:"want"`
}

// Kernel is code for a GPU, for every GPU or for a host thread.
type Kernel struct {
	Pos        diag.Pos // of the list item
	At         Text     `key:"at" case:"any"`
	Workgroups Text     `key:"workgroups"`
	Waves      Text     `key:"waves"`
	Place      []Text   `key:"place" most:"4096"`
	Code       Text     `key:"code"`
	// A compiled kernel has these in place of Code and Waves.
	File     Text  `key:"file"`
	Entry    Text  `key:"entry"`
	Threads  Text  `key:"threads"`
	Args     []Arg `key:"args" most:"1024"`
	Shared   Text  `key:"shared"`
	Optimize Text  `key:"optimize"`
}

// Listing is a kernel's statements with the instructions that they are lowered to on one architecture.
type Listing struct {
	Title string // such as "kernel 0 on gpu0, gpu1 (gfx942)"
	Lines []Line
}

// Line is one call that reaches the machine.
type Line struct {
	Source       gpu.Source
	Instructions []string
}
