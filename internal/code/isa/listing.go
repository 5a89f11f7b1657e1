package isa

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/diag"
)

type reader struct {
	*Module
	inText     bool
	readOnly   bool
	variable   *variable
	descriptor map[string]int64
	mainFile   string
	source     string
	frame      *regexp.Regexp
	filled     int // bytes of data that .zero and .space have made
}

// Parse reads a listing.
func Parse(file string, listing []byte) (*Module, error) {
	r := &reader{inText: true, frame: regexp.MustCompile(`(?:; |@\[ )(.+?):(\d+):\d+`), Module: &Module{
		file: file, labels: map[string]int{}, descriptors: map[string]map[string]int64{}, variables: map[string]*variable{},
	}}
	const hint = "compile the kernel in a file of its own"
	lines := strings.SplitN(string(listing), "\n", mostLines+1)
	if len(lines) > mostLines {
		return nil, diag.Errorf(diag.Pos{File: file}, "the listing has more than %d lines", mostLines).WithHint(hint)
	}
	for i := 0; i < len(lines); i++ {
		at := diag.Pos{File: file, Line: i + 1}
		if strings.TrimSpace(lines[i]) != ".amdgpu_metadata" {
			if r.read(strings.TrimSpace(lines[i]), at); r.filled > mostData {
				return nil, diag.Errorf(at, "the listing's variables hold more than %d MiB", mostData>>20).WithHint(hint)
			}
			continue
		}
		length := slices.IndexFunc(lines[i:], func(s string) bool { return strings.TrimSpace(s) == ".end_amdgpu_metadata" })
		if length < 0 {
			return nil, diag.Errorf(at, "the metadata has no end").WithHint("the listing may have been cut short")
		}
		kernels, err := readMetadata(strings.Join(lines[i+1:i+length], "\n"))
		if err != nil {
			return nil, diag.Errorf(at, "the metadata cannot be read: %v", err)
		}
		r.metadata, i = append(r.metadata, kernels...), i+length
	}
	if r.Arch == "" || len(r.metadata) == 0 {
		return nil, diag.Errorf(diag.Pos{File: file}, "this is no AMDGPU listing with a kernel: it lacks .amdgcn_target or the metadata").
			WithHint("make one with clang -x hip --offload-arch=gfx942 --offload-device-only -S")
	}
	return r.Module, nil
}

func (r *reader) read(text string, at diag.Pos) {
	word, rest := cutWord(text)
	switch word {
	case ".loc":
		r.locate(rest)
		return
	case ".file":
		if number, names := cutWord(rest); number == "0" {
			if quoted := strings.Split(names, `"`); len(quoted) >= 3 {
				r.mainFile = quoted[min(3, len(quoted)-2)]
			}
		}
		return
	case ".ascii", ".asciz":
		r.appendString(word, rest, at)
		return
	}
	for _, mark := range []string{";", "//"} {
		text, _, _ = strings.Cut(text, mark)
	}
	labelled := false
	for word, rest = cutWord(text); strings.HasSuffix(word, ":"); word, rest = cutWord(text) {
		r.label(strings.TrimSuffix(word, ":"))
		text, labelled = rest, true
	}
	switch {
	case word == "":
	case labelled:
		r.read(text, at)
	case strings.HasPrefix(word, "."):
		r.directive(word, rest, at)
	case r.inText:
		r.lines = append(r.lines, line{strings.Join(strings.Fields(text), " "), at, r.source})
	}
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexAny(text, " \t"); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func (r *reader) label(name string) {
	if r.inText {
		if r.labels[name] = len(r.lines); !strings.HasPrefix(name, ".L") {
			r.source = ""
		}
		return
	}
	r.variable = &variable{readOnly: r.readOnly}
	r.variables[name] = r.variable
}

// locate takes the innermost frame of the user's code from a .loc's comment. Line 0 is the compiler's own code.
func (r *reader) locate(text string) {
	frames := r.frame.FindAllStringSubmatch(text, -1)
	for i, f := range frames {
		if f[2] != "0" && (f[1] == r.mainFile || !isToolHeader(f[1]) || i == len(frames)-1) {
			r.source = strings.TrimPrefix(f[1], "./") + ":" + f[2]
			return
		}
	}
}

// isToolHeader reports whether a file is a header of collsim, the compiler, HIP or the C and C++ libraries.
func isToolHeader(name string) bool {
	return strings.HasPrefix(name, "../collsim/") || strings.HasPrefix(name, "/usr/include/") ||
		slices.ContainsFunc([]string{"/lib/clang/", "/lib64/clang/", "/hip/amd_detail/", "/include/hip/hip_", "/include/c++/"},
			func(part string) bool { return strings.Contains(name, part) })
}

func (r *reader) directive(word, rest string, at diag.Pos) {
	switch word {
	case ".amdgcn_target":
		_, target, _ := strings.Cut(strings.Trim(rest, `"`), "--")
		r.Arch, _, _ = strings.Cut(target, ":")
	case ".text", ".data", ".bss", ".section":
		section := strings.Trim(word+rest, `"`)
		r.inText, r.readOnly, r.variable = strings.Contains(section, ".text"), strings.Contains(section, ".rodata"), nil
	case ".amdhsa_kernel":
		r.descriptor = map[string]int64{}
		r.descriptors[rest] = r.descriptor
	case ".end_amdhsa_kernel":
		r.descriptor = nil
	case ".comm", ".lcomm":
		if fields := strings.Split(rest, ","); len(fields) > 1 {
			r.variable = &variable{}
			r.variables[fields[0]] = r.variable
			r.appendData(".zero", fields[1], at)
			r.variable = nil
		}
	case ".size":
		r.variable = nil
	default:
		if key, ok := strings.CutPrefix(word, ".amdhsa_"); ok && r.descriptor != nil {
			r.descriptor[key], _ = strconv.ParseInt(rest, 0, 64) // the register counts may be expressions, which the metadata has worked out
		} else if r.variable != nil {
			r.appendData(word, rest, at)
		}
	}
}

func (r *reader) appendData(word, rest string, at diag.Pos) {
	v := r.variable
	size := map[string]int{".byte": 1, ".short": 2, ".long": 4, ".quad": 8}[word]
	count, fill, _ := strings.Cut(rest, ",")
	switch n, ok := parseInteger(strings.TrimSpace(count)); {
	case ok && size > 0 && fill == "":
		v.data = append(v.data, binary.LittleEndian.AppendUint64(nil, n)[:size]...)
	case ok && (word == ".zero" || word == ".space") && n <= 256*mostBytes && len(v.data) <= mostBytes:
		b, _ := parseInteger(strings.TrimSpace(fill))
		r.filled += int(min(n, mostBytes+1))
		v.data = append(v.data, slices.Repeat([]byte{byte(b)}, int(min(n, mostBytes+1)))...)
	default:
		v.unknown = &line{text: word + " " + rest, at: at}
	}
}

func (r *reader) appendString(word, rest string, at diag.Pos) {
	if r.variable == nil {
		return
	}
	quoted, _ := strconv.QuotedPrefix(rest)
	text, err := strconv.Unquote(quoted)
	if err != nil {
		r.variable.unknown = &line{text: word, at: at}
	}
	if r.variable.data = append(r.variable.data, text...); word == ".asciz" {
		r.variable.data = append(r.variable.data, 0)
	}
}
