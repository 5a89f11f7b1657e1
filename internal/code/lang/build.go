package lang

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

type builder struct {
	faults
	spec      *Spec
	prog      *gpu.Program
	constants map[string]operand
	buffers   map[string]*buffer
	functions map[string]*function
	called    map[*function]bool
	bytes     int64
	wants     []wanted
	launches  int64
	kernels   []kernel
	macros    map[string]string // params that have a meaning only in HIP source
	warnings  []string
	// What counts towards the limits.
	compiledBytes, emitted, live int
	terms, evaluated             int64
}

// A kernel is compiled once for each architecture that runs it.
type kernel struct {
	spec              *Kernel
	places            []gpu.Place
	routines          []*routine // by place
	workgroups, waves int64
	xcds              []int
	compiled          *compiled // nil for kernel text
}

// GPUs returns how many GPUs the spec needs: one more than the highest that an `at` names.
func (s *Spec) GPUs() int {
	n := 0
	note := func(at Text) {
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

// Build compiles a spec for the given GPUs. It reports all the faults that it finds, as joined diag errors.
func Build(spec *Spec, gpus []gpu.Device, assume gpu.Assumptions) (*gpu.Program, error) {
	p, _, err := BuildWithWarnings(spec, gpus, assume)
	return p, err
}

// BuildWithWarnings is Build, and also returns what looks wrong in the compiled kernels.
func BuildWithWarnings(spec *Spec, gpus []gpu.Device, assume gpu.Assumptions) (*gpu.Program, []string, error) {
	b, err := compile(spec, gpus)
	if err != nil {
		return nil, nil, err
	}
	b.prog.Assume = assume
	for launch := range b.launches {
		for i := range b.kernels {
			b.launch(i, launch)
		}
		if err := b.err(); err != nil {
			return nil, nil, err
		}
	}
	return b.prog, b.warnings, nil
}

func compile(spec *Spec, gpus []gpu.Device) (*builder, error) {
	b := &builder{
		spec: spec, prog: &gpu.Program{GPUs: gpus},
		constants: map[string]operand{"true": literal(1), "false": literal(0), "ranks": literal(int64(len(gpus)))},
		buffers:   map[string]*buffer{}, called: map[*function]bool{}, macros: map[string]string{},
	}
	for _, name := range slices.Concat(gpu.Plain.Names(), gpu.System.Names(), []string{"strict"}) {
		b.constants[name] = operand{mod: name}
	}
	for _, p := range spec.Params {
		b.param(p)
	}
	for i := range spec.Buffers {
		b.allocate(&spec.Buffers[i])
	}
	for _, name := range spec.Observe {
		if slices.Contains(b.prog.Observe, name.Value) {
			b.add(diag.Errorf(name.Pos, "register %q is observed twice", name.Value))
		}
		b.prog.Observe = append(b.prog.Observe, name.Value)
	}
	b.launches = b.count(spec.Launches, "launches", 1, mostLaunches)
	var parsed bool
	if b.functions, parsed = parseFunctions(spec.Functions, &b.faults); !parsed {
		b.checkSyntax()
		return nil, b.err()
	}
	if len(spec.Kernels) == 0 {
		b.add(diag.Keyf("kernels", "a program needs at least one kernel"))
	}
	waves := int64(0)
	for i := range spec.Kernels {
		if b.stopped {
			return nil, b.err()
		}
		k := b.kernel(&spec.Kernels[i])
		b.kernels = append(b.kernels, k)
		if k.workgroups*k.waves > mostInGrid {
			b.add(diag.Errorf(k.spec.Pos, "the kernel has more than %d waves", mostInGrid).WithHint("lower workgroups, waves or threads"))
			break
		}
		if waves += b.launches * k.workgroups * k.waves * int64(len(k.places)); waves > mostInAll {
			b.add(diag.Errorf(k.spec.Pos, "the program starts more than %d waves", mostInAll).WithHint("lower launches, workgroups or waves"))
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.functions)) {
		if fn := b.functions[name]; !b.called[fn] && !b.stopped {
			b.checkUnused(fn)
		}
	}
	if len(b.list) == 0 {
		b.checkObserved()
	}
	b.final()
	return b, b.err()
}

// Check returns the faults of a spec's text, and reads no file. With no GPUs it checks only the syntax.
func (s *Spec) Check(gpus []gpu.Device) error {
	if len(gpus) > 0 && len(s.Kernels) > 0 && !slices.ContainsFunc(s.Kernels, func(k Kernel) bool { return k.File.Value != "" }) {
		_, err := compile(s, gpus)
		return err
	}
	b := &builder{spec: s}
	parseFunctions(s.Functions, &b.faults)
	b.checkSyntax()
	return b.err()
}

// checkSyntax parses every kernel, where more cannot be done.
func (b *builder) checkSyntax() {
	for _, k := range b.spec.Kernels {
		if b.stopped {
			return
		}
		if body := parseCode(k.Code, &b.faults); body != nil {
			b.spend(body)
		}
	}
}

// declare checks the name of a param or buffer.
func (b *builder) declare(what, name string, pos diag.Pos) bool {
	_, taken := b.constants[name]
	switch {
	case !token.IsIdentifier(name) || name == "_":
		b.add(diag.Errorf(pos, "%q cannot name a %s", name, what).WithHint("use letters, digits and _, and no keyword of Go"))
	case what == "param" && (taken || slices.Contains(coordinates(), name)), b.buffers[name] != nil:
		b.add(diag.Errorf(pos, "the name %q is already taken", name).WithHint("give the %s another", what))
	default:
		return true
	}
	return false
}

func (b *builder) param(p Param) {
	if !b.declare("param", p.Name, p.Value.Pos) {
		return
	}
	text := strings.TrimSpace(p.Value.Value)
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		text = strings.ToLower(text)
	}
	v, ok := b.constants[text]
	if lower := b.constants[strings.ToLower(text)]; !ok && lower.mod == strings.ToLower(text) && text != "" && !b.spec.HasHIP() {
		v, ok = lower, true
	}
	if text == "" {
		b.add(diag.Errorf(p.Value.Pos, "param %s has no value", p.Name).WithHint("give an integer, a boolean or a modifier"))
	}
	if !ok && text != "" && b.spec.HasHIP() {
		trial := *b
		trial.faults = faults{}
		if trial.count(p.Value, "", math.MinInt64, math.MaxInt64); len(trial.list) > 0 {
			b.macros[p.Name] = text
			return
		}
	}
	if before := len(b.list); !ok {
		v = literal(b.count(p.Value, "param "+p.Name, math.MinInt64, math.MaxInt64))
		if text == "" || len(b.list) > before {
			v = poison()
		}
	}
	b.constants[p.Name] = v
}

// places resolves an `at`. After a fault it is the first GPU, so that checking can go on.
func (b *builder) places(at Text, owner diag.Pos, what string) []gpu.Place {
	var all []gpu.Place
	valid := []string{"each", "host"}
	for i := range b.prog.GPUs {
		all, valid = append(all, gpu.Place{Index: i}), append(valid, fmt.Sprint("gpu", i))
	}
	i, numbered := gpuIndex(at.Value)
	switch {
	case at.Value == "each":
		return all
	case at.Value == "host":
		return []gpu.Place{{Host: true}}
	case numbered && i < len(all):
		return all[i : i+1]
	case numbered:
		b.add(diag.Errorf(at.Pos, "there is no %s among %d ranks", at.Value, len(all)).WithHint("GPUs count from gpu0; raise `ranks` for more"))
	case at.Value == "":
		b.add(diag.Errorf(owner, "%s has no `at`", what).WithHint("write at: gpu0, at: each or at: host"))
	default:
		b.add(diag.Unknown(at.Pos, "place", at.Value, valid))
	}
	return all[:min(1, len(all))]
}

func (b *builder) kernel(spec *Kernel) kernel {
	k := kernel{
		spec:       spec,
		places:     b.places(spec.At, spec.Pos, "a kernel"),
		workgroups: b.count(spec.Workgroups, "workgroups", 1, mostWorkgroups),
		waves:      b.count(spec.Waves, "waves", 1, mostWaves),
	}
	if spec.At.Value == "host" && (k.workgroups > 1 || k.waves > 1 || len(spec.Place) > 0) {
		b.add(diag.Errorf(spec.Pos, "a host kernel is one thread, with no workgroups, waves or place").WithHint("list a kernel for each thread"))
	} else if n := int64(len(spec.Place)); n > 0 && n != k.workgroups {
		b.add(diag.Errorf(spec.Place[0].Pos, "place has %d entries, but workgroups is %d", n, k.workgroups).WithHint("give one XCD for each workgroup"))
	}
	b.misplaced(spec)
	if spec.File.Value != "" {
		b.load(&k)
	} else {
		b.lower(&k)
	}
	xcds := math.MaxInt
	for _, place := range k.places {
		if !place.Host {
			xcds = min(xcds, b.prog.GPUs[place.Index].XCDs)
		}
	}
	for _, t := range spec.Place {
		k.xcds = append(k.xcds, int(b.count(t, "the XCD of a workgroup", 0, int64(xcds-1))))
	}
	return k
}

// lower compiles a kernel's text for each of its places.
func (b *builder) lower(k *kernel) {
	if k.spec.Code == (Text{}) {
		b.add(diag.Errorf(k.spec.Pos, "a kernel has no `code` or `file`"))
	}
	body := parseCode(k.spec.Code, &b.faults)
	byArch := map[string]*routine{}
	for _, place := range k.places {
		var arch *gpu.Arch
		name := ""
		if !place.Host {
			arch = b.prog.GPUs[place.Index].Arch
			name = arch.Name
		}
		if byArch[name] == nil && body != nil {
			byArch[name] = b.routine(body, arch)
		}
		k.routines = append(k.routines, byArch[name])
	}
}

// xcd says where a workgroup runs.
func (b *builder) xcd(k *kernel, place gpu.Place, wg int) int {
	if k.xcds != nil {
		return k.xcds[wg]
	}
	return wg % b.prog.GPUs[place.Index].XCDs
}

func (b *builder) launch(index int, launch int64) {
	k := &b.kernels[index]
	if k.compiled != nil {
		b.launchCompiled(k, launch)
		return
	}
	for i, place := range k.places {
		if place.Host {
			if launch == 0 { // its code has the loop over launches
				b.prog.Threads = append(b.prog.Threads, gpu.Thread{Name: b.threadName(), Code: &code{routine: k.routines[i]}})
			}
			continue
		}
		blocks := make([]gpu.Block, k.workgroups)
		for wg := range blocks {
			blocks[wg].XCD = b.xcd(k, place, wg)
			for wave := range k.waves {
				c := &code{k.routines[i], [...]int64{int64(place.Index), int64(wg), wave, launch}}
				blocks[wg].Waves = append(blocks[wg].Waves, gpu.Wave{Code: c})
			}
		}
		b.prog.Kernels = append(b.prog.Kernels, gpu.Kernel{GPU: place.Index, Blocks: blocks})
	}
}

func (b *builder) threadName() string {
	if n := len(b.prog.Threads); n > 0 {
		return fmt.Sprint("host.thread", n)
	}
	return "host"
}

func (b *builder) final() {
	text, wants := b.spec.Final, b.wants
	holds := constant(number{n: 1})
	if text.Value != "" {
		holds = b.formula(text, b.prog.Observe, true)
	} else if len(wants) == 0 {
		return
	}
	b.prog.Final = func(read func(gpu.Span) []byte, observed []int64) string {
		for i := range wants {
			if wrong := wants[i].check(read); wrong != "" {
				return wrong
			}
		}
		in := inputs{vars: observed, read: read}
		if holds(&in).float() != 0 && in.err == nil {
			return ""
		}
		in = inputs{vars: observed, read: read, shown: []string{}}
		if holds(&in); in.err != nil {
			return fmt.Sprintf("in the final condition (%s), %v", text.Pos, in.err)
		}
		return fmt.Sprintf("the final condition %s (%s) is false: %s",
			strings.Join(strings.Fields(text.Value), " "), text.Pos, cmp.Or(strings.Join(in.shown, ", "), "it always is"))
	}
}
