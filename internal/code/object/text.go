package object

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/collsim/collsim/internal/diag"
)

// A textPart is what a bundle of text has for one target.
type textPart struct {
	target Target
	// text starts with as many empty lines as precede it in the bundle, so that its lines keep their numbers.
	text []byte
}

// splitText splits a bundle of text.
func splitText(file string, text []byte) ([]textPart, error) {
	const start, end = " " + bundleMagic + "__START__ ", " " + bundleMagic + "__END__ "
	var parts []textPart
	var open *textPart
	number := 0
	for line := range bytes.Lines(text) {
		number++
		marker := bytes.TrimLeft(line, "#;/")
		switch id, starts := bytes.CutPrefix(marker, []byte(start)); {
		case starts && open == nil && len(parts) < mostParts:
			open = &textPart{targetOfID(string(bytes.TrimSpace(id))), bytes.Repeat([]byte{'\n'}, number)}
		case starts:
			return nil, diag.Errorf(diag.Pos{File: file, Line: number}, "a part of the bundle starts within another, or there are too many")
		case open == nil:
		case hasMagic(marker, end):
			if open.target != "" {
				parts = append(parts, *open)
			}
			open = nil
		default:
			open.text = append(open.text, line...)
		}
	}
	if open != nil {
		return nil, diag.Errorf(diag.Pos{File: file, Line: number}, "the bundle is cut short")
	}
	return parts, nil
}

const mostParts = 64

// Unbundle returns the part of a bundle of text that suits a chip best.
func Unbundle(file string, text []byte, chip string) ([]byte, error) {
	parts, err := splitText(file, text)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(parts, func(a, b textPart) int { return a.target.distance() - b.target.distance() })
	var targets []Target
	for _, p := range parts {
		if p.target.RunsOn(chip) {
			return p.text, nil
		}
		targets = append(targets, p.target)
	}
	return nil, noCode(file, chip, targets)
}

var (
	irTriple    = regexp.MustCompile(`(?m)^target triple = "([^"]*)"`)
	irProcessor = regexp.MustCompile(`"target-cpu"="([^"]+)"`)
)

// targetOfIR returns the processor that IR was made for, which is empty if it does not say.
func targetOfIR(file string, ir []byte) (Target, error) {
	var target Target
	if m := irProcessor.FindSubmatch(ir); m != nil {
		target = Target(printable(string(m[1])))
	}
	// Of bitcode, only the processor is left to tell.
	if m := irTriple.FindSubmatch(ir); m != nil && !bytes.HasPrefix(m[1], []byte("amdgcn")) || target != "" && !strings.HasPrefix(string(target), "gfx") {
		return "", diag.Errorf(diag.Pos{File: file}, "this is IR for the host or another processor, not for an AMD GPU").
			WithHint("make the device's with --offload-device-only")
	}
	return target, nil
}

// ProcessorForIR returns what to compile IR for, so that it runs on a chip.
func ProcessorForIR(file string, ir []byte, chip string) (string, error) {
	target, err := targetOfIR(file, ir)
	switch {
	case err != nil || target == "":
		return chip, err
	case !target.RunsOn(chip):
		return "", noCode(file, chip, []Target{target})
	}
	return target.Processor(), nil
}

// kernelsOfListing reads the metadata of a listing that package isa has accepted.
func kernelsOfListing(listing []byte) ([]Kernel, error) {
	var kernels []Kernel
	var block []byte
	inside := false
	for line := range bytes.Lines(listing) {
		switch word := string(bytes.TrimSpace(line)); {
		case !inside:
			inside, block = word == ".amdgpu_metadata", block[:0]
		case word != ".end_amdgpu_metadata":
			block = append(block, line...)
		default:
			var doc struct {
				Kernels []Kernel `yaml:"amdhsa.kernels"`
			}
			if err := yaml.Unmarshal(block, &doc); err != nil {
				return nil, err
			}
			kernels, inside = append(kernels, doc.Kernels...), false
		}
	}
	return kernels, nil
}
