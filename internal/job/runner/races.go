package runner

import (
	"cmp"
	"fmt"

	"github.com/collsim/collsim/internal/check/race"
	"github.com/collsim/collsim/internal/check/story"
)

// RaceStep tells one side of a race as a step of a story.
func RaceStep(a *race.Access) story.Step {
	return story.Step{Actor: a.Actor, Text: a.Text, Source: a.Source, Instruction: a.Instruction, Callers: a.Callers}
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
