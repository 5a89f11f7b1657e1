package compiled

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/diag"
)

// A Record is a value in the notation of args that a buffer holds: a struct, a pointer or a list of pointers.
type Record struct{ root argument }

// Struct compiles a struct. It is nil after a fault.
func (b *Linker) Struct(spec Arg) *Record {
	before := b.faults.Added()
	if r := (&Record{b.value(spec, true)}); b.faults.Added() == before && !b.faults.Stopped() {
		return r
	}
	return nil
}

// Pointers is Struct for a value that may hold only pointers. In it 0 is null.
func (b *Linker) Pointers(spec Arg) *Record {
	r := b.Struct(withNulls(spec))
	if r == nil {
		return nil
	}
	if number := r.root.find(func(a *argument) bool { return a.fields == nil && !a.pointer }); number != nil {
		b.faults.Add(diag.Errorf(number.pos, "%s is not a reference to a buffer", number.text).
			WithHint("write buf, buf[i] or null; for pointers mixed with numbers, write type: struct"))
		return nil
	}
	return r
}

func withNulls(spec Arg) Arg {
	if spec.Value == "0" {
		spec.Value = null
	}
	if spec.Array != nil {
		spec.Array = &Array{spec.Array.Count, withNulls(spec.Array.Init)}
	}
	spec.Fields = slices.Clone(spec.Fields)
	for i, field := range spec.Fields {
		spec.Fields[i] = withNulls(field)
	}
	return spec
}

// find returns the first part of a value that matches, or nil.
func (a *argument) find(match func(*argument) bool) *argument {
	if match(a) {
		return a
	}
	for i := range a.fields {
		if found := a.fields[i].find(match); found != nil {
			return found
		}
	}
	return nil
}

// Size is in bytes, with padding.
func (r *Record) Size() int64 { return r.root.size }

// Uses reports whether the record reads one of expr.ContentVariables.
func (r *Record) Uses(variable int) bool {
	return r.root.find(func(a *argument) bool { return a.value != nil && a.value.Uses(variable) }) != nil
}

// Terms counts the operands and operators that one Append evaluates.
func (r *Record) Terms() int64 { return r.root.terms() }

func (a *argument) terms() int64 {
	n := int64(1)
	if a.value != nil {
		n += a.value.Terms()
	}
	for i := 0; i < len(a.fields) && a.size > 0; i++ {
		n += max(a.count, 1) * a.fields[i].terms()
	}
	return n
}

// Layout says where each field of a struct lies. An array counts as one.
func (r *Record) Layout() []string { return r.root.layout(nil, 0) }

func (a *argument) layout(to []string, at int64) []string {
	switch {
	case a.array:
		return append(to, fmt.Sprintf("byte %d: %d of %s", at, a.count, diag.Counted(int(a.fields[0].size), "byte")))
	case a.fields == nil:
		return append(to, fmt.Sprintf("byte %d: %s", at, a.text))
	}
	for i := range a.fields {
		field := &a.fields[i]
		at = aligned(at, field.align)
		to, at = field.layout(to, at), at+field.size
	}
	return to
}

// Append lays out the record after data. It means nothing if that sets in.Err.
func (r *Record) Append(data []byte, in *expr.Inputs) []byte {
	return r.root.encode(data, in, bareSize, false)
}
