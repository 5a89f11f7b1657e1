package report

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/check/race"
	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/job/runner"
)

// How many races a text report has room for.
const (
	racesInFull      = 3
	racesBesideStory = 1
	racesInBrief     = 3 // of a line each, in a check
)

const notLookedFor = "races were not looked for, as explore.races is off"

// withRaces adds a count of races to a verdict that would otherwise hide them.
func withRaces(word string, v verify.Verdict, races []race.Race) string {
	if len(races) == 0 || v.Failed() {
		return word
	}
	return word + " with " + count(len(races), "race")
}

func verdictText(r *runner.Result) string { return withRaces(r.Verdict.String(), r.Verdict, r.Races) }

// resultStyle keeps green for a pass with no race.
func resultStyle(v verify.Verdict, races []race.Race) style {
	if v == verify.Pass && len(races) > 0 {
		return yellow
	}
	return verdictStyle(v)
}

// unlooked is the caveat of a pass that says nothing of races.
func unlooked(r *runner.Result) string {
	if r.Verdict == verify.Pass && r.Scenario.Explore.Races == race.Off {
		return notLookedFor
	}
	return ""
}

// raceLead says what races mean for a verdict.
func raceLead(v verify.Verdict) string {
	const what = "accesses that the instructions do not order"
	switch {
	case v == verify.Race:
		return what + ". With explore.races: fail, that is a failure."
	case v.Failed():
		return what + "."
	}
	return what + ". Nothing went wrong here; --strict would fail it."
}

// races tells the first few in full, and counts the rest. Beside a story there is room for one.
func (pg *page) races(r *runner.Result) {
	if len(r.Races) == 0 {
		return
	}
	shown := min(racesInFull, len(r.Races))
	if r.Failure != nil {
		shown = racesBesideStory
	}
	pg.line("")
	for _, text := range wrap(count(len(r.Races), "race")+": "+raceLead(r.Verdict), pageWidth) {
		pg.line(pg.paint(bold, text))
	}
	for i := range r.Races[:shown] {
		if r.Failure == nil {
			pg.line("")
		}
		pg.race(&r.Races[i])
	}
	if rest := r.Races[shown:]; len(rest) > 0 {
		pg.line(pg.paint(faint, fmt.Sprintf("And %d more (%s). --html and --format json have them all.", len(rest), kindCounts(rest))))
	}
}

func (pg *page) race(x *race.Race) {
	pg.line(pg.paint(yellow, x.Kind.String()) + " on " + plain(x.Buffer))
	width := max(len(x.First.Actor), len(x.Second.Actor))
	var calls callNotes
	for _, a := range []race.Access{x.First, x.Second} {
		pg.step(fmt.Sprintf("  %-*s  ", width, plain(a.Actor)), "", runner.RaceStep(&a), &calls)
	}
	pg.callNotes("  ", calls)
	pg.field("  missing", x.Missing)
	pg.field("  usual fix", x.Fix)
	if x.FailsWith != "" {
		pg.field("  fails", "with "+x.FailsWith)
	}
}

// kindCounts is such as "2 no-release, 1 no-wait", or just the kind if they share one.
func kindCounts(races []race.Race) string {
	names := race.Kind(0).Names()
	counts := make([]int, len(names))
	for i := range races {
		counts[races[i].Kind]++
	}
	var terms []string
	for kind, n := range counts {
		if n == len(races) {
			return names[kind]
		} else if n > 0 {
			terms = append(terms, fmt.Sprint(n, " ", names[kind]))
		}
	}
	return strings.Join(terms, ", ")
}

// raceLines gives the first few a line each.
func raceLines(races []race.Race) []string {
	var lines []string
	for i := range races {
		if i == racesInBrief {
			return append(lines, fmt.Sprintf("and %d more (%s)", len(races)-i, kindCounts(races[i:])))
		}
		lines = append(lines, runner.RaceSummary(races[i:i+1]))
	}
	return lines
}

// expectedFailure says that a case is a known bug, whose races are no news.
func expectedFailure(r *runner.Result) bool {
	return r.Verdict.Failed() && r.Scenario.Expect.Allows(r.Verdict)
}

// racesView is the races of a page: the first few, and the rest folded away.
type racesView struct {
	Heading, Lead string
	Shown, Folded []race.Race
}

func newRacesView(v verify.Verdict, races []race.Race) *racesView {
	if len(races) == 0 {
		return nil
	}
	shown := min(racesInFull, len(races))
	return &racesView{count(len(races), "race"), "These are " + raceLead(v), races[:shown], races[shown:]}
}
