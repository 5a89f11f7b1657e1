package isa

import (
	"strconv"
	"strings"
)

// modifiers are the words after the operands, by name. Decoding takes out those that it understands.
type modifiers map[string]string

func (m modifiers) take(name string) (string, bool) {
	value, ok := m[name]
	delete(m, name)
	return value, ok
}

func (m modifiers) flag(name string) bool {
	_, ok := m.take(name)
	return ok
}

// number takes an integer. One that is not a number stays, and so is refused.
func (m modifiers) number(name string, otherwise int64) int64 {
	if n, ok := parseInteger(m[name]); ok {
		delete(m, name)
		return int64(n)
	}
	return otherwise
}

// list takes a value such as [0,1,1], padded to four.
func (m modifiers) list(name string, otherwise int) (values [4]int) {
	inner, ok := unwrap(m[name], "[", "]")
	items := strings.Split(inner, ",")
	for i := range values {
		if values[i] = otherwise; ok && i < len(items) {
			n, err := strconv.ParseUint(strings.TrimSpace(items[i]), 10, 2)
			values[i], ok = int(n), err == nil
		}
	}
	if ok && len(items) <= len(values) {
		delete(m, name)
	}
	return values
}

// selector takes an SDWA selection.
func (m modifiers) selector(name string) selector {
	s, ok := map[string]selector{
		"BYTE_0": {0, 8}, "BYTE_1": {8, 8}, "BYTE_2": {16, 8}, "BYTE_3": {24, 8}, "WORD_0": {0, 16}, "WORD_1": {16, 16}, "DWORD": {},
	}[m[name]]
	if ok {
		delete(m, name)
	}
	return s
}
