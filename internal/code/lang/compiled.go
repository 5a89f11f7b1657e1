package lang

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/code/isa"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

const (
	defaultThreads = 64
	mostThreads    = 1024
	mostShared     = 1 << 20
)

// A Unit asks for the listing of a kernel's file on one architecture.
type Unit struct {
	// File has its {arch} replaced.
	File Text
	Arch string
	// Optimize and Defines are for HIP source.
	Optimize int
	Defines  []string
}

// A Loader returns a unit's listing, and what messages call it.
type Loader interface {
	Listing(Unit) (name string, text []byte, err error)
}

// IsHIP reports whether a kernel's file is source, and not a listing.
func IsHIP(file string) bool { return strings.EqualFold(filepath.Ext(file), ".hip") }

// HasHIP reports whether building the spec calls for a compiler.
func (s *Spec) HasHIP() bool {
	return slices.ContainsFunc(s.Kernels, func(k Kernel) bool { return IsHIP(k.File.Value) })
}

// compiled is what a kernel with a `file` has in place of routines.
type compiled struct {
	entries         []*isa.Kernel // by place
	threads, shared int
	args            []argument
}

// misplaced reports keys that belong to the other sort of kernel.
func (b *builder) misplaced(spec *Kernel) {
	refuse := func(t Text, cause string) {
		if t.Value != "" {
			b.add(diag.Errorf(t.Pos, "%s", cause))
		}
	}
	if spec.File.Value != "" {
		refuse(spec.Code, "a kernel has either `code` or a `file`, not both")
		refuse(spec.Waves, "a kernel with a `file` has `threads`, not `waves`")
		if !IsHIP(spec.File.Value) {
			refuse(spec.Optimize, "`optimize` is for .hip source, but this file is already compiled")
		}
		return
	}
	refuse(spec.Entry, "`entry` needs a `file`")
	refuse(spec.Threads, "`threads` needs a `file`; kernel text has `waves`")
	refuse(spec.Shared, "`shared` needs a `file`")
	refuse(spec.Optimize, "`optimize` needs a `file`")
	if len(spec.Args) > 0 {
		b.add(diag.Errorf(spec.Args[0].Pos, "`args` needs a `file`"))
	}
}

// load finds a kernel's entry for each of its places, and checks its arguments against them.
func (b *builder) load(k *kernel) {
	spec := k.spec
	c := &compiled{threads: defaultThreads, shared: int(b.count(spec.Shared, "shared", 0, mostShared))}
	k.compiled = c
	if spec.Threads.Value != "" {
		c.threads = int(b.count(spec.Threads, "threads", 1, mostThreads))
	}
	for _, arg := range spec.Args {
		c.args = append(c.args, b.argument(arg))
	}
	switch ext := strings.ToLower(filepath.Ext(spec.File.Value)); {
	case spec.At.Value == "host":
		b.add(diag.Errorf(spec.File.Pos, "a compiled kernel runs on a GPU").WithHint("a host thread has `code`"))
		return
	case ext != ".s" && ext != ".hip":
		b.add(diag.Errorf(spec.File.Pos, "%s is neither .hip source nor a .s listing", spec.File.Value))
		return
	}
	byArch := map[string]*isa.Kernel{}
	for _, place := range k.places {
		arch := b.prog.GPUs[place.Index].Arch
		entry, seen := byArch[arch.Name]
		if !seen {
			entry = b.entry(spec, c, arch.Name)
			byArch[arch.Name] = entry
		}
		c.entries = append(c.entries, entry)
		lanes := 32
		if arch.Family == gpu.GFX9 {
			lanes = 64
		}
		k.waves = max(k.waves, int64((c.threads+lanes-1)/lanes))
	}
}

