package decode

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/collsim/collsim/internal/diag"
)

type colour uint8

func (colour) Names() []string            { return []string{"auto", "light-red"} }
func (colour) Aliases() map[string]string { return map[string]string{"pink": "light-red"} }

type text struct {
	Value string
	Pos   diag.Pos
}

type entry struct {
	Name string
	Code text `key:"code"`
}

type sample struct {
	Count   int           `key:"count" zero:"auto" min:"1" max:"100"`
	On      bool          `key:"on"`
	Colour  colour        `key:"colour"`
	Wait    time.Duration `key:"wait"`
	Rates   []float64     `key:"rates"`
	Entries []entry       `key:"entries"`
}

func read(yaml string) (sample, error) {
	var s sample
	root, err := Parse("f", []byte(yaml))
	if root != nil {
		err = errors.Join(err, Into(root, &s))
	}
	return s, err
}

func TestValues(t *testing.T) {
	code := text{"x\n", diag.Pos{File: "f", Line: 4}}
	for yaml, want := range map[string]sample{
		"count: 010":                           {Count: 10},
		"count: '0x10'":                        {Count: 16},
		"count: auto":                          {},
		"on: True":                             {On: true},
		"colour: Light_Red":                    {Colour: 1},
		"colour: pink":                         {Colour: 1},
		"wait: 1.5":                            {Wait: 1500 * time.Millisecond},
		"rates: [&a 2, *a]":                    {Rates: []float64{2, 2}},
		"{<<: {count: 1, on: true}, count: 2}": {Count: 2, On: true},
		"entries:\n z: &e\n  code: |\n   x\n a: *e": {Entries: []entry{{"z", code}, {"a", code}}},
	} {
		if got, err := read(yaml); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v and %v, want %+v", yaml, got, err, want)
		}
	}
}

func TestFaults(t *testing.T) {
	bomb := "a0: &a0 [1, 1]\n"
	for i := 1; i < 80; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for yaml, want := range map[string]string{
		"\ncuont: 1":            `f:2: unknown key "cuont"`,
		"count: 0":              "at least 1",
		"count: 101":            "at most 100",
		"count: 1.5":            "a whole number",
		"count:":                "not nothing",
		"on: 1":                 "true or false",
		"rates: [.nan]":         "rates.0 must be a number",
		"wait: -1s":             "a time such as",
		"count: 1\ncount: 2":    "given twice",
		"rates: &r [*r]":        "inside its own anchor",
		"count: 1\n---\non: no": "a second YAML document",
		bomb:                    "aliases expanded",
	} {
		if _, err := read(yaml); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", yaml, err, want)
		}
	}
}

func TestWithChangesOnePlaceOfACopy(t *testing.T) {
	root, err := Parse("f", []byte("a: &x {n: [1, 2]}\nb: *x"))
	if err != nil {
		t.Fatal(err)
	}
	flag := diag.Pos{File: "flag"}
	changed, err := root.With(Field{Key: "a.n.1", Pos: flag, Value: &Value{Kind: Scalar, Text: "9", Pos: flag}})
	if err != nil {
		t.Fatal(err)
	}
	if got := changed.Get("a.n.1").Text + changed.Get("b.n.1").Text + root.Get("a.n.1").Text; got != "922" {
		t.Errorf("the new value, its alias and the old value are %s, want 922", got)
	}
	if got := changed.Locate(diag.Keyf("a.n.1", "odd")).Error(); got != "flag: a.n.1: odd" {
		t.Errorf("located as %q", got)
	}
}
