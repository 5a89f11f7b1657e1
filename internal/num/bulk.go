package num

import "math"

// EncodeAll is Encode for adjacent elements.
func (t DType) EncodeAll(dst []byte, xs []float64) {
	size := t.Size()
	if !t.Float() || t == F64 {
		for i, x := range xs {
			t.Encode(dst[i*size:], x)
		}
		return
	}
	// A normal number only changes its bias and is rounded. The rest take the long way.
	f := t.format()
	rebias, drop, sign := uint64(wideBias-f.bias)<<wideFraction, uint(wideFraction-f.fraction), f.sign()
	const least = 1 << wideFraction
	normals := f.largest()<<drop - least
	for i, x := range xs {
		bits := math.Float64bits(x)
		var code uint64
		if rebiased := bits&^wideSign - rebias; rebiased-least <= normals {
			code = sign&uint64(int64(bits)>>63) | roundShift(rebiased, drop)
		} else if bits != 0 {
			code = f.encode(x, false)
		}
		t.put(dst[i*size:], code)
	}
}

// EncodeInts is EncodeInt for adjacent elements.
func (t DType) EncodeInts(dst []byte, xs []int64) {
	size := t.Size()
	if t.Float() {
		for i, x := range xs {
			t.Encode(dst[i*size:], float64(x))
		}
		return
	}
	for i, x := range xs {
		t.put(dst[i*size:], uint64(x))
	}
}
