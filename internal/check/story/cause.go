package story

import (
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/check/trace"
	"github.com/collsim/collsim/internal/machine/memory"
)

// tellDecider picks the write that gave the wrong bytes their final value, and its write-back. It returns how they came
// to have it, or "" if the check did not say which bytes are wrong.
func (t *teller) tellDecider(fault *trace.Fault) string {
	if fault.InWave || fault.Line < 0 {
		return ""
	}
	writes := func(e *trace.Event) bool {
		return e.Kind == trace.Write && e.Line == fault.Line && e.Mask.Overlaps(fault.Mask)
	}
	landing := t.last(len(t.events), func(e *trace.Event) bool {
		return writes(e) && e.Cache == memory.NoCache || e.Kind == trace.Clean && e.Line == fault.Line && e.Mask.Overlaps(fault.Mask)
	})
	// A check after a launch also sees what is dirty in its own GPU's L2s.
	if own := t.last(len(t.events), func(e *trace.Event) bool { return writes(e) && e.GPU == fault.GPU }); fault.GPU >= 0 && own > landing {
		landing = own
	}
	if landing < 0 {
		return "Nothing wrote it"
	}
	decider, how := landing, ""
	if back := &t.events[landing]; back.Kind == trace.Clean {
		decider, how = t.last(landing, func(e *trace.Event) bool { return writes(e) && e.Cache == back.Cache }), ", written back from its L2"
	}
	if decider < 0 {
		return ""
	}
	t.pick(landing, link)
	t.pick(decider, essential)
	w := &t.events[decider]
	text := fmt.Sprintf("The last write to land was %s = %s from %s%s", w.Place, w.Value, w.Who, how)
	lost := t.last(len(t.events), func(e *trace.Event) bool {
		return writes(e) && e.Actor != w.Actor && !e.Mask.And(w.Mask).And(fault.Mask).Equal(e.Data, w.Data)
	})
	if lost < 0 {
		return text
	}
	t.pick(lost, context)
	return fmt.Sprintf("%s, over %s from %s", text, t.events[lost].Value, t.events[lost].Who)
}

// earlyUse returns the first use of a register before its wait by a wave that the wrong value came through, or -1.
func (t *teller) earlyUse() int {
	return slices.IndexFunc(t.events, func(e trace.Event) bool { return e.Kind == trace.EarlyUse && e.Suspect })
}

func (t *teller) tellEarlyUse(i int) string {
	use := &t.events[i]
	t.cast(i, StaleLoad, ", so it gets an old value")
	load := t.last(i, func(e *trace.Event) bool {
		return e.Kind == trace.Issue && e.Actor == use.Actor && e.Site == use.LoadSite
	})
	if load < 0 {
		return fmt.Sprintf("%s used a register (%s) with no wait for the load that fills it", use.Who, use.Source)
	}
	t.picked[load] = pick{weight: essential, note: ", and no wait follows"}
	return fmt.Sprintf("%s used a register (%s) with no wait for the load that fills it (%s)", use.Who, use.Source, t.events[load].Source)
}

// fillOf returns the read that left the line which a later one hits, or -1.
func (t *teller) fillOf(read *trace.Event, before int) int {
	if !read.Cached {
		return -1
	}
	fills := func(e *trace.Event) bool {
		return e.Kind == trace.Read && e.Line == read.Line && e.GPU == read.GPU && e.Fills && !e.Cached && read.Newer.Mask.Equal(e.Data, read.Data)
	}
	if own := t.last(before, func(e *trace.Event) bool { return fills(e) && e.Unit == read.Unit }); own >= 0 {
		return own
	}
	return t.last(before, fills)
}

// tellStaleLine says how the old line that a read hit got into its cache.
func (t *teller) tellStaleLine(read *trace.Event, i int) string {
	if fill := t.fillOf(read, i); fill >= 0 {
		return fmt.Sprintf(". The old line was cached when %s read %s, and nothing dropped it since", t.events[fill].Who, t.events[fill].Place)
	}
	own := t.last(i, func(e *trace.Event) bool { return e.Kind == trace.Clean && e.Line == read.Line && e.GPU == read.GPU })
	switch {
	case t.warm:
		return ". The old line was already cached when the kernel started (assume.caches: warm), and nothing dropped it since"
	case own >= 0:
		t.picked[own] = pick{weight: essential, note: ", and the line stays cached"}
		return ". The old line stayed in that L2 after its own write-back, and nothing dropped it since"
	}
	return ""
}

// tellFlag names the first write along a chain from a store that has not arrived, which has thus overtaken it.
func (t *teller) tellFlag(h *hop) string {
	flag := -1
	for ; h != nil; h = h.prior {
		if h.from >= 0 && t.events[h.at].Kind == trace.Read {
			flag = h.from
		}
	}
	if flag < 0 {
		return ""
	}
	t.picked[flag] = pick{weight: essential, note: ", ahead of the data"}
	return fmt.Sprintf(". The later write %s = %s overtook it", t.events[flag].Place, t.events[flag].Value)
}

// tellEarlyFlag is for a read that nothing joins to the store that it missed. It names the flag, if any, that the
// reader's CU last saw from another wave of the writer's, since that let it go on too soon.
func (t *teller) tellEarlyFlag(read, store int) string {
	if store < 0 || t.events[read].Unit == t.events[store].Unit {
		return ""
	}
	missed := &t.events[store]
	for i := read; ; {
		if i = t.last(i, func(e *trace.Event) bool { return e.Kind == trace.Read && e.Poll && e.Unit == t.events[read].Unit }); i < 0 {
			return ""
		}
		w := t.writerOf(&t.events[i], i)
		if w < 0 || t.events[w].Unit != missed.Unit {
			continue
		}
		flag := &t.events[w]
		if flag.Actor == missed.Actor {
			return ""
		}
		t.pick(w, essential)
		t.pick(i, link)
		return fmt.Sprintf(". Its CU had seen %s = %s, which %s wrote without waiting for that store", flag.Place, flag.Value, flag.Who)
	}
}
