package report

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/input/scenario"
	"github.com/collsim/collsim/internal/job/runner"
)

type showJSON struct {
	Version int `json:"version"`
	resolvedJSON
	Shape   string               `json:"shape,omitempty"`
	Buffers []program.BufferNote `json:"buffers,omitempty"`
	Waves   []waveJSON           `json:"waves"`
}

type waveJSON struct {
	Actor string   `json:"actor"`
	Lines []string `json:"instructions"`
}

// Show prints the effective settings and the instructions of each wave.
func (p Printer) Show(l *runner.Listing) error {
	out := showJSON{Version: version, resolvedJSON: newResolvedJSON(&l.Resolved), Shape: l.Shape, Buffers: l.Buffers}
	for _, w := range l.Waves {
		out.Waves = append(out.Waves, waveJSON{w.Actor, w.Lines})
	}
	return p.print(out, func(pg *page) {
		pg.heading(&l.Resolved)
		var rows [][]string
		for _, s := range l.Settings {
			values := make([]string, len(s.ByNode))
			for i, v := range s.ByNode {
				values[i] = fmt.Sprint(v)
			}
			rows = append(rows, []string{s.Key, strings.Join(values, ", ")})
		}
		pg.section("Settings", rows)
		pg.buffers(l.Buffers)
		before := pg.text.Len()
		pg.field("listed", instance(l.Instance))
		pg.field("hypothesis", l.Hypotheses...)
		pg.toolchains(&l.Resolved)
		pg.notes(&l.Resolved)
		for i, w := range l.Waves {
			if i > 0 || pg.text.Len() > before {
				pg.line("")
			}
			pg.line(pg.paint(bold, plain(w.Actor)))
			for _, text := range w.Lines {
				pg.line("  " + plain(text))
			}
		}
	})
}

func (pg *page) buffers(notes []program.BufferNote) {
	var rows [][]string
	for _, note := range notes {
		name := note.Name
		for _, text := range note.Lines {
			rows, name = append(rows, []string{name, text}), ""
		}
	}
	if rows != nil {
		pg.section("Buffers", rows)
	}
}

func (pg *page) section(name string, rows [][]string) {
	pg.line(pg.paint(bold, name))
	pg.table("  ", rows)
	pg.line("")
}

type listJSON struct {
	Version     int               `json:"version"`
	Topologies  []topologyJSON    `json:"topologies"`
	Scenarios   []scenarioJSON    `json:"scenarios"`
	Policies    []scenario.Choice `json:"policies"`
	Assumptions []scenario.Choice `json:"assumptions"`
}

type topologyJSON struct {
	Name        string `json:"name"`
	Arch        string `json:"arch"`
	GPUs        int    `json:"gpus"`
	Description string `json:"description"`
}

type scenarioJSON struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// List prints what is built in.
func (p Printer) List(c *scenario.Catalog) error {
	out := listJSON{Version: version, Policies: c.Policies, Assumptions: c.Assumptions}
	var topologies, scenarios [][]string
	for _, t := range c.Topologies {
		out.Topologies = append(out.Topologies, topologyJSON{t.Name, t.Arch, t.GPUs, t.Description})
		topologies = append(topologies, []string{t.Name, t.Arch, t.Description})
	}
	for _, f := range c.Scenarios {
		out.Scenarios = append(out.Scenarios, scenarioJSON{f.Source.Name, f.Description()})
		scenarios = append(scenarios, []string{f.Source.Name, firstLine(f.Description())})
	}
	return p.print(out, func(pg *page) {
		pg.section("Topologies", topologies)
		pg.section("Scenarios", scenarios)
		pg.section("Policies", choiceRows(c.Policies))
		pg.section("Assumptions", choiceRows(c.Assumptions))
		pg.line("Try one: collsim run allreduce --set topology=mi300x --set policy.post_send_fence=none")
	})
}

func firstLine(description string) string {
	const width = 72
	lines := wrap(description, width)
	if len(lines) > 1 {
		return lines[0] + " ..."
	}
	return strings.Join(lines, "")
}

func choiceRows(choices []scenario.Choice) [][]string {
	rows := make([][]string, len(choices))
	for i, c := range choices {
		rows[i] = []string{c.Key, strings.Join(c.Values, ", ")}
	}
	return rows
}
