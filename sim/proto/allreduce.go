package proto

// chunkAlign is the bytes to which the chunks of a short last turn are rounded up.
const chunkAlign = 16

// ringAllReduce passes n chunks round the ring in each turn: once to reduce them, and once more to share the results
// (RCCL, src/device/all_reduce.h).
func ringAllReduce() schedule {
	return schedule{
		op: AllReduce, algorithm: Ring, sliced: true,
		blocks:    func(int) (int, int) { return 1, 1 },
		chunks:    func(n int) int { return n },
		busFactor: func(n int) float64 { return 2 * float64(n-1) / float64(n) },
		teams:     ringAllReduceTeams,
		expect:    ringAllReduceResult,
	}
}

func ringAllReduceTeams(s *shape, ch *channel, rank int) []team {
	n, position := len(ch.ring.order), ch.ring.position[rank]
	turnBytes := int64(n) * s.chunkBytes
	turns, hops := ceilDiv(ch.bytes, turnBytes), 2*(n-1)
	st := stage{
		from: []int{ch.ring.after(rank, n-1)}, to: []int{ch.ring.after(rank, 1)},
		calls: int(turns) * (hops + 1), sends: turns * int64(hops), recvs: turns * int64(hops),
	}
	st.call = func(i int) call {
		turn, j := int64(i/(hops+1)), i%(hops+1)
		c := call{sent: turn*int64(hops) + int64(j), received: turn*int64(hops) + int64(max(j-1, 0))}
		switch {
		case j == 0:
			c.primitive = send | reduces
		case j < n-1:
			c.primitive = recvReduceSend
		case j == n-1:
			c.primitive = recvReduceCopySend
		case j < hops:
			c.primitive = recvCopySend
		default:
			c.primitive = recv
		}
		rest := ch.bytes - turn*turnBytes
		chunk := min(s.chunkBytes, roundUp(ceilDiv(rest, int64(n)), chunkAlign))
		start := min(int64((position+2*n-1-j)%n)*chunk, rest)
		c.src = ch.offset + turn*turnBytes + start
		c.dst, c.bytes = c.src, min(chunk, rest-start)
		return c
	}
	return []team{{waves: s.waves, stages: []stage{st}}}
}

// ringAllReduceResult folds chunk k from the rank after position k round to the rank at it.
func ringAllReduceResult(s *shape, ch *channel, _ int, offset int64, f *folder) value {
	n := int64(len(ch.ring.order))
	chunk, within := s.chunkBytes, offset-ch.offset
	if whole := ch.bytes - ch.bytes%(n*chunk); within >= whole {
		within -= whole
		chunk = min(chunk, roundUp(ch.bytes-whole, n*chunkAlign)/n)
	}
	k := within / chunk
	acc := f.term(ch.ring.order[(k+1)%n], offset)
	for hop := int64(2); hop <= n; hop++ {
		acc = f.fold(acc, f.term(ch.ring.order[(k+hop)%n], offset))
	}
	return f.finish(acc)
}
