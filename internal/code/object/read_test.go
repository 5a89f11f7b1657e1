package object

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/collsim/collsim/internal/diag"
)

func testFile(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// words stands in for llvm-objdump, and knows only how long the additions of a reference are.
func words(_ *image, at uint64, code []byte) (all []instruction, _ error) {
	for i := 0; i+4 <= len(code); i += 4 {
		word := le.Uint32(code[i:])
		all = append(all, instruction{at + uint64(i), "s_mov_b32 s0, 0", word})
		if bare := word &^ (destination | 0x7f); bare == addLow || bare == addHigh {
			i += 4
		}
	}
	return all, nil
}

func openBytes(data []byte, chip, entry string) (*Code, error) {
	return open(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), Query{File: "f", Chip: chip, Entry: entry}, words)
}

func pack(values ...any) (data []byte) {
	for _, v := range values {
		data, _ = binary.Append(data, le, v)
	}
	return data
}

// retarget returns a code object that claims other e_flags.
func retarget(object []byte, flags uint32) []byte {
	return slices.Concat(object[:48], pack(flags), object[52:])
}

func bundleOf(objects ...[]byte) []byte {
	const start = 1024
	header, body := pack([]byte(bundleMagic), uint64(len(objects))), []byte(nil)
	for _, o := range objects {
		id := "hipv4-amdgcn-amd-amdhsa--" + targetOfFlags(le.Uint32(o[48:]))
		header = pack(header, uint64(start+len(body)), uint64(len(o)), uint64(len(id)), []byte(id))
		body = append(body, o...)
	}
	return slices.Concat(header, make([]byte, start-len(header)), body)
}

func compress(plain []byte, version, method uint16) []byte {
	var stream bytes.Buffer
	var w io.WriteCloser = zlib.NewWriter(&stream)
	if method == 1 {
		w, _ = zstd.NewWriter(&stream, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<15))
	}
	_, _ = w.Write(plain)
	_ = w.Close()
	sizes := [][]byte{1: pack(uint32(len(plain))), 2: pack(uint32(24+stream.Len()), uint32(len(plain))), 3: pack(uint64(32+stream.Len()), uint64(len(plain)))}
	return pack([]byte(compressedMagic), version, method, sizes[version], uint64(0), stream.Bytes())
}

func archiveOf(members ...[]byte) []byte {
	data := []byte(archiveMagic)
	for _, m := range members {
		data = append(fmt.Appendf(data, "%-48s%-10d`\n", "member.o/", len(m)), m...)
		data = append(data, make([]byte, len(m)%2)...)
	}
	return data
}

func packageOf(object []byte) []byte {
	const text = "triple\x00amdgcn-amd-amdhsa\x00arch\x00gfx942\x00"
	return pack([]byte(packageMagic), uint32(1), []uint64{uint64(104 + len(text) + len(object)), 32, 40},
		[]uint64{0, 72, 2, 104 + uint64(len(text)), uint64(len(object))}, []uint64{104, 111, 129, 134}, []byte(text), object)
}

// Values of e_flags.
const (
	gfx90a, gfx942, gfx950, generic = 0x53f, 0x54c, 0x54f, 0x55f
	xnackOff, xnackOn               = 0x64c, 0x74c
)

func containers(t testing.TB) map[string][]byte {
	linked := testFile(t, "tiny.co")
	bundle, other := bundleOf(retarget(linked, gfx90a), linked), bundleOf(retarget(linked, gfx950))
	all := map[string][]byte{
		"linked": linked, "relocatable": testFile(t, "tiny.o"), "bundle": bundle,
		"archive": archiveOf([]byte("odd"), other, bundle), "package": packageOf(linked),
	}
	for version := range uint16(3) {
		for method := range uint16(2) {
			all[fmt.Sprintf("version %d, method %d", version+1, method)] = slices.Concat(
				compress(other, version+1, method), make([]byte, 100), compress(bundle, version+1, method))
		}
	}
	return all
}

