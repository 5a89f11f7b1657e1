// Package digest makes 128-bit fingerprints of states. They are the same on every run and every machine.
package digest

import (
	"encoding/binary"
	"math/bits"
)

// Sum is a fingerprint. Extend one with Word or Bytes; combine those of an unordered set with Add.
type Sum struct{ Lo, Hi uint64 }

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// Word returns the fingerprint of s followed by w.
func (s Sum) Word(w uint64) Sum {
	lo := fold(s.Lo^w^0x9e3779b97f4a7c15, 0xd6e8feb86659fd93) + s.Hi
	hi := fold(bits.RotateLeft64(s.Hi, 23)+w+0x2545f4914f6cdd1d, 0xbf58476d1ce4e5b9) ^ lo
	return Sum{fold(lo^0x632be59bd9b4e019, 0x94d049bb133111eb) + s.Lo, hi}
}

// Bytes returns the fingerprint of s followed by b.
func (s Sum) Bytes(b []byte) Sum {
	s = s.Word(uint64(len(b)))
	for ; len(b) >= 8; b = b[8:] {
		s = s.Word(binary.LittleEndian.Uint64(b))
	}
	if len(b) == 0 {
		return s
	}
	var tail [8]byte
	copy(tail[:], b)
	return s.Word(binary.LittleEndian.Uint64(tail[:]))
}

// Add joins two fingerprints in a way that ignores their order.
func (s Sum) Add(t Sum) Sum { return Sum{s.Lo + t.Lo, s.Hi + t.Hi} }

// Sub undoes Add.
func (s Sum) Sub(t Sum) Sum { return Sum{s.Lo - t.Lo, s.Hi - t.Hi} }

// Of mixes two words into one.
func Of(a, b uint64) uint64 { return Sum{Lo: a, Hi: a}.Word(b).Lo }
