package runner

import (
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
