package report

import (
	"bytes"
	"context"
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/collsim/collsim/internal/check/story"
	"github.com/collsim/collsim/internal/clock/timing"
	"github.com/collsim/collsim/internal/input/scenario"
	"github.com/collsim/collsim/internal/job/runner"
)

const hostileMarkup = `</title></svg><script>alert("x")</script><img src=x onerror='alert(1)'> | =cmd &amp;`

// failedRun returns a failure with a stale read, whose names are all markup.
func failedRun(t *testing.T) *runner.Result {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	src, err := scenario.Read("one-wave-fence", nil)
	must(err)
	none, err := scenario.ParseChanges(nil)
	must(err)
	file, err := scenario.Parse(src, none)
	must(err)
	job, err := runner.Prepare(file, nil)
	must(err)
	job.Record = true
	r, err := job.Run(t.Context(), 1)
	must(err)
	if r.Failure == nil {
		t.Fatalf("the verdict is %s", r.Verdict)
	}
	r.Scenario.File, r.Scenario.Description, r.Timeline.Lanes[0].Name = hostileMarkup, hostileMarkup, hostileMarkup
	r.Failure.Summary, r.Failure.Steps[0].Text, r.Failure.Steps[0].Actor = hostileMarkup, hostileMarkup, hostileMarkup
	return r
}

func hostilePages(t *testing.T) (run, sweep []byte) {
	t.Helper()
	r := failedRun(t)
	set := func(fence string) Set { return Set{{"topology", hostileMarkup}, {"policy.fence", fence}} }
	points := []Point{NewPoint(r, set("none")), NewPoint(r, set("system")), InvalidPoint(hostileMarkup, set(hostileMarkup))}
	points[1].Verdict, points[1].Failure = "pass", nil
	var a, b bytes.Buffer
	if err := RunHTML(&a, r); err != nil {
		t.Fatal(err)
	}
	if err := SweepHTML(&b, &Sweep{Name: hostileMarkup, Description: hostileMarkup, Keys: []string{"topology", "policy.fence"}, Points: points}); err != nil {
		t.Fatal(err)
	}
	return a.Bytes(), b.Bytes()
}

func TestHTMLHoldsNoMarkupOfUsers(t *testing.T) {
	run, sweep := hostilePages(t)
	for _, page := range [][]byte{run, sweep} {
		if found := regexp.MustCompile(`<script|<img|<link|https?:|ZgotmplZ|NaN`).Find(page); found != nil {
			t.Errorf("the page holds %s", found)
		}
	}
}

func TestArrowNeedsAMissedStore(t *testing.T) {
	r := failedRun(t)
	if newFailureView(r.Failure).Arrow == "" {
		t.Error("no arrow")
	}
	for i, s := range r.Failure.Steps {
		if s.Role == story.MissedStore {
			r.Failure.Steps[i].Role = ""
		}
	}
	if arrow := newFailureView(r.Failure).Arrow; arrow != "" {
		t.Errorf("an arrow to no store: %s", arrow)
	}
}

func TestTimelineStaysSmall(t *testing.T) {
	var spans []runner.Span
	for i := range 100_000 {
		spans = append(spans, runner.Span{Phase: timing.Phase(i / 50_000), StartUS: float64(i), EndUS: float64(i + 1)})
	}
	if marks := phaseMarks(spans, 100_000); len(marks) != 2 || marks[1].Class != "transfer" || marks[1].Width != plotWidth/2 {
		t.Errorf("marks %+v", marks)
	}
}

func TestGridShowsEveryPoint(t *testing.T) {
	point := func(a, b, c string) Point { return InvalidPoint("no", Set{{"a", a}, {"b", b}, {"c", c}}) }
	for _, s := range []Sweep{
		{},
		{Points: []Point{InvalidPoint("no", nil)}},
		{Keys: []string{"a", "b", "c"}, Points: []Point{point("1", "1", "1"), point("1", "2", "2"), point("1", "2", "2")}},
	} {
		var page strings.Builder
		err := SweepHTML(&page, &s)
		if cells := strings.Count(page.String(), `class="cell `); err != nil || cells != len(s.Points) {
			t.Errorf("%d cells for %d points, error %v", cells, len(s.Points), err)
		}
	}
}

// probePage loads the reports as they were written, uses them, and prints a truth for each claim.
const probePage = `<!DOCTYPE html><meta charset="utf-8"><pre id="out"></pre>
<iframe src="run.html" width="1200" height="800"></iframe><iframe src="sweep.html" width="1200" height="800"></iframe>
<script>onload = async () => {
  const hostile = HOSTILE, claims = {}, run = frames[0].document, sweep = frames[1].document;
  const shown = e => !!e && e.getBoundingClientRect().width > 0;
  const click = e => new Promise(done => { frames[1].onhashchange = done; e.click(); });
  for (const [name, d] of Object.entries({run, sweep})) {
    claims[name + " keeps names as text"] = ["h1", ".description", ".summary"].every(q => d.querySelector(q).textContent == hostile);
    claims[name + " has no script or image"] = !d.querySelector("script, img");
  }
  claims["the arrow is drawn"] = shown(run.querySelector(".miss"));
  claims["the rest of the run is drawn"] = shown(run.querySelector(".tick"));
  claims["the timed run is drawn"] = shown(run.querySelector(".timeline .transfer"));
  claims["only the pass is starred"] = [...sweep.querySelectorAll(".fastest")].map(a => a.hash).join() == "#point-2";
  const arrow = sweep.querySelector("#point-1 .miss");
  claims["a failure starts closed"] = !shown(arrow);
  await click(sweep.querySelector(".cell.bad"));
  claims["its cell opens it"] = shown(arrow);
  await click(sweep.querySelector("#point-1 .close"));
  claims["it closes"] = !shown(arrow);
  await click(sweep.querySelector(".cell.none"));
  claims["an invalid cell gives its reason"] = sweep.querySelector(":target dd").innerText == hostile;
  out.textContent = JSON.stringify(claims);
}</script>`

func TestHTMLInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("COLLSIM_FULL_TEST") != "1" {
		t.Skip("chromium is not on PATH")
	} else if err != nil {
		t.Fatal(err)
	}
	run, sweep := hostilePages(t)
	quoted, _ := json.Marshal(hostileMarkup)
	dir := t.TempDir()
	for name, data := range map[string][]byte{
		"run.html": run, "sweep.html": sweep, "probe.html": []byte(strings.Replace(probePage, "HOSTILE", string(quoted), 1)),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	args := strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
		--disable-sync --allow-file-access-from-files --enable-logging=stderr --virtual-time-budget=5000 --dump-dom`)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, chromium, append(args, "--user-data-dir="+filepath.Join(dir, "profile"), "file://"+filepath.Join(dir, "probe.html"))...)
	var log bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &log, 10*time.Second
	dom, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &log)
	}
	for _, line := range regexp.MustCompile(`.*:CONSOLE.*file://.*`).FindAllString(log.String(), -1) {
		t.Errorf("the console says: %s", line)
	}
	_, text, _ := strings.Cut(string(dom), `<pre id="out">`)
	text, _, _ = strings.Cut(text, "</pre>")
	var claims map[string]bool
	if err := json.Unmarshal([]byte(html.UnescapeString(text)), &claims); err != nil || len(claims) == 0 {
		t.Fatalf("the probe did not finish: %v\n%s", err, &log)
	}
	for claim, holds := range claims {
		if !holds {
			t.Errorf("not so: %s", claim)
		}
	}
}
