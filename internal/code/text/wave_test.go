package text_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/codetest"
	"github.com/collsim/collsim/internal/code/program/programtest"
)

// randomCode writes statements over the numbers a, b and c, the vectors v and w, and m, which is either.
func randomCode(r *rand.Rand, depth int) string {
	pick := func(all ...string) string { return all[r.IntN(len(all))] }
	register := func() string { return pick("a", "b", "c") }
	vector := func() string { return pick("v", "w") }
	number := func() string {
		return pick(register(), register(), register()+" + wave", "wg", "u8(7*"+register()+")", vector()+"[1]", "same(load(data[1]))", "count(b)")
	}
	var lines []string
	for range 2 + r.IntN(5) {
		line := pick(
			register()+" = "+number(), register()+" = load(data["+register()+"&3], acquire)", "a, b = b, a", "v, w = w, v", "v = v",
			vector()+" = load(data[1:3])", vector()+" = vec("+number()+", "+number()+")", vector()+" = "+vector(),
			"store(data[0:2], "+pick(vector(), number(), "m")+")", "c = atomic_cas(data, "+number()+", 1)", "atomic_add(data, a)",
			"m = "+pick(vector(), number()), pick("c = m + 1", "w = vec(m, 1)", "wait()"), "load(data[a&1:1])", "sdma_copy(a&1, data[:2], data[2:])",
		)
		if depth > 0 && r.IntN(3) == 0 {
			line = pick("if "+number()+" == 0", "for range 3", "for load(data) & 1") + " {\n" + randomCode(r, depth-1) + "\n}"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestInPlaceAgreesWithPackedStates(t *testing.T) {
	compared := 0
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 0))
		spec := programtest.Example("if wg == 9 { a, b, c, m, v, w = 0, 0, 0, 0, vec(0, 0), vec(0, 0) }\n" +
			randomCode(r, 2) + "\nfor a & 1 { b = 1 - b }")
		spec.Kernels[0].Workgroups.Text, spec.Kernels[0].Waves = programtest.Text("2"), programtest.Text("2")
		compared += codetest.Agree(t, programtest.Build(t, spec), func(r *rand.Rand) byte { return byte(r.IntN(2)) })
		if t.Failed() {
			t.Fatal(spec.Kernels[0].Code.Value)
		}
	}
	if compared < 5000 {
		t.Errorf("only %d instructions were compared", compared)
	}
}

func TestInPlaceDoesNotAllocate(t *testing.T) {
	p := programtest.Build(t, programtest.Example(
		"for i = range 20 { v = load(data[0:2], acquire); w = v; store(data[2:], w); a += atomic_add(data[i&3], v[1]); syncthreads() }"))
	if n := codetest.Allocations(firstWave(p), make([]byte, 8)); n > 0 {
		t.Errorf("a wave allocates %v times", n)
	}
}

func TestALoadIsNoLongerThanAVector(t *testing.T) {
	spec := programtest.Example("v = load(data[rank:]); a = v[0] + 1")
	spec.Buffers[0].Count, spec.Buffers[0].Init.Text = programtest.Text("1<<24 + 1"), programtest.Text("0")
	p := programtest.Build(t, spec)
	if got, want := trace(p, firstWave(p)), "load(data[rank:]) loads 16777217 elements, and a vector holds at most 16777216"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	spec.Kernels[0].Code.Value = "v = load(data[:])"
	programtest.Rejects(t, spec, "at most 16777216 elements")
}
