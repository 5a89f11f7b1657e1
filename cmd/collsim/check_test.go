package main

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestCheckKeepsNamesAsText(t *testing.T) {
	names := []string{"<script>]]>&", "a|b", "=cmd", `"it's"`, "a\n::error::x", "::error::y", "##[error]z", "%0A,", "bell\a"}
	text := "buffers: {x: {at: gpu0}}\nkernels: [{at: gpu0, code: 'assert(load(x) == 1)'}]\nexpect: fail\ncases:\n"
	for _, name := range names {
		text += "  - name: " + strconv.Quote(name) + "\n"
	}
	t.Chdir(t.TempDir())
	t.Setenv("GITHUB_ACTIONS", "true")
	const file = "::warning a,b.yaml"
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	check := func(args ...string) (stdout string, junit []byte) {
		var out, log bytes.Buffer
		cmd := newRoot()
		cmd.SetArgs(append([]string{"check", file, "--junit", "out.xml"}, args...))
		cmd.SetOut(&out)
		cmd.SetErr(&log)
		if err := cmd.Execute(); !errors.Is(err, exitFailed) {
			t.Fatalf("%v: got %v, want exit 1", args, err)
		}
		commands := 0
		for line := range strings.Lines(out.String() + log.String()) {
			if strings.HasPrefix(line, "::error file=%3A%3Awarning a%2Cb.yaml,line="+strconv.Itoa(5+commands)+",title=") {
				commands++
			} else if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
				t.Errorf("%v: a stray command: %s", args, line)
			}
		}
		if commands != len(names) {
			t.Errorf("%v: %d annotations, want %d:\n%s%s", args, commands, len(names), &out, &log)
		}
		junit, err := os.ReadFile("out.xml")
		if err != nil {
			t.Fatal(err)
		}
		return out.String(), junit
	}

	_, first := check("--jobs", "1")
	stdout, second := check("--format", "json", "--jobs", "4")
	if !bytes.Equal(first, second) {
		t.Error("the JUnit file differs between runs")
	}
	type named struct {
		Name    string `xml:"name,attr"`
		Failure string `xml:"failure"`
	}
	var fromJSON, fromXML struct {
		Cases []named `xml:"testsuite>testcase"`
	}
	if err := errors.Join(json.Unmarshal([]byte(strings.ReplaceAll(stdout, `"failure"`, `"story"`)), &fromJSON), xml.Unmarshal(first, &fromXML)); err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(fromJSON.Cases[1:], names, func(c named, name string) bool { return c.Name == name }) {
		t.Errorf("JSON has %q", fromJSON.Cases)
	}
	if !slices.EqualFunc(fromXML.Cases[1:], names, func(c named, name string) bool {
		return c.Name == strings.ReplaceAll(name, "\a", "\ufffd") && strings.Contains(c.Failure, "gpu0.wg0.wave0")
	}) {
		t.Errorf("JUnit has %q", fromXML.Cases)
	}
}
