package compiled

import (
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
)

// Build holds the keys that say how a kernel's source is compiled.
type Build struct {
	Optimize        syntax.Text   `key:"optimize"`
	Include         []syntax.Text `key:"include" most:"256"`
	Flags           []syntax.Text `key:"flags" most:"256"`
	CompileCommands syntax.Text   `key:"compile_commands"`
}

// FirstKey returns one of the keys that were given, other than optimize, and its place, or "" if there is none.
func (b Build) FirstKey() (string, diag.Pos) {
	switch {
	case len(b.Flags) > 0:
		return "flags", b.Flags[0].Pos
	case len(b.Include) > 0:
		return "include", b.Include[0].Pos
	case b.CompileCommands.Value != "":
		return "compile_commands", b.CompileCommands.Pos
	}
	return "", diag.Pos{}
}
