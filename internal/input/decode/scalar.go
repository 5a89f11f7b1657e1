package decode

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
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
	if at.tag.Get("case") == "any" {
		text = strings.ToLower(strings.TrimSpace(text))
	} else if v.Kind() != reflect.String {
		text = strings.TrimSpace(text)
	}
	if e, ok := v.Interface().(Enum); ok {
		return enum(text, e, v, at)
	}
	if whole := v.CanInt() || v.CanUint(); whole || v.CanFloat() {
		if err := Ambiguous(text, whole); err != nil {
			return at.blame(err)
		}
	}
	bad := func(want string) error { return diag.Errorf(at.pos, "%s must be %s, not %q", at, want, text) }
	switch {
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Kind() == reflect.Bool:
		if !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
			return at.notBoolean(text)
		}
		v.SetBool(strings.EqualFold(text, "true"))
	case v.Type() == reflect.TypeFor[time.Duration]():
		span, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
		if err != nil {
			span, err = time.ParseDuration(text + "s")
		}
		if err != nil || span <= 0 {
			return bad("a time such as 30s or 2m")
		}
		v.SetInt(int64(span))
	case strings.EqualFold(text, "auto") && at.tag.Get("zero") == "auto":
		v.SetZero()
	case v.CanInt():
		x, err := strconv.ParseInt(plainInteger(text), base(text), v.Type().Bits())
		if err != nil {
			return bad(fmt.Sprintf("a whole number of at most %d bits", v.Type().Bits()))
		}
		v.SetInt(x)
		return at.bound(float64(x), text)
	case v.CanUint():
		x, err := strconv.ParseUint(plainInteger(text), base(text), v.Type().Bits())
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
	if i := Index(e, text); i >= 0 {
		v.Set(reflect.ValueOf(i).Convert(v.Type()))
		return nil
	}
	if slices.Contains(e.Names(), "true") && isYesOrNo(text) {
		return at.notBoolean(text)
	}
	err := diag.Unknown(at.pos, "value", text, e.Names())
	if at.key != "" {
		err.Cause += " for " + at.key
	}
	return err
}

// Index returns the value of an Enum that a text spells, by a name or an alias, or -1.
func Index(e Enum, text string) int {
	text = Fold(text)
	names := e.Names()
	if i := slices.IndexFunc(names, func(name string) bool { return Fold(name) == text }); i >= 0 {
		return i
	}
	if a, ok := e.(aliased); ok {
		for alias, name := range a.Aliases() {
			if Fold(alias) == text {
				return slices.Index(names, name)
			}
		}
	}
	return -1
}

func isYesOrNo(text string) bool {
	return slices.Contains([]string{"yes", "no", "on", "off", "y", "n"}, strings.ToLower(text))
}

func (p place) notBoolean(text string) error {
	e := diag.Errorf(p.pos, "%s must be true or false, not %q", p, text)
	if isYesOrNo(text) {
		return e.WithHint("YAML 1.1 reads %s as a boolean and YAML 1.2 as text; write true or false", text)
	}
	return e
}

var (
	commaNumber = regexp.MustCompile(`^[-+]?\d[\d.]*,\d`)
	pointGroups = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+$`)
)

// Ambiguous returns an error if a number's separator marks thousands in some countries and a fraction in others. A
// point does so only where a whole number is wanted.
func Ambiguous(number string, whole bool) *diag.Error {
	if !commaNumber.MatchString(number) && (!whole || !pointGroups.MatchString(number)) {
		return nil
	}
	return diag.Errorf(diag.Pos{}, "%q is ambiguous: its separator may mark thousands or a fraction", number).
		WithHint("write thousands with no separator, as in 1024, and a fraction with a point")
}

// plainInteger rewrites 4.0 and 1e6 as strconv reads integers, and leaves all else.
func plainInteger(text string) string {
	if x, err := strconv.ParseFloat(text, 64); err == nil && x == math.Trunc(x) && math.Abs(x) < 1<<53 {
		return strconv.FormatInt(int64(x), 10)
	}
	return text
}
