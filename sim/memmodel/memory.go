package memmodel

import (
	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/internal/machine/memory"
)

// Memory is every home, cache and HDP. It can be saved and rewound at the cost of what changed.
type Memory struct {
	// Changes counts the writes that changed a byte, and the evictions. It is no part of the state.
	Changes uint64

	of *memory.Memory
}

type counter struct{ changes *uint64 }

func (c counter) Changed(Line)                  { *c.changes++ }
func (counter) Cleaned(Line, *memory.Copy, HDP) {}
func (counter) Entered(HDP, *Write)             {}

// New makes a memory with the given content and empty caches.
func New(content []Bytes, caches, hdps int) *Memory {
	data := make([]byte, 0, len(content)*LineSize)
	for i := range content {
		data = append(data, content[i][:]...)
	}
	m := &Memory{of: memory.New(memory.Shape{Lines: len(content), Caches: caches, HDPs: hdps, Content: []memory.Extent{{Data: data}}}, true)}
	m.of.Watcher = counter{&m.Changes}
	return m
}

// Home returns a line as its home has it. The caller must not change or keep it.
func (m *Memory) Home(at Line) *Bytes { return m.of.Home(at) }

// Version is a number that changes whenever a line does, at its home or in a cache. It is never 0.
func (m *Memory) Version(at Line) uint64 { return m.of.Version(at) }

func export(c *memory.Copy) Copy { return Copy{c.Cache, c.Via, c.MType, c.Valid, c.Dirty, *c.Data} }

// Copies returns a line's cached copies.
func (m *Memory) Copies(at Line) (all []Copy) {
	for _, c := range m.of.Copies(at) {
		all = append(all, export(&c))
	}
	return all
}

// Find returns a cache's copy of a line, or nil.
func (m *Memory) Find(at Line, cache Cache) *Copy {
	if c := m.of.Find(at, cache); c != nil {
		return new(export(c))
	}
	return nil
}

// Holds reports whether a cache has any line.
func (m *Memory) Holds(c Cache) bool { return m.of.Holds(c) }

// NextCached returns the first line from at on that has a copy, or -1.
func (m *Memory) NextCached(at Line) Line { return m.of.NextCached(at) }

// Level returns where a load would find its line now.
func (m *Memory) Level(a *Access) Level { return m.of.Level(a) }

// Waits reports whether a read must wait for an HDP to empty: on PCIe, reads do not pass writes.
func (m *Memory) Waits(a *Access) bool { return m.of.Waits(a) }

// Peek returns the line that a load would read, or nil if the load would change a cache.
func (m *Memory) Peek(a *Access) *Bytes { return m.of.Peek(a) }

// Load reads the whole line as the access sees it.
func (m *Memory) Load(a *Access, into *Bytes) { *into = *m.of.Load(a) }

// Store does a store's work in the caches, and reports whether the bytes go on to the home. If so, Send them.
func (m *Memory) Store(a *Access, data *Bytes) (onward bool) { return m.of.Store(a, data) }

// Send takes bytes that have left L2 to their home, or into its HDP. The tag comes back in Write.
func (m *Memory) Send(a *Access, data *Bytes, tag uint64) { m.of.Send(a, data, tag) }

// Update ends a read-modify-write, straight after its Load.
func (m *Memory) Update(a *Access, data *Bytes) { m.of.Update(a, data) }

// Warm puts a line in every cache on the path that could hold it, unless it is there.
func (m *Memory) Warm(a *Access) { m.of.Warm(a) }

// Queued returns the writes in an HDP, oldest first.
func (m *Memory) Queued(h HDP) (all []Write) {
	for _, w := range m.of.Queued(h) {
		all = append(all, *w)
	}
	return all
}

// Drain lands the i-th write of an HDP.
func (m *Memory) Drain(h HDP, i int) { m.of.Drain(h, i) }

// Evict drops a line from a cache, writing back its dirty bytes.
func (m *Memory) Evict(at Line, cache Cache) { m.of.Evict(at, cache) }

// Writeback cleans every dirty line of an L2. The lines stay.
func (m *Memory) Writeback(l2 Cache) { m.of.Writeback(l2) }

// Invalidate drops the clean bytes that no probe keeps fresh: all of an L1, and an L2's NC lines.
func (m *Memory) Invalidate(cache Cache) { m.of.Invalidate(cache) }

// Invalidates reports whether Invalidate would drop anything.
func (m *Memory) Invalidates(cache Cache) bool { return m.of.Invalidates(cache) }

// Push saves the state on a stack.
func (m *Memory) Push() { m.of.Push() }

// Rewind returns to the state on top of the stack, and leaves it there.
func (m *Memory) Rewind() { m.of.Rewind() }

// Pop forgets the state on top of the stack.
func (m *Memory) Pop() { m.of.Pop() }

// Hash fingerprints the state. With ordered false, an HDP's writes to different lines may stand in any order.
func (m *Memory) Hash(ordered bool) digest.Sum { return m.of.Hash(ordered) }

// Bytes estimates the memory in use.
func (m *Memory) Bytes() int64 { return m.of.Bytes() }
