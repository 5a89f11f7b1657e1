package report

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/check/trace"
)

// calledFrom stands before each caller.
const calledFrom = "< "

// callNotes holds the chains of calls that did not fit beside their steps. Steps share a note, and a note takes one line.
type callNotes [][]trace.Caller

// cite returns a chain if it fits in some room, and otherwise the name of its note.
func (n *callNotes) cite(chain []trace.Caller, room int) string {
	if text := calledFrom + strings.Join(frames(chain, placeOnly), " "+calledFrom); len(text) <= room {
		return text
	}
	i := slices.IndexFunc(*n, func(other []trace.Caller) bool { return slices.Equal(other, chain) })
	if i < 0 {
		i, *n = len(*n), append(*n, chain)
	}
	return calledFrom + noteName(i)
}

func noteName(i int) string { return fmt.Sprintf("(%c)", 'a'+i) }

func (pg *page) callNotes(indent string, notes callNotes) {
	for i := range notes {
		lead := indent + noteName(i) + " called from "
		pg.line(pg.paint(faint, lead+notes.text(i, pageWidth-len(lead))))
	}
}

// text gives up folders, then functions, then the middle of a chain, until it fits.
func (n callNotes) text(i, room int) string {
	chain, rest := n[i], []string(nil)
	if earlier, shared := n.longestShared(i); shared > 1 {
		chain, rest = chain[:len(chain)-shared+1], []string{"on as in " + noteName(earlier)}
	}
	var parts []string
	joined := func() string { return strings.Join(slices.Concat(parts, rest), " "+calledFrom) }
	for _, d := range []frameDetail{withFunction, withoutFolder, fileOnly} {
		if parts = frames(chain, d); len(joined()) <= room {
			return joined()
		}
	}
	for all, left := parts, 2; len(joined()) > room && left <= len(all)-2; left++ {
		inner := (len(all) - left + 1) / 2
		parts = slices.Concat(all[:inner], []string{fmt.Sprintf("%d more", left)}, all[inner+left:])
	}
	return joined()
}

// longestShared finds the earlier note that ends in the most of the same calls.
func (n callNotes) longestShared(i int) (earlier, most int) {
	for j, other := range n[:i] {
		shared := 0
		for shared < min(len(other), len(n[i])) && other[len(other)-1-shared] == n[i][len(n[i])-1-shared] {
			shared++
		}
		if shared > most {
			earlier, most = j, shared
		}
	}
	return earlier, most
}

// A frameDetail is how much of a call is told.
type frameDetail uint8

const (
	withFunction frameDetail = iota
	withoutFolder
	placeOnly
	fileOnly
)

func frames(chain []trace.Caller, d frameDetail) []string {
	all := make([]string, len(chain))
	for i, c := range chain {
		text, name := c.Source, bareName(c.Function)
		if text != "" && (d == withoutFolder || d == fileOnly) {
			text = path.Base(text)
		}
		if text == "" {
			text = name
		} else if name != "" && d < placeOnly {
			text += " in " + name
		}
		all[i] = plain(text)
	}
	return all
}

// bareName leaves out the arguments of a function and of its templates.
func bareName(function string) string {
	function, _, operator := strings.Cut(strings.ReplaceAll(function, "(anonymous namespace)::", ""), "::operator")
	var name strings.Builder
	depth := 0
	for _, r := range function {
		switch {
		case r == '<' || r == '(':
			depth++
		case r == '>' || r == ')':
			depth = max(depth-1, 0)
		case depth == 0:
			name.WriteRune(r)
		}
	}
	if operator {
		name.WriteString("::operator")
	}
	return strings.TrimPrefix(name.String(), "void ")
}
