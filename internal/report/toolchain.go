package report

import "github.com/collsim/collsim/internal/job/runner"

func (pg *page) toolchains(r *runner.Resolved) {
	for _, t := range r.Toolchains {
		text := t.Compiler
		if t.Headers != "" {
			text += ", with " + t.Headers
		}
		pg.field("compiled by", text)
	}
}
