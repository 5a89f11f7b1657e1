package isa

import (
	"strings"
	"sync"
)

// An opcode decodes the operands of one instruction.
type opcode func(*decoder)

// A table is what is known of instructions, by name. It does not change once it is built.
type table struct {
	opcodes map[string]opcode
	loops   map[string]loop // if nil, every lane goes through its formula
}

var instructionSet = sync.OnceValue(func() *table { return &table{opcodes(), loops()} })

func opcodes() map[string]opcode {
	const about = 4500
	all := make(map[string]opcode, about)
	for _, add := range []func(map[string]opcode){
		addControl, addModes, addMemory, addScalar, addVector, addCompares, addPacked, addDots, addLanes, addIndexed,
		addPreloadHeader, addHardware, addMatrices, addTranspositions, addScaledConversions, addRare, addBanks, addOldNames,
	} {
		add(all)
	}
	return all
}

// define enters an opcode under each of its spellings.
func define(table map[string]opcode, names string, op opcode) {
	for name := range strings.FieldsSeq(names) {
		table[name] = op
	}
}
