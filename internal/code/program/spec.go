// Package program turns a scenario's buffers, kernels and launches into a program for the machine.
package program

import (
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/code/compiled"
	"github.com/collsim/collsim/internal/code/object"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// Spec is a program as a scenario describes it. Params and Buffers are maps there, kept in order; the key is Name.
type Spec struct {
	Params    []Param       `key:"params" most:"4096"`
	Buffers   []Buffer      `key:"buffers" most:"16384"`
	Kernels   []Kernel      `key:"kernels" most:"16384"`
	Launches  syntax.Text   `key:"launches"`
	Functions syntax.Text   `key:"functions"`
	Observe   []syntax.Text `key:"observe" most:"1024"`
	Final     syntax.Text   `key:"final"`
	// Loader supplies the files that kernels name.
	Loader compiled.Loader
}

// Param names an integer, a boolean or a modifier.
type Param struct {
	Name  string
	Value syntax.Text
}

// Buffer is an allocation, or one on every GPU.
type Buffer struct {
	Name      string
	Pos       diag.Pos     // of the name
	At        syntax.Text  `key:"at" case:"any"`
	Kind      gpu.Kind     `key:"kind"`
	Type      *Type        `key:"type"` // nil is u32
	Count     syntax.Text  `key:"count"`
	Init      compiled.Arg `key:"init"`
	Want      compiled.Arg `key:"want"`
	Tolerance *Tolerance   `key:"tolerance"`
	// Stream is the one that refills or checks it, if Init or Want reads launch.
	Stream syntax.Text `key:"stream"`
	Racy   bool        `key:"racy"`
}

// Tolerance lets an element differ from its want by Abs + Rel * |want|.
type Tolerance struct {
	Pos diag.Pos
	Abs float64 `key:"abs" min:"0"`
	Rel float64 `key:"rel" min:"0"`
}

// Type is that of a buffer's elements: a num.DType, or one of these.
type Type uint8

// The types that are not numbers.
const (
	Pointer = Type(num.FP8E5M2) + 1 + iota
	Struct
)

// Names lists the spellings, by value.
func (Type) Names() []string { return append(num.U32.Names(), "ptr", "struct") }

// Aliases maps other spellings to those.
func (Type) Aliases() map[string]string { return num.U32.Aliases() }

// Kernel is code for a GPU, for every GPU or for a host thread.
type Kernel struct {
	Pos        diag.Pos        // of the list item
	At         syntax.Text     `key:"at" case:"any"`
	Workgroups compiled.Extent `key:"workgroups"`
	Waves      syntax.Text     `key:"waves"`
	Place      []syntax.Text   `key:"place" most:"65536"`
	Stream     syntax.Text     `key:"stream"`
	Code       syntax.Text     `key:"code"`
	// A compiled kernel has these in place of Code and Waves.
	compiled.Spec
}

// GPUs returns how many GPUs the spec needs: one more than the highest that an `at` names.
func (s *Spec) GPUs() int {
	n := 0
	note := func(at syntax.Text) {
		if i, ok := gpuIndex(at.Value); ok {
			n = max(n, i+1)
		}
	}
	for _, b := range s.Buffers {
		note(b.At)
	}
	for _, k := range s.Kernels {
		note(k.At)
	}
	return n
}

func gpuIndex(at string) (int, bool) {
	digits, ok := strings.CutPrefix(at, "gpu")
	i, err := strconv.ParseUint(digits, 10, 16)
	return int(i), ok && err == nil
}

// HasHIP reports whether building the spec calls for a compiler.
func (s *Spec) HasHIP() bool {
	return slices.ContainsFunc(s.Kernels, func(k Kernel) bool { return compiled.FormOf(s.Loader, k.File) == object.Source })
}

// defines spells the params as macros for HIP source.
func (s *Spec) defines() []string {
	var all []string
	for _, p := range s.Params {
		all = append(all, p.Name+"="+strings.TrimSpace(p.Value.Value))
	}
	return all
}
