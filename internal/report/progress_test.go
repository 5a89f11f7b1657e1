package report

import (
	"strings"
	"testing"
	"time"

	"github.com/collsim/collsim/internal/check/verify"
)

func TestProgress(t *testing.T) {
	var out strings.Builder
	var now time.Time
	p := NewProgress(&out, 21, func() time.Time { return now })
	at := verify.Progress{Stage: "proof", States: 1234}
	p.Update("", at)
	p.Erase()
	if out.Len() > 0 {
		t.Errorf("a quick run drew %q", &out)
	}
	now = now.Add(time.Second)
	p.Update("", at)
	p.Update("too soon", at)
	p.Erase()
	if want := "\r1s  proof: 1,234 sta\r\r" + strings.Repeat(" ", 20) + "\r"; out.String() != want {
		t.Errorf("drew %q, want %q", &out, want)
	}
}
