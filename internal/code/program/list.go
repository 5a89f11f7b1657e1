package program

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/code/text"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Listing is a kernel's statements with the instructions that they are lowered to on one architecture.
type Listing struct {
	Title string // such as "kernel 0 on gpu0, gpu1 (gfx942)"
	Lines []text.Line
}

// List lowers each kernel for reading, and describes the buffers. Calls that a param switches off are left out.
func List(spec *Spec, gpus []gpu.Device) ([]Listing, []BufferNote, error) {
	b, err := compile(spec, gpus)
	if err != nil {
		return nil, nil, err
	}
	var listings []Listing
	for index, k := range b.kernels {
		listed := map[string]bool{}
		for i, arch := range k.archs {
			if arch == nil {
				listings = append(listings, Listing{fmt.Sprintf("kernel %d on the host", index), k.routines[i].Listing()})
			} else if !listed[arch.Name] {
				listed[arch.Name] = true
				listings = append(listings, k.listing(index, i)...)
			}
		}
	}
	return listings, b.bufferNotes(), nil
}

// listing covers all GPUs that have the architecture of one place. Each function that a compiled kernel names has its own.
func (k *kernel) listing(index, place int) (all []Listing) {
	arch := k.archs[place]
	var names []string
	for i, other := range k.archs {
		if other.Name == arch.Name {
			names = append(names, fmt.Sprint("gpu", k.places[i].Index))
		}
	}
	where := fmt.Sprintf("on %s (%s), %s", strings.Join(names, ", "), arch.Name, diag.Counted(int(k.workgroups), "workgroup"))
	if k.compiled == nil {
		return []Listing{{fmt.Sprintf("kernel %d %s of %s", index, where, diag.Counted(int(k.waves), "wave")), k.routines[place].Listing()}}
	}
	l := Listing{Title: fmt.Sprintf("kernel %d, %s, %s of %s", index, k.compiled.Name(arch), where, diag.Counted(k.compiled.Threads(), "thread"))}
	function := ""
	for _, source := range k.compiled.Listing(arch) {
		if source.Function != function {
			function, all = source.Function, append(all, l)
			l = Listing{Title: fmt.Sprintf("function %s, of kernel %d (%s)", function, index, arch.Name)}
		}
		if n := len(l.Lines); n == 0 || l.Lines[n-1].Source.Pos != source.Pos {
			l.Lines = append(l.Lines, text.Line{Source: source})
		}
		last := &l.Lines[len(l.Lines)-1]
		last.Instructions = append(last.Instructions, source.Instruction)
	}
	return append(all, l)
}
