package scenario

import (
	"errors"
	"slices"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/input/decode"
)

// Expect lists the verdicts that satisfy `check`, as the file spells them. Empty means pass.
type Expect []expectation

// expectation is a verdict or, one past the last of them, any failure.
type expectation uint8

func (expectation) Names() []string { return append(verify.Unchecked.Names(), "fail") }

// DecodeValue reads one name or a list of them.
func (e *Expect) DecodeValue(n *decode.Value) error {
	items := n.OneOrMany()
	if len(items) == 0 {
		return diag.Errorf(n.Pos, "expect lists no verdict")
	}
	*e = make(Expect, len(items))
	var errs []error
	for i, item := range items {
		errs = append(errs, decode.Under("expect", item, &(*e)[i]))
	}
	return errors.Join(errs...)
}

// List returns the spellings.
func (e Expect) List() []string {
	if len(e) == 0 {
		return []string{verify.Pass.String()}
	}
	names := make([]string, len(e))
	for i, x := range e {
		names[i] = x.Names()[x]
	}
	return names
}

// Allows reports whether v is as expected.
func (e Expect) Allows(v verify.Verdict) bool {
	names := e.List()
	return slices.Contains(names, v.String()) || v.Failed() && slices.Contains(names, "fail")
}
