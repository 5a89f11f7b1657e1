package isa

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/collsim/collsim/internal/num"
)

// A valueType is how an instruction takes an operand. Its functions see signed ones extended to 64 bits.
type valueType uint8

const (
	u32 valueType = iota
	i32
	u16
	i16
	u24
	i24
	u64
	i64
	f16
	bf16
	f32
	f64
)

// typeBits has each type's width. It is a string so that it can be constant.
const typeBits = "\x20\x20\x10\x10\x18\x18\x40\x40\x10\x10\x20\x40"

func typeNames() []string {
	return []string{"u32", "i32", "u16", "i16", "u24", "i24", "u64", "i64", "f16", "bf16", "f32", "f64"}
}

func (t valueType) String() string { return typeNames()[t] }
func (t valueType) bits() int      { return int(typeBits[t]) }
func (t valueType) registers() int { return (t.bits() + 31) / 32 }
func (t valueType) isFloat() bool  { return t >= f16 }
func (t valueType) signed() bool   { return !t.isFloat() && t%2 == 1 }

// spell puts the type in place of each # in some names.
func (t valueType) spell(names string) string { return strings.ReplaceAll(names, "#", t.String()) }

func lowBits(n int) uint64 { return 1<<uint(n) - 1 }

func signExtend(x uint64, bits int) uint64 { return uint64(int64(x<<(64-bits)) >> (64 - bits)) }

func (t valueType) normalize(x uint64) uint64 {
	spare := -typeBits[t] & 63
	if x <<= spare; t.signed() {
		return uint64(int64(x) >> spare)
	}
	return x >> spare
}

// The parts of a floating-point type's bits.

func (t valueType) fraction() int             { return [...]int{f16: 10, bf16: 7, f32: 23, f64: 52}[t] }
func (t valueType) infinity() uint64          { return lowBits(t.bits()-1) &^ lowBits(t.fraction()) }
func (t valueType) magnitude(x uint64) uint64 { return x & lowBits(t.bits()-1) }
func (t valueType) isNaN(x uint64) bool       { return t.magnitude(x) > t.infinity() }

// quiet makes a signalling NaN a quiet one.
func (t valueType) quiet(x uint64) uint64 { return x | bit(t.isNaN(x))<<(t.fraction()-1) }

// flush makes a denormal a zero of its sign.
func (t valueType) flush(x uint64) uint64 {
	return choose(x&t.infinity() == 0, x&^lowBits(t.fraction()), x)
}

func decode(t num.DType, x uint64) float64 {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], x)
	return t.Decode(b[:])
}

func encode(t num.DType, x float64) uint64 {
	var b [8]byte
	t.Encode(b[:], x)
	return binary.LittleEndian.Uint64(b[:])
}

// float returns the value of some bits.
func (t valueType) float(x uint64) float64 {
	switch t {
	case f16:
		return float64(widenF16(uint32(x)))
	case bf16:
		return float64(widenBF16(uint32(x)))
	case f32:
		return float64(math.Float32frombits(uint32(x)))
	case f64:
		return math.Float64frombits(x)
	}
	if x = t.normalize(x); t.signed() {
		return float64(int64(x))
	}
	return float64(x)
}

// fromFloat rounds to nearest even. To an integer it truncates and saturates, and takes a NaN as 0.
func (t valueType) fromFloat(x float64) uint64 {
	switch t {
	case f16, bf16:
		if math.IsNaN(x) {
			return uint64(choose(t == f16, narrowF16, narrowBF16)(float32(x)))
		}
		return encode(choose(t == f16, num.F16, num.BF16), x)
	case f32:
		return uint64(math.Float32bits(float32(x)))
	case f64:
		return math.Float64bits(x)
	}
	if math.IsNaN(x) {
		return 0
	}
	low, high := t.bounds()
	return uint64(int64(min(max(x, float64(low)), float64(high))))
}

// bounds are those of an integer type of up to 32 bits.
func (t valueType) bounds() (low, high int64) {
	if t.signed() {
		return -1 << (t.bits() - 1), 1<<(t.bits()-1) - 1
	}
	return 0, 1<<t.bits() - 1
}

// clamp saturates an exact integer result, or keeps a floating-point one within 0 and 1.
func (t valueType) clamp(x uint64) uint64 {
	if t.isFloat() {
		o := order{t, numberWins}
		return o.min(o.max(x, 0), t.fromFloat(1))
	}
	low, high := t.bounds()
	return uint64(min(max(int64(x), low), high))
}

func choose[T any](when bool, then, otherwise T) T {
	if when {
		return then
	}
	return otherwise
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
