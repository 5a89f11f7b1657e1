package main

import (
	"strings"
	"testing"
)

func TestEveryCommandHasAnExampleOfItself(t *testing.T) {
	for _, cmd := range newRoot().Commands() {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has the examples %q", cmd.CommandPath(), cmd.Example)
		}
	}
}
