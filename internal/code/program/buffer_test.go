package program_test

import (
	"encoding/binary"
	"testing"

	"github.com/collsim/collsim/internal/code/compiled"
	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/code/program/programtest"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

func onEach(name, count, init, want string) program.Buffer {
	text := programtest.Text
	return program.Buffer{Name: name, At: text("each"), Count: text(count), Init: programtest.Value(init), Want: programtest.Value(want)}
}

func withBuffers(t *testing.T, buffers ...program.Buffer) *gpu.Program {
	t.Helper()
	return programtest.Build(t, &program.Spec{
		Buffers: buffers, Kernels: []program.Kernel{{At: programtest.Text("gpu0"), Code: programtest.Text("wait()")}},
	})
}

func TestEqualContentIsHeldOnce(t *testing.T) {
	b := withBuffers(t, onEach("same", "50000", "i % 7", ""), onEach("own", "50000", "i + rank", ""), onEach("zero", "50000", "rank * i", "")).Buffers
	if &b[0].Init[0] != &b[1].Init[0] {
		t.Error("copies that do not depend on rank have bytes of their own")
	}
	if b[4].Init != nil {
		t.Errorf("a buffer of zeros holds %d bytes", len(b[4].Init))
	}
	for i, want := range map[int]uint32{0: 49999 % 7, 2: 49999, 3: 50000, 5: 49999} {
		if got := binary.LittleEndian.Uint32(b[i].Init[4*49999:]); got != want || len(b[i].Init) != 200000 {
			t.Errorf("%s has %d bytes and ends in %d, want %d", b[i].Name, len(b[i].Init), got, want)
		}
	}
}

func TestWantIsCheckedToTheLastElement(t *testing.T) {
	half := program.Type(num.F16)
	zeros := onEach("zeros", "3", "", "0.0 * -1")
	zeros.Type = &half
	for init, want := range map[string]string{
		"i % 101":                      "",
		"i % 101 + (i == 49999)*rank":  "out[1][49999] ends as 5, but t.yaml:10 wants 4",
		"i % 101 + (i >= 16362) * 100": "out[0][16362] ends as 100, but t.yaml:10 wants 0",
	} {
		for _, formula := range []string{"i % 101", "i - i/101*101"} {
			p := withBuffers(t, zeros, onEach("out", "50000", init, formula))
			if got := p.Final(programtest.Initial(p), nil); got != want {
				t.Errorf("%s against %s: got %q, want %q", init, formula, got, want)
			}
		}
	}
}

func TestLargeProgramsTakeFewAllocations(t *testing.T) {
	text := programtest.Text
	spec := &program.Spec{
		Buffers: []program.Buffer{onEach("out", "1<<28", "0", "i % 3")},
		Kernels: []program.Kernel{{At: text("gpu0"), Workgroups: compiled.Extent{Text: text("65536")}, Waves: text("2"), Code: text("store(out[1][2*wg + wave], 1)")}},
	}
	var p *gpu.Program
	if n := testing.AllocsPerRun(1, func() { p = programtest.Build(t, spec) }); n > 2000 {
		t.Errorf("building takes %v allocations", n)
	}
	if op, _ := p.Kernels[0].Blocks[65535].Waves[1].Code.Next(""); op.Spans[0].Addr != p.Address(1)+4*131071 {
		t.Errorf("the last wave stores to %+v", op.Spans)
	}
}
