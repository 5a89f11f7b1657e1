package memory

import "math/bits"

// LineSize is the bytes in a cache line.
const LineSize = 128

// Bytes is the content of a line.
type Bytes [LineSize]byte

// Mask is a set of a line's bytes.
type Mask struct{ lo, hi uint64 }

// Range is the n bytes from offset.
func Range(offset, n int) Mask { return below(offset + n).Without(below(offset)) }

func below(n int) Mask {
	if n <= 64 {
		return Mask{lo: 1<<n - 1}
	}
	return Mask{^uint64(0), 1<<(n-64) - 1}
}

// Whole is every byte of a line.
func Whole() Mask { return Mask{^uint64(0), ^uint64(0)} }

// Or is the union.
func (m Mask) Or(o Mask) Mask { return Mask{m.lo | o.lo, m.hi | o.hi} }

// And is the intersection.
func (m Mask) And(o Mask) Mask { return Mask{m.lo & o.lo, m.hi & o.hi} }

// Without is the difference.
func (m Mask) Without(o Mask) Mask { return Mask{m.lo &^ o.lo, m.hi &^ o.hi} }

// Empty reports whether m has no byte.
func (m Mask) Empty() bool { return m.lo|m.hi == 0 }

// Overlaps reports whether the two share a byte.
func (m Mask) Overlaps(o Mask) bool { return !m.And(o).Empty() }

// Count is the number of bytes.
func (m Mask) Count() int { return bits.OnesCount64(m.lo) + bits.OnesCount64(m.hi) }

func (m Mask) first() int {
	if m.lo != 0 {
		return bits.TrailingZeros64(m.lo)
	}
	return 64 + bits.TrailingZeros64(m.hi)
}

// Cut returns the bounds of the first run of bytes, and the bytes after it.
func (m Mask) Cut() (from, to int, rest Mask) {
	from = m.first()
	to = Whole().Without(m).Without(below(from)).first()
	return from, to, m.Without(below(to))
}

// Copy copies the masked bytes.
func (m Mask) Copy(dst, src *Bytes) {
	for !m.Empty() {
		var from, to int
		from, to, m = m.Cut()
		copy(dst[from:to], src[from:to])
	}
}

// Differing returns those of the masked bytes in which a and b differ.
func (m Mask) Differing(a, b *Bytes) Mask {
	var diff Mask
	for !m.Empty() {
		var from, to int
		from, to, m = m.Cut()
		for i := from; i < to; i++ {
			switch {
			case a[i] == b[i]:
			case i < 64:
				diff.lo |= 1 << i
			default:
				diff.hi |= 1 << (i - 64)
			}
		}
	}
	return diff
}

// Equal reports whether a and b agree in the masked bytes.
func (m Mask) Equal(a, b *Bytes) bool {
	for !m.Empty() {
		var from, to int
		from, to, m = m.Cut()
		if string(a[from:to]) != string(b[from:to]) {
			return false
		}
	}
	return true
}
