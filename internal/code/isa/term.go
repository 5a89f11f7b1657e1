package isa

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/digest"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// A term is what a symbolic wave knows of a lane's word, or of one bit of a mask.
type term struct {
	kind termKind
	// A known term is yes. A chosen one is yes if all wants of the condition `when` hold, and else no.
	yes, no uint32
	when    int
	// A loaded one is this word of a load of the turn. Loads from before the turn count below 0.
	load, word int
}

type termKind uint8

const (
	knownTerm termKind = iota
	loadedTerm
	chosenTerm
	lostTerm
)

func known(x uint32) term { return term{yes: x} }

// terms numbers conditions, and gives each term a token: a word that stands for it in a lane. So a term is delivered,
// copied and overwritten as any value is.
type terms struct {
	conditions [][]gpu.Want
	numbers    map[string]int
	tokens     map[term]uint32
	byToken    map[uint32]term
	// taken has the words that lanes have held as themselves, and clash says that one of those was also a token.
	taken map[uint32]bool
	clash bool
}

func newTerms() *terms {
	return &terms{numbers: map[string]int{}, tokens: map[term]uint32{}, byToken: map[uint32]term{}, taken: map[uint32]bool{}}
}

// reserve notes a word that stands for itself.
func (t *terms) reserve(x uint32) {
	_, isToken := t.byToken[x]
	t.taken[x], t.clash = true, t.clash || isToken
}

func (t *terms) token(x term) uint32 {
	if x.kind == knownTerm {
		t.reserve(x.yes)
		return x.yes
	}
	token, found := t.tokens[x]
	for try := uint64(0); !found; try++ {
		token = uint32(digest.Of(uint64(len(t.tokens)), try))
		if _, used := t.byToken[token]; !used && !t.taken[token] {
			t.tokens[x], t.byToken[token], found = token, x, true
		}
	}
	return token
}

func (t *terms) termOf(word uint32) term {
	if x, ok := t.byToken[word]; ok {
		return x
	}
	return known(word)
}

// chosen returns the term that is yes if all of some wants hold.
func (t *terms) chosen(wants []gpu.Want, yes, no uint32) term {
	byWord := func(a, b gpu.Want) int { return cmp.Or(a.Load-b.Load, a.Word-b.Word) }
	slices.SortFunc(wants, byWord)
	wants = slices.Compact(wants)
	for i := 1; i < len(wants); i++ {
		if byWord(wants[i-1], wants[i]) == 0 {
			return known(no) // one word cannot have two values
		}
	}
	name := fmt.Sprint(wants)
	n, found := t.numbers[name]
	if !found {
		n, t.numbers[name], t.conditions = len(t.conditions), len(t.conditions), append(t.conditions, wants)
	}
	return term{kind: chosenTerm, yes: yes, no: no, when: n}
}

// combine applies f to two terms. The result is lost unless it has one value where all conditions hold, and another
// everywhere else.
func (t *terms) combine(a, b term, f func(a, b uint32) uint32) term {
	if a.kind == knownTerm {
		a.no, a.when = a.yes, b.when
	}
	if b.kind == knownTerm {
		b.no, b.when = b.yes, a.when
	}
	if a.kind == loadedTerm || a.kind == lostTerm || b.kind == loadedTerm || b.kind == lostTerm {
		return term{kind: lostTerm}
	}
	both, neither, onlyA, onlyB := f(a.yes, b.yes), f(a.no, b.no), f(a.yes, b.no), f(a.no, b.yes)
	switch {
	case a.when == b.when && both == neither:
		return known(both)
	case a.when == b.when:
		return term{kind: chosenTerm, yes: both, no: neither, when: a.when}
	case onlyA != neither || onlyB != neither:
		return term{kind: lostTerm}
	case both == neither:
		return known(both)
	}
	return t.chosen(slices.Concat(t.conditions[a.when], t.conditions[b.when]), both, neither)
}

// combineBits is combine for two bits, of which one may decide the result whatever the other is.
func (t *terms) combineBits(a, b term, f func(a, b uint32) uint32) term {
	switch {
	case a.kind == knownTerm && f(a.yes, 0)&1 == f(a.yes, 1)&1:
		return known(f(a.yes, 0) & 1)
	case b.kind == knownTerm && f(0, b.yes)&1 == f(1, b.yes)&1:
		return known(f(0, b.yes) & 1)
	}
	return t.combine(a, b, func(a, b uint32) uint32 { return f(a, b) & 1 })
}

// equals returns the bit that says whether two words are equal.
func (t *terms) equals(a, b term) term {
	if a.kind == knownTerm {
		a, b = b, a
	}
	if a.kind == loadedTerm && a.load >= 0 && b.kind == knownTerm {
		return t.chosen([]gpu.Want{{Load: a.load, Word: a.word, Value: b.yes}}, 1, 0)
	}
	return t.combine(a, b, func(a, b uint32) uint32 { return uint32(bit(a == b)) })
}

// pick returns yes where a bit is set, and else no.
func (t *terms) pick(by, yes, no term) term {
	switch {
	case by.kind == knownTerm || yes == no:
		return choose(by.yes != 0, yes, no)
	case yes.kind == knownTerm:
		return t.combine(by, no, func(by, no uint32) uint32 { return choose(by != 0, yes.yes, no) })
	case no.kind == knownTerm:
		return t.combine(by, yes, func(by, yes uint32) uint32 { return choose(by != 0, yes, no.yes) })
	}
	return term{kind: lostTerm}
}
