package runner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/collsim/collsim/internal/check/race"
)

// addRaces keeps one race for each kind and pair of source lines, over all that was searched.
func (r *Result) addRaces(found []race.Race) {
	for _, next := range found {
		if !slices.ContainsFunc(r.Races, func(known race.Race) bool { return alike(&known, &next) }) {
			r.Races = append(r.Races, next)
		}
	}
}

func alike(a, b *race.Race) bool {
	return a.Kind == b.Kind && (a.First.Source == b.First.Source && a.Second.Source == b.Second.Source ||
		a.First.Source == b.Second.Source && a.Second.Source == b.First.Source)
}

// RaceSummary names the first of some races in a line, and counts the rest. It is empty if there are none.
func RaceSummary(races []race.Race) string {
	if len(races) == 0 {
		return ""
	}
	x := &races[0]
	text := fmt.Sprintf("%s race on %s", x.Kind, x.Buffer)
	if a, b := cmp.Or(x.First.Source, x.First.Actor), cmp.Or(x.Second.Source, x.Second.Actor); a == b {
		text += " at [" + a + "]"
	} else {
		text += " between [" + a + "] and [" + b + "]"
	}
	if len(races) > 1 {
		text += fmt.Sprintf(", and %d more", len(races)-1)
	}
	return text
}
