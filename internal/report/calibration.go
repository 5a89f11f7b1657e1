package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/clock/calibrate"
	"github.com/collsim/collsim/internal/input/rccltests"
)

// Calibration is a fit, and the measurements that went into it.
type Calibration struct {
	Topology, Output string
	Runs             []rccltests.Run
	// Notes say what was left out.
	Notes []string
	calibrate.Report
}

type calibrationJSON struct {
	Version    int             `json:"version"`
	Topology   string          `json:"topology"`
	Output     string          `json:"output"`
	Runs       []logRunJSON    `json:"runs"`
	Samples    int             `json:"samples"`
	Before     errorsJSON      `json:"error_before"`
	After      errorsJSON      `json:"error_after"`
	Parameters []parameterJSON `json:"parameters"`
	Notes      []string        `json:"notes,omitempty"`
}

type logRunJSON struct {
	Source    string   `json:"source"`
	Op        string   `json:"op"`
	Guessed   bool     `json:"op_guessed,omitempty"`
	Ranks     int      `json:"ranks"`
	Nodes     int      `json:"nodes"`
	Launch    string   `json:"launch_mode"`
	Protocols []string `json:"protocols"`
	Rows      int      `json:"rows"`
}

type errorsJSON struct {
	Median float64 `json:"median"`
	P90    float64 `json:"p90"`
}

type parameterJSON struct {
	Key    string  `json:"key"`
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// Calibration prints how the logs were read, the error before and after, and the parameters that moved.
func (p Printer) Calibration(c Calibration) error {
	out := calibrationJSON{
		Version: version, Topology: c.Topology, Output: c.Output, Samples: c.Samples, Notes: c.Notes, Parameters: []parameterJSON{},
		Before: errorsJSON{rounded(c.Before.Median), rounded(c.Before.P90)}, After: errorsJSON{rounded(c.After.Median), rounded(c.After.P90)},
	}
	var runs, moved [][]string
	for _, r := range c.Runs {
		var protocols []string
		for _, row := range r.Rows {
			if name := row.Protocol.String(); !slices.Contains(protocols, name) {
				protocols = append(protocols, name)
			}
		}
		out.Runs = append(out.Runs, logRunJSON{r.Pos.String(), r.Op.String(), r.Guessed, r.Ranks, r.Nodes, r.Launch.String(), protocols, len(r.Rows)})
		op := r.Op.String()
		if r.Guessed {
			op += " (guessed; see --op)"
		}
		runs = append(runs, []string{r.Pos.String(), op, count(r.Ranks, "rank") + " on " + count(r.Nodes, "node"),
			"launch " + r.Launch.String(), "protocol " + strings.Join(protocols, ", "), count(len(r.Rows), "row")})
	}
	for _, change := range c.Changes {
		if change.After != change.Before {
			out.Parameters = append(out.Parameters, parameterJSON(change))
			moved = append(moved, []string{"timing." + change.Key, fmt.Sprintf("%.5g", change.Before), "->", fmt.Sprintf("%.5g", change.After)})
		}
	}
	return p.print(out, func(pg *page) {
		pg.section("Measurements", runs)
		errorRow := func(name string, e calibrate.Errors) []string {
			return []string{name, fmt.Sprintf("median %.1f%%", 100*e.Median), fmt.Sprintf("90th percentile %.1f%%", 100*e.P90)}
		}
		pg.section(fmt.Sprintf("Error of %s on the %s fitted", plain(c.Topology), count(c.Samples, "row")),
			[][]string{errorRow("before", c.Before), errorRow("after", c.After)})
		if len(moved) == 0 {
			moved = [][]string{{"none"}}
		}
		pg.section("Parameters that moved", moved)
		pg.field("note", c.Notes...)
		pg.line(plain("Wrote " + c.Output + "; a scenario uses it as its topology."))
	})
}
