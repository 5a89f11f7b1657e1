package lang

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

// faults collects errors. Code is compiled once for each call and architecture, so repeats are dropped.
type faults struct {
	list []error
	seen map[string]bool
	// stopped says that a limit was passed, and that compiling is to end.
	stopped bool
	added   int
}

func (f *faults) add(e *diag.Error) { f.addError(e) }

func (f *faults) addError(e error) {
	const most, mostRepeats = 100, 2000
	if f.stopped {
		return
	}
	f.added++
	f.stopped = f.added == mostRepeats
	if f.seen == nil {
		f.seen = map[string]bool{}
	}
	if text := e.Error(); !f.seen[text] && len(f.list) < most {
		f.seen[text] = true
		f.list = append(f.list, e)
	}
}

func (f *faults) stop(e *diag.Error) {
	f.add(e)
	f.stopped = true
}

func (f *faults) err() error { return errors.Join(f.list...) }

// source is a parsed Text. What is wrapped around it to make it Go adds no line before it.
type source struct {
	origin Text
	text   string
	files  *token.FileSet
	breaks int // between the lines of origin
}

// newSource returns nil if the text is too long.
func newSource(t Text, text string, f *faults) *source {
	if len(t.Value) > mostText {
		f.stop(diag.Errorf(t.Pos, "this code is longer than %d MiB", mostText>>20))
		return nil
	}
	return &source{t, text, token.NewFileSet(), strings.Count(strings.TrimRight(t.Value, "\n"), "\n")}
}

func (s *source) line(n int) diag.Pos {
	pos := s.origin.Pos
	if pos.Line > 0 {
		pos.Line += min(n-1, s.breaks)
	}
	return pos
}

func (s *source) pos(n ast.Node) diag.Pos { return s.line(s.files.PositionFor(n.Pos(), false).Line) }

// quote returns a node's text on one line.
func (s *source) quote(n ast.Node) string {
	file := s.files.File(n.Pos())
	const longest = 1000
	text := s.text[file.Offset(n.Pos()):file.Offset(n.End())]
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return strings.Join(strings.Fields(text), " ")
}

// accept reports the faults of a parse, and whether there were none.
func (s *source) accept(root ast.Node, err error, f *faults) bool {
	var list scanner.ErrorList
	switch {
	case errors.As(err, &list) && len(list) > 0:
		s.syntax(list[0], f)
	case err != nil:
		f.add(diag.Errorf(s.origin.Pos, "syntax error: %v", err))
	default:
		deep := tooDeep(root)
		if deep == nil {
			return true
		}
		f.add(diag.Errorf(s.pos(deep), "this code is nested more than %d deep", mostNesting).WithHint("split it into steps"))
	}
	return false
}

// syntax reports the parser's first error, since the rest tend to follow from it, and every line with a habit of C.
func (s *source) syntax(first *scanner.Error, f *faults) {
	const most = 20
	at, found := min(first.Pos.Line, s.breaks+1), 0
	own := diag.Errorf(s.line(at), "syntax error: %s", first.Msg)
	var others []*diag.Error
	for i, line := range uncommented(s.origin.Value) {
		switch hint := habitHint(line); {
		case hint == "":
		case i+1 == at:
			own.Hint = hint
		case found < most:
			found++
			others = append(others, diag.Errorf(s.line(i+1), "syntax error in %.60q", strings.TrimSpace(line)).WithHint("%s", hint))
		}
	}
	own.Hint = cmp.Or(own.Hint, "code and expressions have Go's syntax")
	f.add(own)
	for _, e := range others {
		f.add(e)
	}
}

// parseFile returns a nil source after a fault.
func parseFile(t Text, before, after string, f *faults) (*source, []ast.Decl) {
	s := newSource(t, "package p;"+before+t.Value+"\n"+after, f)
	if s == nil {
		return nil, nil
	}
	file, err := parser.ParseFile(s.files, "", s.text, parser.SkipObjectResolution)
	if !s.accept(file, err, f) {
		return nil, nil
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
	s, decls := parseFile(t, "", "", f)
	parsed := s != nil
	functions, reserved := map[string]*function{}, builtins()
	for _, decl := range decls {
		d, ok := decl.(*ast.FuncDecl)
		if !ok || d.Body == nil || d.Recv != nil || d.Type.TypeParams != nil {
			f.add(diag.Errorf(s.pos(decl), "`functions` holds only plain func declarations").WithHint("constants go under `params`"))
			continue
		}
		name := d.Name.Name
		if _, builtin := reserved[name]; builtin {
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
	s := newSource(t, t.Value, f)
	if s == nil {
		return nil, nil
	}
	e, err := parser.ParseExprFrom(s.files, "", s.text, parser.SkipObjectResolution)
	if !s.accept(e, err, f) {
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
