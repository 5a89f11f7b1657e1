// Package num holds the element types of buffers: their encodings, and the arithmetic that kernels do on them.
package num

import (
	"encoding/binary"
	"math"
	"strconv"
)

// DType is an element type. Elements are little-endian.
type DType uint8

// The element types. The two of 8 bits stand for their OCP encodings: see In.
const (
	F32 DType = iota
	F16
	BF16
	F64
	I8
	U8
	I32
	U32
	I64
	U64
	FP8E4M3
	FP8E5M2
	// No scenario can name these: the API has one name for both encodings.
	e4m3FNUZ
	e5m2FNUZ
)

// Names lists the spellings, by value.
func (DType) Names() []string {
	return []string{"f32", "f16", "bf16", "f64", "i8", "u8", "i32", "u32", "i64", "u64", "fp8_e4m3", "fp8_e5m2"}
}
func (t DType) String() string { return t.Names()[t.In(OCP)] }

// Aliases maps the names that rccl-tests, RCCL and frameworks use to ours.
func (DType) Aliases() map[string]string {
	return map[string]string{
		"float": "f32", "half": "f16", "bfloat16": "bf16", "double": "f64", "int8": "i8", "uint8": "u8",
		"int32": "i32", "uint32": "u32", "int64": "i64", "uint64": "u64",
		"float16": "f16", "float32": "f32", "float64": "f64", "fp16": "f16", "fp32": "f32", "fp64": "f64", "int": "i32",
		"f8e4m3": "fp8_e4m3", "f8e5m2": "fp8_e5m2", "float8_e4m3": "fp8_e4m3", "float8_e5m2": "fp8_e5m2",
		"ncclFloat": "f32", "ncclFloat32": "f32", "ncclHalf": "f16", "ncclFloat16": "f16", "ncclBfloat16": "bf16",
		"ncclDouble": "f64", "ncclFloat64": "f64", "ncclChar": "i8", "ncclInt8": "i8", "ncclUint8": "u8",
		"ncclInt": "i32", "ncclInt32": "i32", "ncclUint32": "u32", "ncclInt64": "i64", "ncclUint64": "u64",
		"ncclFloat8e4m3": "fp8_e4m3", "ncclFloat8e5m2": "fp8_e5m2",
	}
}

// Size is the bytes in an element.
func (t DType) Size() int { return int(sizes[t]) }

var sizes = [...]uint8{4, 2, 2, 8, 1, 1, 4, 4, 8, 8, 1, 1, 1, 1}

// Float reports whether t is a floating-point type.
func (t DType) Float() bool { return t < I8 || t > U64 }

// Signed reports whether t has negative values.
func (t DType) Signed() bool { return t != U8 && t != U32 && t != U64 }

// Encode writes x to the start of dst. A floating-point type rounds to nearest even; an integer type drops the
// fraction and wraps.
func (t DType) Encode(dst []byte, x float64) {
	switch {
	case t == F64:
		t.put(dst, math.Float64bits(x))
	case t.Float():
		t.put(dst, t.format().encode(x, false))
	case math.IsNaN(x) || math.IsInf(x, 0):
		t.put(dst, 0)
	case x < 0:
		t.put(dst, -uint64(math.Mod(-x, 1<<64)))
	default:
		t.put(dst, uint64(math.Mod(x, 1<<64)))
	}
}

// Decode returns the value of the element at the start of src. An integer beyond 2^53 is rounded.
func (t DType) Decode(src []byte) float64 {
	switch {
	case t == F64:
		return math.Float64frombits(t.bits(src))
	case t.Float():
		return t.format().decode(t.bits(src))
	case t.Signed():
		return float64(t.DecodeInt(src))
	}
	return float64(t.bits(src))
}

// EncodeInt is Encode for an integer, and is exact for the 64-bit integer types.
func (t DType) EncodeInt(dst []byte, x int64) {
	if t.Float() {
		t.Encode(dst, float64(x))
		return
	}
	t.put(dst, uint64(x))
}

// DecodeInt is Decode for an integer, extended by the type's signedness. A u64 keeps its bits.
func (t DType) DecodeInt(src []byte) int64 {
	switch {
	case t.Float():
		return int64(t.Decode(src))
	case t.Signed():
		spare := 64 - 8*t.Size()
		return int64(t.bits(src)<<spare) >> spare
	}
	return int64(t.bits(src))
}

// Format prints the element at the start of src.
func (t DType) Format(src []byte) string {
	switch {
	case t == F64:
		return strconv.FormatFloat(t.Decode(src), 'g', -1, 64)
	case t.Float():
		return strconv.FormatFloat(t.Decode(src), 'g', -1, 32)
	case t.Signed():
		return strconv.FormatInt(t.DecodeInt(src), 10)
	}
	return strconv.FormatUint(t.bits(src), 10)
}

func (t DType) bits(src []byte) uint64 {
	switch t.Size() {
	case 1:
		return uint64(src[0])
	case 2:
		return uint64(binary.LittleEndian.Uint16(src))
	case 4:
		return uint64(binary.LittleEndian.Uint32(src))
	}
	return binary.LittleEndian.Uint64(src)
}

func (t DType) put(dst []byte, bits uint64) {
	switch t.Size() {
	case 1:
		dst[0] = byte(bits)
	case 2:
		binary.LittleEndian.PutUint16(dst, uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(dst, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(dst, bits)
	}
}
