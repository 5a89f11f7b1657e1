package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/check/race"
	"github.com/collsim/collsim/internal/check/story"
	"github.com/collsim/collsim/internal/check/trace"
	"github.com/collsim/collsim/internal/check/verify"
)

func chainOf(files ...string) (chain []trace.Caller) {
	for i, file := range files {
		chain = append(chain, trace.Caller{Function: "void " + file + "<float, Proto<2>>(int)", Source: fmt.Sprintf("src/device/%s.h:%d", file, len(files)-i)})
	}
	return chain
}

func TestChainsOfCallsTakeFewLines(t *testing.T) {
	send := chainOf("post", "send", "ring", "kernel")
	var f verify.Failure
	for _, chain := range [][]trace.Caller{chainOf("kernel"), send, send, chainOf("poll", "wait", "ring", "kernel"), chainOf(strings.Fields(strings.Repeat("deep ", 40))...)} {
		f.Steps = append(f.Steps, story.Step{Actor: "gpu0.wg0.wave0", Text: "stores", Source: "op.h:3", Instruction: "flat_store_dword v[0:1], v2", Callers: chain})
	}
	var pg page
	pg.story(&f)
	const want = `
  1  gpu0.wg0.wave0  stores  [op.h:3: flat_store_dword v[0:1], v2] < src/device/kernel.h:1
  2  gpu0.wg0.wave0  stores  [op.h:3: flat_store_dword v[0:1], v2] < (a)
  3  gpu0.wg0.wave0  stores  [op.h:3: flat_store_dword v[0:1], v2] < (a)
  4  gpu0.wg0.wave0  stores  [op.h:3: flat_store_dword v[0:1], v2] < (b)
  5  gpu0.wg0.wave0  stores  [op.h:3: flat_store_dword v[0:1], v2] < (c)
(a) called from post.h:4 in post < send.h:3 in send < ring.h:2 in ring < kernel.h:1 in kernel
(b) called from poll.h:4 in poll < wait.h:3 in wait < ring.h:2 in ring < on as in (a)
(c) called from deep.h:40 < deep.h:39 < deep.h:38 < deep.h:37 < 33 more < deep.h:3 < deep.h:2 < deep.h:1
`
	if got := pg.text.String(); !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s", got)
	}
}

func TestRacesGiveTheirCallsInEveryFormat(t *testing.T) {
	side := race.Access{Actor: "gpu0", Source: "op.h:3", Callers: []trace.Caller{{Function: "run<b>", Source: "k\x1b.hip:9"}}}
	x := race.Race{First: side, Second: side}
	var pg page
	pg.race(&x)
	var html bytes.Buffer
	if err := writeHTML(&html, "race", x); err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(x)
	if text := pg.text.String(); err != nil || strings.Count(text, ".hip:9") != 2 || strings.Contains(text, "\x1b") ||
		!strings.Contains(html.String(), ".hip:9 in <code>run&lt;b&gt;</code>") || !strings.Contains(string(data), `"callers":[{"function":"run`) {
		t.Errorf("%v\n%s\n%s\n%s", err, text, &html, data)
	}
}
