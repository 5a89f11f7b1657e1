package proto

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/diag"
)

func TestReducedKeepsTraits(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		s := on(rapid.SampledFrom([]string{"gfx942", "gfx950", "gfx1250", "gfx1201"}).Draw(r, "arch"),
			rapid.SampledFrom([]Protocol{LL, LL128, Simple}).Draw(r, "protocol"), ranks(rapid.IntRange(2, 8).Draw(r, "ranks")))
		p := &s.Collective
		p.Size = Size(rapid.IntRange(4, 2000).Draw(r, "size")) << rapid.IntRange(0, 20).Draw(r, "shift")
		p.Launches, p.Waves = rapid.IntRange(1, 10).Draw(r, "launches"), rapid.IntRange(0, 4).Draw(r, "waves")
		p.FirstStep = rapid.SampledFrom([]uint64{0, 5, 1<<32 - 1, 1<<32 - 4, 1<<32 - 30}).Draw(r, "first step")
		c := s.build(t)
		small := c.reducedShape()
		want, got := c.survey(&c.real).traits, c.survey(&small).traits
		if want.wraps {
			got.cleans = want.cleans // both start with what the clean-up has left
		}
		if got != want || small.depth() < 2 {
			r.Fatalf("reduced to %+v, want %+v: %s", got, want, c.describe(&small))
		}
	})
}

func TestRingsUseEveryLinkAlike(t *testing.T) {
	for n := 3; n <= 8; n++ {
		uses := map[[2]int]int{}
		for _, r := range on("gfx942", Simple, ranks(n)).build(t).rings {
			for rank := range n {
				uses[[2]int{rank, r.after(rank, 1)}]++
			}
		}
		for link, times := range uses {
			if times != 2 || len(uses) != n*(n-1) {
				t.Fatalf("%d ranks: %d links are used, and %v %d times", n, len(uses), link, times)
			}
		}
	}
}

func (c *Collective) onePlan() *script.Plan {
	terms, _ := c.Plans(script.ShortCuts{MergeChannels: true, ExtendLaunches: true})
	return terms[0].Plan
}

func TestPlanIsSmallAndSendsEveryByte(t *testing.T) {
	for _, protocol := range []Protocol{LL, LL128, Simple} {
		if n := len(on("gfx950", protocol, ranks(8), size(16<<30)).build(t).onePlan().Groups); n > 8*15 {
			t.Errorf("%s: %d groups", protocol, n)
		}
		const bytes = 40_000_004
		plan := on("gfx950", protocol, ranks(8), size(bytes)).build(t).onePlan()
		var sent int64
		instrs := make([]script.Instr, 0, 64)
		for _, g := range plan.Groups {
			for call := range g.Calls {
				for _, in := range g.Emit(call, instrs) {
					if in.Kind == script.Bulk && plan.Memory.Buffers[in.Move.Dsts[0].Addr.Buffer()].Home.Index != g.GPU {
						sent += in.Move.Bytes * int64(g.Weight)
					}
				}
			}
		}
		if sent != 14*bytes {
			t.Errorf("%s: %d bytes are sent, want %d", protocol, sent, 14*bytes)
		}
		if n := testing.AllocsPerRun(10, func() { plan.Groups[0].Emit(9, instrs) }); n > 0 {
			t.Errorf("%s: Emit allocates %v times", protocol, n)
		}
	}
}

func TestAutoProtocol(t *testing.T) {
	for _, row := range []struct {
		setup
		want Protocol
	}{
		{on("gfx942", ProtocolAuto, ranks(8), size(4096)), LL},
		{on("gfx942", ProtocolAuto, ranks(8)), Simple},
		{on("gfx1201", ProtocolAuto, size(32<<10)), Simple},
		{on("gfx942", ProtocolAuto, func(s *setup) { s.Env = Env{"NCCL_PROTO": "^LL,Simple"} }), LL128},
		{on("gfx942", LL, func(s *setup) { s.Env = Env{"NCCL_PROTO": "Simple"} }), LL},
	} {
		if got := row.build(t).Params().Protocol; got != row.want {
			t.Errorf("%+v: chose %s, want %s", row.setup, got, row.want)
		}
	}
}

func TestUnused(t *testing.T) {
	s := on("gfx950", LL, fence(fenceNone), func(s *setup) { s.Policy.FIFOLoad = loadNT })
	if got := s.build(t).Unused(); !slices.Equal(got, []string{"policy.post_send_fence"}) {
		t.Errorf("unused keys are %v", got)
	}
}

func TestBadInput(t *testing.T) {
	for key, change := range map[string]func(*setup){
		"collective.size":       size(1 << 45),
		"collective.root":       func(s *setup) { s.Collective.Root = 2 },
		"collective.algorithm":  func(s *setup) { s.Collective.Op, s.Collective.Algorithm = Reduce, Tree },
		"collective.in_place":   func(s *setup) { s.Collective.Op, s.Collective.InPlace = AllToAll, true },
		"policy.fifo_store":     func(s *setup) { s.Policy.FIFOStore = storeReleasePair },
		"env.NCCL_PROTO":        func(s *setup) { s.Env = Env{"NCCL_PROTO": "fast"} },
		"collective.first_step": func(s *setup) { s.Collective.FirstStep = 1 << 63 },
	} {
		_, err := on("gfx942", Simple, change).try()
		if e := (*diag.Error)(nil); !errors.As(err, &e) || e.Key != key {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestSize(t *testing.T) {
	for text, want := range map[string]Size{"4096": 4096, "4K": 4096, "4KB": 4096, "4KiB": 4096, "1.5m": 3 << 19, "8B": 8, "0": 0} {
		if got := Size(-1); got.UnmarshalText([]byte(text)) != nil || got != want {
			t.Errorf("%s is read as %d", text, got)
		}
	}
	for _, text := range []string{"", "K", "-1", "0.5", "4KK", "4iB", "nan", "inf", "1e30"} {
		if new(Size).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}
