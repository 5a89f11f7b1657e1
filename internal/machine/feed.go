package machine

import "github.com/collsim/collsim/internal/machine/gpu"

// Feed gives the machine each wave's instructions.
type Feed interface {
	First(*Wave) *Instr
	// After returns the instruction that follows one. For a wait, results are those that it takes.
	After(in *Instr, results []Result) *Instr
	// Free says that the machine has no more use for an instruction. After the wave's End there are no new ones.
	Free(*Instr)
	// State names the registers and counters of a wave that is at an instruction.
	State(next *Instr) string
}

// inPlace is the feed of a single run. It changes each wave in place, and remembers nothing.
type inPlace struct {
	rules    *Rules
	fetchers []*Fetcher // by actor
	idle     []*Fetcher
	spare    []*Instr
	stopped  func() bool
	fetched  int
}

// InPlace returns a feed for a single run. Once stopped returns true, every wave diverges.
func InPlace(r *Rules, stopped func() bool) Feed {
	return &inPlace{rules: r, fetchers: make([]*Fetcher, r.Actors), stopped: stopped}
}

func pop[T any](from *[]*T) *T {
	n := len(*from)
	if n == 0 {
		return new(T)
	}
	last := (*from)[n-1]
	*from = (*from)[:n-1]
	return last
}

func (p *inPlace) First(w *Wave) *Instr {
	f := pop(&p.idle)
	f.Code, p.fetchers[w.Actor] = gpu.Start(w.Code, f.Code), f
	for c := range f.Tags {
		f.Tags[c] = f.Tags[c][:0]
	}
	return p.fetch(f, w)
}

func (p *inPlace) After(in *Instr, results []Result) *Instr {
	f := p.fetchers[in.Wave.Actor]
	f.Pass(in, results)
	next := p.fetch(f, in.Wave)
	Link(in, next)
	return next
}

func (p *inPlace) fetch(f *Fetcher, w *Wave) *Instr {
	const askEvery = 16 // one step can run thousands of waves, each for long
	in := pop(&p.spare)
	if p.fetched++; p.fetched%askEvery == 0 && p.stopped() {
		*in = Instr{Op: gpu.Op{Kind: gpu.Diverge, Site: -1}, Wave: w, Queue: w.CU.Index}
		return in
	}
	p.rules.Fetch(f, w, in)
	return in
}

func (p *inPlace) Free(in *Instr) {
	if actor := in.Wave.Actor; in.Op.Kind == gpu.End {
		p.idle, p.fetchers[actor] = append(p.idle, p.fetchers[actor]), nil
	}
	p.spare = append(p.spare, in)
}

func (p *inPlace) State(next *Instr) string { return p.fetchers[next.Wave.Actor].Code.State() }
