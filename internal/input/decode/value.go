// Package decode reads YAML into typed structs, and keeps the position of every key for error messages.
package decode

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/textfile"
)

// Kind is the shape of a value.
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

// Value is a YAML value with its aliases and merge keys resolved. It never changes, so trees share values.
type Value struct {
	Kind Kind
	Pos  diag.Pos
	Text string
	// TextPos is where Text starts: for a block scalar, on the line after Pos.
	TextPos  diag.Pos
	Items    []*Value
	Fields   []Field
	size     int // values in the tree, with every alias expanded
	depth    int
	anchored bool // it or a value below it has an anchor
}

// Field is one entry of a mapping.
type Field struct {
	Key    string
	Pos    diag.Pos
	Value  *Value
	merged bool // brought in by <<
}

// The limits of a document.
const (
	maxBytes = 16 << 20
	// maxValues bounds what aliases may expand to. A text counts once more for each bytesPerValue.
	maxValues     = 1 << 20
	bytesPerValue = 64
	maxDepth      = 100
	// maxFaults is where the search for more faults ends.
	maxFaults = 200
)

// Parse reads a file that holds one YAML document. If the tree is not nil, the error lists faults that still
// let it be decoded, such as repeated keys. Top-level keys that start with x- only hold anchors, and are dropped.
func Parse(file string, data []byte) (*Value, error) {
	root, err := parse(textfile.Decode(data), func(line int) diag.Pos { return diag.Pos{File: file, Line: line} })
	if root != nil {
		root.Fields = slices.DeleteFunc(root.Fields, func(f Field) bool { return strings.HasPrefix(strings.ToLower(f.Key), "x-") })
	}
	return root, err
}

// ParseValue reads YAML that has no lines of its own, such as a command-line argument.
func ParseValue(pos diag.Pos, text string) (*Value, error) {
	return parse([]byte(text), func(int) diag.Pos { return pos })
}

func parse(data []byte, at func(line int) diag.Pos) (*Value, error) {
	if len(data) > maxBytes {
		return nil, diag.Errorf(at(0), "the file is larger than %d MiB", maxBytes>>20)
	}
	// The library's tree takes some hundred bytes a value, so count what can start one before it is built.
	marks := 0
	for _, mark := range []string{",", "[", "{", "?", ": ", ":\t", ":\n", "- ", "-\t", "-\n"} {
		marks += bytes.Count(data, []byte(mark))
	}
	if marks > maxValues {
		return nil, diag.Errorf(at(0), "this has more than %d values", maxValues)
	}
	in := yaml.NewDecoder(bytes.NewReader(data))
	var doc yaml.Node
	if err := in.Decode(&doc); errors.Is(err, io.EOF) {
		return &Value{Pos: at(0)}, nil
	} else if err != nil {
		return nil, syntaxError(err, data, at)
	}
	for {
		var more yaml.Node
		if err := in.Decode(&more); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(err, data, at)
		} else if more.Content[0].ShortTag() != "!!null" {
			return nil, diag.Errorf(at(more.Line), "a second YAML document starts here").WithHint("keep one to a file")
		}
	}
	c := converter{at: at, anchored: map[*yaml.Node]*Value{}}
	root := c.convert(doc.Content[0])
	if c.tooDeep != nil {
		return nil, diag.Errorf(c.tooDeep.Pos, "values are nested more than %d deep", maxDepth)
	}
	if root.size > maxValues || c.merged > maxValues {
		return nil, diag.Errorf(at(0), "with its aliases expanded this has more than %d values", maxValues)
	}
	return root, errors.Join(c.errs...)
}

type converter struct {
	at       func(line int) diag.Pos
	anchored map[*yaml.Node]*Value // finished values only, so an alias that misses is a cycle
	errs     []error
	merged   int // fields that merge keys have copied
	tooDeep  *Value
}

func (c *converter) convert(y *yaml.Node) *Value {
	n := &Value{Pos: c.at(y.Line), TextPos: c.at(y.Line), size: 1}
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
		n.size += len(y.Value) / bytesPerValue
		if n.Text = y.Value; y.ShortTag() != "!!null" {
			n.Kind = Scalar
		}
		if y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
			n.TextPos = c.at(y.Line + 1)
		}
	}
	if y.Anchor != "" {
		c.anchored[y], n.anchored = n, true
	}
	return n
}

func (c *converter) child(parent *Value, y *yaml.Node) *Value {
	n := c.convert(y)
	parent.anchored = parent.anchored || n.anchored && y.Kind != yaml.AliasNode
	parent.size = min(parent.size+n.size, maxValues+1)
	if parent.depth = max(parent.depth, n.depth+1); parent.depth > maxDepth && c.tooDeep == nil {
		c.tooDeep = parent
	}
	return n
}

func (c *converter) mapping(n *Value, y *yaml.Node) {
	n.Kind = Map
	var merged []*Value
	for pair := range slices.Chunk(y.Content, 2) {
		key, value := pair[0], c.child(n, pair[1])
		pos := c.at(key.Line)
		n.size += len(key.Value) / bytesPerValue
		switch {
		case key.Kind != yaml.ScalarNode:
			c.errs = append(c.errs, diag.Errorf(pos, "a key must be a plain name"))
		case key.ShortTag() == "!!merge":
			if n.size <= maxValues && c.merged <= maxValues {
				merged = append(merged, value.OneOrMany()...)
				c.merged += len(value.Items)
			}
		default:
			if key.Anchor != "" {
				c.convert(key)
			}
			n.Fields = append(n.Fields, Field{Key: key.Value, Pos: pos, Value: value})
		}
	}
	for _, m := range merged {
		if c.merged += len(m.Fields); c.merged > maxValues {
			return
		}
		if m.Kind != Map {
			c.errs = append(c.errs, diag.Errorf(m.Pos, "<< merges mappings, and this is %s", m.Kind))
		}
		for _, f := range m.Fields {
			f.merged = true
			n.Fields = append(n.Fields, f)
		}
	}
	var err error
	if n.Fields, err = Distinct(n.Fields); err != nil {
		c.errs = append(c.errs, err)
	}
}

// OneOrMany returns the items of a list, or else the value alone.
func (n *Value) OneOrMany() []*Value {
	if n.Kind == List {
		return n.Items
	}
	return []*Value{n}
}

// Any reports whether the text of some single value in the tree satisfies match.
func (n *Value) Any(match func(text string) bool) bool {
	return n.Kind == Scalar && match(n.Text) ||
		slices.ContainsFunc(n.Items, func(item *Value) bool { return item.Any(match) }) ||
		slices.ContainsFunc(n.Fields, func(f Field) bool { return f.Value.Any(match) })
}
