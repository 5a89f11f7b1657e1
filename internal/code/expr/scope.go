// Package expr holds the names of a program, and the expressions over them: Go's integer arithmetic, which kernel text
// shares, references to buffers, and the formulas of params, counts, init, want, args and final.
package expr

import (
	"go/token"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// Constant is the value of a param or of a built-in name: an integer, or else a modifier.
type Constant struct {
	Int      int64
	Modifier string
	Bad      bool // stands for something already reported, and is accepted anywhere
}

// Scope holds a program's params and buffers. What it compiles reports to its faults.
type Scope struct {
	faults    *syntax.Faults
	constants map[string]Constant
	macros    map[string]string // params that have a meaning only in HIP source
	buffers   map[string]*Buffer
}

// Coordinates names the values that tell waves apart.
func Coordinates() []string { return []string{"rank", "wg", "wave", "launch"} }

// The variables of init, want and args, by their place in Inputs.Vars.
const (
	Index = iota
	Rank
	Launch
)

// ContentVariables names them.
func ContentVariables() []string { return []string{Index: "i", Rank: "rank", Launch: "launch"} }

// Named leaves out the variables that are blanked because they have no meaning.
func Named(vars []string) []string {
	return slices.DeleteFunc(slices.Clone(vars), func(name string) bool { return name == "" })
}

// NewScope returns a scope with the built-in names.
func NewScope(ranks int, faults *syntax.Faults) *Scope {
	s := &Scope{
		faults: faults, macros: map[string]string{}, buffers: map[string]*Buffer{},
		constants: map[string]Constant{"true": {Int: 1}, "false": {}, "ranks": {Int: int64(ranks)}},
	}
	for _, name := range slices.Concat(gpu.Plain.Names(), gpu.System.Names(), []string{"strict"}) {
		s.constants[name] = Constant{Modifier: name}
	}
	return s
}

// Constant looks up a param or a built-in name.
func (s *Scope) Constant(name string) (Constant, bool) {
	v, ok := s.constants[name]
	return v, ok
}

// Modifier returns the modifier that a name stands for, or "".
func (s *Scope) Modifier(name string) string { return s.constants[name].Modifier }

// IsParam reports whether a name is a constant, or a macro for HIP source.
func (s *Scope) IsParam(name string) bool {
	_, ok := s.constants[name]
	return ok || s.macros[name] != ""
}

// Buffer returns nil if there is none of that name.
func (s *Scope) Buffer(name string) *Buffer { return s.buffers[name] }

// ConstantNames returns the names of the constants, sorted.
func (s *Scope) ConstantNames() []string { return slices.Sorted(maps.Keys(s.constants)) }

// BufferNames returns the names of the buffers, sorted.
func (s *Scope) BufferNames() []string { return slices.Sorted(maps.Keys(s.buffers)) }

// admits checks the name of a param or buffer.
func (s *Scope) admits(what, name string, taken bool, pos diag.Pos) bool {
	switch {
	case !token.IsIdentifier(name) || name == "_":
		s.faults.Add(diag.Errorf(pos, "%q cannot name a %s", name, what).WithHint("use letters, digits and _, and no keyword of Go"))
	case taken || s.buffers[name] != nil:
		s.faults.Add(diag.Errorf(pos, "the name %q is already taken", name).WithHint("give the %s another", what))
	default:
		return true
	}
	return false
}

// DeclareBuffer adds a buffer, and reports whether its name was good.
func (s *Scope) DeclareBuffer(buf *Buffer, pos diag.Pos) bool {
	if !s.admits("buffer", buf.Name, false, pos) {
		return false
	}
	s.buffers[buf.Name] = buf
	return true
}

// DeclareParam adds a param. If the program has HIP source, a value that only the compiler can read is no fault.
func (s *Scope) DeclareParam(name string, value syntax.Text, hip bool) {
	_, taken := s.constants[name]
	if !s.admits("param", name, taken || slices.Contains(Coordinates(), name), value.Pos) {
		return
	}
	text := strings.TrimSpace(value.Value)
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		text = strings.ToLower(text)
	}
	v, ok := s.constants[text]
	if lower := s.constants[strings.ToLower(text)]; !ok && lower.Modifier == strings.ToLower(text) && text != "" && !hip {
		v, ok = lower, true
	}
	if text == "" {
		s.faults.Add(diag.Errorf(value.Pos, "param %s has no value", name).WithHint("give an integer, a boolean or a modifier"))
	}
	if !ok && text != "" && hip {
		trial := *s
		trial.faults = &syntax.Faults{}
		if trial.Count(value, "", math.MinInt64, math.MaxInt64); trial.faults.Len() > 0 {
			s.macros[name] = text
			return
		}
	}
	if before := s.faults.Len(); !ok {
		v = Constant{Int: s.Count(value, "param "+name, math.MinInt64, math.MaxInt64)}
		if text == "" || s.faults.Len() > before {
			v = Constant{Int: 1, Bad: true}
		}
	}
	s.constants[name] = v
}

// Count evaluates an expression of params that must lie in a range. It is least if absent or at fault.
func (s *Scope) Count(t syntax.Text, what string, least, most int64) int64 {
	if t.Value == "" {
		return least
	}
	if e := decode.Ambiguous(t.Value, true); e != nil {
		s.faults.Add(diag.Errorf(t.Pos, "%s: %s", what, e.Cause).WithHint("%s", e.Hint))
		return least
	}
	f := s.Formula(t, nil)
	if f == nil {
		return least
	}
	var in Inputs
	x := f.Eval(&in)
	switch {
	case in.Err != nil:
		s.faults.Add(diag.Errorf(t.Pos, "%s: %v", what, in.Err))
	case x.IsFloat:
		s.faults.Add(diag.Errorf(t.Pos, "%s is %s, which is not an integer", what, t.Value))
	case x.Int < least || x.Int > most:
		s.faults.Add(diag.Errorf(t.Pos, "%s is %d", what, x.Int).WithHint("it must be from %d to %d", least, most))
	default:
		return x.Int
	}
	return least
}