func TestContainers(t *testing.T) {
	for name, data := range containers(t) {
		code, err := openBytes(data, "gfx942", "tiny")
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		next, err := code.Function("_Z4nextv")
		for _, want := range []string{"amdhsa--gfx942\"", "_Z4nextv@rel32@hi+12", "where@rel32@lo+4", ".quad count", `"\007\000\000\000`, "tiny.hip:8:"} {
			if err != nil || !strings.Contains(string(code.Listing)+string(next), want) {
				t.Errorf("%s: %v, or no %s in\n%s%s", name, err, want, code.Listing, next)
			}
		}
	}
}

func TestTruncatedFilesAreRefused(t *testing.T) {
	for name, data := range containers(t) {
		for _, size := range []int{30, 70, len(data) - 40, len(data) - 9} {
			if _, err := openBytes(data[:size], "gfx942", "tiny"); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Errorf("%s, cut to %d bytes: %v", name, size, err)
			}
		}
	}
}

func TestChoiceOfTarget(t *testing.T) {
	object := testFile(t, "tiny.co")
	for _, c := range []struct {
		flags      []uint32
		chip, want string
	}{
		{[]uint32{generic, xnackOn, xnackOff}, "gfx942", `--gfx942:xnack-"`},
		{[]uint32{generic, xnackOn}, "gfx942", `--gfx942:xnack+"`},
		{[]uint32{gfx942, generic}, "gfx950", `--gfx9-4-generic"`},
		{[]uint32{xnackOff, gfx90a, generic}, "gfx1201", "no code for gfx1201, only for gfx9-4-generic, gfx90a, gfx942:xnack-"},
	} {
		var objects [][]byte
		for _, flags := range c.flags {
			objects = append(objects, retarget(object, flags))
		}
		if got := outcome(openBytes(bundleOf(objects...), c.chip, "")); !strings.Contains(got, c.want) {
			t.Errorf("%x on %s: want %s, got %s", c.flags, c.chip, c.want, got)
		}
	}
}

func outcome(code *Code, err error) string {
	if err != nil {
		return err.Error()
	}
	return string(code.Listing)
}

func TestLocalKernelsOfOneName(t *testing.T) {
	first := bytes.ReplaceAll(testFile(t, "tiny.co"), []byte("_Z4tinyPi"), []byte("_ZL3onePi"))
	library := archiveOf(first, bytes.ReplaceAll(first, []byte("count"), []byte("total")))
	for entry, want := range map[string]string{"one": "has 2 kernels named one", "one#1": ".quad count", "one#2": ".quad total", "one#3": "has 2 kernels"} {
		if got := outcome(openBytes(library, "gfx942", entry)); !strings.Contains(got, want) {
			t.Errorf("%s: want %s, got %s", entry, want, got)
		}
	}
}

func TestUnpackingIsBounded(t *testing.T) {
	data := compress(bundleOf(testFile(t, "tiny.co")), 3, 1)
	le.PutUint64(data[16:], 1<<50)
	if got := outcome(openBytes(data, "gfx942", "")); !strings.Contains(got, "unpacks to more than") {
		t.Error(got)
	}
}

func TestUnknownAddressesAreNeverRun(t *testing.T) {
	b := &body{piece: &piece{start: 0, end: 16}, labels: map[uint64]string{}, instructions: []instruction{
		{0, "s_getpc_b64 s[0:1]", 0}, {4, "s_branch 99", 99}, {8, ".long 0xffffffff", 0xffffffff}, {12, "s_cbranch_scc0 65532", 0xfffc},
	}}
	(&lifter{layout: &layout{image: &image{}}}).symbolize(b)
	for i, want := range []string{"unresolved_address_in_s_getpc", "unresolved_address_in_s_branch", "undecodable_word", "s_cbranch_scc0 .LBB0"} {
		if got := b.instructions[i].text; !strings.HasPrefix(got, want) {
			t.Errorf("want %s, got %s", want, got)
		}
	}
}

