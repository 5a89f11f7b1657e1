package decode

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/collsim/collsim/internal/diag"
)

// Enum is a small integer type whose values have names.
type Enum interface {
	Names() []string
}

// aliased is an Enum with more spellings, each mapped to one of its names.
type aliased interface {
	Aliases() map[string]string
}

func scalar(text string, v reflect.Value, at place) error {
	if e, ok := v.Interface().(Enum); ok {
		return enum(text, e, v, at)
	}
	bad := func(want string) error { return diag.Errorf(at.pos, "%s must be %s, not %q", at, want, text) }
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		if fold(text) != "true" && fold(text) != "false" {
			return bad("true or false")
		}
		v.SetBool(fold(text) == "true")
	case v.Type() == reflect.TypeFor[time.Duration]():
		span, err := time.ParseDuration(text)
		if err != nil {
			span, err = time.ParseDuration(text + "s")
		}
		if err != nil || span <= 0 {
			return bad("a time such as 30s or 2m")
		}
		v.SetInt(int64(span))
	case fold(text) == "auto" && at.tag.Get("zero") == "auto":
		v.SetZero()
	case v.CanInt():
		x, err := strconv.ParseInt(text, base(text), v.Type().Bits())
		if err != nil {
			return bad(fmt.Sprintf("a whole number of at most %d bits", v.Type().Bits()))
		}
		v.SetInt(x)
		return at.bound(float64(x), text)
	case v.CanUint():
		x, err := strconv.ParseUint(text, base(text), v.Type().Bits())
		if err != nil {
			return bad(fmt.Sprintf("a whole number of at most %d bits, 0 or more", v.Type().Bits()))
		}
		v.SetUint(x)
		return at.bound(float64(x), text)
	case v.CanFloat():
		x, err := strconv.ParseFloat(text, v.Type().Bits())
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return bad("a number")
		}
		v.SetFloat(x)
		return at.bound(x, text)
	default:
		panic(fmt.Sprintf("decode: %s has the unreadable type %s", at, v.Type()))
	}
	return nil
}

// base keeps 010 decimal, as YAML 1.2 does, and lets strconv read 0x10 and 1_000.
func base(number string) int {
	digits := strings.TrimLeft(number, "+-")
	if len(digits) > 1 && digits[0] == '0' && !strings.ContainsAny(digits[1:2], "xXoObB") {
		return 10
	}
	return 0
}

func (p place) bound(x float64, text string) error {
	if least, err := strconv.ParseFloat(p.tag.Get("min"), 64); err == nil && x < least {
		return diag.Errorf(p.pos, "%s must be at least %s, not %s", p, p.tag.Get("min"), text)
	}
	if most, err := strconv.ParseFloat(p.tag.Get("max"), 64); err == nil && x > most {
		return diag.Errorf(p.pos, "%s must be at most %s, not %s", p, p.tag.Get("max"), text)
	}
	return nil
}

func enum(text string, e Enum, v reflect.Value, at place) error {
	name := fold(text)
	if a, ok := e.(aliased); ok {
		for alias, to := range a.Aliases() {
			if fold(alias) == fold(text) {
				name = fold(to)
			}
		}
	}
	for i, valid := range e.Names() {
		if fold(valid) == name {
			v.Set(reflect.ValueOf(i).Convert(v.Type()))
			return nil
		}
	}
	err := diag.Unknown(at.pos, "value", text, e.Names())
	if at.key != "" {
		err.Cause += " for " + at.key
	}
	return err
}

func fold(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "_") }
