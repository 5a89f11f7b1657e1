// Package decode reads YAML into typed structs, and keeps the position of every key for error messages.
package decode

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/collsim/collsim/internal/diag"
)

// Kind is the shape of a node.
type Kind uint8

// The shapes.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

func (k Kind) String() string {
	return [...]string{"nothing", "a single value", "a list", "a mapping"}[k]
}

// Node is a YAML value with its aliases and merge keys resolved. It never changes, so trees share nodes.
type Node struct {
	Kind Kind
	Pos  diag.Pos
	Text string
	// TextPos is where Text starts: for a block scalar, on the line after Pos.
	TextPos diag.Pos
	Items   []*Node
	Fields  []Field
	size    int // nodes in the tree, with every alias expanded
}

// Field is one entry of a mapping.
type Field struct {
	Key   string
	Pos   diag.Pos
	Value *Node
}

// maxNodes bounds what aliases may expand to.
const maxNodes = 1 << 20

// Parse reads a file that holds one YAML document. If the tree is not nil, the error lists faults that still
// let it be decoded, such as repeated keys.
func Parse(file string, data []byte) (*Node, error) {
	return parse(data, func(line int) diag.Pos { return diag.Pos{File: file, Line: line} })
}

// ParseValue reads YAML that has no lines of its own, such as a command-line argument.
func ParseValue(pos diag.Pos, text string) (*Node, error) {
	return parse([]byte(text), func(int) diag.Pos { return pos })
}

func parse(data []byte, at func(line int) diag.Pos) (*Node, error) {
	in := yaml.NewDecoder(bytes.NewReader(data))
	var doc yaml.Node
	if err := in.Decode(&doc); errors.Is(err, io.EOF) {
		return &Node{Pos: at(0)}, nil
	} else if err != nil {
		return nil, syntaxError(err, at)
	}
	for {
		var more yaml.Node
		if err := in.Decode(&more); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(err, at)
		} else if more.Content[0].ShortTag() != "!!null" {
			return nil, diag.Errorf(at(more.Line), "a second YAML document starts here").WithHint("keep one to a file")
		}
	}
	c := converter{at: at, anchored: map[*yaml.Node]*Node{}}
	root := c.convert(doc.Content[0])
	if root.size > maxNodes {
		return nil, diag.Errorf(at(0), "with its aliases expanded this has more than %d values", maxNodes)
	}
	return root, errors.Join(c.errs...)
}

var yamlLine = regexp.MustCompile(`^line (\d+): `)

func syntaxError(err error, at func(int) diag.Pos) error {
	text, line := strings.TrimPrefix(err.Error(), "yaml: "), 0
	if m := yamlLine.FindStringSubmatch(text); m != nil {
		line, _ = strconv.Atoi(m[1])
		text = text[len(m[0]):]
	}
	return diag.Errorf(at(line), "not valid YAML: %s", text).
		WithHint("indent with spaces, close every bracket, and quote text that holds ': ' or ' #'")
}

type converter struct {
	at       func(line int) diag.Pos
	anchored map[*yaml.Node]*Node // finished nodes only, so an alias that misses is a cycle
	errs     []error
}

func (c *converter) convert(y *yaml.Node) *Node {
	n := &Node{Pos: c.at(y.Line), TextPos: c.at(y.Line), size: 1}
	switch y.Kind {
	case yaml.AliasNode:
		if done := c.anchored[y.Alias]; done != nil {
			return done
		}
		c.errs = append(c.errs, diag.Errorf(n.Pos, "the alias *%s stands inside its own anchor", y.Value))
	case yaml.SequenceNode:
		n.Kind = List
		for _, item := range y.Content {
			n.Items = append(n.Items, c.child(n, item))
		}
	case yaml.MappingNode:
		c.mapping(n, y)
	default:
		if n.Text = y.Value; y.ShortTag() != "!!null" {
			n.Kind = Scalar
		}
		if y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			n.TextPos = c.at(y.Line + 1)
		}
	}
	if y.Anchor != "" {
		c.anchored[y] = n
	}
	return n
}

func (c *converter) child(parent *Node, y *yaml.Node) *Node {
	n := c.convert(y)
	parent.size = min(parent.size+n.size, maxNodes+1)
	return n
}

func (c *converter) mapping(n *Node, y *yaml.Node) {
	n.Kind = Map
	seen := map[string]diag.Pos{}
	var merged []*Node
	for pair := range slices.Chunk(y.Content, 2) {
		key, value := pair[0], c.child(n, pair[1])
		pos := c.at(key.Line)
		first, repeated := seen[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			c.errs = append(c.errs, diag.Errorf(pos, "a key must be a plain name"))
		case key.ShortTag() == "!!merge":
			merged = append(merged, value.OneOrMany()...)
		case repeated:
			c.errs = append(c.errs, diag.Errorf(pos, "the key %q is given twice", key.Value).WithHint("the first is at %s", first))
		default:
			seen[key.Value] = pos
			n.Fields = append(n.Fields, Field{key.Value, pos, value})
		}
	}
	if n.size > maxNodes {
		return
	}
	for _, m := range merged {
		if m.Kind != Map {
			c.errs = append(c.errs, diag.Errorf(m.Pos, "<< merges mappings, and this is %s", m.Kind))
		}
		for _, f := range m.Fields {
			if _, overridden := seen[f.Key]; !overridden {
				seen[f.Key] = f.Pos
				n.Fields = append(n.Fields, f)
			}
		}
	}
}

// OneOrMany returns the items of a list, or else the node alone.
func (n *Node) OneOrMany() []*Node {
	if n.Kind == List {
		return n.Items
	}
	return []*Node{n}
}

// Any reports whether the text of some single value in the tree satisfies match.
func (n *Node) Any(match func(text string) bool) bool {
	return n.Kind == Scalar && match(n.Text) ||
		slices.ContainsFunc(n.Items, func(item *Node) bool { return item.Any(match) }) ||
		slices.ContainsFunc(n.Fields, func(f Field) bool { return f.Value.Any(match) })
}
