package isa

import (
	"math/bits"
)

// The loops of comparisons.

// A relationLoop returns the lanes in which a is below b, or else those in which they are equal.
type relationLoop func(a, b *column, isBelow bool) uint64

func maskOf(a, b []uint32, holds func(a, b uint32) bool) (mask uint64) {
	b = b[:len(a)]
	for i := len(a) - 1; i >= 0; i-- {
		mask += mask + bit(holds(a[i], b[i]))
	}
	return mask
}

func relateU32(a, b *column, isBelow bool) uint64 {
	if isBelow {
		return maskOf(a.lo, b.lo, func(a, b uint32) bool { return a < b })
	}
	return maskOf(a.lo, b.lo, func(a, b uint32) bool { return a == b })
}

func relateI32(a, b *column, isBelow bool) uint64 {
	if isBelow {
		return maskOf(a.lo, b.lo, func(a, b uint32) bool { return int32(a) < int32(b) })
	}
	return relateU32(a, b, false)
}

func relateF32(a, b *column, isBelow bool) uint64 {
	if isBelow {
		return maskOf(a.lo, b.lo, func(a, b uint32) bool { return single(a) < single(b) })
	}
	return maskOf(a.lo, b.lo, func(a, b uint32) bool { return single(a) == single(b) })
}

// relateWide lets the low words decide where the high ones are equal.
func relateWide(high relationLoop) relationLoop {
	return func(a, b *column, isBelow bool) uint64 {
		aHi, bHi := a.hi[:len(a.lo)], b.hi[:len(a.lo)]
		mask := relateU32(a, b, isBelow) & maskOf(aHi, bHi, func(a, b uint32) bool { return a == b })
		if isBelow {
			aLo, bLo := a.lo, b.lo
			a.lo, b.lo = aHi, bHi
			mask |= high(a, b, true)
			a.lo, b.lo = aLo, bLo
		}
		return mask
	}
}

// compareLoop returns the loop of a comparison, which sets maskOut, or nil if its type has none.
func compareLoop(t valueType, set int) loop {
	var relate relationLoop
	switch t {
	case u32:
		relate = relateU32
	case i32:
		relate = relateI32
	case f32:
		relate = relateF32
	case u64:
		relate = relateWide(relateU32)
	case i64:
		relate = relateWide(relateI32)
	default:
		return nil
	}
	// The complement takes fewer passes, and is the only way to the unordered lanes.
	var flip uint64
	if choose(t.isFloat(), set&unordered != 0, bits.OnesCount(uint(set&^unordered)) > 1) {
		set, flip = ^set, ^flip
	}
	return func(x *batch) {
		var mask uint64
		if set&below != 0 {
			mask |= relate(&x.a, &x.b, true)
		}
		if set&equal != 0 {
			mask |= relate(&x.a, &x.b, false)
		}
		if set&above != 0 {
			mask |= relate(&x.b, &x.a, true)
		}
		x.maskOut = mask ^ flip
	}
}
