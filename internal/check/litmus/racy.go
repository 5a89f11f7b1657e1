package litmus

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/collsim/collsim/internal/code/compiled"
	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/machine/gpu"
)

type generator struct {
	*rand.Rand
	*Case
	stored int // each store has a value of its own
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// Racy returns a random program of two or three threads and a few instructions, on a random machine.
// It has races and may hang or stall, but asserts nothing: most loads are observed.
func Racy(seed uint64) *Case {
	r := rand.New(rand.NewPCG(seed, 0x72616379))
	arch := pick(r, gpu.Archs()...)
	g := &generator{Rand: r, Case: newCase(&arch, 2)}
	g.machine()
	for _, name := range []string{"x", "y"} {
		g.Spec.Buffers = append(g.Spec.Buffers, program.Buffer{
			Name: name, At: text("%s", pick(r, "gpu0", "gpu0", "gpu1", "gpu1", "host")), Count: text("34"),
			Kind: pick(r, gpu.Coarse, gpu.Coarse, gpu.Uncached, gpu.Kind(r.IntN(len(gpu.Coarse.Names())))),
		})
	}
	lengths := pick(r, []int{2, 2}, []int{2, 3}, []int{3, 2}, []int{3, 3}, []int{1, 2, 2}, []int{2, 1, 2})
	twice := g.oneIn(8)
	if twice {
		g.Spec.Launches, lengths = text("2"), pick(r, []int{1, 2}, []int{2, 1})
	}
	var threads []thread
	for i, n := range lengths {
		if i == 0 && g.oneIn(4) {
			g.Spec.Kernels = append(g.Spec.Kernels, program.Kernel{At: text("host"), Code: text("%s", g.code(n, g.hostStatement))})
			continue
		}
		at := seat{g.IntN(2), g.IntN(2), g.IntN(2)}
		if len(threads) > 0 && g.oneIn(4) {
			at = threads[0].seat
		}
		threads = append(threads, thread{at, g.code(n, g.waveStatement)})
	}
	if g.launch(threads); !twice && g.oneIn(6) {
		g.launch([]thread{{seat{g.IntN(2), g.IntN(2), 0}, g.code(1, g.access)}})
	}
	return g.Case
}

func (g *generator) machine() {
	if g.oneIn(4) {
		g.GPUs[1].Hive = 1
	}
	if g.oneIn(6) {
		g.GPUs[0].XCDs, g.GPUs[1].XCDs = 1, 1
	}
	sometimes := func(names []string) int {
		if g.oneIn(4) {
			return g.IntN(len(names))
		}
		return 0
	}
	g.Assume = gpu.Assumptions{
		StoreAck:        gpu.StoreAck(sometimes(gpu.AckAuto.Names())),
		Tear:            gpu.Tear(sometimes(gpu.TearAuto.Names())),
		WritebackCovers: gpu.Covers(sometimes(gpu.CoversAuto.Names())),
		HDPOrder:        gpu.HDPOrder(sometimes(gpu.HDPAuto.Names())),
		KernelBoundary:  gpu.Boundary(sometimes(gpu.BoundaryAuto.Names())),
		Caches:          gpu.Warmth(sometimes(gpu.WarmthAuto.Names())),
	}
}

func (g *generator) code(statements int, statement func() string) string {
	var b strings.Builder
	for range statements {
		b.WriteString(statement() + "\n")
	}
	return b.String()
}

func (g *generator) buffer() string { return pick(g.Rand, "x", "y") }

// element favours the first, so that threads meet; 1 shares its line and 32 does not.
func (g *generator) element() string {
	return fmt.Sprintf("%s[%d]", g.buffer(), pick(g.Rand, 0, 0, 0, 0, 0, 1, 32))
}

// pair is two elements, which may straddle a piece or a line.
func (g *generator) pair() string {
	low := pick(g.Rand, 0, 0, 0, 1, 31)
	return fmt.Sprintf("%s[%d:%d]", g.buffer(), low, low+2)
}

func (g *generator) value() int {
	g.stored++
	return g.stored
}

func (g *generator) observed() string {
	name := text("r%d", len(g.Spec.Observe))
	g.Spec.Observe = append(g.Spec.Observe, name)
	return name.Value
}

func (g *generator) scope() gpu.Scope {
	return pick(g.Rand, gpu.System, gpu.Agent, gpu.Scope(g.IntN(len(gpu.System.Names()))))
}

func (g *generator) modifiers(p gpu.Primitive) string {
	order := pick(g.Rand, p.Orders()...)
	if g.oneIn(4) {
		order = p.Orders()[0]
	}
	if order < gpu.Relaxed {
		return order.String()
	}
	return fmt.Sprintf("%s, %s", order, g.scope())
}

func (g *generator) access() string {
	switch n := g.IntN(20); {
	case n < 6:
		return fmt.Sprintf("store(%s, %d, %s)", g.element(), g.value(), g.modifiers(gpu.PrimStore))
	case n < 12:
		return fmt.Sprintf("%s = load(%s, %s)", g.observed(), g.element(), g.modifiers(gpu.PrimLoad))
	case n < 14:
		return fmt.Sprintf("store(%s, %d, %s)", g.pair(), g.value(), g.modifiers(gpu.PrimStore))
	case n < 15:
		return fmt.Sprintf("v = load(%s, %s); %s = v[0]; %s = v[1]", g.pair(), g.modifiers(gpu.PrimLoad), g.observed(), g.observed())
	case n < 16:
		return fmt.Sprintf("for load(%s[0], %s) == 0 {}", g.buffer(), g.modifiers(gpu.PrimLoad))
	case n < 17:
		return fmt.Sprintf(pick(g.Rand, "load(%[1]s, %[2]s)", "store(%[3]s, load(%[1]s, %[2]s))", "if load(%[1]s, %[2]s) != 0 { store(%[3]s, 99, system) }"),
			g.element(), g.modifiers(gpu.PrimLoad), g.element())
	}
	call := fmt.Sprintf(pick(g.Rand, "atomic_add(%s, %d, %s)", "atomic_exch(%s, %d, %s)", "atomic_max(%s, %d, %s)", "atomic_or(%s, %d, %s)", "atomic_cas(%s, 0, %d, %s)"),
		g.element(), g.value(), g.modifiers(gpu.PrimAtomic))
	if g.oneIn(2) {
		return call
	}
	return g.observed() + " = " + call
}

func (g *generator) waveStatement() string {
	switch g.IntN(24) {
	case 0, 1:
		return fmt.Sprintf("%s; fence(%s)", g.access(), g.modifiers(gpu.PrimFence))
	case 2, 3:
		return g.access() + "; " + pick(g.Rand, "wait()", "barrier()", "syncthreads()")
	case 4, 5:
		return fmt.Sprintf("%s(%s)", pick(g.Rand, "writeback", "invalidate"), g.scope())
	case 6:
		return fmt.Sprintf("hdp_flush(%d)", g.IntN(2))
	case 7:
		return fmt.Sprintf("sdma_copy(%d, %s, %s)%s", g.IntN(2), g.element(), g.element(), pick(g.Rand, "", "; sdma_quiet(0)"))
	case 8:
		return fmt.Sprintf("sdma_add(%d, %s, %d)%s", g.IntN(2), g.element(), g.value(), pick(g.Rand, "", "; sdma_quiet(0)"))
	}
	return g.access()
}

func (g *generator) hostStatement() string {
	switch g.IntN(10) {
	case 0, 1, 2:
		// A source of its own, so that the write has something to show.
		wire := fmt.Sprint("wire", len(g.Spec.Buffers))
		g.Spec.Buffers = append(g.Spec.Buffers, program.Buffer{Name: wire, At: text("host"), Init: compiled.Arg{Text: text("%d", g.value())}})
		return fmt.Sprintf("nic_write(%s, %s, %s)%s", g.element(), pick(g.Rand, wire, wire, g.element()),
			pick(g.Rand, "strict", "relaxed"), pick(g.Rand, "", "; nic_wait()"))
	case 3:
		return fmt.Sprintf("nic_read(%s); nic_wait()", g.element())
	case 4:
		return fmt.Sprintf("hdp_flush(%d)", g.IntN(2))
	}
	return g.access()
}
