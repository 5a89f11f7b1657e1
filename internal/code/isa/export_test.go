package isa

import (
	"maps"
	"slices"
)

// Opcodes lists every opcode, for the fuzzer.
func Opcodes() []string { return slices.Sorted(maps.Keys(opcodes())) }
