package report

import (
	"fmt"
	"io"

	"github.com/collsim/collsim/internal/check/story"
	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/job/runner"
)

// savedJSON is what became of a saved failure whose steps did not simply lead to it.
type savedJSON struct {
	Verdict string       `json:"verdict"`
	Guided  bool         `json:"guided"`
	Gone    bool         `json:"gone"`
	Text    string       `json:"text"`
	Failure *story.Story `json:"failure,omitempty"`
}

const storedHeading = "The story as it was saved"

// Replay prints the result of a saved schedule.
func (p Printer) Replay(r *runner.Replayed) error {
	out := newResultJSON(r.Result)
	out.Replayed = true
	if fitted(r) && len(r.Races) == 0 {
		out.Races = nil // no search ran
	}
	if text := fate(r); text != "" {
		out.Saved = &savedJSON{r.Saved.Verdict.String(), r.Guided, r.Gone(), text, r.Saved.Story}
	}
	return p.print(out, func(pg *page) {
		pg.result(r.Result, replayBasis(r), fate(r))
		if stored := storedFailure(r); stored != nil {
			pg.line("")
			pg.line(pg.paint(faint, storedHeading+":"))
			pg.story(stored)
		}
	})
}

// ReplayHTML writes the result of a saved schedule as one page that works offline.
func ReplayHTML(w io.Writer, r *runner.Replayed) error {
	v := newRunView(r.Result)
	v.Coverage = replayBasis(r)
	var first facts
	first.add("replay", fate(r))
	v.Facts = append(first, v.Facts...)
	if stored := storedFailure(r); stored != nil {
		v.FailureHeading, v.Failure = storedHeading, newFailureView(stored)
	}
	return writeHTML(w, "run.html", v)
}

func fitted(r *runner.Replayed) bool { return !r.Guided && r.Verdict.Failed() }

func replayBasis(r *runner.Replayed) string {
	if fitted(r) && r.Verdict != verify.Race {
		return "replayed from a saved schedule"
	}
	return coverage(r.Result)
}

// storedFailure returns the saved story, where there is none of today to tell.
func storedFailure(r *runner.Replayed) *verify.Failure {
	if r.Failure != nil || fitted(r) || r.Saved.Story == nil {
		return nil
	}
	return &verify.Failure{Story: *r.Saved.Story}
}

// fate says what became of the saved failure. It is empty if the steps still lead there.
func fate(r *runner.Replayed) string {
	guided, unseen := "The saved steps no longer fit, so they were followed as a guide and the search was made again. ", "The saved steps were not seen to fail"
	if r.Saved.Verdict == verify.Race {
		guided, unseen = "A race has no saved steps, so the search was made again. ", "No race was seen"
	}
	var text string
	switch was := r.Saved.Verdict; {
	case fitted(r):
		return ""
	case r.Verdict == was:
		return guided + "It still fails."
	case r.Verdict.Failed():
		return guided + fmt.Sprintf("It still fails, but with %s where the saved verdict is %s.", r.Verdict, was)
	case r.Gone() && r.Exhaustive:
		text = guided + fmt.Sprintf("The saved failure (%s) is gone.", was)
	case r.Gone():
		text = guided + fmt.Sprintf("The saved failure (%s) is gone, as far as a sampled search can tell.", was)
	default:
		text = unseen + fmt.Sprintf(", and the search was cut short, so the saved failure (%s) may still be there.", was)
	}
	if r.Saved.Story == nil {
		text += " The file holds no story to show: version 1 stores none."
	}
	return text
}
