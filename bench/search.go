package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

func (b *bench) spin(ctx context.Context, t *table) {
	for _, ring := range []ring{{3, 4, true}, {2, 32, true}, {3, 4, false}, {2, 32, false}} {
		if r, err := b.ringPair(ctx, ring); err != nil {
			t.fail(ring.String(), err)
		} else {
			t.add(r)
		}
	}
}

// A ring is an instance of peers/ring.yaml and peers/ring.pml. Without the drain, both must find the bug.
type ring struct {
	ranks, steps int
	drain        bool
}

func (r ring) String() string {
	name := fmt.Sprintf("%d ranks, %d steps", r.ranks, r.steps)
	if !r.drain {
		name += ", no drain"
	}
	return name
}

func (b *bench) ringPair(ctx context.Context, r ring) (row, error) {
	generate := []string{"spin", "-a", fmt.Sprint("-DN=", r.ranks), fmt.Sprint("-DSTEPS=", r.steps)}
	verdict, want := "pass", "errors: 0"
	if !r.drain {
		generate, verdict, want = append(generate, "-DNOFENCE"), "wrong-data", "assertion violated"
	}
	ours, report, err := b.collsim(ctx, verdict, "peers/ring.yaml",
		fmt.Sprint("ranks=", r.ranks), fmt.Sprint("params.STEPS=", r.steps), fmt.Sprint("params.DRAIN=", r.drain))
	if err != nil {
		return row{}, err
	}
	compile := strings.Fields("gcc -O2 -DSAFETY -DMEMLIM=4000 -w -o pan pan.c")
	if err := b.setup(ctx, append(generate, "peers/ring.pml"), compile); err != nil {
		return row{}, err
	}
	peer, err := b.peer(ctx, want, b.path("pan"), "-m10000", "-w24")
	if err != nil {
		return row{}, err
	}
	if !r.drain {
		return row{work: r.String(), ours: fmt.Sprint(ours, ", ", verdict), peer: fmt.Sprint(peer, ", ", want)}, nil
	}
	states, err := panStates(string(peer.stdout))
	ratio := peer.time.Seconds() / ours.time.Seconds()
	return row{
		work: r.String(), ours: fmt.Sprintf("%v, %d states", ours, report.Search.States), peer: fmt.Sprintf("%v, %s states", peer, states),
		ratio: fmt.Sprintf("%.0fx", ratio), target: "10x, less memory", met: ratio >= 10 && ours.peak < peer.peak,
	}, err
}

// panStates reads the size of a search by SPIN, which reports no errors for one that it cut short too.
func panStates(output string) (string, error) {
	if cut := regexp.MustCompile(`Search not completed|depth too small|MEMLIM bound|out of memory`).FindString(output); cut != "" {
		return "", fmt.Errorf("SPIN did not finish: %s", cut)
	}
	m := regexp.MustCompile(`(\S+) states, stored`).FindStringSubmatch(output)
	if m == nil {
		return "", errors.New("SPIN gave no count of states")
	}
	return m[1], nil
}

func (b *bench) proofs(ctx context.Context, t *table) {
	for _, size := range []struct {
		ranks int
		goal
	}{{2, goal{time: 10 * time.Second}}, {4, goal{time.Minute, 4}}, {8, goal{}}} {
		for _, protocol := range []string{"ll", "ll128", "simple"} {
			s, report, err := b.collsim(ctx, "pass", "allreduce", "topology=mi355x", "collective.algorithm=ring", "collective.size=1MiB",
				"explore.mode=exhaustive", fmt.Sprint("ranks=", size.ranks), "collective.protocol="+protocol)
			r := size.row(fmt.Sprintf("%s, %d ranks", protocol, size.ranks), s)
			switch {
			case errors.Is(err, errLimit):
				r.ours, r.met = fmt.Sprint(s, ", ", err), false
			case report.Verdict == "inconclusive":
				r.ours, r.met = fmt.Sprintf("%v, inconclusive after %d states", s, report.Search.States), false
			case err != nil:
				t.fail(r.work, err)
				continue
			default:
				r.ours = fmt.Sprintf("%v, %d states", s, report.Search.States)
			}
			t.add(r)
		}
	}
}

// A goal bounds a run that has no peer. Zero is no bound.
type goal struct {
	time time.Duration
	gib  int64
}

func (g goal) row(work string, s sample) row {
	r := row{work: work, ours: s.String(), met: s.time < g.time && (g.gib == 0 || s.peak < g.gib<<30)}
	if g.time > 0 {
		r.target = fmt.Sprintf("%g s", g.time.Seconds())
	}
	if g.gib > 0 {
		r.target += fmt.Sprintf(", %d GiB", g.gib)
	}
	return r
}
