package memory

import "github.com/collsim/collsim/internal/slab"

// A block is the content of a line. Homes and copies share one until either is written.
type block struct {
	Data *Bytes
	slot int32 // in the pool, or 0 for initial content, which is borrowed and never written
}

// A pool counts the users of its blocks, and reuses those that have none.
type pool struct {
	users []int32 // by slot
	free  []block
	fresh slab.Of[Bytes]
}

func (p *pool) share(b block) block {
	if b.slot != 0 {
		p.users[b.slot]++
	}
	return b
}

func (p *pool) drop(b block) {
	if b.slot == 0 {
		return
	}
	if p.users[b.slot]--; p.users[b.slot] == 0 {
		p.free = append(p.free, b)
	}
}

func (p *pool) replace(b *block, with block) {
	old := *b
	*b = p.share(with)
	p.drop(old)
}

// write changes some bytes of a block, after copying it if it is shared.
func (p *pool) write(b *block, mask Mask, data *Bytes) {
	if b.slot == 0 || p.users[b.slot] > 1 {
		var own block
		if n := len(p.free); n > 0 {
			own, p.free = p.free[n-1], p.free[:n-1]
		} else {
			own, p.users = block{&p.fresh.Take(1, slabSize)[0], int32(len(p.users))}, append(p.users, 0)
		}
		*own.Data = *b.Data
		p.replace(b, own)
	}
	mask.Copy(b.Data, data)
}

// slabSize is the most values in one allocation.
const slabSize = 1024
