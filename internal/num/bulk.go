package num

import (
	"encoding/binary"
	"math"
)

// EncodeAll is Encode for adjacent elements.
func (t DType) EncodeAll(dst []byte, xs []float64) {
	switch size := t.Size(); {
	case t == F32:
		for i, x := range xs {
			code := math.Float32bits(float32(x))
			if !(math.Abs(x) <= math.MaxFloat32) { // Go leaves these to the processor
				code = uint32(t.format().encode(x, false))
			}
			binary.LittleEndian.PutUint32(dst[4*i:], code)
		}
	case t == F64 || !t.Float():
		for i, x := range xs {
			t.Encode(dst[i*size:], x)
		}
	default:
		t.format().encodeNarrow(dst, xs, size)
	}
}

// encodeNarrow is for elements of 1 or 2 bytes. A normal number only changes its bias and is rounded; the rest take the
// long way.
func (f *format) encodeNarrow(dst []byte, xs []float64, size int) {
	const least = 1 << wideFraction
	rebias, drop, sign := uint64(wideBias-f.bias)<<wideFraction, uint(wideFraction-f.fraction)&63, f.sign()
	normals, belowHalf := f.largest()<<drop-least, uint64(1)<<drop/2-1
	for i, x := range xs {
		bits := math.Float64bits(x)
		var code uint64
		if rebiased := bits&^wideSign - rebias; rebiased-least <= normals {
			code = sign&uint64(int64(bits)>>63) | (rebiased+belowHalf+rebiased>>drop&1)>>drop
		} else if bits != 0 {
			code = f.encode(x, false)
		}
		if size == 1 {
			dst[i] = byte(code)
		} else {
			binary.LittleEndian.PutUint16(dst[2*i:], uint16(code))
		}
	}
}

// EncodeInts is EncodeInt for adjacent elements.
func (t DType) EncodeInts(dst []byte, xs []int64) {
	switch size := t.Size(); {
	case t.Float():
		for i, x := range xs {
			t.Encode(dst[i*size:], float64(x))
		}
	case size == 1:
		for i, x := range xs {
			dst[i] = byte(x)
		}
	case size == 4:
		for i, x := range xs {
			binary.LittleEndian.PutUint32(dst[4*i:], uint32(x))
		}
	default:
		for i, x := range xs {
			binary.LittleEndian.PutUint64(dst[8*i:], uint64(x))
		}
	}
}
