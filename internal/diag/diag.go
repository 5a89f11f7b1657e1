// Package diag describes bad input: where it is, what is wrong and how to mend it.
package diag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Pos is a place in a user's file. Line counts from 1; 0 means the whole file.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Error is one fault in the input. Join several with errors.Join.
type Error struct {
	Pos Pos
	// Key is the dotted scenario key at fault. Code that knows no files sets it, and the loader turns it into Pos.
	Key   string
	Cause string
	Hint  string
}

// Errorf reports a fault at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Cause: fmt.Sprintf(format, args...)}
}

// Keyf reports a fault in the value of a scenario key.
func Keyf(key, format string, args ...any) *Error {
	return &Error{Key: key, Cause: fmt.Sprintf(format, args...)}
}

// WithHint adds the way out.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	text := e.Cause
	switch {
	case e.Pos.File != "":
		text = e.Pos.String() + ": " + text
	case e.Key != "":
		text = e.Key + ": " + text
	}
	if e.Hint != "" {
		text += "\n  hint: " + e.Hint
	}
	return text
}

// Unknown reports a name that is none of the valid ones, and suggests the nearest.
func Unknown(pos Pos, what, name string, valid []string) *Error {
	const mostListed = 14
	e := Errorf(pos, "unknown %s %.200q", what, name)
	switch {
	case len(valid) == 0:
		return e.WithHint("no %s is defined here", what)
	case len(valid) == 1 || len(valid) > mostListed:
		return e.WithHint("did you mean %q?", Nearest(name, valid))
	}
	return e.WithHint("did you mean %q? The choices are %s", Nearest(name, valid), strings.Join(valid, ", "))
}

// Nearest returns the valid name that was most likely meant: one that starts with the given one, else one that
// contains it, else any; of those, the first that is fewest edits away.
func Nearest(name string, valid []string) string {
	const (
		longest  = 64 // keeps the quadratic distance cheap on a huge name
		shortest = 3  // fewer letters are part of too many names to tell
	)
	name = strings.ToLower(name[:min(len(name), longest)])
	best, least := "", []int(nil)
	for _, v := range valid {
		lower := strings.ToLower(v[:min(len(v), longest)])
		edits, tier := levenshtein.ComputeDistance(name, lower), 2
		switch at := strings.Index(lower, name); {
		case edits <= 1 || len(name) >= shortest && at == 0: // one slip is as good a sign as a prefix
			tier = 0
		case len(name) >= shortest && at > 0:
			tier = 1
		}
		if rank := []int{tier, edits}; least == nil || slices.Compare(rank, least) < 0 {
			best, least = v, rank
		}
	}
	return best
}

// Counted spells a number of things for a message: "1 wave", "2 waves".
func Counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
