package topo

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"github.com/collsim/collsim/internal/diag"
)

const (
	maxXMLBytes = 16 << 20
	maxXMLDepth = 64
	dumpHint    = "RCCL writes such a file when NCCL_TOPO_DUMP_FILE is set"
)

// An element is a tag, with its names in lower case.
type element struct {
	name   string
	attrs  []xml.Attr
	pos    diag.Pos
	parent *element
}

// attr returns an attribute, or nothing.
func (e *element) attr(name string) string {
	for _, a := range e.attrs {
		if a.Name.Local == name {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

// readElements lists the elements of a document whose one root is <system>, in order.
func readElements(file string, data []byte) ([]*element, error) {
	if len(data) > maxXMLBytes {
		return nil, diag.Errorf(diag.Pos{File: file}, "the file is larger than %d MiB", maxXMLBytes>>20).WithHint("one file describes one node")
	}
	in := xml.NewDecoder(bytes.NewReader(data))
	// The text is UTF-8 by now, whatever its declaration says.
	in.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var all []*element
	var open *element
	for depth := 0; ; {
		line, _ := in.InputPos()
		pos := diag.Pos{File: file, Line: line}
		token, err := in.Token()
		if syntax := (*xml.SyntaxError)(nil); errors.As(err, &syntax) {
			pos.Line, err = syntax.Line, errors.New(syntax.Msg)
		}
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, diag.Errorf(pos, "not valid XML: %v", err).WithHint("the file may have been cut short; " + dumpHint)
		}
		switch tag := token.(type) {
		case xml.EndElement:
			open, depth = open.parent, depth-1
		case xml.StartElement:
			open, depth = &element{strings.ToLower(tag.Name.Local), tag.Attr, pos, open}, depth+1
			switch {
			case depth > maxXMLDepth:
				return nil, diag.Errorf(pos, "elements are nested more than %d deep", maxXMLDepth).WithHint(dumpHint)
			case depth == 1 && open.name != "system":
				return nil, diag.Errorf(pos, "a topology starts with <system>, not <%s>", open.name).WithHint(dumpHint)
			case len(all) > 0 && open.name == "system":
				return nil, diag.Errorf(pos, "a second <system> starts here").WithHint("keep one node to a file, and list the files under topology")
			}
			if err := open.foldAttrs(); err != nil {
				return nil, err
			}
			all = append(all, open)
		}
	}
}

func (e *element) foldAttrs() error {
	seen := map[string]bool{}
	for i := range e.attrs {
		name := strings.ToLower(e.attrs[i].Name.Local)
		if seen[name] {
			return diag.Errorf(e.pos, "the attribute %s is given twice", name).WithHint("keep one")
		}
		seen[name], e.attrs[i].Name.Local = true, name
	}
	return nil
}
