package isa

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Kernel is an entry point, decoded.
type Kernel struct {
	Name       string
	Args       []Arg
	MaxThreads int
	Warnings   []string

	module     *Module
	arch       *gpu.Arch
	meta       *metadata
	descriptor map[string]int64
	code       []instr
	variables  []string // that it uses
	open       bool     // a branch leads past its last instruction
}

// Arg is an argument that a launch must give.
type Arg struct {
	Size    int
	Pointer bool
	offset  int
}

// An instr is one decoded instruction.
type instr struct {
	line
	// compute changes only the wave's registers; access gives the machine an instruction, unless it returns false.
	compute func(*wave)
	access  func(*wave) (gpu.Op, bool)
	// deliver takes the result of an access that some lanes made.
	deliver func(w *wave, lanes uint64, data []byte)

	kind   gpu.OpKind // of an access, as far as decoding shows
	drains bool       // it waits for every store
	target int        // of a branch, or -1
	ends   bool       // the next instruction does not follow it

	uses, kills, live registerSet
}

// A decoder turns the words of one instruction into an instr.
type decoder struct {
	*Kernel
	in       *instr
	name     string
	operands []operand
	words    []string
	mods     modifiers
	first    int // the kernel's first line
	gfx9     bool
	fault    string
	indexing string // the operand that gfx9's s_set_gpr_idx_on has made relative
}

// Kernel decodes the kernel with a name, or with none the only one. It refuses all that it cannot run, in one error.
func (m *Module) Kernel(entry string, at diag.Pos) (*Kernel, error) {
	arch, err := m.arch(at)
	if err != nil {
		return nil, err
	}
	meta, err := m.find(entry, at)
	if err != nil {
		return nil, err
	}
	k := &Kernel{Name: meta.Name, MaxThreads: cmp.Or(meta.MaxThreads, 1024), module: m, arch: arch, meta: meta, descriptor: m.descriptors[meta.Name]}
	first, found := m.labels[meta.Name]
	if !found || k.descriptor == nil {
		return nil, diag.Errorf(at, "%s has no code or no descriptor for %s", m.file, meta.Name).WithHint("the listing may have been cut short")
	}
	refused := slices.Concat(k.readFeatures(), k.decode(first))
	if len(refused) > 0 {
		return nil, diag.Errorf(at, "kernel %s uses what cannot be simulated:\n    %s", meta.Name, strings.Join(refused, "\n    ")).
			WithHint("build with -O1 or more, inline every call, and leave out printing and matrix instructions")
	}
	k.findLive()
	k.checkWritebacks()
	return k, nil
}

// readFeatures reads the arguments, and lists the features that are not modelled.
func (k *Kernel) readFeatures() (refused []string) {
	refuse := func(bad bool, what string) {
		if bad {
			refused = append(refused, fmt.Sprintf("%s: %s", k.module.file, what))
		}
	}
	m := k.meta
	for _, key := range []string{
		"user_sgpr_kernarg_preload_length", "tg_split", "user_sgpr_private_segment_buffer", "user_sgpr_flat_scratch_init",
		"system_sgpr_workgroup_info", "named_barrier_count", "fp16_overflow",
	} {
		refuse(k.descriptor[key] != 0, ".amdhsa_"+key+" is set")
	}
	for _, size := range []string{"32", "16_64"} {
		denormals, given := k.descriptor["float_denorm_mode_"+size]
		refuse(given && denormals != 3, ".amdhsa_float_denorm_mode_"+size+" flushes denormals")
		refuse(k.descriptor["float_round_mode_"+size] != 0, ".amdhsa_float_round_mode_"+size+" is set")
	}
	refuse(m.DynamicStack, "a dynamic stack")
	refuse(cmp.Or(m.WaveSize, k.arch.WaveSize) != k.arch.WaveSize, fmt.Sprintf("waves of %d lanes on %s", m.WaveSize, k.arch.Name))
	refuse(min(m.ArgBytes, m.LDSBytes, m.ScratchBytes) < 0 || max(m.ArgBytes, m.LDSBytes) > mostBytes || m.ScratchBytes > mostBytes/64,
		"over 1 MiB of arguments, of LDS or of a wave's scratch")
	refuse(k.descriptor["user_sgpr_count"] < 0 || k.descriptor["user_sgpr_count"] > 32, "too many user SGPRs")
	for _, a := range m.Args {
		refuse(a.Offset < 0 || a.Size < 0 || a.Size > m.ArgBytes || a.Offset > m.ArgBytes-a.Size, "an argument outside the argument segment")
		if !strings.HasPrefix(a.Kind, "hidden_") {
			refuse(a.Kind != "by_value" && a.Kind != "global_buffer", "an argument of kind "+a.Kind)
			k.Args = append(k.Args, Arg{a.Size, a.Kind == "global_buffer", a.Offset})
		}
	}
	return refused
}

