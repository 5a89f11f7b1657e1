package object

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/code/cxx"
	"github.com/collsim/collsim/internal/code/hip"
	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/textfile"
)

// usualChip is what source is compiled for, unless the user says.
const usualChip = "gfx942"

// ListOptions say what to list of a file.
type ListOptions struct {
	// Chip, if set, leaves out the code that it cannot run.
	Chip string
	// Include and Defines are for source. A folder starts at the working directory, as on a compiler's command line.
	Include, Defines []string
}

// Inventory is what a file holds.
type Inventory struct {
	File    string
	Form    Form
	Targets []TargetKernels
}

// TargetKernels are the kernels for one target, by name.
type TargetKernels struct {
	Target  Target
	Kernels []Entry
}

// An Entry is a kernel without its hidden arguments. Their types are filled in if its mangled name tells them.
type Entry struct {
	Kernel
	// Spelling is what a scenario's `entry` calls it.
	Spelling string
}

// List reads the kernels of a file of any form. It disassembles nothing.
func List(ctx context.Context, path string, o ListOptions) (*Inventory, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, textfile.Error(path, err)
	}
	defer func() { _ = file.Close() }() // it was only read
	data, err := ReadText(path, file)
	if err != nil {
		return nil, err
	}
	l := &lister{ListOptions: o, Inventory: Inventory{File: path, Form: FormOf(path, data)}}
	switch l.Form {
	case Foreign:
		err = Unknown(path)
	case Binary, Bitcode:
		err = l.binary(ctx, file)
	case TextBundle:
		err = l.bundle(ctx, data)
	default:
		err = l.text(ctx, data, o.Chip)
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(l.Targets, func(a, b TargetKernels) int { return cmp.Compare(a.Target, b.Target) })
	return &l.Inventory, nil
}

// ReadText returns a file's decoded text or, if it is binary, only the start that tells its form.
func ReadText(name string, file io.Reader) ([]byte, error) {
	head, err := io.ReadAll(io.LimitReader(file, headBytes))
	if err != nil {
		return nil, textfile.Error(name, err)
	}
	if _, binary := binaryForm(head); binary {
		return head, nil
	}
	return textfile.ReadFrom(name, io.MultiReader(bytes.NewReader(head), file))
}

type lister struct {
	ListOptions
	Inventory
}

func (l *lister) binary(ctx context.Context, file *os.File) error {
	r, err := Reader(l.File, file)
	if err != nil {
		return err
	}
	all, err := contents(r, l.File, l.Chip)
	for _, c := range all {
		if len(c.kernels) > 0 || len(c.bitcode) == 0 {
			l.add(c.target, c.kernels)
			continue
		}
		chip := cmp.Or(c.target.Processor(), l.Chip)
		ir, err := link(ctx, l.File, cmp.Or(chip, usualChip), c.bitcode)
		if err == nil {
			err = l.text(ctx, ir, chip)
		}
		if err != nil {
			return err
		}
		last := &l.Targets[len(l.Targets)-1]
		last.Target = cmp.Or(c.target, last.Target)
	}
	return err
}

func (l *lister) bundle(ctx context.Context, text []byte) error {
	parts, err := splitText(l.File, text)
	if err != nil {
		return err
	}
	var targets []Target
	for _, p := range parts {
		if targets = append(targets, p.target); l.Chip == "" || p.target.RunsOn(l.Chip) {
			if err := l.text(ctx, p.text, p.target.Processor()); err != nil {
				return err
			}
			l.Targets[len(l.Targets)-1].Target = p.target
		}
	}
	if len(l.Targets) == 0 {
		return noCode(l.File, l.Chip, targets)
	}
	return nil
}

// text adds the one target of source, IR or a listing. chip may be empty.
func (l *lister) text(ctx context.Context, text []byte, chip string) (err error) {
	r := hip.Request{Name: l.File, Source: text, Arch: cmp.Or(chip, usualChip), Flags: []string{"-fno-discard-value-names"}}
	switch FormOf(l.File, text) {
	case Source:
		r.Dir, r.Defines = filepath.Dir(l.File), l.Defines
		for _, folder := range l.Include {
			if folder, err = filepath.Abs(folder); err != nil {
				return err
			}
			r.Include = append(r.Include, folder)
		}
		text, err = hip.Compile(ctx, r)
	case IR:
		var own Target
		if own, err = targetOfIR(l.File, text); err == nil {
			r.Language, r.Arch = hip.IR, cmp.Or(own.Processor(), r.Arch)
			text, err = hip.Compile(ctx, r)
		}
	}
	if err != nil {
		return err
	}
	module, err := isa.Parse(l.File, text)
	if err != nil {
		return err
	}
	target := Target(printable(module.Arch))
	if chip != "" && !target.RunsOn(chip) && target.Processor() != chip {
		return noCode(l.File, chip, []Target{target})
	}
	kernels, err := kernelsOfListing(text)
	if err != nil {
		return diag.Errorf(diag.Pos{File: l.File}, "the metadata cannot be read: %v", err)
	}
	l.add(target, kernels)
	return nil
}

func (l *lister) add(target Target, kernels []Kernel) {
	copies := map[string]int{}
	var names []string
	for _, k := range kernels {
		if copies[k.Name]++; copies[k.Name] == 1 {
			names = append(names, k.Name)
		}
	}
	spellings := map[string]string{}
	for i, spelling := range cxx.Distinct(names) {
		spellings[names[i]] = spelling
	}
	seen := map[string]int{}
	var entries []Entry
	for _, k := range kernels {
		e := Entry{k, spellings[k.Name]}
		if seen[k.Name]++; copies[k.Name] > 1 && !cxx.IsShared(k.Name) {
			e.Spelling += fmt.Sprint("#", seen[k.Name])
		} else if seen[k.Name] > 1 {
			continue
		}
		e.Args = slices.DeleteFunc(e.Args, func(a Arg) bool { return strings.HasPrefix(a.Kind, "hidden_") })
		for i := range e.Args {
			e.Args[i].Name, _, _ = strings.Cut(e.Args[i].Name, ".coerce") // clang's, for a value that it passes as another type
		}
		if types := cxx.Parameters(k.Name); len(types) == len(e.Args) {
			for i := range e.Args {
				e.Args[i].Type = cmp.Or(e.Args[i].Type, types[i])
			}
		}
		entries = append(entries, e)
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Spelling, b.Spelling) })
	l.Targets = append(l.Targets, TargetKernels{target, entries})
}
