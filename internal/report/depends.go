package report

import (
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/job/runner"
)

type assumptionJSON struct {
	Key        string `json:"key"`
	Value      string `json:"value"`
	Verdict    string `json:"verdict"`
	Text       string `json:"text"`
	Hypothesis bool   `json:"hypothesis"`
}

// newDependsJSON returns no keys, as against an empty list, if the assumptions were not tried.
func newDependsJSON(r *runner.Result) (keys []string, details []assumptionJSON) {
	if r.Probed {
		keys = []string{}
	}
	for _, d := range r.DependsOn {
		if !slices.Contains(keys, d.Key) {
			keys = append(keys, d.Key)
		}
		details = append(details, assumptionJSON{d.Key, d.Value, d.Verdict.String(), d.Text, d.Hypothesis})
	}
	return keys, details
}

// grounds says what a verdict rests on.
func (pg *page) grounds(r *runner.Result) {
	if r.Sequential != runner.NotTried {
		pg.field("ordering", r.Sequential.Text())
	}
	if !r.Probed {
		pg.field("hypothesis", r.Hypotheses...)
	}
	var sentences []string
	for _, d := range r.DependsOn {
		text := d.Text
		if d.Hypothesis && !strings.Contains(text, "hypothesis") {
			text += " (a hypothesis)"
		}
		sentences = append(sentences, text)
	}
	if r.Probed && len(sentences) == 0 {
		sentences = []string{"no assumption that was tried: changing any one of them left the verdict as it is"}
	}
	pg.field("depends on", sentences...)
}
