package text

import (
	"go/ast"

	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
)

// A function is a declaration, or the body of a kernel.
type function struct {
	*ast.FuncDecl
	src     *syntax.Source
	params  []string
	results int
}

// parseFunctions also reports whether the text had Go's syntax.
func parseFunctions(t syntax.Text, f *syntax.Faults) (map[string]*function, bool) {
	s, decls := syntax.ParseDecls(t, f)
	parsed := s != nil
	functions, reserved := map[string]*function{}, builtins()
	for _, decl := range decls {
		d, ok := decl.(*ast.FuncDecl)
		if !ok || d.Body == nil || d.Recv != nil || d.Type.TypeParams != nil {
			f.Add(diag.Errorf(s.Pos(decl), "`functions` holds only plain func declarations").WithHint("constants go under `params`"))
			continue
		}
		name := d.Name.Name
		if _, builtin := reserved[name]; builtin {
			f.Add(diag.Errorf(s.Pos(d), "function %q is built in", name).WithHint("choose another name"))
			continue
		}
		if first := functions[name]; first != nil {
			f.Add(diag.Errorf(s.Pos(d), "function %q is declared twice", name).WithHint("the first is at %s", s.Pos(first)))
			continue
		}
		fn := &function{FuncDecl: d, src: s, results: d.Type.Results.NumFields()}
		seen := map[string]bool{}
		for _, field := range d.Type.Params.List {
			if kind := s.Quote(field.Type); len(field.Names) == 0 || kind != "int" && kind != "bool" {
				f.Add(diag.Errorf(s.Pos(field), "a parameter of %s is not declared int", name).WithHint("write func %s(a, b int)", name))
			}
			for _, id := range field.Names {
				if seen[id.Name] && id.Name != "_" {
					f.Add(diag.Errorf(s.Pos(id), "%s has two parameters named %q", name, id.Name))
				}
				seen[id.Name] = true
				fn.params = append(fn.params, id.Name)
			}
		}
		functions[name] = fn
	}
	return functions, parsed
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
