package num

// Encoding is one of the two meanings of an FP8 byte. A finite byte is worth half as much in FNUZ, which has no
// infinity, and whose one NaN is OCP's -0.
type Encoding uint8

// The encodings.
const (
	OCP Encoding = iota
	FNUZ
)

// Names lists the spellings, by value.
func (Encoding) Names() []string  { return []string{"OCP", "FNUZ"} }
func (e Encoding) String() string { return e.Names()[e] }

// FP8 reports whether t is a floating-point type of 8 bits.
func (t DType) FP8() bool { return t >= FP8E4M3 }

// Encoding returns the encoding of an FP8 type.
func (t DType) Encoding() Encoding {
	if t >= e4m3FNUZ {
		return FNUZ
	}
	return OCP
}

// In returns an FP8 type in an encoding, and any other type as it is.
func (t DType) In(e Encoding) DType {
	switch t {
	case FP8E4M3, e4m3FNUZ:
		return [...]DType{OCP: FP8E4M3, FNUZ: e4m3FNUZ}[e]
	case FP8E5M2, e5m2FNUZ:
		return [...]DType{OCP: FP8E5M2, FNUZ: e5m2FNUZ}[e]
	}
	return t
}

// EncodeSaturating is Encode, but a finite x beyond the range of an FP8 type becomes its largest value.
func (t DType) EncodeSaturating(dst []byte, x float64) {
	if t.FP8() {
		t.put(dst, t.format().encode(x, true))
	} else {
		t.Encode(dst, x)
	}
}