// decode reads the lines up to the next function's, and lists those that it cannot.
func (k *Kernel) decode(first int) (refused []string) {
	end := len(k.module.lines)
	for name, at := range k.module.labels {
		if at > first && (!strings.HasPrefix(name, ".L") || strings.HasPrefix(name, ".Lfunc_end")) {
			end = min(end, at)
		}
	}
	if end-first > mostInstructions {
		return []string{fmt.Sprintf("%s: more than %d instructions", k.module.file, mostInstructions)}
	}
	k.code = make([]instr, end-first)
	table, indexing := opcodes(), ""
	for i := range k.code {
		in := &k.code[i]
		in.line, in.target = k.module.lines[first+i], -1
		d := &decoder{Kernel: k, in: in, first: first, gfx9: k.arch.Family == gpu.GFX9, indexing: indexing}
		d.decodeLine(table)
		if indexing = d.indexing; d.fault != "" {
			where := in.at.String()
			if in.source != "" {
				where += " (" + in.source + ")"
			}
			refused = append(refused, fmt.Sprintf("%s: %s: %s", where, in.text, d.fault))
		}
	}
	if len(refused) == 0 && (k.open || len(k.code) == 0 || !k.code[len(k.code)-1].ends) {
		k.code = append(k.code, instr{line: line{text: "the end of the code"}, target: -1, ends: true, access: func(*wave) (gpu.Op, bool) {
			return gpu.Op{Kind: gpu.Fail, Text: "the wave ran past the end of its code"}, true
		}})
	}
	return refused
}

func (d *decoder) refuse(format string, args ...any) {
	d.fault = cmp.Or(d.fault, fmt.Sprintf(format, args...))
}

func (d *decoder) decodeLine(table map[string]opcode) {
	first, second, dual := strings.Cut(d.in.text, " :: ")
	if d.decodeHalf(table, first); !dual || d.fault != "" {
		return
	}
	x := d.in.compute
	if d.decodeHalf(table, second); d.fault != "" || x == nil || d.in.compute == nil {
		d.refuse("these cannot issue together")
		return
	}
	// Both halves read before either writes.
	y := d.in.compute
	d.in.compute = func(w *wave) {
		w.deferring = true
		x(w)
		y(w)
		w.commit()
	}
}

func (d *decoder) decodeHalf(table map[string]opcode, text string) {
	name, rest := cutWord(text)
	for _, encoding := range []string{"_dpp", "_sdwa", "_e32", "_e64"} {
		name = strings.TrimSuffix(name, encoding)
	}
	d.name, d.words, d.operands, d.mods = strings.Replace(name, "v_dual_", "v_", 1), fields(rest), nil, modifiers{}
	op, known := table[d.name]
	if !known {
		d.refuse("unknown opcode")
		return
	}
	for _, word := range d.words {
		if o, ok := parseOperand(word); ok && len(d.mods) == 0 {
			d.operands = append(d.operands, o)
		} else {
			key, value, _ := strings.Cut(word, ":")
			d.mods[key] = value
		}
	}
	for i := range d.operands {
		d.resolve(&d.operands[i])
	}
	if d.indexing != "" && !strings.HasPrefix(d.name, "s_set_gpr_idx_") {
		op = whileIndexing(op)
	}
	if op(d); len(d.mods) > 0 {
		d.fault = "unknown operand or modifier " + strings.Join(slices.Sorted(maps.Keys(d.mods)), ", ")
	}
}

// resolve numbers the variable that an operand names.
func (d *decoder) resolve(o *operand) {
	if o.kind != symbol {
		return
	}
	switch v := d.module.variables[o.name]; {
	case v == nil:
		d.refuse("%s is a function, or a variable of another file", o.name)
	case v.unknown != nil || len(v.data) > mostBytes:
		d.refuse("variable %s is over 1 MiB, or holds an address", o.name)
	case !slices.Contains(d.variables, o.name):
		d.variables = append(d.variables, o.name)
	}
	o.reg = slices.Index(d.variables, o.name)
}

// An opcode decodes the operands of one instruction.
type opcode func(*decoder)

func opcodes() map[string]opcode {
	table := map[string]opcode{}
	for _, add := range []func(map[string]opcode){addControl, addMemory, addScalar, addVector, addCompares, addPacked, addDots, addLanes, addIndexed} {
		add(table)
	}
	return table
}

// define enters an opcode under each of its spellings.
func define(table map[string]opcode, names string, op opcode) {
	for name := range strings.FieldsSeq(names) {
		table[name] = op
	}
}

// want checks the number of operands. After a fault they are placeholders, so that decoding can go on.
func (d *decoder) want(n int) []operand {
	if len(d.operands) != n {
		d.refuse("it has %d operands, not %d", len(d.operands), n)
		d.operands = make([]operand, n)
	}
	return d.operands
}

// use notes that an operand is read, as so many registers.
func (d *decoder) use(o operand, count int) operand {
	d.checkRange(o, count)
	for i := 0; o.kind == register && i < count && d.fault == ""; i++ {
		d.in.uses.add(o.reg + i)
	}
	return o
}

// set notes that an operand is written. Lanes that are off keep their values, so that kills only a scalar register.
func (d *decoder) set(o operand, count int) operand {
	if o.kind != register {
		d.refuse("its destination is no register")
	}
	d.checkRange(o, count)
	for i := 0; !o.vector() && i < count && d.fault == ""; i++ {
		d.in.kills.add(o.reg + i)
	}
	return o
}

func (d *decoder) checkRange(o operand, count int) {
	if o.kind == register && o.count < count && o.reg != null {
		d.refuse("an operand needs %d registers", count)
	}
}

// maskSize is how many registers hold a bit for each lane.
func (d *decoder) maskSize() int { return d.arch.WaveSize / 32 }

func (in *instr) position() string { return cmp.Or(in.source, in.at.String()) }

// Listing returns the instructions.
func (k *Kernel) Listing() []gpu.Source {
	all := make([]gpu.Source, len(k.code))
	for i := range k.code {
		all[i] = gpu.Source{Pos: k.code[i].position(), Instruction: k.code[i].text}
	}
	return all
}
