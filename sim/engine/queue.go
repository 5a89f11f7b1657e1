package engine

import (
	"fmt"
	"math/bits"
)

// Time is an instant or a duration, in picoseconds.
type Time int64

// Units of Time.
const (
	Nanosecond  Time = 1000
	Microsecond      = 1000 * Nanosecond
)

// Microseconds converts t for reports.
func (t Time) Microseconds() float64 { return float64(t) / float64(Microsecond) }

// Queue hands out events by time, and those of one time in the order they were pushed. The zero value is empty,
// at time 0. It allocates only to grow.
//
// It is a radix heap (Ahuja, Mehlhorn, Orlin and Tarjan, 1990), which relies on time never going back. An event
// waits in the bucket named by the highest digit in which its time differs from the present, and moves to a lower
// level when that bucket is the earliest. Buckets keep their order, so ties need no sequence number.
type Queue[E any] struct {
	now     Time
	size    int
	levels  uint32         // which levels hold events
	digits  [levels]uint64 // which buckets of each level do
	buckets [levels][radix]bucket
	slots   []slot[E]
	free    int32 // the first unused slot, plus one
}

const (
	digitBits = 6
	radix     = 1 << digitBits
	levels    = (63 + digitBits - 1) / digitBits
)

// bucket is a linked list of slots.
type bucket struct {
	head, tail int32
	earliest   Time
}

type slot[E any] struct {
	at    Time
	next  int32
	event E
}

// Now is the time of the last event popped.
func (q *Queue[E]) Now() Time { return q.now }

// Push adds an event. It panics if at is before Now.
func (q *Queue[E]) Push(at Time, event E) {
	if at < q.now {
		panic(fmt.Sprintf("engine: event at %d ps pushed at %d ps", at, q.now))
	}
	i := q.free - 1
	if i < 0 {
		i = int32(len(q.slots))
		q.slots = append(q.slots, slot[E]{})
	}
	s := &q.slots[i]
	q.free = s.next
	s.at, s.event = at, event
	q.size++
	q.file(i, at)
}

// file appends a slot to the bucket for its time.
func (q *Queue[E]) file(i int32, at Time) {
	level := uint(bits.Len64(uint64(at^q.now)|1)-1) / digitBits
	digit := uint64(at) >> (level * digitBits) % radix
	b := &q.buckets[level][digit]
	if q.digits[level]&(1<<digit) == 0 {
		q.digits[level] |= 1 << digit
		q.levels |= 1 << level
		*b = bucket{i, i, at}
		return
	}
	q.slots[b.tail].next = i
	b.tail, b.earliest = i, min(b.earliest, at)
}

// Pop removes the earliest event and moves Now to its time. It returns false if there is none.
func (q *Queue[E]) Pop() (event E, ok bool) {
	if q.size == 0 {
		return event, false
	}
	level := bits.TrailingZeros32(q.levels)
	digit := bits.TrailingZeros64(q.digits[level])
	b := &q.buckets[level][digit]
	q.now = b.earliest
	first := b.head
	if level == 0 && first != b.tail {
		b.head = q.slots[first].next
	} else {
		if q.digits[level] &^= 1 << digit; q.digits[level] == 0 {
			q.levels &^= 1 << level
		}
		if first != b.tail {
			first = q.spread(*b)
		}
	}
	s := &q.slots[first]
	event = s.event
	*s = slot[E]{next: q.free}
	q.free = first + 1
	q.size--
	return event, true
}

// spread refiles a bucket's slots at lower levels, but for the first that is due now, which it returns.
func (q *Queue[E]) spread(b bucket) int32 {
	due := int32(-1)
	for i := b.head; ; {
		at, next := q.slots[i].at, q.slots[i].next
		if due < 0 && at == q.now {
			due = i
		} else {
			q.file(i, at)
		}
		if i == b.tail {
			return due
		}
		i = next
	}
}
