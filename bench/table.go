package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// A row is one measurement. One with no target cannot miss.
type row struct {
	work, ours, peer, ratio, target string
	met                             bool
}

// A table prints as Markdown, ready for docs/benchmarks.md.
type table struct {
	rows   [][]string
	errors []string
	failed bool
}

func (t *table) add(r row) {
	result := ""
	switch {
	case r.target == "":
	case r.met:
		result = "met"
	default:
		result, t.failed = "MISSED", true
	}
	t.rows = append(t.rows, []string{r.work, r.ours, r.peer, r.ratio, cmp.Or(r.target, "none"), result})
}

// fail records work that gave no figure that can be trusted.
func (t *table) fail(work string, err error) {
	t.errors, t.failed = append(t.errors, fmt.Sprintf("FAILED %s: %v\n", work, err)), true
}

func (t *table) String() string {
	head := []string{"Work", "collsim", "Peer", "Ratio", "Target", "Result"}
	rows := slices.Concat([][]string{head, make([]string, len(head))}, t.rows)
	lines := make([]string, len(rows))
	for c := range head {
		if !slices.ContainsFunc(t.rows, func(r []string) bool { return r[c] != "" }) {
			continue
		}
		width := 0
		for _, r := range rows {
			width = max(width, utf8.RuneCountInString(r[c]))
		}
		rows[1][c] = strings.Repeat("-", width)
		for i, r := range rows {
			lines[i] += fmt.Sprintf("| %-*s ", width, r[c])
		}
	}
	text := strings.Join(t.errors, "")
	if len(t.rows) > 0 {
		text = strings.Join(lines, "|\n") + "|\n" + text
	}
	return text
}
