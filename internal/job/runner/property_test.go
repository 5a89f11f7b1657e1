package runner

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/input/scenario"
)

var collectives = flag.Uint64("collectives", 25, "how many random collectives each property is tried on")

func oneOf(rng *rand.Rand, choices string) string {
	all := strings.Fields(choices)
	return all[rng.IntN(len(all))]
}

// randomCollective draws the settings of a collective that RCCL would run.
func randomCollective(rng *rand.Rand, sizes string) []string {
	topology, op := oneOf(rng, "mi300x mi355x mi455x r9700 mi300x-pcie"), oneOf(rng, "allreduce allreduce allgather reducescatter broadcast reduce alltoall sendrecv")
	pcie, pointToPoint := topology == "r9700" || topology == "mi300x-pcie", op == "alltoall" || op == "sendrecv"
	protocol, nodes, ranks := oneOf(rng, "auto ll ll128 simple simple gin"), 1, 1+rng.IntN(4)
	if pcie && (protocol == "ll128" || protocol == "gin") {
		protocol = "ll"
	}
	set := []string{"topology=" + topology, "collective.op=" + op, "collective.protocol=" + protocol}
	if protocol != "gin" {
		if nodes += rng.IntN(5) / 3 * (1 + rng.IntN(2)); nodes > 1 {
			ranks = nodes * (1 + rng.IntN(2))
		}
		set = append(set, "collective.transport="+oneOf(rng, "auto auto shm"), "collective.gdr="+oneOf(rng, "true false"),
			"collective.channels="+oneOf(rng, "auto 1 2 3"), "collective.first_step="+oneOf(rng, "0 0 0 5 2147483640 4294967294"))
	}
	if op == "allreduce" && protocol != "gin" {
		set = append(set, "collective.algorithm="+oneOf(rng, "auto ring tree"))
	}
	if !pointToPoint {
		set = append(set, "collective.in_place="+oneOf(rng, "false true"))
	}
	return append(set, fmt.Sprint("nodes=", nodes), fmt.Sprint("ranks=", ranks), fmt.Sprint("collective.root=", rng.IntN(ranks)),
		"collective.size="+oneOf(rng, sizes), "collective.launches="+oneOf(rng, "1 1 2 9"), "collective.waves="+oneOf(rng, "auto auto 1 2"),
		"collective.dtype="+oneOf(rng, "f32 f16 bf16 f64 i8 u8 i32 u32 i64 u64 fp8_e4m3 fp8_e5m2"),
		"collective.reduce="+oneOf(rng, "sum prod min max avg"), "collective.registered="+oneOf(rng, "false false true"),
		"explore.mode=sample")
}

func parse(t *testing.T, src scenario.Source, set ...string) *scenario.File {
	t.Helper()
	changes, err := scenario.ParseChanges(set)
	if err != nil {
		t.Fatal(err)
	}
	file, err := scenario.Parse(src, changes)
	if err != nil {
		t.Fatalf("%v: %v", set, err)
	}
	return file
}

func runWith(t *testing.T, set ...string) *Result {
	t.Helper()
	job, err := Prepare(parse(t, scenario.Source{Name: "random.yaml", Text: []byte("collective: {}")}, set...), nil)
	if err != nil {
		t.Fatalf("%v: %v", set, err)
	}
	result, err := job.Run(t.Context(), 1)
	if err != nil {
		t.Fatalf("%v: %v", set, err)
	}
	return result
}

func TestShippedSettingsPass(t *testing.T) {
	t.Parallel()
	for seed := range *collectives {
		set := randomCollective(rand.New(rand.NewPCG(seed, 1)), "0 1 8 24 1004 4K 65540 1M 3000000 40M")
		if r := runWith(t, append(set, "explore.schedules=4")...); r.Verdict != verify.Pass || r.Latency.US <= 0 {
			t.Errorf("%s: %v after %v us: %+v", strings.Join(set, " "), r.Verdict, r.Latency.US, r.Failure)
		}
	}
}

func TestReducedAgreesWithFull(t *testing.T) {
	t.Parallel()
	failures := 0
	for seed := range *collectives {
		rng := rand.New(rand.NewPCG(seed, 2))
		set := append(randomCollective(rng, "8 64 200 1004 2K"), "explore.schedules=30", "collective.first_step=0")
		for range 2 {
			set = append(set, oneOf(rng, `policy.post_send_fence=none policy.post_send_fence=one-wave policy.post_send_fence=cheap
				policy.poll_acquire=false policy.fifo_store=plain policy.fifo_load=plain policy.fifo_load=nt policy.user_access=plain
				policy.access_width=8 policy.net_flush=none policy.gin_sync=weak-signal policy.gin_barrier_fence=none
				memory.fifo=fine assume.store_ack=posted assume.hdp_order=any assume.tear=32`))
		}
		reduced, full := runWith(t, set...), runWith(t, append(set, "explore.scale=full")...)
		if reduced.Verdict != full.Verdict {
			t.Errorf("%s: reduced %v (%s), full %v (%s)", strings.Join(set, " "), reduced.Verdict, reduced.Shape, full.Verdict, full.Shape)
		}
		if full.Verdict.Failed() {
			failures++
		}
	}
	if failures == 0 {
		t.Error("no weakened policy failed")
	}
}