// entry returns nil after a fault.
func (b *builder) entry(spec *Kernel, c *compiled, arch string) *isa.Kernel {
	module := b.module(spec, arch)
	if module == nil {
		return nil
	}
	at := spec.Entry.Pos
	if spec.Entry.Value == "" {
		at = spec.Pos
	}
	entry, err := module.Kernel(spec.Entry.Value, at)
	if err != nil {
		b.addError(err)
		return nil
	}
	if entry.MaxThreads > 0 && c.threads > entry.MaxThreads {
		b.add(diag.Errorf(spec.Pos, "threads is %d, but %s was compiled for at most %d", c.threads, entry.Name, entry.MaxThreads))
	}
	if len(entry.Args) != len(c.args) {
		kinds := make([]string, len(entry.Args))
		for i, a := range entry.Args {
			kinds[i] = describe(a)
		}
		b.add(diag.Errorf(spec.Pos, "%s takes %s, but args has %d", entry.Name, counted(len(entry.Args), "argument"), len(c.args)).
			WithHint("it takes (%s)", strings.Join(kinds, ", ")))
	}
	for _, warning := range entry.Warnings {
		if !slices.Contains(b.warnings, warning) {
			b.warnings = append(b.warnings, warning)
		}
	}
	return entry
}

// module returns nil after a fault.
func (b *builder) module(spec *Kernel, arch string) *isa.Module {
	if !slices.Contains(Interpreted(), arch) {
		b.add(diag.Errorf(spec.File.Pos, "compiled kernels cannot run on %s", arch).
			WithHint("they run on %s; kernel text runs on every chip", strings.Join(Interpreted(), ", ")))
		return nil
	}
	unit := Unit{File: Text{strings.ReplaceAll(spec.File.Value, "{arch}", arch), spec.File.Pos}, Arch: arch}
	if IsHIP(unit.File.Value) {
		if unit.Optimize = 2; spec.Optimize.Value != "" {
			unit.Optimize = int(b.count(spec.Optimize, "optimize", 1, 3))
		}
		for _, p := range b.spec.Params {
			unit.Defines = append(unit.Defines, p.Name+"="+strings.TrimSpace(p.Value.Value))
		}
	}
	name, text, err := "", []byte(nil), errors.New("this program can read no files")
	if b.spec.Loader != nil {
		name, text, err = b.spec.Loader.Listing(unit)
	}
	var module *isa.Module
	if err == nil {
		module, err = isa.Parse(name, text)
	}
	switch {
	case err != nil:
		b.addError(err)
	case module.Arch != arch:
		b.add(diag.Errorf(spec.File.Pos, "%s is a listing for %s, but the GPU is %s", name, module.Arch, arch).
			WithHint("compile one for each chip, and write {arch} in the path"))
	default:
		return module
	}
	return nil
}

// Interpreted lists the architectures whose instructions are known.
func Interpreted() []string { return []string{"gfx942", "gfx950", "gfx1250"} }

func (b *builder) launchCompiled(k *kernel, launch int64) {
	c := k.compiled
	for i, place := range k.places {
		l := isa.Launch{GPU: place.Index, Threads: c.threads, SharedBytes: c.shared}
		for wg := range int(k.workgroups) {
			l.XCDs = append(l.XCDs, b.xcd(k, place, wg))
		}
		entry := c.entries[i]
		for n, arg := range c.args {
			data, err := arg.bind(entry.Args[n], &inputs{vars: []int64{int64(place.Index), launch}})
			if err != nil {
				b.add(diag.Errorf(arg.pos, "argument %d of %s: %v", n+1, entry.Name, err))
			}
			l.Args = append(l.Args, data)
		}
		if len(b.list) > 0 {
			return
		}
		b.prog.Kernels = append(b.prog.Kernels, entry.Launch(b.prog, l))
	}
}

// listings has one listing for each architecture.
func (c *compiled) listings(index int, k *kernel, gpus []gpu.Device) []Listing {
	var all []Listing
	for i, entry := range c.entries {
		if slices.Index(c.entries, entry) < i {
			continue
		}
		var names []string
		for j, place := range k.places {
			if c.entries[j] == entry {
				names = append(names, fmt.Sprint("gpu", place.Index))
			}
		}
		l := Listing{Title: fmt.Sprintf("kernel %d, %s, on %s (%s), %s of %s", index, entry.Name, strings.Join(names, ", "),
			gpus[k.places[i].Index].Arch.Name, counted(int(k.workgroups), "workgroup"), counted(c.threads, "thread"))}
		for _, source := range entry.Listing() {
			if n := len(l.Lines); n == 0 || l.Lines[n-1].Source.Pos != source.Pos {
				l.Lines = append(l.Lines, Line{Source: source})
			}
			last := &l.Lines[len(l.Lines)-1]
			last.Instructions = append(last.Instructions, source.Instruction)
		}
		all = append(all, l)
	}
	return all
}
