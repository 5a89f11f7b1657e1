package memmodel_test

import (
	"testing"

	"github.com/collsim/collsim/sim/memmodel"
)

func TestAStoreTravelsThroughL2AndHDP(t *testing.T) {
	const l1, l2, hdp = 0, 1, 0
	m := memmodel.New([]memmodel.Bytes{{1, 2}}, 2, 1)
	a := &memmodel.Access{Mask: memmodel.Range(0, 1), L1: l1, L2: l2, Via: hdp, MType: memmodel.NC}
	start := m.Hash(true)
	m.Push()
	if onward := m.Store(a, &memmodel.Bytes{7}); onward || m.Find(0, l2).Dirty != a.Mask || m.Changes != 1 {
		t.Fatalf("the store is not dirty in L2: %+v, %d changes", m.Copies(0), m.Changes)
	}
	var got memmodel.Bytes
	if m.Load(a, &got); got != (memmodel.Bytes{7, 2}) || m.Level(a) != memmodel.InL1 || len(m.Copies(0)) != 2 {
		t.Errorf("loaded %v, leaving %+v", got[:2], m.Copies(0))
	}
	if m.Writeback(l2); len(m.Queued(hdp)) != 1 || m.Home(0)[0] != 1 {
		t.Fatalf("after the write-back the HDP has %v and the home %d", m.Queued(hdp), m.Home(0)[0])
	}
	m.Invalidate(l1)
	if m.Evict(0, l2); m.NextCached(0) != -1 || !m.Waits(a) {
		t.Errorf("a load need not wait for the HDP, with %+v", m.Copies(0))
	}
	if m.Drain(hdp, 0); *m.Home(0) != (memmodel.Bytes{7, 2}) || m.Hash(true) == start {
		t.Errorf("the home has %v", m.Home(0)[:2])
	}
	if m.Rewind(); *m.Home(0) != (memmodel.Bytes{1, 2}) || m.Hash(true) != start {
		t.Errorf("after Rewind the home has %v", m.Home(0)[:2])
	}
}
