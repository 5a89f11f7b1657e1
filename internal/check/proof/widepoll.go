package proof

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/internal/machine"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/machine/memory"
)

// A loop that reloads many pieces until all their flags are there has a failed turn for every mix of old and new ones.
// If a failed turn leaves no trace, only the last matters, and the first can stand for it by taking its time. So its
// loads become built-in polls. That is shown for all values, by running the loop symbolically:
//
//   - every turn makes the same loads, which fill no cache, and nothing else;
//   - unless all the wanted words have their values, another turn follows;
//   - if they have, the wave goes on in the same state after any turn.

// A widePoll is the words that the loads of a turn wait for. The wave has issued so many of those loads.
type widePoll struct {
	wants         []gpu.Want
	loads, issued int
}

// JoinWidePolls makes each such loop one poll. It must come before any wave starts. The system's schedules stay valid
// for others, but it can no longer follow one that has failed turns.
func (s *System) JoinWidePolls() { s.joinsPolls = !s.Literal }

// join makes a new node part of the wide poll that its wave is in, or of one that begins with it.
func (a *automaton) join(n *node, poll widePoll) {
	if n.Op.Kind != gpu.Load {
		n.poll = poll
		return
	}
	if poll.loads == 0 && a.joinsPolls && traceless(&n.Instr) {
		poll = a.findWidePoll(n)
	}
	if poll.loads == 0 {
		return
	}
	n.Op.Flags, n.Op.Data = make([]bool, n.Size()), make([]byte, n.Size())
	isFlag := make([]byte, n.Size())
	for _, w := range poll.wants {
		if w.Load == poll.issued {
			binary.LittleEndian.PutUint32(n.Op.Data[4*w.Word:], w.Value)
			copy(isFlag[4*w.Word:], []byte{1, 1, 1, 1})
			copy(n.Op.Flags[4*w.Word:], []bool{true, true, true, true})
		}
	}
	for i := range n.Pieces {
		var flags memory.Bytes
		n.Scatter(&n.Pieces[i], isFlag, &flags)
		n.Pieces[i].Flags = n.Pieces[i].Mask.Differing(&flags, new(memory.Bytes))
	}
	if n.poll = poll; poll.issued+1 < poll.loads {
		n.poll.issued++
	} else {
		n.poll = widePoll{}
	}
}

func traceless(in *machine.Instr) bool {
	return in.Op.Kind == gpu.Load && in.Op.Path == gpu.Vector && in.Op.Flags == nil && in.Delivers() && len(in.Pieces) > 0 &&
		!slices.ContainsFunc(in.Pieces, func(p machine.Piece) bool { return p.Fills() })
}

// findWidePoll returns the poll that begins with a load, or one with no loads.
func (a *automaton) findWidePoll(n *node) widePoll {
	code, ok := n.Wave.Code.(gpu.Symbolizer)
	if !ok {
		return widePoll{}
	}
	// A later branch may be on the data, so take as many as prove to be part of the loop.
	var best widePoll
	for branches := 1; ; branches++ {
		start := walker{a, n.Wave, code.Symbolic(n.after, n.Op.Tag), cloneTags(n.tags)}
		poll, more := start.proveLoop(&n.Instr, branches)
		if poll.loads > 0 {
			best = poll
		}
		if !more {
			return best
		}
	}
}

// A walker is a symbolic wave with its counters.
type walker struct {
	*automaton
	wave *machine.Wave
	code gpu.Symbolic
	tags [machine.Counters][]int
}

func cloneTags(tags [machine.Counters][]int) [machine.Counters][]int {
	for c := range tags {
		tags[c] = slices.Clone(tags[c])
	}
	return tags
}

func (w *walker) state() string { return fmt.Sprint(w.tags, w.code.State()) }

// past goes past an instruction, if there is one, and any waits, and returns the next.
func (w *walker) past(in *machine.Instr) *machine.Instr {
	f := machine.Fetcher{Code: w.code, Tags: w.tags}
	for {
		if in != nil {
			f.Pass(in, nil)
		}
		in, w.work = new(machine.Instr), w.work+64
		if w.rules.Fetch(&f, w.wave, in); in.Op.Kind != gpu.Wait {
			w.tags = f.Tags
			return in
		}
	}
}

func (w *walker) assume(allHold bool) walker {
	return walker{w.automaton, w.wave, w.code.Assume(allHold), cloneTags(w.tags)}
}

// A turn is one way round a loop.
type turn struct {
	widePoll
	accesses digest.Sum
	pieces   int
	end      string
	more     bool // it ends at another branch
	retries  []walker
}

// proveLoop checks every turn that can follow a load, where each tests its flags in so many branches. It also says
// whether there is a further branch.
func (w walker) proveLoop(load *machine.Instr, branches int) (_ widePoll, more bool) {
	const mostTurns = 8
	first := w.takeTurn(load, branches)
	if first == nil || first.pieces < 2 {
		return widePoll{}, false
	}
	seen := map[string]bool{}
	for todo := first.retries; len(todo) > 0; todo = todo[1:] {
		w = todo[0]
		if load = w.past(nil); !traceless(load) || !w.code.NewTurn() || len(seen) == mostTurns*branches {
			return widePoll{}, false
		}
		state := fmt.Sprint(accessDigest(digest.Sum{}, &load.Op), w.state())
		if seen[state] {
			continue
		}
		seen[state] = true
		next := w.takeTurn(load, branches)
		if next == nil || next.accesses != first.accesses || !slices.Equal(next.wants, first.wants) || next.end != first.end {
			return widePoll{}, first.more
		}
		todo = append(todo, next.retries...)
	}
	if first.end == "" {
		return widePoll{}, first.more
	}
	return first.widePoll, first.more
}

// takeTurn follows a turn from its first load to where the wave is once its flags have come, or returns nil.
func (w walker) takeTurn(in *machine.Instr, branches int) *turn {
	const mostLoads = 32
	t := &turn{}
	for ; traceless(in) && t.loads < mostLoads; in = w.past(in) {
		t.loads, t.pieces, t.accesses = t.loads+1, t.pieces+len(in.Pieces), accessDigest(t.accesses, &in.Op)
	}
	atBranch := func() bool { return in.Op.Kind == gpu.Diverge && w.code.Branch() != nil }
	for range branches {
		if !atBranch() {
			return nil
		}
		t.wants, t.retries = append(t.wants, w.code.Branch()...), append(t.retries, w.assume(false))
		w = w.assume(true)
		in = w.past(nil)
	}
	if t.more = atBranch(); w.code.Exact() {
		t.end = fmt.Sprint(opDigest(&in.Op), w.state())
	}
	return t
}

// accessDigest leaves the site out, as a compiler may have peeled the first turn.
func accessDigest(sum digest.Sum, op *gpu.Op) digest.Sum {
	plain := gpu.Op{Scope: op.Scope, NT: op.NT, Spans: op.Spans}
	own := opDigest(&plain)
	return sum.Word(own.Lo).Word(own.Hi)
}
