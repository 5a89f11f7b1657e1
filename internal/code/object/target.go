package object

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/collsim/collsim/internal/diag"
)

// A Target is a processor with its features, such as gfx942:sramecc+:xnack-.
type Target string

// Processor is a chip, or a generic one that stands for several.
func (t Target) Processor() string {
	name, _, _ := strings.Cut(string(t), ":")
	return name
}

// RunsOn reports whether a chip can run code for the target. The generic processors are in LLVM's AMDGPUUsage.
func (t Target) RunsOn(chip string) bool {
	switch t.Processor() {
	case "gfx9-4-generic":
		return chip == "gfx942" || chip == "gfx950"
	case "gfx12-generic":
		return chip == "gfx1200" || chip == "gfx1201"
	}
	return t.Processor() == chip
}

// distance orders the targets that a chip can run: its own before a generic one, and then XNACK off and ECC on.
func (t Target) distance() (n int) {
	for _, worse := range []string{"-generic", ":xnack+", ":sramecc-"} {
		if n *= 2; strings.Contains(string(t), worse) {
			n++
		}
	}
	return n
}

// targetOfID reads the likes of hipv4-amdgcn-amd-amdhsa--gfx942:xnack-. It is empty for the host.
func targetOfID(id string) Target {
	if at := strings.Index(id, "-gfx"); at >= 0 && strings.Contains(id, "amdgcn") {
		return Target(printable(id[at+1:]))
	}
	switch {
	case strings.Contains(id, "spirv"):
		return "SPIR-V"
	case strings.Contains(id, "nvptx"):
		return "NVPTX"
	}
	return ""
}

// processors are by EF_AMDGPU_MACH, from llvm/binaryFormat/ELF.h and ROCm's amd_hsa_elf.h.
const (
	firstProcessor = 0x20
	processors     = "600 601 700 701 702 703 704 ? 801 802 803 810 900 902 904 906 " +
		"908 909 90c 1010 1011 1012 1030 1031 1032 1033 602 705 805 1035 1034 90a " +
		"940 1100 1013 1150 1103 1036 1101 1102 1200 1250 1151 941 942 ? 1201 950 " +
		"? 9-generic 10-1-generic 10-3-generic 11-generic 1152 ? ? 1153 12-generic 1251 ? ? ? ? 9-4-generic"
)

// targetOfFlags reads the e_flags of a code object of version 4 or later.
func targetOfFlags(flags uint32) Target {
	names, i := strings.Fields(processors), int(flags&0xff)-firstProcessor
	if i < 0 || i >= len(names) || names[i] == "?" {
		return Target(fmt.Sprintf("processor %#x", flags&0xff))
	}
	sramecc := [...]string{2: ":sramecc-", 3: ":sramecc+"}[flags>>10&3]
	xnack := [...]string{2: ":xnack-", 3: ":xnack+"}[flags>>8&3]
	return Target("gfx" + names[i] + sramecc + xnack)
}

// noCode is the fault of a file that has other targets than a chip's.
func noCode(file, chip string, targets []Target) error {
	pos := diag.Pos{File: file}
	if len(targets) == 0 {
		return diag.Errorf(pos, "this file holds no code for an AMD GPU").
			WithHint("name the object, library or executable into which the kernel was compiled")
	}
	var names []string
	for _, t := range slices.Compact(slices.Sorted(slices.Values(targets))) {
		names = append(names, string(t))
	}
	if chip == "" {
		return diag.Errorf(pos, "this file has code only for %s", strings.Join(names, ", "))
	}
	return diag.Errorf(pos, "this file has no code for %s, only for %s", chip, strings.Join(names, ", ")).
		WithHint("build it with --offload-arch=%s, or choose a topology with one of those chips", chip)
}

// printable keeps a file's own text from breaking a line of a listing or a message.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == '"' {
			return '?'
		}
		return r
	}, text)
}
