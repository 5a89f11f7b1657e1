package engine

import (
	"slices"

	"github.com/collsim/collsim/internal/machine/schedule"
)

// Replay takes the steps of a path. It returns how many were enabled in their turn: all, if the path fits the system.
func Replay(sys System, path []ID) int {
	var steps []Step
	for i, id := range path {
		steps = sys.Steps(steps[:0])
		if indexOf(steps, id) < 0 {
			steps = sys.Options(steps[:0])
		}
		if sys.Status() != Running || indexOf(steps, id) < 0 {
			return i
		}
		sys.Apply(id)
	}
	return len(path)
}

func indexOf(steps []Step, id ID) int {
	return slices.IndexFunc(steps, func(s Step) bool { return s.ID == id })
}

// Shrink simplifies a path to a failure by delta debugging: every read and write that need not be late is taken as
// soon as it is enabled, and every optional step that is not needed is left out. It returns the new path and the
// steps that must stay as they were, or a nil path if it cannot make the system fail. The system is left as it was.
func Shrink(sys System, path []ID, work int64) (shrunk, needed []ID) {
	sys.Push()
	defer sys.Pop()
	s := shrinker{sys: sys, guide: path, eager: map[ID]bool{}, lastJob: sys.Work() + work}
	var delayed []ID
	if !s.fails(func(step Step) {
		if step.Class != Control {
			delayed = append(delayed, step.ID)
		}
	}) {
		return nil, nil
	}
	s.simplify(delayed)
	return s.best, s.needed
}

type shrinker struct {
	sys                 System
	guide, best, needed []ID
	path                []ID
	eager               map[ID]bool
	steps               []Step
	lastJob             int64
}

func (s *shrinker) simplify(ids []ID) {
	if len(ids) == 0 || s.sys.Work() > s.lastJob {
		return
	}
	for _, id := range ids {
		s.eager[id] = true
	}
	if s.fails(func(Step) {}) {
		return
	}
	for _, id := range ids {
		delete(s.eager, id)
	}
	if len(ids) == 1 {
		s.needed = append(s.needed, ids[0])
		return
	}
	// The later half goes first, so that what is left is the earliest cause.
	s.simplify(ids[len(ids)/2:])
	s.simplify(ids[:len(ids)/2])
}

// fails follows the guide as far as it fits, then runs on plainly, and keeps the path if the system failed.
func (s *shrinker) fails(onStep func(Step)) bool {
	defer s.sys.Rewind()
	s.path = s.path[:0]
	const slack = 10_000
	for guide := s.guide; s.sys.Status() == Running && len(s.path) < 2*len(s.guide)+slack; {
		step, ok := s.next(&guide)
		if !ok {
			break
		}
		onStep(step)
		s.sys.Apply(step.ID)
		s.path = append(s.path, step.ID)
	}
	if s.sys.Status() != Failed {
		return false
	}
	s.best = append(make([]ID, 0, len(s.path)), s.path...)
	return true
}

func (s *shrinker) next(guide *[]ID) (Step, bool) {
	s.steps = s.sys.Steps(s.steps[:0])
	for _, step := range s.steps {
		if step.Class != Control && !step.Idle && !step.Repeats && s.eager[step.ID] {
			return step, true
		}
	}
	required := len(s.steps)
	for len(*guide) > 0 {
		id := (*guide)[0]
		*guide = (*guide)[1:]
		i := indexOf(s.steps, id)
		if i < 0 && !s.eager[id] && len(s.steps) == required {
			s.steps = s.sys.Options(s.steps)
			i = indexOf(s.steps, id)
		}
		if i >= 0 && (i < required || !s.eager[id]) {
			return s.steps[i], true
		}
	}
	plain, best := schedule.Plain(uint64(len(s.path))), -1
	for i := range s.steps[:required] {
		if best < 0 || plain.Priority(&s.steps[i], 0) > plain.Priority(&s.steps[best], 0) {
			best = i
		}
	}
	if best < 0 {
		return Step{}, false
	}
	return s.steps[best], true
}
