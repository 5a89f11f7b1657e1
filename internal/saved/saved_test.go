package saved

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/runner"
	"github.com/collsim/collsim/internal/scenario"
	"github.com/collsim/collsim/internal/verify"
	"github.com/collsim/collsim/sim/engine"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestEveryFailureReplays(t *testing.T) {
	for _, src := range must(scenario.Builtins()) {
		t.Run(src.Name, func(t *testing.T) {
			t.Parallel()
			file := must(scenario.Parse(src, nil))
			for _, job := range must(runner.PrepareAll(file)) {
				if !slices.ContainsFunc([]verify.Verdict{verify.Stall, verify.Hang, verify.WrongData}, job.Scenario.Expect.Allows) {
					continue
				}
				want := must(job.Run(t.Context(), 1))
				if !want.Verdict.Failed() {
					continue // `check` judges that
				}
				got, err := must(Decode("f", must(New(file, nil, want).Encode()))).Replay(t.Context(), "f")
				if err != nil {
					t.Errorf("case %q: %v", job.Scenario.Case, err)
				} else if got.Verdict != want.Verdict || !reflect.DeepEqual(got.Failure.Story, want.Failure.Story) {
					t.Errorf("case %q: replayed to %v, %v\nwant %v, %v", job.Scenario.Case, got.Verdict, got.Failure.Story, want.Verdict, want.Failure.Story)
				}
			}
		})
	}
}

// The file was written by the first release of the format. It must go on replaying: do not write it again.
func TestVersion1(t *testing.T) {
	r, err := must(Read("testdata/version1.json", nil)).Replay(t.Context(), "f")
	if err != nil || r.Verdict != verify.WrongData {
		t.Fatalf("replayed to %v, %v", r, err)
	}
}

func TestRoundTrip(t *testing.T) {
	want := must(Read("testdata/version1.json", nil))
	want.Files = []scenario.Attachment{{Path: "a", FromSet: true, Name: "b", Text: []byte{0xff, 0xfe, 0}}}
	want.Witness.Schedule = []engine.ID{{Action: 255, Actor: -1, Seq: 1<<32 - 1, Part: -1 << 31}, {}}
	if got := must(Decode("f", must(want.Encode()))); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBadFiles(t *testing.T) {
	good := string(must(must(Read("testdata/version1.json", nil)).Encode()))
	for _, c := range []struct{ text, want string }{
		{"", "not a saved schedule"},
		{`{"version": 1, "verdict": "pass"}`, "not a saved schedule"},
		{good[:len(good)/2], "damaged"},
		{good + "x", "damaged"},
		{strings.Replace(good, `"version": 1`, `"version": 2`, 1), "version 2"},
		{strings.Replace(good, `"version": 1`, `"version": "one"`, 1), "no valid version"},
		{strings.Replace(good, `"count": `, `"count": 1`, 1), "steps cannot be read"},
		{strings.Replace(good, `"scenario"`, `"scene"`, 1), "damaged"},
	} {
		if _, err := Decode("f", []byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q, from:\n%s", err, c.want, c.text)
		}
	}
}

func TestAlteredFileNeverPasses(t *testing.T) {
	good := must(must(Read("testdata/version1.json", nil)).Encode())
	for i := range good {
		data := bytes.Clone(good)
		data[i] ^= 1
		if s, err := Decode("f", data); err == nil {
			if r, err := s.Replay(t.Context(), "f"); err == nil && !r.Verdict.Failed() {
				t.Errorf("with byte %d altered, the verdict is %v", i, r.Verdict)
			}
		}
	}
}

func TestForeignStepsAreRefused(t *testing.T) {
	s := must(Read("testdata/version1.json", nil))
	s.Witness.Schedule[0].Actor = 1 << 30
	if _, err := s.Replay(t.Context(), "f"); err == nil {
		t.Error("replayed a step of an actor that does not exist")
	}
}
