package saved

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/collsim/collsim/sim/engine"
)

func replayFails(t *testing.T, s *Schedule) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	if r, err := s.Replay(ctx, "f", 1); err == nil && r.Gone() && !r.Guided {
		t.Errorf("the verdict is %v", r.Verdict)
	}
}

func FuzzFile(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/version1.json")))
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := Decode("f", data); err == nil {
			replayFails(t, s)
		}
	})
}

// FuzzSteps reaches past the checksum, which stops nearly every change to a file's steps.
func FuzzSteps(f *testing.F) {
	f.Add(uint8(1), uint8(1), int32(0), uint32(0), int32(0), false)
	f.Add(uint8(3), uint8(2), int32(-1), uint32(1), int32(-1), true)
	f.Fuzz(func(t *testing.T, at, action uint8, actor int32, seq uint32, part int32, late bool) {
		s, step := must(Read("testdata/version1.json", nil)), engine.ID{Action: action, Actor: actor, Seq: seq, Part: part}
		if w := &s.Witness; late {
			w.Late = append(w.Late, step)
		} else {
			w.Schedule[int(at)%len(w.Schedule)] = step
		}
		replayFails(t, s)
	})
}
