package race_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/litmus"
	"github.com/collsim/collsim/internal/check/race"
	"github.com/collsim/collsim/internal/check/verify"
)

var programs = flag.Uint64("programs", 500, "how many random programs of each sort to try")

// A relay passes the words of x from thread to thread. Each checks what the one before it wrote, and writes anew.
type relay struct {
	*rand.Rand
	// careless is the chance, out of 16, that a safeguard is weakened. With 0 the C++ memory model promises the result.
	careless int
}

func oneOf[T any](r *relay, from ...T) T { return from[r.IntN(len(from))] }

// guard returns the first of some spellings, or by carelessness another.
func (r *relay) guard(right string, wrong ...string) string {
	if r.IntN(16) < r.careless {
		return oneOf(r, wrong...)
	}
	return right
}

func (r *relay) setup() string {
	s := oneOf(r, "gfx942", "gfx950", "gfx1250", "gfx1201") + oneOf(r, "", "", " xcds=1") + oneOf(r, "", " caches=warm") + oneOf(r, "", "", " ack=posted")
	for _, b := range []string{"x", "y"} {
		s += " " + b + "=" + oneOf(r, "gpu0", "gpu1", "host") + oneOf(r, "", "", ":uncached", ":nc")
	}
	return s + r.guard("", " pcie", " pcie hdp=any", " covers=wave", " order=loose", " tear=4")
}

func (r *relay) code() string {
	seats, legs := []string{"000", "000", "001", "011", "100", "111"}, 2+r.IntN(2)
	route := make([]string, legs)
	for i := range route {
		route[i] = oneOf(r, seats...)
	}
	scope := func(i int) string { // between the legs i and i+1
		need := "system"
		if route[i][0] == route[i+1][0] && r.IntN(2) == 0 {
			need = "agent"
		}
		return r.guard(need, "agent", "workgroup")
	}
	var threads []string
	for i, seat := range route {
		var before, work, after string
		if i > 0 {
			flag := fmt.Sprintf("y[%d]", i%2*32)
			before = r.guard(oneOf(r, fmt.Sprintf("for load(%s, acquire, %s) == 0 {}; ", flag, scope(i-1)),
				fmt.Sprintf("for load(%s, relaxed, system) == 0 {}; fence(acquire, %s); ", flag, scope(i-1))),
				fmt.Sprintf("for load(%s, relaxed, system) == 0 {}; ", flag), fmt.Sprintf("invalidate(system); for load(%s, relaxed, system) == 0 {}; ", flag), "")
			work = fmt.Sprintf("assert(load(x[%d]%s) == %d); ", oneOf(r, 0, 1), oneOf(r, "", "", ", nt"), i)
		}
		if i < legs-1 {
			flag := fmt.Sprintf("y[%d]", (i+1)%2*32)
			work += fmt.Sprintf("store(x[0:2], %d%s); ", i+1, oneOf(r, "", "", ", nt"))
			raise := oneOf(r, "store(%s, 1, relaxed, system)", "atomic_add(%s, 1, relaxed, system)")
			after = r.guard("fence(release, "+scope(i)+"); ", "", "wait(); ", "writeback(system); ", "wait(); writeback(agent); wait(); ") + fmt.Sprintf(raise, flag)
		}
		// A workgroup that has one leg may leave the work to a second wave.
		if strings.Count(strings.Join(route, " "), seat) > 1 || r.IntN(2) == 0 {
			threads = append(threads, seat+": "+before+work+after)
			continue
		}
		in, out := r.guard("syncthreads(); ", "barrier(); "), r.guard("syncthreads(); ", "barrier(); ")
		threads = append(threads, seat+": "+before+in+out+after, seat+": "+in+work+out)
	}
	return strings.Join(threads, " | ")
}

func TestRaceFreeProgramsHaveNone(t *testing.T) {
	for seed := range *programs {
		r := &relay{Rand: rand.New(rand.NewPCG(seed, 1))}
		setup, code := r.setup(), r.code()
		got := verify.Search(t.Context(), litmus.Build(t, setup, code), verify.Options{Mode: verify.Sample, Schedules: 6, Races: race.Fail})
		if got.Verdict != verify.Pass {
			t.Fatalf("seed %d: %v on %s\n%s\n%+v", seed, got.Verdict, setup, code, got.Races)
		}
	}
}

func TestEveryStaleReadIsARace(t *testing.T) {
	var stale uint64
	for seed := range *programs {
		r := &relay{Rand: rand.New(rand.NewPCG(seed, 2)), careless: 3}
		setup, code := r.setup(), r.code()
		proved := verify.Search(t.Context(), litmus.Build(t, setup, code), verify.Options{Mode: verify.Exhaustive, States: 20_000, Races: race.Off, Effort: verify.Glance})
		if proved.Verdict != verify.WrongData {
			continue
		}
		stale++
		// With no assertion to stop it, one schedule must show the race.
		p := litmus.Build(t, setup, regexp.MustCompile(`assert\((.*?) == \d\)`).ReplaceAllString(code, "assert($1 < 9)"))
		if got := verify.Search(t.Context(), p, verify.Options{Mode: verify.Sample, Schedules: 1, Effort: verify.Glance}); len(got.Races) == 0 && got.Verdict == verify.Pass {
			t.Errorf("seed %d: no race on %s\n%s", seed, setup, code)
		}
	}
	if stale < *programs/8 {
		t.Errorf("only %d of %d programs had a stale read", stale, *programs)
	}
}
