package isa

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// The bytes of an access lie lane after lane, and move to and from its registers one register at a time.

func extend(b []byte, n int) []byte { return slices.Grow(b, n)[:len(b)+n] }

func putWords(to []byte, from []uint32) {
	for ; len(from) >= 4 && len(to) >= 16; to, from = to[16:], from[4:] {
		binary.LittleEndian.PutUint64(to, join(from[0], from[1]))
		binary.LittleEndian.PutUint64(to[8:], join(from[2], from[3]))
	}
	for i, x := range from {
		binary.LittleEndian.PutUint32(to[4*i:], x)
	}
}

func getWords(to []uint32, from []byte) {
	for ; len(to) >= 4 && len(from) >= 16; to, from = to[4:], from[16:] {
		x, y := binary.LittleEndian.Uint64(from), binary.LittleEndian.Uint64(from[8:])
		to[0], to[1], to[2], to[3] = uint32(x), uint32(x>>32), uint32(y), uint32(y>>32)
	}
	for i := range to {
		to[i] = binary.LittleEndian.Uint32(from[4*i:])
	}
}

// gather appends the bytes that some lanes store.
func (a *access) gather(w *wave, to []byte, mask uint64) []byte {
	if mask == 0 {
		return to
	}
	values := a.values()
	n, stride := bits.OnesCount64(mask), values*a.bytes
	to = extend(to, n*stride)
	data := to[len(to)-n*stride:]
	for nth := range values {
		for i := range a.registers() {
			from, at := w.storage(a.data[nth].reg+i), nth*a.bytes+4*i
			if a.bytes == 4 && stride == 4 && a.half.offset == 0 && dense(mask) {
				putWords(data, from[:n])
				continue
			}
			shift, size := a.half.offset&31, a.bytes
			eachLane(mask, func(lane int) {
				switch x := from[lane] >> shift; size {
				case 1:
					data[at] = byte(x)
				case 2:
					binary.LittleEndian.PutUint16(data[at:at+2], uint16(x))
				default:
					binary.LittleEndian.PutUint32(data[at:at+4], x)
				}
				at += stride
			})
		}
	}
	return to
}

// deliver writes the bytes that some lanes have loaded.
func (a *access) deliver(w *wave, mask uint64, data []byte) {
	count, stride := a.elements*a.registers(), a.elements*a.bytes
	whole, n := a.bytes >= 4 && a.half.bits == 0, bits.Len64(mask)
	switch reg := a.dst.reg; {
	case reg == null:
	case whole && reg < firstVGPR:
		getWords(w.scalar[reg:reg+count], data)
	case whole && dense(mask) && count == 1:
		getWords(w.lanesOf(reg)[:n], data)
	case whole && dense(mask) && count == 4:
		r0, r1, r2, r3 := w.lanesOf(reg)[:n], w.lanesOf(reg + 1)[:n], w.lanesOf(reg + 2)[:n], w.lanesOf(reg + 3)[:n]
		for i := range r0 {
			b := data[16*i : 16*i+16]
			x, y := binary.LittleEndian.Uint64(b), binary.LittleEndian.Uint64(b[8:])
			r0[i], r1[i], r2[i], r3[i] = uint32(x), uint32(x>>32), uint32(y), uint32(y>>32)
		}
	default:
		for i := range count {
			to, at := w.storage(reg+i), 4*i
			eachLane(mask, func(lane int) {
				if whole {
					to[lane] = binary.LittleEndian.Uint32(data[at : at+4])
				} else {
					to[lane] = uint32(a.half.insert(uint64(to[lane]), a.widen(data[at:])))
				}
				at += stride
			})
		}
	}
}

// storage returns a register's lanes, of which a scalar one has one.
func (w *wave) storage(reg int) []uint32 {
	if reg < firstVGPR {
		return w.scalar[reg : reg+1]
	}
	return w.lanesOf(reg)
}

// widen reads a register's worth of a lane's bytes.
func (f format) widen(data []byte) uint64 {
	var x uint64
	switch f.bytes {
	case 1:
		x = uint64(data[0])
	case 2:
		x = uint64(binary.LittleEndian.Uint16(data))
	default:
		return uint64(binary.LittleEndian.Uint32(data))
	}
	if f.signed {
		return signExtend(x, 8*f.bytes)
	}
	return x
}

// clear gives some lanes a result of zero.
func (a *access) clear(w *wave, mask uint64) {
	if a.dst.kind != register || a.dst.reg == null {
		return
	}
	for i := range a.elements * a.registers() {
		if to := w.storage(a.dst.reg + i); a.half.bits == 0 && dense(mask) {
			clear(to[:bits.Len64(mask)])
		} else {
			eachLane(mask, func(lane int) { to[lane] = uint32(a.half.insert(uint64(to[lane]), 0)) })
		}
	}
}
