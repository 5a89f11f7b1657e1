package isa

import (
	"slices"

	"github.com/collsim/collsim/internal/code/cxx"
	"github.com/collsim/collsim/internal/diag"
)

// find returns the metadata of the kernel with a name, mangled or as C++ spells it.
func (m *Module) find(entry string, at diag.Pos) (*metadata, error) {
	names := make([]string, len(m.metadata))
	for i := range m.metadata {
		names[i] = m.metadata[i].Name
	}
	name, err := cxx.Find(entry, names, m.file, at)
	if err != nil {
		return nil, err
	}
	return &m.metadata[slices.Index(names, name)], nil
}

// Title is the kernel's name as C++ spells it.
func (k *Kernel) Title() string { return cxx.Name(k.Name) }
