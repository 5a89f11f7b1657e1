package gpu

import (
	"encoding/binary"

	"github.com/collsim/collsim/sim/memmodel"
)

// values turns the bytes of a piece into one word: the bytes themselves if they fit, or else their number in a table.
type values struct {
	index map[string]uint64
	table []string
	bytes int64
}

const wordSize = 8

func (v *values) pack(mask memmodel.Mask, line *memmodel.Bytes) uint64 {
	var joined memmodel.Bytes
	n := 0
	for !mask.Empty() {
		var from, to int
		from, to, mask = mask.Cut()
		n += copy(joined[n:], line[from:to])
	}
	if n <= wordSize {
		return binary.LittleEndian.Uint64(joined[:])
	}
	id, ok := v.index[string(joined[:n])]
	if !ok {
		s := string(joined[:n])
		id, v.table = uint64(len(v.table)), append(v.table, s)
		v.index[s] = id
		v.bytes += int64(n + 64)
	}
	return id
}

func (v *values) unpack(mask memmodel.Mask, value uint64, line *memmodel.Bytes) {
	var joined memmodel.Bytes
	if mask.Count() <= wordSize {
		binary.LittleEndian.PutUint64(joined[:], value)
	} else {
		copy(joined[:], v.table[value])
	}
	for n := 0; !mask.Empty(); {
		var from, to int
		from, to, mask = mask.Cut()
		n += copy(line[from:to], joined[n:])
	}
}

// scatter puts a piece's result in its place among those of its instruction.
func (v *values) scatter(r result, data []byte) {
	var line memmodel.Bytes
	v.unpack(r.part.path.Mask, r.value, &line)
	for _, c := range r.part.chunks {
		copy(data[c.at:c.at+c.n], line[c.offset:])
		if r.part.kind == Atomic {
			// Lanes with one address take turns, so each sees what the one before it left.
			r.part.op().modify(line[c.offset:c.offset+c.n], c.at)
		}
	}
}

// modify applies an atomic's operation to a word; at is the offset of the lane's result.
func (op *Op) modify(word []byte, at int) {
	n := len(word)
	if op.RMW == CompareSwap {
		if string(word) == string(op.Data[2*at+n:2*at+2*n]) {
			copy(word, op.Data[2*at:])
		}
		return
	}
	old, operand := widen(word), widen(op.Data[at:at+n])
	var result [wordSize]byte
	if op.RMW == Custom {
		binary.LittleEndian.PutUint64(result[:], op.Modify(old, operand))
	} else {
		binary.LittleEndian.PutUint64(result[:], op.RMW.apply(old, operand, 64-8*n))
	}
	copy(word, result[:])
}

func widen(b []byte) uint64 {
	var word [wordSize]byte
	copy(word[:], b)
	return binary.LittleEndian.Uint64(word[:])
}

// apply computes the new value; unused is the number of high bits beyond the atomic's width.
func (r RMW) apply(old, operand uint64, unused int) uint64 {
	switch r {
	case Add:
		return old + operand
	case Or:
		return old | operand
	case And:
		return old & operand
	case Xor:
		return old ^ operand
	case MaxSigned:
		return uint64(max(int64(old<<unused), int64(operand<<unused)) >> unused)
	case MinSigned:
		return uint64(min(int64(old<<unused), int64(operand<<unused)) >> unused)
	case MaxUnsigned:
		return max(old, operand)
	case MinUnsigned:
		return min(old, operand)
	}
	return operand
}
