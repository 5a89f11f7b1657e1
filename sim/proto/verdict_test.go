package proto

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// A setup is a collective on one node.
type setup struct {
	Config
	arch   string
	ranks  int
	pcie   bool
	assume gpu.Assumptions
	scale  Scale
}

func on(arch string, protocol Protocol, changes ...func(*setup)) setup {
	s := setup{Config: DefaultConfig(), arch: arch, ranks: 2}
	s.Collective.Protocol = protocol
	return s.with(changes...)
}

func (s setup) with(changes ...func(*setup)) setup {
	for _, change := range changes {
		change(&s)
	}
	return s
}

func (s setup) try() (*Collective, error) {
	arch, _ := gpu.FindArch(s.arch)
	gpus := make([]gpu.Device, s.ranks)
	for i := range gpus {
		if gpus[i] = (gpu.Device{Arch: arch, XCDs: arch.XCDs}); s.pcie {
			gpus[i].Hive = i
		}
	}
	return New(s.Config, gpus, s.assume)
}

func (s setup) build(t testing.TB) *Collective {
	t.Helper()
	c, err := s.try()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (s setup) program(t testing.TB) *gpu.Program {
	t.Helper()
	p, _, err := s.build(t).Program(s.scale)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func (s setup) expect(t *testing.T, want verify.Verdict) {
	t.Helper()
	got := verify.Search(t.Context(), s.program(t), verify.Options{Mode: verify.Sample, Schedules: 100})
	if got.Verdict != want {
		t.Errorf("verdict is %s, want %s: %+v", got.Verdict, want, got.Failure)
	}
}

func fence(f sendFence) func(*setup) { return func(s *setup) { s.Policy.PostSendFence = f } }
func ranks(n int) func(*setup)       { return func(s *setup) { s.ranks = n } }
func size(n Size) func(*setup)       { return func(s *setup) { s.Collective.Size = n } }
func tear(n gpu.Tear) func(*setup) {
	return func(s *setup) { s.assume.Tear = n }
}

// Each row passes, and fails once one safeguard is taken away.
func TestSafeguards(t *testing.T) {
	halves := func(s *setup) { s.Policy.AccessWidth = width8 }
	plainLoads := func(s *setup) { s.Policy.FIFOLoad = loadPlain }
	for _, row := range []struct {
		name   string
		safe   setup
		remove func(*setup)
		want   verify.Verdict
	}{
		{"cheap fence", on("gfx942", Simple), fence(fenceNone), verify.WrongData},
		{"every wave waits", on("gfx942", Simple), fence(fenceOneWave), verify.WrongData},
		{"system fence", on("gfx950", Simple), fence(fenceCheap), verify.WrongData},
		{"system fence on eight ranks", on("gfx950", Simple, ranks(8)), fence(fenceCheap), verify.WrongData},
		{"agent fence", on("gfx950", Simple, fence(fenceAgent)), fence(fenceOneWave), verify.WrongData},
		{"fence by environment", on("gfx950", Simple),
			func(s *setup) { s.Env = Env{"RCCL_GFX9_CHEAP_FENCE_OFF": "2"} }, verify.WrongData},
		{"write-back covers the CU", on("gfx950", Simple),
			func(s *setup) { s.assume.WritebackCovers = gpu.CoversWave }, verify.WrongData},
		{"a draining barrier", on("gfx1250", Simple, fence(fenceNone)),
			func(s *setup) { s.assume.StoreAck = gpu.AckPosted }, verify.WrongData},
		{"a single wave", on("gfx942", Simple, fence(fenceOneWave), func(s *setup) { s.Collective.Waves = 1 }),
			func(s *setup) { s.Collective.Waves = 2 }, verify.WrongData},
		{"uncached FIFO", on("gfx942", Simple, func(s *setup) { s.Policy.FIFOStore = storeNT }),
			func(s *setup) { s.Memory.FIFO = gpu.Fine }, verify.WrongData},
		{"acquiring polls", on("gfx942", Simple, ranks(3), plainLoads, func(s *setup) { s.Policy.PollAcquire = toggleOn }),
			func(s *setup) { s.Policy.PollAcquire = toggleOff }, verify.WrongData},
		{"no slot reused", on("gfx942", Simple, plainLoads), size(1 << 30), verify.WrongData},
		{"a kernel boundary", on("gfx950", Simple, func(s *setup) {
			s.Collective.Launches, s.Collective.Transport, s.Memory.FIFO = 3, TransportSHM, gpu.Fine
			s.Policy = Policy{PostSendFence: fenceCheap, PollAcquire: toggleOff, FIFOLoad: loadNT}
			s.assume.StoreAck = gpu.AckHome
		}), func(s *setup) { s.assume.KernelBoundary = gpu.BoundaryNone }, verify.WrongData},
		{"HDP flush", on("gfx1201", Simple, func(s *setup) { s.pcie, s.assume.HDPOrder, s.Policy.HDPFlush = true, gpu.HDPAny, toggleOn }),
			func(s *setup) { s.Policy.HDPFlush = toggleOff }, verify.WrongData},

		{"LL's two flags", on("gfx942", LL, halves, tear(gpu.Tear8)), tear(gpu.Tear4), verify.WrongData},
		{"LL polls that miss L1", on("gfx950", LL), plainLoads, verify.Stall},
		{"LL system polls", on("gfx1250", LL), func(s *setup) { s.Policy.FIFOLoad = loadNT }, verify.Stall},
		{"LL release pair", on("gfx1201", LL, size(4096), func(s *setup) {
			s.pcie, s.Collective.Transport, s.Memory.FIFO = true, TransportSHM, gpu.Fine
		}), func(s *setup) { s.Policy.FIFOStore = storePlain }, verify.Stall},
		{"LL clean-up", on("gfx942", LL, size(4096), func(s *setup) { s.Collective.FirstStep = 1<<32 - 1 }),
			func(s *setup) { s.Policy.LLCleanup = toggleOff }, verify.WrongData},

		{"LL128 in one instruction", on("gfx942", LL128), halves, verify.WrongData},
		{"LL128 lines kept whole", on("gfx950", LL128, ranks(3), size(1004)), tear(gpu.Tear32), verify.WrongData},
		{"LL128 system stores", on("gfx1250", LL128), func(s *setup) { s.Policy.FIFOStore = storePlain }, verify.WrongData},
	} {
		t.Run(row.name, func(t *testing.T) {
			row.safe.expect(t, verify.Pass)
			row.safe.with(row.remove).expect(t, row.want)
		})
	}
}

// Every type and reduction comes out right at both scales, and the check notices one wrong bit in any of them.
func TestResults(t *testing.T) {
	archs, protocols, i := []string{"gfx942", "gfx950", "gfx1250", "gfx1201"}, []Protocol{LL, LL128, Simple}, 0
	for dtype := num.F32; dtype <= num.U64; dtype++ {
		for reduction := num.Sum; reduction <= num.Avg; reduction++ {
			i++
			s := on(archs[i%4], protocols[i%3], ranks(2+i%7), size(Size(dtype.Size()*(1+i*37%700))))
			s.scale = Scale(i / 4 % 2)
			p := &s.Collective
			p.DType, p.Reduce, p.InPlace, p.Launches, p.Channels = dtype, reduction, i%5 == 0, 1+i%2, 1+i/2%3
			if p.FirstStep = uint64(i%3) * (1<<31 - 5) / 2; p.Protocol == LL128 {
				s.assume.Tear = gpu.Tear128
			}
			t.Run(fmt.Sprint(dtype, " ", reduction), func(t *testing.T) {
				if got := verify.RunOnce(t.Context(), s.program(t)); got.Verdict != verify.Pass {
					t.Fatalf("%+v: %s: %+v", s, got.Verdict, got.Failure)
				}
				spoiled := s.program(t)
				check := spoiled.Kernels[0].Check
				spoiled.Kernels[0].Check = func(output []byte) string {
					return check(append([]byte{output[0] ^ 1}, output[1:]...))
				}
				if got := verify.RunOnce(t.Context(), spoiled); got.Verdict != verify.WrongData || !strings.Contains(got.Failure.Summary, "[0][0] is") {
					t.Errorf("with a flipped bit: %s: %+v", got.Verdict, got.Failure)
				}
			})
		}
	}
}

func TestCleanUpStepsRun(t *testing.T) {
	s := on("gfx942", LL, size(4096), func(s *setup) { s.Collective.FirstStep, s.Collective.Launches = 1<<31-8, 6 })
	s.expect(t, verify.Pass)
	if text := fmt.Sprint(s.build(t).Listing()); !strings.Contains(text, "clean up") {
		t.Errorf("no clean-up in %s", text)
	}
}
