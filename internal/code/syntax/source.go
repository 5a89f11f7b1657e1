// Package syntax parses the Go that a scenario holds, and reports their faults by line, with hints.
package syntax

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"

	"github.com/collsim/collsim/internal/diag"
)

const (
	mostText    = 1 << 20 // bytes in one Text
	mostNesting = 1000
)

// Text is code, an expression or a name, as the scenario spells it. An empty Value means that the key is absent.
type Text struct {
	Value string
	Pos   diag.Pos // of the text's first line
}

// Source is a parsed Text. What is wrapped around it to make it Go adds no line before it.
type Source struct {
	origin Text
	text   string
	files  *token.FileSet
	prefix int // bytes of text before origin
	breaks int // between the lines of origin
}

// newSource returns nil if the text is too long.
func newSource(t Text, before, after string, f *Faults) *Source {
	if len(t.Value) > mostText {
		f.Stop(diag.Errorf(t.Pos, "this code is longer than %d MiB", mostText>>20))
		return nil
	}
	return &Source{t, before + t.Value + after, token.NewFileSet(), len(before), strings.Count(strings.TrimRight(t.Value, "\n"), "\n")}
}

// Line locates a line of the text, counting from 1. One past the end is the last.
func (s *Source) Line(n int) diag.Pos {
	pos := s.origin.Pos
	if pos.Line > 0 {
		pos.Line += min(n-1, s.breaks)
	}
	return pos
}

// Offset returns how many bytes of the text lie before p.
func (s *Source) Offset(p token.Pos) int { return s.files.File(p).Offset(p) - s.prefix }

// Pos locates an expression or a statement.
func (s *Source) Pos(n ast.Node) diag.Pos { return s.Line(s.files.PositionFor(n.Pos(), false).Line) }

// Quote returns the text of an expression or a statement, on one line.
func (s *Source) Quote(n ast.Node) string {
	file := s.files.File(n.Pos())
	const longest = 1000
	text := s.text[file.Offset(n.Pos()):file.Offset(n.End())]
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return strings.Join(strings.Fields(text), " ")
}

// accept reports the faults of a parse, and whether there were none.
func (s *Source) accept(root ast.Node, err error, f *Faults) bool {
	var list scanner.ErrorList
	switch {
	case errors.As(err, &list) && len(list) > 0:
		s.syntax(list[0], f)
	case err != nil:
		f.Add(diag.Errorf(s.origin.Pos, "syntax error: %v", err))
	default:
		deep := tooDeep(root)
		if deep == nil {
			return true
		}
		f.Add(diag.Errorf(s.Pos(deep), "this code is nested more than %d deep", mostNesting).WithHint("split it into steps"))
	}
	return false
}

// syntax reports the parser's first error, since the rest tend to follow from it, and every line with a habit of C.
func (s *Source) syntax(first *scanner.Error, f *Faults) {
	const most = 20
	at, found := min(first.Pos.Line, s.breaks+1), 0
	own := diag.Errorf(s.Line(at), "syntax error: %s", first.Msg)
	var others []*diag.Error
	for i, line := range uncommented(s.origin.Value) {
		switch hint := habitHint(line); {
		case hint == "":
		case i+1 == at:
			own.Hint = hint
		case found < most:
			found++
			others = append(others, diag.Errorf(s.Line(i+1), "syntax error in %.60q", strings.TrimSpace(line)).WithHint("%s", hint))
		}
	}
	own.Hint = cmp.Or(own.Hint, "code and expressions have Go's syntax")
	f.Add(own)
	for _, e := range others {
		f.Add(e)
	}
}

// ParseDecls parses declarations. The source is nil after a fault.
func ParseDecls(t Text, f *Faults) (*Source, []ast.Decl) { return parseFile(t, "", "", f) }

// ParseBody parses statements as the body of a function, which is nil after a fault.
func ParseBody(t Text, f *Faults) (*Source, *ast.FuncDecl) {
	s, decls := parseFile(t, "func _(){", "}", f)
	if len(decls) > 1 {
		f.Add(diag.Errorf(s.Pos(decls[1]), "a } closes the kernel's code early").WithHint("declare functions under `functions`"))
	}
	if len(decls) != 1 {
		return s, nil
	}
	return s, decls[0].(*ast.FuncDecl)
}

func parseFile(t Text, before, after string, f *Faults) (*Source, []ast.Decl) {
	s := newSource(t, "package p;"+before, "\n"+after, f)
	if s == nil {
		return nil, nil
	}
	file, err := parser.ParseFile(s.files, "", s.text, parser.SkipObjectResolution)
	if !s.accept(file, err, f) {
		return nil, nil
	}
	return s, file.Decls
}

// ParseExpr parses an expression, which is nil after a fault.
func ParseExpr(t Text, f *Faults) (*Source, ast.Expr) {
	s := newSource(t, "", "", f)
	if s == nil {
		return nil, nil
	}
	e, err := parser.ParseExprFrom(s.files, "", s.text, parser.SkipObjectResolution)
	if !s.accept(e, err, f) {
		return s, nil
	}
	return s, e
}

// tooDeep returns something that lies more than mostNesting below root, if there is one.
func tooDeep(root ast.Node) (found ast.Node) {
	ast.PreorderStack(root, nil, func(n ast.Node, above []ast.Node) bool {
		if found == nil && len(above) > mostNesting {
			found = n
		}
		return found == nil
	})
	return found
}
