package verify

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/story"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// One wave stores the data and another posts it. Likewise one polls, and another reads.
const earlyPost = `
buffers:
  data: {at: gpu1, kind: uncached}
  tail: {at: gpu1, kind: uncached}
kernels:
  - at: gpu0
    waves: 2
    code: |
      if wave == 0 { store(data, 42, system); wait() }
      %s
      if wave == 1 { store(tail, 1, system) }
  - at: gpu1
    waves: 2
    code: |
      for wave == 0 && load(tail, system) != 1 {}
      syncthreads()
      if wave == 1 { assert(load(data, system) == 42) }
`

func TestStoryCitesAPostThatCameTooSoon(t *testing.T) {
	search := func(between string) Result {
		return Search(t.Context(), buildYAML(t, fmt.Sprintf(earlyPost, between), gpu.Assumptions{}), Options{Workers: 1})
	}
	if r := search("syncthreads()"); r.Verdict != Pass {
		t.Errorf("with its barrier: %v", r.Verdict)
	}
	r := search("")
	if r.Verdict != WrongData {
		t.Fatalf("with no barrier: %v", r.Verdict)
	}
	if !strings.Contains(r.Failure.Summary, "tail = 1, which gpu0.wg0.wave1 wrote without waiting") ||
		!slices.ContainsFunc(r.Failure.Steps, func(s story.Step) bool { return s.Source == "t.yaml:11" }) {
		t.Errorf("the post is not cited: %+v", r.Failure)
	}
}
