package report

import (
	"encoding/xml"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/job/runner"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	File    string      `xml:"file,attr"`
	Line    int         `xml:"line,attr,omitempty"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
	Out     string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// JUnit renders a check as JUnit XML, with a suite for each file. It holds no times, so one input gives the same
// bytes. The encoder replaces each character that XML forbids with U+FFFD.
func JUnit(results []*runner.Result) ([]byte, error) {
	out := junitSuites{Name: "collsim", junitCounts: newJUnitCounts(results)}
	for _, file := range byFile(results) {
		suite := junitSuite{Name: file[0].Scenario.File, junitCounts: newJUnitCounts(file)}
		for _, r := range file {
			suite.Cases = append(suite.Cases, newJUnitCase(r))
		}
		out.Suites = append(out.Suites, suite)
	}
	data, err := xml.MarshalIndent(out, "", "  ")
	return []byte(xml.Header + string(data) + "\n"), err
}

func newJUnitCounts(results []*runner.Result) junitCounts {
	t := runner.Count(results)
	return junitCounts{Tests: len(results), Failures: t.Differ, Errors: t.Inconclusive}
}

func newJUnitCase(r *runner.Result) junitCase {
	s := r.Scenario
	c := junitCase{Name: caseName(r), Class: s.File, File: s.File, Line: s.Pos.Line}
	fault := &junitFault{Message: mismatch(r), Type: r.Verdict.String(), Text: account(r)}
	switch {
	case r.OK():
		c.Out = fault.Text
	case r.Undecided(): // not "skipped", which dashboards show as green
		c.Error, fault.Type = fault, verify.Inconclusive.String()
	case s.Expect.Allows(r.Verdict):
		c.Failure, fault.Type = fault, "latency"
	default:
		c.Failure = fault
	}
	return c
}
