package report

import (
	"io"
	"strings"
	"sync"
	"time"

	"github.com/collsim/collsim/internal/check/verify"
)

// progressInterval is the least time between two drawings, and before the first: a quick run shows none.
const progressInterval = 200 * time.Millisecond

// Progress keeps one line of a terminal up to date. Several searches may share it.
type Progress struct {
	out   io.Writer
	width int
	now   func() time.Time

	mu          sync.Mutex
	start, last time.Time
	drawn       int // columns in use
}

// NewProgress returns a line for a terminal of this many columns.
func NewProgress(out io.Writer, width int, now func() time.Time) *Progress {
	start := now()
	return &Progress{out: out, width: width, now: now, start: start, last: start}
}

// Update shows how far a search has come. The label, which may be empty, says which search.
func (p *Progress) Update(label string, at verify.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := p.now()
	if now.Sub(p.last) < progressInterval {
		return
	}
	p.last = now
	text := now.Sub(p.start).Truncate(time.Second).String() + "  " + label + at.Stage
	if done := work(at.Schedules, at.States); done != "" {
		text += ": " + done
	}
	// A line that reached the last column would wrap, and could not be erased.
	line := []rune(plain(text))
	p.draw(line[:min(len(line), max(p.width-1, 0))])
}

// Erase leaves the line empty.
func (p *Progress) Erase() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn > 0 {
		p.draw(nil)
	}
}

// draw covers the old text with spaces, which needs no escape codes of a console.
func (p *Progress) draw(line []rune) {
	_, _ = io.WriteString(p.out, "\r"+string(line)+strings.Repeat(" ", max(p.drawn-len(line), 0))+"\r") // only a courtesy
	p.drawn = len(line)
}