func TestFormOf(t *testing.T) {
	for text, want := range map[string]Form{
		"// .text\n#include <x>\n__global__ void k() { asm(R\"(\n.text\n)\"); }": Source,
		"S s = {\n  .text = 1,\n};":                     Source,
		"; comment\n\t.amdgcn_target \"x\"\n":           Listing,
		"; ModuleID = 'k'\n":                            IR,
		"define amdgpu_kernel void @k() {":              IR,
		"\n# __CLANG_OFFLOAD_BUNDLE____START__ hip-x\n": TextBundle,
		"BC\xc0\xde5":                                   Bitcode,
		"\x7fELF":                                       Binary,
		"PK\x03\x04\x14\x00\x00\x00":                    Foreign,
	} {
		if got := FormOf("misleading.txt", []byte(text)); got != want {
			t.Errorf("%q is %v, not %v", text, got, want)
		}
	}
}

func FuzzBinary(f *testing.F) {
	for _, data := range containers(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if bytes.Contains(data, []byte(bitcodeMagic)) || bytes.Contains(data, []byte(wrapperMagic)) {
			t.Skip("clang reads bitcode")
		}
		code, err := openBytes(data, "gfx942", "")
		if err == nil && code.lifter != nil {
			for name := range code.lifter.functions {
				_, err = code.Function(name)
			}
		}
		if fault := (*diag.Error)(nil); err != nil && !errors.As(err, &fault) {
			t.Errorf("not reported as bad input: %v", err)
		}
	})
}

func FuzzMetadata(f *testing.F) {
	object := testFile(f, "tiny.o")
	f.Add(object[bytes.Index(object, []byte("AMDGPU\x00\x00"))+8:])
	f.Add(bytes.Repeat([]byte{0x91}, 1000))
	f.Add([]byte("\x81\xaeamdhsa.kernels\xdd\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, note []byte) {
		kernels, _ := unpackKernels(note)
		for _, k := range kernels {
			var out bytes.Buffer
			if k.writeMetadata(&out) == nil && !strings.HasSuffix(out.String(), ".end_amdgpu_metadata\n") {
				t.Errorf("wrote %s", &out)
			}
		}
	})
}

func FuzzText(f *testing.F) {
	const id = "hip-amdgcn-amd-amdhsa--gfx942\n"
	f.Add([]byte("\n# " + bundleMagic + "__START__ " + id + "\t.text\n# " + bundleMagic + "__END__ " + id))
	f.Add([]byte("target triple = \"amdgcn-amd-amdhsa\"\nattributes #0 = { \"target-cpu\"=\"gfx942\" }"))
	f.Fuzz(func(t *testing.T, text []byte) {
		FormOf("f", text)
		if part, err := Unbundle("f", text, "gfx942"); err == nil && len(part) > len(text) {
			t.Errorf("the part is longer than the bundle: %q", part)
		}
		if processor, err := ProcessorForIR("f", text, "gfx942"); err == nil && !Target(processor).RunsOn("gfx942") {
			t.Errorf("chose %s", processor)
		}
	})
}

func FuzzDisassembly(f *testing.F) {
	f.Add([]byte("\ts_branch 0 // 000000000000: BF820000 <.text+0x4>\n\ts_add_pc_i64 lit(0x0) // 000000000004: BE804BFF 00000000\n"))
	f.Fuzz(func(t *testing.T, out []byte) {
		b := &body{piece: &piece{}, labels: map[uint64]string{}, instructions: readDisassembly(out)}
		(&lifter{layout: &layout{image: &image{}}}).symbolize(b)
		for _, in := range b.instructions {
			if in.text == "" || in.text[0] == '.' {
				t.Errorf("%q would not be read as an instruction", in.text)
			}
		}
	})
}

func TestNeighboursThatAnAddressCouldMeanAreJoined(t *testing.T) {
	for target, want := range map[uint64]string{0: "a b c d", 28: "a_onwards", 32: "a b_onwards d", 36: "a b c d"} {
		data := &section{kind: writable, end: 68}
		l := &layout{references: []reference{{target: target}}, pieces: []*piece{
			{"a", data, 0, 32, named}, {"b", data, 32, 36, named}, {"c", data, 36, 52, named}, {"d", data, 52, 68, named},
		}}
		l.joinNeighbours()
		var names []string
		for _, p := range l.pieces {
			names = append(names, p.name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("address %d: got %s, want %s", target, got, want)
		}
	}
}
