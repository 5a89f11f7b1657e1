// Package object knows the forms in which people hold a kernel. It tells them apart by their content, takes code
// objects out of bundles and host files, and lifts them into listings as `clang -S` writes them.
package object

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/collsim/collsim/internal/diag"
)

// Form is what a kernel's file holds.
type Form uint8

// The forms.
const (
	Source     Form = iota // HIP
	IR                     // LLVM's IR as text
	Listing                // assembly
	TextBundle             // one of those for each target
	Bitcode
	Binary  // a code object, or a bundle, host object, archive, library or executable that may hold some
	Foreign // neither text nor any of these
)

// headBytes is how much of a file's start tells its form, if it is not text.
const headBytes = 64

// The magic numbers are those of llvm/lib/binaryFormat/Magic.cpp.
const (
	elfMagic        = "\x7fELF"
	archiveMagic    = "!<arch>\n"
	thinMagic       = "!<thin>\n"
	bundleMagic     = "__CLANG_OFFLOAD_BUNDLE__"
	compressedMagic = "CCOB"
	packageMagic    = "\x10\xff\x10\xad"
	bitcodeMagic    = "BC\xc0\xde"
	wrapperMagic    = "\xde\xc0\x17\x0b"
)

var (
	textBundleStart = regexp.MustCompile(`\A\s*(#|;|//) ` + bundleMagic + `__START__ `)
	directive       = regexp.MustCompile(`^\.(amdgcn_target|amdhsa_kernel|amdgpu_metadata|section|globl|text|p2align)(\s+[^\s=]|\s*$)`)
	irStatement     = regexp.MustCompile(`^(; ModuleID = |source_filename = "|target (triple|datalayout) = "|define [^@]*@[^(]+\()`)
)

func (f Form) String() string {
	return [...]string{"source", "ir", "listing", "text-bundle", "bitcode", "binary", "foreign"}[f]
}

// Compiled reports whether files of a form go through the compiler.
func (f Form) Compiled() bool { return f == Source || f == IR || f == Bitcode }

// binaryForm tells the form of a file from its first headBytes, unless it is text.
func binaryForm(head []byte) (Form, bool) {
	switch {
	case hasMagic(head, bitcodeMagic, wrapperMagic):
		return Bitcode, true
	case hasMagic(head, elfMagic, archiveMagic, thinMagic, bundleMagic, compressedMagic, packageMagic):
		return Binary, true
	case hasMagic(head, "\xff\xfe", "\xfe\xff"), len(head) >= 4 && (isWide(head[0], head[1], head[2], head[3]) || isWide(head[1], head[0], head[3], head[2])):
		return Source, false // UTF-16
	case bytes.IndexByte(head[:min(len(head), headBytes)], 0) >= 0:
		return Foreign, true
	}
	return Source, false
}

func isWide(low1, high1, low2, high2 byte) bool { return low1 != 0 && low2 != 0 && high1|high2 == 0 }

func hasMagic(data []byte, magics ...string) bool {
	for _, m := range magics {
		if len(data) >= len(m) && string(data[:len(m)]) == m {
			return true
		}
	}
	return false
}

// Unknown is the fault of a file whose form is Foreign.
func Unknown(name string) error {
	return diag.Errorf(diag.Pos{File: name}, "this file is of no form that holds a kernel").
		WithHint("give HIP source, LLVM IR or bitcode, a listing, a code object, a bundle, or an ELF object, archive, library or executable")
}

// FormOf tells a file's form. Text must be in UTF-8. The name counts only for text that shows no sign of any form.
func FormOf(name string, data []byte) Form {
	if form, ok := binaryForm(data); ok {
		return form
	}
	if textBundleStart.Match(data) {
		return TextBundle
	}
	// The first telling line decides, as source may quote assembly and IR.
	for line := range bytes.Lines(data) {
		switch line = bytes.TrimSpace(line); {
		case len(line) == 0:
		case line[0] == '.' && directive.Match(line):
			return Listing
		case irStatement.Match(line):
			return IR
		case hasMagic(line, "//", ";", "/*", "*"):
		case bytes.Contains(line, []byte("__global__")), bytes.Contains(line, []byte("__device__")), bytes.Contains(line, []byte(`R"`)):
			return Source
		}
	}
	switch strings.ToLower(filepath.Ext(name)) {
	case ".s", ".amdgcn":
		return Listing
	case ".ll", ".llir":
		return IR
	case ".co", ".hsaco", ".o", ".a", ".so", ".bc", ".hipfb":
		return Foreign
	}
	return Source
}
