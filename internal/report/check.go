package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/runner"
	"github.com/collsim/collsim/internal/verify"
)

// baseName is what a check calls the scenario itself.
const baseName = "(base)"

type checkJSON struct {
	Version int        `json:"version"`
	Cases   []caseJSON `json:"cases"`
}

type caseJSON struct {
	File string `json:"file"`
	Name string `json:"name"`
	// Expect is one name or, if the file lists several, a list.
	Expect any  `json:"expect"`
	OK     bool `json:"ok"`
	resultJSON
}

// Check prints a line for each case, under its file, and a tally.
func (p Printer) Check(results []*runner.Result) error {
	out := checkJSON{Version: version}
	for _, r := range results {
		names := r.Scenario.Expect.List()
		var expect any = names
		if len(names) == 1 {
			expect = names[0]
		}
		out.Cases = append(out.Cases, caseJSON{r.Scenario.File, cmp.Or(r.Scenario.Case, baseName), expect, r.OK(), newResultJSON(r)})
	}
	return p.print(out, func(pg *page) {
		for _, r := range results {
			if r.Scenario.Case == "" {
				pg.line(pg.paint(bold, plain(r.Scenario.File)))
			}
			pg.checkedCase(r)
		}
		pg.tally(results)
	})
}

func (pg *page) checkedCase(r *runner.Result) {
	const indent = "          "
	mark, colour := "ok  ", green
	if !r.OK() {
		mark, colour = "FAIL", red
		if r.Verdict == verify.Inconclusive {
			mark, colour = "?   ", yellow
		}
	}
	verdict := r.Verdict.String()
	if r.Verdict == verify.Pass && r.Exhaustive {
		verdict += " (exhaustive)"
	} else if r.Verdict == verify.Pass {
		verdict += " (sampled)"
	}
	pg.line(fmt.Sprintf("  %s  %-17s  %s", pg.paint(colour, mark), verdict, plain(cmp.Or(r.Scenario.Case, baseName))))
	for _, warning := range r.Warnings {
		pg.line(indent + "warning: " + plain(warning))
	}
	if r.OK() {
		return
	}
	pg.line(indent + "expected " + strings.Join(r.Scenario.Expect.List(), " or "))
	why := cmp.Or(limit(r), coverage(r))
	if r.Failure != nil {
		why = r.Failure.Summary
	}
	for _, text := range wrap(why, pageWidth-len(indent)) {
		pg.line(indent + text)
	}
}

func (pg *page) tally(results []*runner.Result) {
	t := runner.Count(results)
	text, colour := fmt.Sprintf("%s: %d as expected", count(len(results), "case"), t.OK), green
	if t.Inconclusive > 0 {
		text, colour = fmt.Sprintf("%s, %d inconclusive", text, t.Inconclusive), yellow
	}
	if t.Differ > 0 {
		text, colour = fmt.Sprintf("%s, %d not as expected", text, t.Differ), red
	}
	pg.line("")
	pg.line(pg.paint(colour, text))
	reduced := 0
	for _, r := range results {
		if r.Reduced {
			reduced++
		}
	}
	if reduced > 0 {
		pg.line(count(reduced, "case") + " searched on a reduced instance")
	}
}
