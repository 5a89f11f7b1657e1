package proto

import "slices"

// The other ring schedules: RCCL, src/device/all_gather.h, reduce_scatter.h, broadcast.h and reduce.h.

func oneBlock(int) (int, int)   { return 1, 1 }
func oneChunk(int) int          { return 1 }
func wholeBus(int) float64      { return 1 }
func othersShare(n int) float64 { return float64(n-1) / float64(n) }

// neighbours returns whom a rank receives from and sends to.
func (r *ring) neighbours(rank int) (from, to []int) {
	return []int{r.after(rank, len(r.order)-1)}, []int{r.after(rank, 1)}
}

// relay is a turn of n calls: a first, a last, and the same one in between.
func relay(n int, first, between, last primitive) []primitive {
	turn := slices.Repeat([]primitive{between}, n)
	turn[0], turn[n-1] = first, last
	return turn
}

// copyUnless is a send that also fills the rank's own output, unless the data is there already.
func copyUnless(inPlace bool) primitive {
	if inPlace {
		return send
	}
	return send | writes
}

// foldRing reduces an element round a ring, ending at a rank.
func foldRing(r *ring, last int, offset int64, f *folder) value {
	acc := f.term(r.after(last, 1), offset)
	for hop := 2; hop <= len(r.order); hop++ {
		acc = f.fold(acc, f.term(r.after(last, hop), offset))
	}
	return f.finish(acc)
}

func ringAllGather() schedule {
	return schedule{
		op: AllGather, algorithm: Ring, sliced: true, chunks: oneChunk, busFactor: othersShare,
		blocks: func(n int) (int, int) { return 1, n },
		teams: func(s *shape, ch *channel, rank int) []team {
			n := len(ch.ring.order)
			from, to := ch.ring.neighbours(rank)
			turn := relay(n, copyUnless(s.inPlace), recvCopySend, recv)
			return []team{{s.waves, []stage{loop(s, ch, from, to, turn, func(j int) (int, int) { return 0, ch.ring.after(rank, n-j) })}}}
		},
		expect: func(s *shape, _ *channel, _ int, offset int64, f *folder) value {
			return f.input(int(offset/s.blockBytes), offset%s.blockBytes)
		},
	}
}

func ringReduceScatter() schedule {
	return schedule{
		op: ReduceScatter, algorithm: Ring, sliced: true, chunks: oneChunk, busFactor: othersShare,
		blocks: func(n int) (int, int) { return n, 1 },
		teams: func(s *shape, ch *channel, rank int) []team {
			n := len(ch.ring.order)
			from, to := ch.ring.neighbours(rank)
			turn := relay(n, send|reduces, recvReduceSend, recvReduceCopy)
			return []team{{s.waves, []stage{loop(s, ch, from, to, turn, func(j int) (int, int) { return ch.ring.after(rank, n-1-j), 0 })}}}
		},
		expect: func(s *shape, ch *channel, rank int, offset int64, f *folder) value {
			return foldRing(ch.ring, rank, int64(rank)*s.blockBytes+offset, f)
		},
	}
}

// pipeline is a rank's role in a ring that is cut open before its head.
func pipeline(s *shape, ch *channel, rank, head int, first, between, last primitive) []team {
	from, to := ch.ring.neighbours(rank)
	switch {
	case rank == head:
		from, between = nil, first
	case to[0] == head:
		to, between = nil, last
	}
	return []team{{s.waves, []stage{repeat(s, ch, from, to, between, 0, 0)}}}
}

func ringBroadcast() schedule {
	return schedule{
		op: Broadcast, algorithm: Ring, blocks: oneBlock, chunks: oneChunk, busFactor: wholeBus,
		teams: func(s *shape, ch *channel, rank int) []team {
			return pipeline(s, ch, rank, s.root, copyUnless(s.inPlace), recvCopySend, recv)
		},
		expect: func(s *shape, _ *channel, _ int, offset int64, f *folder) value { return f.input(s.root, offset) },
	}
}

func ringReduce() schedule {
	return schedule{
		op: Reduce, algorithm: Ring, blocks: oneBlock, chunks: oneChunk, busFactor: wholeBus,
		teams: func(s *shape, ch *channel, rank int) []team {
			return pipeline(s, ch, rank, ch.ring.after(s.root, 1), send|reduces, recvReduceSend, recvReduceCopy)
		},
		expect: func(s *shape, ch *channel, _ int, offset int64, f *folder) value {
			return foldRing(ch.ring, s.root, offset, f)
		},
	}
}
