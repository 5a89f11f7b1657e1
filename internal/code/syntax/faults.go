package syntax

import "errors"

// Faults collects errors. Code is compiled once for each call and architecture, so repeats are dropped.
type Faults struct {
	list    []error
	seen    map[string]bool
	stopped bool
	added   int
}

// Add reports a fault.
func (f *Faults) Add(e error) {
	const most, mostRepeats = 100, 2000
	if f.stopped {
		return
	}
	f.added++
	f.stopped = f.added == mostRepeats
	if f.seen == nil {
		f.seen = map[string]bool{}
	}
	if text := e.Error(); !f.seen[text] && len(f.list) < most {
		f.seen[text] = true
		f.list = append(f.list, e)
	}
}

// Stop reports that a limit was passed, and that compiling is to end.
func (f *Faults) Stop(e error) {
	f.Add(e)
	f.stopped = true
}

// Stopped reports whether compiling is to end.
func (f *Faults) Stopped() bool { return f.stopped }

// Len counts the faults.
func (f *Faults) Len() int { return len(f.list) }

// Added counts the faults with their repeats, so it grows with each one.
func (f *Faults) Added() int { return f.added }

// Err joins the faults, and is nil if there are none.
func (f *Faults) Err() error { return errors.Join(f.list...) }
