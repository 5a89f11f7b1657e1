package memory

import (
	"math/rand/v2"
	"testing"
)

// Two CUs, each behind an L2 of its own.
func path(cu Cache, t MType) *Access {
	return &Access{Mask: Range(0, 1), L1: cu, L2: 2 + cu, Via: NoHDP, MType: t, Bypass: t == UC, MissL1: t == UC}
}

func fresh() *Memory { return New(Shape{Lines: 3, Caches: 4, HDPs: 1}, true) }

func store(m *Memory, a *Access, v byte) {
	var data Bytes
	for i := range data {
		data[i] = v
	}
	if m.Store(a, &data) {
		m.Send(a, &data, 0)
	}
}

func load(m *Memory, a *Access) byte { return m.Load(a)[0] }

func TestWhoSeesAStore(t *testing.T) {
	for _, c := range []struct {
		mtype                      MType
		pulled                     bool
		atOnce, written, refreshed byte // what a reader that had the line in L2 gets
	}{
		{UC, false, 1, 1, 1}, {CC, false, 1, 1, 1}, {RW, false, 0, 1, 1}, {RW, true, 1, 1, 1}, {NC, false, 0, 0, 1},
	} {
		m, writer, reader := fresh(), path(0, c.mtype), path(1, c.mtype)
		writer.Pulled, reader.MissL1 = c.pulled, true
		load(m, reader)
		store(m, writer, 1)
		atOnce := load(m, reader)
		m.Writeback(writer.L2)
		written := load(m, reader)
		m.Invalidate(reader.L2)
		if got, want := [3]byte{atOnce, written, load(m, reader)}, [3]byte{c.atOnce, c.written, c.refreshed}; got != want {
			t.Errorf("%v, pulled %v: read %v, want %v", c.mtype, c.pulled, got, want)
		}
	}
}

func TestNothingProbesAnL1(t *testing.T) {
	m, reader := fresh(), path(1, CC)
	load(m, reader)
	store(m, path(0, CC), 1)
	if load(m, reader) != 0 {
		t.Error("the L1 was probed")
	}
	m.Evict(0, reader.L1)
	if load(m, reader) != 1 {
		t.Error("the eviction left the stale line")
	}
}

func TestWritebackMergesByByte(t *testing.T) {
	m, a, b := fresh(), path(0, NC), path(1, NC)
	b.Mask = Range(100, 2)
	load(m, b)
	store(m, a, 1)
	store(m, b, 2)
	m.Writeback(a.L2)
	m.Writeback(b.L2)
	if home := m.Home(0); home[0] != 1 || home[1] != 0 || home[101] != 2 {
		t.Errorf("home is %v", home)
	}
}

func TestReadsWaitForTheHDP(t *testing.T) {
	m, far := fresh(), path(0, UC)
	far.Via = 0
	store(m, far, 1)
	if !m.Waits(far) || load(m, path(1, UC)) != 0 {
		t.Fatal("the write went round the HDP")
	}
	m.Drain(0, 0)
	if m.Waits(far) || load(m, far) != 1 {
		t.Error("the write did not land")
	}
}

func TestRewindRestoresStateAndHash(t *testing.T) {
	rng, m := rand.New(rand.NewPCG(1, 1)), fresh()
	scramble := func() {
		for range 6 {
			a := path(Cache(rng.IntN(2)), NC)
			a.Line, a.Mask, a.Via = Line(rng.IntN(3)), Range(rng.IntN(120), 8), HDP(rng.IntN(2)-1)
			load(m, a)
			store(m, a, byte(1+rng.IntN(255)))
			if rng.IntN(3) == 0 {
				m.Writeback(a.L2)
			}
		}
	}
	var nest func(depth int)
	nest = func(depth int) {
		hash, home := m.Hash(true), *m.Home(1)
		m.Push()
		for range min(depth, 2) {
			scramble()
			if m.Hash(true) == hash {
				t.Fatal("the hash missed a change")
			}
			nest(depth - 1)
			scramble()
			m.Rewind()
			if m.Hash(true) != hash || *m.Home(1) != home {
				t.Fatal("the rewind missed a change")
			}
		}
		m.Pop()
	}
	nest(6)
}
