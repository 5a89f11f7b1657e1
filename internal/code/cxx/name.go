// Package cxx spells mangled names as C++ does, and finds the kernel that a user's spelling means.
package cxx

import (
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// longest bounds a spelling, since a short mangled name can stand for a huge one.
const longest = 14 // as a power of two

// Name returns a function's name with its namespaces and template arguments. One that is not mangled stays as it is.
func Name(symbol string) string { return spell(symbol, demangle.NoParams) }

// Signature is Name with the list of parameters.
func Signature(symbol string) string {
	name, full := Name(symbol), spell(symbol)
	if at := strings.Index(full, name+"("); at >= 0 {
		return full[at:] // without the return type
	}
	return full
}

// Parameters returns the type of each parameter, or nil if the name does not tell.
func Parameters(symbol string) []string {
	list, ok := strings.CutPrefix(Signature(symbol), Name(symbol)+"(")
	if !ok {
		return nil
	}
	var types []string
	depth, from := 0, 0
	for i, c := range list {
		switch {
		case depth == 0 && (c == ',' || c == ')'):
			if i > from {
				types = append(types, strings.TrimSpace(list[from:i]))
			}
			if from = i + 1; c == ')' {
				return types
			}
		case strings.ContainsRune("<([{", c):
			depth++
		case strings.ContainsRune(">)]}", c):
			depth--
		}
	}
	return nil
}

func spell(symbol string, options ...demangle.Option) string {
	if !strings.HasPrefix(symbol, "_Z") {
		return symbol
	}
	mangled, _, _ := strings.Cut(symbol, ".") // such as the .intern.HASH of a static kernel
	text, err := demangle.ToString(mangled, append(options, demangle.MaxLength(longest))...)
	if err != nil {
		return symbol
	}
	return text
}

// Distinct spells each symbol in the shortest way that tells it from the others.
func Distinct(symbols []string) []string {
	names := make([]string, len(symbols))
	uses := map[string]int{}
	for i, s := range symbols {
		names[i] = Name(s)
		uses[names[i]]++
	}
	for _, longer := range []func(string) string{Signature, func(s string) string { return s }} {
		next := map[string]int{}
		for i, s := range symbols {
			if uses[names[i]] > 1 {
				names[i] = longer(s)
			}
			next[names[i]]++
		}
		uses = next
	}
	return names
}

// IsShared reports whether a name means one function in all files of a program: it is C++'s, and neither static nor in
// an anonymous namespace.
func IsShared(symbol string) bool {
	return strings.HasPrefix(symbol, "_Z") && !strings.Contains(symbol, "_GLOBAL__N_") && !static.MatchString(symbol)
}

// static finds the L that precedes the name of a function with internal linkage, and the $_0 of a local lambda.
var static = regexp.MustCompile(`^_Z(N\w*?)?L\d|\$_\d`)
