package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/job/runner"
)

// GitHub writes the workflow commands that put annotations on the lines of a pull request.
type GitHub struct {
	Out io.Writer
	// Workspace is the checkout, from which annotations name their files. It may be empty.
	Workspace string
}

// Check annotates each case that is not as expected.
func (g GitHub) Check(results []*runner.Result) error {
	var errs []error
	for _, r := range results {
		if !r.OK() {
			errs = append(errs, g.annotate(r.Scenario.Pos, title(r.Scenario), strings.TrimSpace(account(r))))
		}
	}
	return errors.Join(errs...)
}

// BadInput annotates one fault in the input.
func (g GitHub) BadInput(err error) error {
	var pos diag.Pos
	if e := (*diag.Error)(nil); errors.As(err, &e) {
		pos = e.Pos
	}
	return g.annotate(pos, "collsim: bad input", err.Error())
}

func (g GitHub) annotate(pos diag.Pos, heading, message string) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	separators := strings.NewReplacer(":", "%3A", ",", "%2C")
	property := func(text string) string { return separators.Replace(data.Replace(text)) }
	where := ""
	if file := g.path(pos.File); file != "" {
		where = fmt.Sprintf("file=%s,line=%d,", property(file), max(pos.Line, 1))
	}
	_, err := fmt.Fprintf(g.Out, "::error %stitle=%s::%s\n", where, property(Defuse(heading, Text)), data.Replace(Defuse(message, Text)))
	return err
}

// path names a file from the top of the checkout. It is empty for a built-in scenario, standard input or a flag.
func (g GitHub) path(file string) string {
	if _, err := os.Stat(file); err != nil {
		return ""
	}
	if abs, err := filepath.Abs(file); err == nil {
		if rel, err := filepath.Rel(g.Workspace, abs); err == nil && filepath.IsLocal(rel) {
			file = rel
		}
	}
	return filepath.ToSlash(filepath.Clean(file))
}

var commandStart = regexp.MustCompile(`((?:^|[\r\n])[\s\v\x{85}\p{Z}]*):(:)`)

// Defuse breaks up what an Actions runner would obey in a report: "::" first on a line, and the older "##[" anywhere.
// JSON keeps its value, since only a string can hold either.
func Defuse(text string, f Format) string {
	if f == JSON {
		return strings.ReplaceAll(text, "##[", `##\u005b`)
	}
	return commandStart.ReplaceAllString(strings.ReplaceAll(text, "##[", "## ["), "${1}: ${2}")
}
