package scenario

import (
	"github.com/collsim/collsim/internal/code/compiled"
	"github.com/collsim/collsim/internal/code/hip"
	"github.com/collsim/collsim/internal/code/object"
	"github.com/collsim/collsim/internal/diag"
)

// Listing returns the assembly of a kernel's file. What the compiler makes counts as an attachment, so it is made
// once, a saved schedule replays without the compiler, and a sweep notices a change in a header.
func (f *File) Listing(u compiled.Request) (name string, text []byte, err error) {
	source, err := f.attachKernel(u.File.Pos, u.File.Value)
	if err != nil {
		return "", nil, diag.Errorf(u.File.Pos, "kernel file %v", err)
	}
	switch object.FormOf(source.Path, source.Text) {
	case object.Listing:
		return source.Name, source.Text, nil
	case object.Source:
	default:
		return "", nil, diag.Errorf(u.File.Pos, "%s is neither HIP source nor a listing", source.Name)
	}
	listing, err := f.compile(u, source, hip.Source)
	return listing.Name, listing.Text, err
}
