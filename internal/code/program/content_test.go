package program_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/code/program/programtest"
	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// buildKeys builds a program whose first buffer, x, has some keys, and stands on line 3.
func buildKeys(keys string) (*gpu.Program, error) {
	root, err := decode.Parse("t.yaml", []byte("launches: 3\nbuffers:\n  x: {"+keys+"}\n"+`
  in: {at: each, type: f16, count: 8}
  pairs: {at: gpu0, type: struct, count: 3, init: [x, i]}
kernels: [{at: gpu0, code: wait()}]`))
	var spec program.Spec
	if err == nil {
		err = decode.Into(root, &spec)
	}
	if err != nil {
		return nil, err
	}
	return program.Build(&spec, programtest.Devices(), gpu.Assumptions{})
}

func TestPointersStructsAndLists(t *testing.T) {
	var p gpu.Program
	x, in0, in1, pairs := uint64(p.Address(0)), uint64(p.Address(1)), uint64(p.Address(2)), uint64(p.Address(3))
	for keys, want := range map[string][]uint64{
		`type: ptr, count: 2, init: "in[i][3]"`:                               {in0 + 6, in1 + 6},
		`type: ptr, init: [x, null, 0, "pairs[2]", "in[rank][8:]"]`:           {x, 0, 0, pairs + 32, in0 + 16},
		`type: ptr, count: 3, init: {count: ranks, init: "in[1 - i]"}`:        {in1, in0, 0},
		`type: struct, init: [u8(1), pairs, [2, u16(3)], null, f64(2)]`:       {1, pairs, 2 | 3<<32, 0, 1 << 62},
		`type: struct, count: 2, init: [{count: 2, init: 5 + i}, u64(i + 7)]`: {5 | 6<<32, 7, 5 | 6<<32, 8},
		`type: struct, init: [{count: 0, init: 1}, x]`:                        {x},
		`type: u64, count: 3, init: [4, 10 * i]`:                              {4, 10, 0},
	} {
		p, err := buildKeys("at: gpu0, " + keys)
		if err != nil {
			t.Fatal(err)
		}
		var got []uint64
		for word := range slices.Chunk(p.Buffers[0].Init, 8) {
			got = append(got, binary.LittleEndian.Uint64(word))
		}
		if !slices.Equal(got, want) || p.Buffers[0].Size != int64(8*len(want)) {
			t.Errorf("%s: got %x, want %x", keys, got, want)
		}
	}
}

func TestTolerance(t *testing.T) {
	const inf, nan = "1e308 * 10", "1e308 * 10 * 0"
	for _, c := range []struct{ dtype, init, want, tolerance, wrong string }{
		{"f32", "101.5", "100", "abs: 0.5, rel: 0.01", ""},
		{"f32", "-102", "-100", "abs: 0.5, rel: 0.01", "off by 2 (rel 0.02), and the tolerance allows 1.5"},
		{"f32", "[1.5, 4, 1]", "1", "abs: 0.25", "x[1] ends as 4, but t.yaml:3 wants 1: it is off by 3 (rel 3), and the tolerance allows 0.25; it is the worst of 2"},
		{"f64", "1.00001", "0", "abs: 1", "off by 1.00001, and the tolerance allows 1"},
		{"f32", nan, "1", "abs: 1e300", "no tolerance covers"},
		{"f32", "1", nan, "abs: 1e300", "no tolerance covers"},
		{"f32", "1", inf, "rel: 1", "no tolerance covers"},
		{"f64", inf, "1e308", "rel: 100", "no tolerance covers"},
		{"f16", "-" + inf, inf, "rel: 1", "no tolerance covers"},
		{"f16", inf, inf, "rel: 1", ""},
		{"f32", nan, "-(" + nan + ")", "abs: 0", ""},
		{"u64", "1<<60 + 2", "1<<60", "abs: 1", "off by 2"},
		{"u32", "4", "5", "abs: 1", ""},
		{"i8", "-128", "127", "abs: 1", "off by 255"},
	} {
		p, err := buildKeys(fmt.Sprintf("at: gpu0, type: %s, init: %s, want: %s, tolerance: {%s}", c.dtype, c.init, c.want, c.tolerance))
		if err != nil {
			t.Fatal(err)
		}
		if got := p.Final(programtest.Initial(p), nil); !strings.Contains(got, c.wrong) || c.wrong == "" && got != "" {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestRefillWritesAPatternToTheEnd(t *testing.T) {
	p, err := buildKeys("at: gpu0, type: u8, count: 5001, init: launch + i % 7")
	if err != nil {
		t.Fatal(err)
	}
	written := 0
	for _, k := range p.Kernels {
		if k.Runtime == nil || len(k.Blocks) == 0 {
			continue
		}
		code := k.Blocks[0].Waves[0].Code
		for op, state := code.Next(""); op.Kind != gpu.End; op, state = code.Next(state) {
			for i, got := range op.Data {
				if at := op.Spans[0].Addr.Offset() + int64(i); int64(got) != k.Runtime.Launch+at%7 {
					t.Fatalf("launch %d writes %d at %d", k.Runtime.Launch, got, at)
				}
			}
			written += len(op.Data)
		}
	}
	if written != 3*5001 {
		t.Errorf("the refills write %d bytes", written)
	}
}

func TestBadContents(t *testing.T) {
	for keys, want := range map[string]string{
		`at: gpu0, type: ptr, init: 5`:                                            "5 is not a reference to a buffer",
		`at: gpu0, type: ptr, init: piars`:                                        "pairs",
		`at: gpu0, type: ptr, init: in`:                                           "say whose",
		`at: gpu0, type: ptr, init: pairs + 8`:                                    "pairs is a buffer, not a number",
		`at: gpu0, type: ptr, count: 3, init: "in[i]"`:                            "element 2 of x: in[2] is out of bounds",
		`at: gpu0, type: ptr, init: "in[launch]"`:                                 "in launch 2",
		`at: gpu0, type: ptr, count: 1, init: [x, x]`:                             "this list has 2 elements, but the count of x is 1",
		`at: gpu0, type: ptr, init: []`:                                           "this value is empty",
		`at: gpu0, type: ptr, want: x, tolerance: {abs: 1}`:                       "no `want` of numbers",
		`at: gpu0, type: struct`:                                                  "has no fields",
		`at: gpu0, type: struct, init: [1], want: 1`:                              "can have no `want`",
		`at: gpu0, type: struct, init: [1 << 40]`:                                 "does not fit in 4 bytes",
		`at: gpu0, type: struct, init: {count: 2}`:                                "needs both",
		`at: gpu0, type: struct, init: {count: 1<<20, init: {count: 9, init: x}}`: "more than 16 MiB",
		`at: gpu0, init: [[1]]`:                                                   "type: struct",
		`at: gpu0, init: pairs`:                                                   "type ptr or struct",
		`at: gpu0, count: 3, want: [1, 2]`:                                        "this list has 2 elements",
		`at: gpu0, tolerance: {abs: 1}`:                                           "no `want`",
		`at: gpu0, want: 1, tolerance: {rel: -1}`:                                 "at least 0",
		`at: gpu1, init: launch`:                                                  "no kernel runs on gpu1",
		`at: gpu0, want: launch, stream: 2`:                                       "no kernel runs in stream 2",
		`at: gpu0, stream: 0`:                                                     "neither refilled nor checked",
	} {
		if _, err := buildKeys(keys); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "t.yaml:3") {
			t.Errorf("%s: got %v, want %q", keys, err, want)
		}
	}
}
