package lang

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"

	"github.com/collsim/collsim/internal/diag"
)

// faults collects errors. Code is compiled once for each call and architecture, so repeats are dropped.
type faults struct {
	list []error
	seen map[string]bool
}

func (f *faults) add(e *diag.Error) { f.addError(e) }

func (f *faults) addError(e error) {
	const most = 20
	if f.seen == nil {
		f.seen = map[string]bool{}
	}
	if text := e.Error(); !f.seen[text] && len(f.list) < most {
		f.seen[text] = true
		f.list = append(f.list, e)
	}
}

func (f *faults) err() error { return errors.Join(f.list...) }

// source is a parsed Text. What is wrapped around it to make it Go adds no line before it.
type source struct {
	origin Text
	text   string
	files  *token.FileSet
}

func (s *source) line(n int) diag.Pos {
	pos := s.origin.Pos
	if pos.Line > 0 {
		pos.Line += min(n-1, strings.Count(strings.TrimRight(s.origin.Value, "\n"), "\n"))
	}
	return pos
}

func (s *source) pos(n ast.Node) diag.Pos { return s.line(s.files.PositionFor(n.Pos(), false).Line) }

// quote returns a node's text on one line.
func (s *source) quote(n ast.Node) string {
	file := s.files.File(n.Pos())
	return strings.Join(strings.Fields(s.text[file.Offset(n.Pos()):file.Offset(n.End())]), " ")
}

// syntax reports the parser's first error; the rest tend to follow from it.
func (s *source) syntax(err error) *diag.Error {
	var list scanner.ErrorList
	if !errors.As(err, &list) || len(list) == 0 {
		return diag.Errorf(s.origin.Pos, "syntax error: %v", err)
	}
	e := diag.Errorf(s.line(list[0].Pos.Line), "syntax error: %s", list[0].Msg)
	if strings.Contains(list[0].Msg, "'#'") {
		return e.WithHint("a comment in code starts with //")
	}
	return e.WithHint("code and expressions have Go's syntax")
}

func parseFile(t Text, before, after string, f *faults) (*source, []ast.Decl) {
	s := &source{t, "package p;" + before + t.Value + "\n" + after, token.NewFileSet()}
	file, err := parser.ParseFile(s.files, "", s.text, parser.SkipObjectResolution)
	if err != nil {
		f.add(s.syntax(err))
		return s, nil
	}
	return s, file.Decls
}

// A function is a declaration, or the body of a kernel.
type function struct {
	*ast.FuncDecl
	src     *source
	params  []string
	results int
}

func parseCode(t Text, f *faults) *function {
	s, decls := parseFile(t, "func _(){", "}", f)
	if len(decls) > 1 {
		f.add(diag.Errorf(s.pos(decls[1]), "a } closes the kernel's code early").WithHint("declare functions under `functions`"))
	}
	if len(decls) != 1 {
		return nil
	}
	return &function{FuncDecl: decls[0].(*ast.FuncDecl), src: s}
}

// parseFunctions also reports whether the text had Go's syntax.
func parseFunctions(t Text, f *faults) (map[string]*function, bool) {
	before := len(f.list)
	s, decls := parseFile(t, "", "", f)
	parsed := len(f.list) == before
	functions := map[string]*function{}
	for _, decl := range decls {
		d, ok := decl.(*ast.FuncDecl)
		if !ok || d.Body == nil || d.Recv != nil || d.Type.TypeParams != nil {
			f.add(diag.Errorf(s.pos(decl), "`functions` holds only plain func declarations").WithHint("constants go under `params`"))
			continue
		}
		name := d.Name.Name
		if _, builtin := builtins()[name]; builtin {
			f.add(diag.Errorf(s.pos(d), "function %q is built in", name).WithHint("choose another name"))
			continue
		}
		if first := functions[name]; first != nil {
			f.add(diag.Errorf(s.pos(d), "function %q is declared twice", name).WithHint("the first is at %s", s.pos(first)))
			continue
		}
		fn := &function{FuncDecl: d, src: s, results: d.Type.Results.NumFields()}
		seen := map[string]bool{}
		for _, field := range d.Type.Params.List {
			if kind := s.quote(field.Type); len(field.Names) == 0 || kind != "int" && kind != "bool" {
				f.add(diag.Errorf(s.pos(field), "a parameter of %s is not declared int", name).WithHint("write func %s(a, b int)", name))
			}
			for _, id := range field.Names {
				if seen[id.Name] && id.Name != "_" {
					f.add(diag.Errorf(s.pos(id), "%s has two parameters named %q", name, id.Name))
				}
				seen[id.Name] = true
				fn.params = append(fn.params, id.Name)
			}
		}
		functions[name] = fn
	}
	return functions, parsed
}

func parseExpr(t Text, f *faults) (*source, ast.Expr) {
	s := &source{t, t.Value, token.NewFileSet()}
	e, err := parser.ParseExprFrom(s.files, "", s.text, parser.SkipObjectResolution)
	if err != nil {
		f.add(s.syntax(err))
		return s, nil
	}
	return s, e
}

// assigned lists the names that a function assigns to. Those are its registers.
func (fn *function) assigned() []string {
	var names []string
	note := func(targets ...ast.Expr) {
		for _, e := range targets {
			if id, ok := e.(*ast.Ident); ok && id.Name != "_" {
				names = append(names, id.Name)
			}
		}
	}
	ast.Inspect(fn.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.AssignStmt:
			note(n.Lhs...)
		case *ast.IncDecStmt:
			note(n.X)
		case *ast.RangeStmt:
			note(n.Key)
		}
		return true
	})
	return names
}
