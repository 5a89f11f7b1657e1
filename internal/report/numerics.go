package report

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/job/runner"
)

type numericsJSON struct {
	MaxAbsError elementJSON `json:"max_abs_error"`
	MaxRelError elementJSON `json:"max_rel_error"`
	Saturated   int         `json:"saturated"`
	Reduced     bool        `json:"reduced"`
}

// elementJSON is a number in decimal. JSON has no NaN or Inf, so those become strings.
type elementJSON string

func (e elementJSON) MarshalJSON() ([]byte, error) {
	if text := unsigned(string(e)); !json.Valid([]byte(text)) {
		return json.Marshal(text)
	}
	return []byte(e), nil
}

// unsigned drops the plus that Go gives an infinity.
func unsigned(number string) string { return strings.TrimPrefix(number, "+") }

func decimal(x float64, digits int) string { return unsigned(strconv.FormatFloat(x, 'g', digits, 64)) }

func newNumericsJSON(t *runner.Trial) (output []elementJSON, _ *numericsJSON) {
	if t == nil || t.Numerics == nil {
		return nil, nil
	}
	m := t.Numerics
	for _, element := range m.Output {
		output = append(output, elementJSON(element))
	}
	return output, &numericsJSON{elementJSON(decimal(m.MaxAbsError, -1)), elementJSON(decimal(m.MaxRelError, -1)), m.Saturated, t.Reduced}
}

func dataName(r *runner.Result) string {
	if r.Params.Fill != nil {
		return "the given fill"
	}
	return "seeded data"
}

func (pg *page) numerics(r *runner.Result) {
	if r.Trial == nil || r.Trial.Numerics == nil {
		return
	}
	m, size := r.Trial.Numerics, "at full size"
	if r.Trial.Reduced {
		size = "on the reduced instance"
	}
	var elements []string
	for _, text := range m.Output {
		// Seeded values are only for a glance; JSON has every digit.
		if x, err := strconv.ParseFloat(text, 64); err == nil && r.Params.DType.Float() && r.Params.Fill == nil {
			text = decimal(x, 5)
		}
		elements = append(elements, unsigned(text))
	}
	pg.field("output", fmt.Sprintf("first elements of rank %d: %s", m.Rank, strings.Join(elements, " ")))
	off := "equal to the exact result"
	if m.MaxAbsError > 0 {
		off = fmt.Sprintf("off the exact result by up to %s (relative %s)", decimal(m.MaxAbsError, 3), decimal(m.MaxRelError, 3))
	}
	if m.Saturated > 0 {
		off += fmt.Sprintf("; %s of rank %d saturated", count(m.Saturated, "element"), m.Rank)
	}
	pg.field("numerics", off, fmt.Sprintf("from one plain run with %s, %s", dataName(r), size))
}
