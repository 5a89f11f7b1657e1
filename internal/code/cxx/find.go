package cxx

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/diag"
)

// Find returns the one of a file's kernels that an entry means. An empty entry means the only one.
func Find(entry string, symbols []string, file string, at diag.Pos) (string, error) {
	symbols = slices.Compact(slices.Sorted(slices.Values(symbols)))
	if slices.Contains(symbols, entry) {
		return entry, nil
	}
	found := symbols
	if entry != "" {
		found = matches(entry, symbols)
	}
	switch len(found) {
	case 0:
		return "", unknown(entry, symbols, at)
	case 1:
		return found[0], nil
	}
	return "", diag.Errorf(at, "%s has %d kernels that could be meant", file, len(found)).WithHint("set entry to one of %s", choices(Distinct(found)))
}

// Has reports whether an entry could mean any of some symbols.
func Has(entry string, symbols []string) bool {
	return slices.Contains(symbols, entry) || len(matches(entry, symbols)) > 0
}

func unknown(entry string, symbols []string, at diag.Pos) error {
	base, _, _ := strings.Cut(strings.ReplaceAll(entry, "(", "<"), "<")
	if kin := matches(base, symbols); len(kin) > 0 {
		names := Distinct(kin)
		if strings.HasSuffix(entry, ")") {
			for i, s := range kin {
				names[i] = Signature(s)
			}
		}
		return diag.Errorf(at, "unknown entry %.200q", entry).WithHint("set entry to one of %s", choices(names))
	}
	return diag.Unknown(at, "entry", entry, Distinct(symbols))
}

func choices(names []string) string {
	const most = 20
	slices.Sort(names)
	if len(names) > most {
		names = append(names[:most], fmt.Sprintf("and %d more, which `collsim list FILE` shows", len(names)-most))
	}
	if slices.ContainsFunc(names, func(n string) bool { return strings.Contains(n, ",") }) {
		return "these:\n    " + strings.Join(names, "\n    ")
	}
	return strings.Join(names, ", ")
}

// matches returns the symbols that fit an entry. Namespaces alone never settle which of two is meant, unless the
// entry starts with "::" or names them all.
func matches(entry string, symbols []string) []string {
	want := tokens(strings.TrimPrefix(strings.TrimSpace(entry), "void "))
	rooted := len(want) > 0 && want[0] == "::"
	if rooted {
		want = want[1:]
	}
	if len(want) == 0 {
		return nil
	}
	var exact, loose []string
	for _, s := range symbols {
		// Spelling is slow, and a library has many thousands of kernels.
		if first := want[0]; isWord(first) && first != "std" && strings.HasPrefix(entry, first) && !strings.Contains(s, first) {
			continue
		}
		if Name(s) == s && strings.HasPrefix(s, "_Z") { // it cannot be demangled
			if strings.Contains(s, strconv.Itoa(len(entry))+entry) {
				loose = append(loose, s)
			}
			continue
		}
		have := tokens(Signature(s))
		switch {
		case slices.Equal(want, have) || slices.Equal(want, tokens(Name(s))) || entry == Signature(s):
			exact = append(exact, s)
		case fits(want, have) && (!rooted || want[0] == have[0]):
			loose = append(loose, s)
		}
	}
	if verbatim := slices.DeleteFunc(slices.Clone(exact), func(s string) bool { return entry != Signature(s) && entry != Name(s) }); len(verbatim) > 0 {
		return verbatim
	}
	if len(exact) > 0 {
		return exact
	}
	return loose
}

// fits reports whether want is have, less some namespaces, the last template arguments or the parameters.
func fits(want, have []string) bool {
	for i := 0; i < len(want); i++ {
		if i == 0 || want[i-1] != "::" {
			have = skipScopes(want[i:], have)
		}
		switch {
		case len(have) == 0:
			return want[i] == "(" // the name of an extern "C" kernel does not tell its parameters
		case want[i] == ">" && have[0] == ",": // defaults
			have = have[closing(have):]
		case want[i] != "<" && have[0] == "<":
			have = have[min(closing(have[1:])+2, len(have)):]
		}
		if len(have) == 0 || want[i] != have[0] {
			return false
		}
		have = have[1:]
	}
	return len(have) == 0 || have[0] == "<" || have[0] == "("
}

// skipScopes drops the scopes that have starts with and want leaves out.
func skipScopes(want, have []string) []string {
	for keep := scopes(want); scopes(have) > keep; {
		have = have[afterScope(have):]
	}
	return have
}

func scopes(t []string) (n int) {
	for ; afterScope(t) > 0; n++ {
		t = t[afterScope(t):]
	}
	return n
}

// afterScope returns the length of a leading "a::" or "a<b>::", or 0.
func afterScope(t []string) int {
	n := 1
	if len(t) == 0 || !isWord(t[0]) {
		return 0
	}
	if len(t) > 1 && t[1] == "<" {
		n = closing(t[2:]) + 3
	}
	if n < len(t) && t[n] == "::" {
		return n + 1
	}
	return 0
}

// closing returns the index of the ">" that ends the list which t is in, or len(t).
func closing(t []string) int {
	depth := 0
	for i, token := range t {
		switch token {
		case "<":
			depth++
		case ">":
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return len(t)
}
