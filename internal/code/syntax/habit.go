package syntax

import (
	"cmp"
	"go/ast"
	"go/token"
	"regexp"
	"strings"
)

// A habit is a form from C, HIP or Python that is not kernel text, with the form that is.
type habit struct {
	form *regexp.Regexp
	hint string
}

const cType = `(?:const|volatile|unsigned|signed|auto|char|short|int|long|bool|float|double|size_t|u?int\d+_t|[ui](?:8|16|32|64))`

var habits = []habit{
	{regexp.MustCompile(`^\s*#\s*(?:define|include|if|ifdef|pragma)\b`), "there is no preprocessor: constants go under `params`, and a comment starts with //"},
	{regexp.MustCompile(`#`), "a comment in code starts with //"},
	{regexp.MustCompile(`^\s*do\s*(?:\{|$)|\}\s*while\s*\(.*\)\s*;`), "there is no do-while: write for { ...; if !(cond) { break } }"},
	{regexp.MustCompile(`\bwhile\b\s*[(!\w]`), "there is no while: write for cond { ... }, as in for load(flag) == 0 {}"},
	{regexp.MustCompile(`\bfor\s*\(\s*;\s*;\s*\)`), "write an endless loop as for { ... }"},
	{regexp.MustCompile(`\bfor\s*\([^{]*;|\bfor\s+\w+\s+(?:\w+\s*=|in\b)`), "write for i := 0; i < n; i++ { ... }, with no parentheses and no type"},
	{regexp.MustCompile(`^\s*(?:__device__|__global__|static|inline|void|def|` + cType + `)\s+[\w\s]*\w\(`), "declare a function under `functions`, as func name(a, b int) int { ... }"},
	{regexp.MustCompile(`\b__shared__\b`), "declare memory under `buffers`"},
	{regexp.MustCompile(`(?:^|[;{])\s*` + cType + `[\s*]+[A-Za-z_]`), "a register needs no type or declaration: write x = 0"},
	{regexp.MustCompile(`^\s*else\b`), "else stands on the line of the brace before it: } else { ... }"},
	{regexp.MustCompile(`\b(?:if|else|elif|for)\b[^{]*(?:;|:|\))\s*$|\bif\s*\([^{]*\)\s*\w[^{]*$`), "a body needs braces, and the { stands on the same line: if cond { ... }"},
	{regexp.MustCompile(`\?`), "there is no ?: operator: write if cond { x = a } else { x = b }"},
	{regexp.MustCompile(`~`), "write ^x for ~x"},
	{regexp.MustCompile(`\b(?:\d+|0[xX][[:xdigit:]]+)[uUlL]+\b`), "a number takes no suffix: write 1 for 1u, or u32(x) to keep 32 bits"},
	{regexp.MustCompile(`\(\s*` + cType + `[\w\s*]*\)\s*[\w(]`), "write a cast as a call: u32(x)"},
	{regexp.MustCompile(`(?:\+\+|--)[\w(]|\w(?:\+\+|--)\s*[\]),]|=\s*\w+(?:\+\+|--)`), "i++ is a statement of its own: it gives no value, and there is no ++i"},
	{regexp.MustCompile(`\w\s+(?:and|or)\s+[\w(!]|\bnot\s+\w`), "write &&, || and ! for and, or and not"},
}

var comment = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/`)

// uncommented returns the lines of code without their comments.
func uncommented(code string) []string {
	return strings.Split(comment.ReplaceAllStringFunc(code, func(c string) string {
		return strings.Repeat("\n", strings.Count(c, "\n"))
	}), "\n")
}

// habitHint returns the right form for a line, or nothing if it shows no known habit.
func habitHint(line string) string {
	for _, h := range habits {
		if h.form.MatchString(line) {
			return h.hint
		}
	}
	return ""
}

// HIPHint returns what stands for a name of HIP or C, or nothing if the name is not one.
func HIPHint(name string) string {
	name, _, _ = strings.Cut(name, ".")
	return map[string]string{
		"__syncthreads":          "write syncthreads()",
		"__threadfence":          "write fence(acq_rel, agent)",
		"__threadfence_block":    "write fence(acq_rel, workgroup)",
		"__threadfence_system":   "write fence(acq_rel, system)",
		"atomicAdd":              "write atomic_add(buf[i], value)",
		"atomicCAS":              "write atomic_cas(buf[i], old, new)",
		"atomicExch":             "write atomic_exch(buf[i], value)",
		"__atomic_load_n":        "write load(buf[i], acquire, system)",
		"__hip_atomic_load":      "write load(buf[i], acquire, system)",
		"__atomic_store_n":       "write store(buf[i], value, release, system)",
		"__hip_atomic_store":     "write store(buf[i], value, release, system)",
		"__builtin_amdgcn_fence": "write fence(release, system)",
		"threadIdx":              "code runs once for each wave, whose number is wave",
		"blockIdx":               "the workgroup's number is wg",
		"while":                  "there is no while: write for cond { ... }, as in for load(flag) == 0 {}",
	}[name]
}

// PointerHint is the hint for & and *.
const PointerHint = "there are no pointers: write load(buf[i]) and store(buf[i], value), with no & or *"

// IsPointer reports whether an expression takes or follows an address.
func IsPointer(e ast.Expr) bool {
	_, follows := e.(*ast.StarExpr)
	unary, ok := e.(*ast.UnaryExpr)
	return follows || ok && unary.Op == token.AND
}

// Hint returns the hint for an expression that Go can parse and kernel text does not have.
func (s *Source) Hint(e ast.Expr) string {
	if IsPointer(ast.Unparen(e)) {
		return PointerHint
	}
	return cmp.Or(HIPHint(s.Quote(e)), habitHint(s.Quote(e)))
}
