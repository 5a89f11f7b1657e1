package report

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/code/object"
)

type inventoryJSON struct {
	Version int              `json:"version"`
	File    string           `json:"file"`
	Form    string           `json:"form"`
	Targets []fileTargetJSON `json:"targets"`
}

type fileTargetJSON struct {
	Target  string           `json:"target"`
	Chip    string           `json:"chip"`
	Kernels []fileKernelJSON `json:"kernels"`
}

type fileKernelJSON struct {
	Entry      string        `json:"entry"`
	Symbol     string        `json:"symbol"`
	MaxThreads int           `json:"max_threads"`
	LDSBytes   int           `json:"lds_bytes"`
	Args       []fileArgJSON `json:"args"`
}

type fileArgJSON struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type,omitempty"`
	Pointer bool   `json:"pointer"`
	Offset  int    `json:"offset"`
	Size    int    `json:"size"`
}

// File prints the chips, kernels and arguments of a kernel's file.
func (p Printer) File(in *object.Inventory) error {
	out := inventoryJSON{Version: version, File: in.File, Form: in.Form.String()}
	for _, t := range in.Targets {
		kernels := make([]fileKernelJSON, len(t.Kernels))
		for i, k := range t.Kernels {
			kernels[i] = fileKernelJSON{k.Spelling, k.Name, k.MaxThreads, k.LDSBytes, make([]fileArgJSON, len(k.Args))}
			for j, a := range k.Args {
				kernels[i].Args[j] = fileArgJSON{a.Name, a.Type, a.Kind == "global_buffer", a.Offset, a.Size}
			}
		}
		out.Targets = append(out.Targets, fileTargetJSON{string(t.Target), t.Target.Processor(), kernels})
	}
	return p.print(out, func(pg *page) {
		for i, t := range out.Targets {
			if i > 0 {
				pg.line("")
			}
			pg.line(pg.paint(bold, plain(t.Target)) + ": " + count(len(t.Kernels), "kernel"))
			for _, k := range t.Kernels {
				pg.kernel(k)
			}
		}
	})
}

func (pg *page) kernel(k fileKernelJSON) {
	pg.line("")
	pg.line("  " + pg.paint(bold, plain(k.Entry)))
	pg.line(fmt.Sprintf("    at most %s, with %s of LDS", count(k.MaxThreads, "thread"), count(k.LDSBytes, "byte")))
	rows := make([][]string, len(k.Args))
	for i, a := range k.Args {
		kind := count(a.Size, "byte")
		if a.Pointer {
			kind = "pointer"
		}
		rows[i] = []string{fmt.Sprint(i + 1), kind, strings.TrimSpace(a.Type + " " + a.Name)}
	}
	pg.table("    ", rows)
}
