package runner

import (
	"testing"

	"github.com/collsim/collsim/internal/check/race"
)

func TestRacesMergeByKindAndLines(t *testing.T) {
	between := func(kind race.Kind, actor, a, b string) race.Race {
		return race.Race{Kind: kind, First: race.Access{Actor: actor, Source: a}, Second: race.Access{Source: b}}
	}
	var r Result
	r.addRaces([]race.Race{between(race.NoWait, "gpu0", "copy", "post")})
	r.addRaces([]race.Race{
		between(race.NoWait, "gpu1", "copy", "post"), between(race.NoWait, "gpu1", "post", "copy"),
		between(race.NoRelease, "gpu1", "copy", "post"), between(race.NoWait, "gpu1", "copy", "copy"),
	})
	if len(r.Races) != 3 || r.Races[0].First.Actor != "gpu0" {
		t.Errorf("%+v", r.Races)
	}
}
