package report

import (
	"encoding/json"
	"math"

	"github.com/collsim/collsim/internal/job/runner"
)

// traceJSON is Chrome's trace event format, which Perfetto opens. Its times are in microseconds.
type traceJSON struct {
	Events []eventJSON `json:"traceEvents"`
	Unit   string      `json:"displayTimeUnit"`
	Other  struct {
		Source string `json:"source"`
		Note   string `json:"note,omitempty"`
	} `json:"otherData"`
}

type eventJSON struct {
	Name     string    `json:"name"`
	Category string    `json:"cat,omitempty"`
	Kind     string    `json:"ph"`
	Process  int       `json:"pid"`
	Track    int       `json:"tid"`
	Start    float64   `json:"ts"`
	Duration *float64  `json:"dur,omitempty"`
	Args     *nameJSON `json:"args,omitempty"`
}

type nameJSON struct {
	Name string `json:"name"`
}

// Trace encodes a timeline for Perfetto: a process for each device, and a track for each lane.
func Trace(t *runner.Timeline) ([]byte, error) {
	out := traceJSON{Events: []eventJSON{}, Unit: "ns"}
	out.Other.Source, out.Other.Note = "simulated by collsim", t.Note
	processes := map[string]int{}
	for i, lane := range t.Lanes {
		process, known := processes[lane.Device]
		if !known {
			process = len(processes) + 1
			processes[lane.Device] = process
			out.Events = append(out.Events, eventJSON{Name: "process_name", Kind: "M", Process: process, Args: &nameJSON{lane.Device}})
		}
		track := len(t.Lanes) + 1 + i // a track with a process's number would be taken for its main thread
		out.Events = append(out.Events, eventJSON{Name: "thread_name", Kind: "M", Process: process, Track: track, Args: &nameJSON{lane.Name}})
		for _, s := range lane.Spans {
			// The viewer counts nanoseconds, and spans that it rounded apart could overlap.
			start, end := math.Round(s.StartUS*1e3), math.Round(s.EndUS*1e3)
			out.Events = append(out.Events, eventJSON{s.Name, s.Phase.String(), "X", process, track, start / 1e3, new((end - start) / 1e3), nil})
		}
	}
	data, err := json.Marshal(out)
	return append(data, '\n'), err
}
