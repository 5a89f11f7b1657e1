package litmus

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// raceFree passes two tokens among three threads. Each guards two words, which share lines with the other's.
// Every load asserts the last value written. Unless ordered, the tokens move with no acquire or release.
func raceFree(arch *gpu.Arch, seed uint64, ordered bool) *Case {
	const turns = 5
	r := rand.New(rand.NewPCG(seed, 1))
	c := newCase(arch, 2)
	c.Assume.Caches = pick(r, gpu.Cold, gpu.Cold, gpu.Warm)
	for _, name := range []string{"data", "token0", "token1"} {
		c.Spec.Buffers = append(c.Spec.Buffers, program.Buffer{
			Name: name, At: text("%s", pick(r, "gpu0", "gpu1", "host")), Kind: pick(r, gpu.Coarse, gpu.Fine, gpu.Uncached), Count: text("34"),
		})
	}
	threads, scope := make([]thread, 3), pick(r, gpu.Workgroup, gpu.Agent, gpu.System, gpu.System)
	for i := range threads {
		if scope >= gpu.Agent {
			threads[i].seat = seat{xcd: r.IntN(2), wg: r.IntN(2)}
		}
		if scope == gpu.System {
			threads[i].gpu = r.IntN(2)
		}
	}
	acquire, release := gpu.Acquire, gpu.Release
	if !ordered {
		acquire, release = gpu.Relaxed, gpu.Relaxed
	}
	var passes [2]int
	last, value := map[int]int{}, 0
	for range turns {
		t, token := &threads[r.IntN(len(threads))], r.IntN(2)
		t.code += fmt.Sprintf(pick(r, "for load(token%d, %[3]s, %[4]s) != %[2]d {}\n", "for load(token%d, %[4]s) != %[2]d {}\nfence(%[3]s, %[4]s)\n"),
			token, passes[token], acquire, scope)
		for range 1 + r.IntN(3) {
			word := token + pick(r, 0, 0, 32)
			if r.IntN(2) == 0 {
				t.code += fmt.Sprintf("assert(load(data[%d]) == %d)\n", word, last[word])
				continue
			}
			value++
			last[word] = value
			t.code += fmt.Sprintf("store(data[%d], %d)\n", word, value)
		}
		passes[token]++
		t.code += fmt.Sprintf(pick(r, "store(token%d, %d, %s, %s)\n", "fence(%[3]s, %[4]s)\natomic_exch(token%[1]d, %[2]d, %[4]s)\n"),
			token, passes[token], release, scope)
	}
	c.launch(threads)
	c.Spec.Final = text("data[0] == %d && data[1] == %d && data[32] == %d && data[33] == %d", last[0], last[1], last[32], last[33])
	return c
}

func TestRaceFreeProgramsReadTheLastWrite(t *testing.T) {
	const seeds = 60
	eachChip(t, func(t *testing.T, arch *gpu.Arch) {
		caught := 0
		for seed := range uint64(seeds) {
			expect(t, fmt.Sprint("seed ", seed), raceFree(arch, seed, true), verify.Pass)
			p, err := raceFree(arch, seed, false).Build()
			if err != nil {
				t.Fatal(err)
			}
			if verify.Search(t.Context(), p, verify.Options{Mode: verify.Sample, Schedules: 30}).Verdict == verify.WrongData {
				caught++
			}
		}
		if caught < seeds/4 {
			t.Errorf("without acquire and release, only %d of %d programs fail", caught, seeds)
		}
	})
}

func TestRacyProgramsAreSmallAndVaried(t *testing.T) {
	const seeds = 300
	races, verdicts := 0, map[verify.Verdict]int{}
	for seed := range uint64(seeds) {
		c := Racy(seed)
		p, err := c.Build()
		if err != nil || c.String() != Racy(seed).String() {
			t.Fatalf("seed %d is invalid or does not repeat: %v\n%s", seed, err, c)
		}
		r := verify.Search(t.Context(), p, verify.Options{Mode: verify.Exhaustive, States: 200_000})
		if verdicts[r.Verdict]++; !r.Exhaustive {
			t.Errorf("seed %d: %s, not exhausted\n%s", seed, r.Verdict, c)
		}
		if len(r.Outcomes) > 1 {
			races++
		}
	}
	if races < seeds/4 || verdicts[verify.Hang] == 0 || verdicts[verify.Stall] == 0 {
		t.Errorf("%d programs have several outcomes, and the verdicts are %v", races, verdicts)
	}
}
