package object

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"gopkg.in/yaml.v3"
)

// Kernel is what the metadata says of one.
type Kernel struct {
	Name       string `msgpack:".name" yaml:".name"`
	Descriptor string `msgpack:".symbol" yaml:".symbol"`
	Args       []Arg  `msgpack:".args" yaml:".args"`
	MaxThreads int    `msgpack:".max_flat_workgroup_size" yaml:".max_flat_workgroup_size"`
	LDSBytes   int    `msgpack:".group_segment_fixed_size" yaml:".group_segment_fixed_size"`

	whole msgpack.RawMessage
}

// Arg is an argument of a kernel, hidden or not. Few compilers record its name and type.
type Arg struct {
	Name   string `msgpack:".name" yaml:".name"`
	Type   string `msgpack:".type_name" yaml:".type_name"`
	Kind   string `msgpack:".value_kind" yaml:".value_kind"`
	Offset int    `msgpack:".offset" yaml:".offset"`
	Size   int    `msgpack:".size" yaml:".size"`
}

// readKernels reads the notes of metadata. A linker keeps one for each of its inputs.
func readKernels(f *elf.File) ([]Kernel, error) {
	const headerBytes, metadataNote = 12, 32 // NT_AMDGPU_METADATA
	var kernels []Kernel
	for _, s := range f.Sections {
		if s.Type != elf.SHT_NOTE || s.Flags&elf.SHF_COMPRESSED != 0 {
			continue
		}
		notes, err := s.Data()
		if err != nil {
			return nil, cutShort(err)
		}
		for len(notes) >= headerBytes {
			nameBytes, size := uint64(le.Uint32(notes)), uint64(le.Uint32(notes[4:]))
			start := headerBytes + (nameBytes+3)&^3
			if start+size > uint64(len(notes)) {
				return nil, errCutShort
			}
			if le.Uint32(notes[8:]) == metadataNote && string(notes[headerBytes:headerBytes+nameBytes]) == "AMDGPU\x00" {
				more, err := unpackKernels(notes[start : start+size])
				if err != nil {
					return nil, cutShort(err)
				}
				kernels = append(kernels, more...)
			}
			notes = notes[min(start+(size+3)&^3, uint64(len(notes))):]
		}
	}
	return kernels, nil
}

func unpackKernels(note []byte) ([]Kernel, error) {
	if err := checkShape(msgpack.NewDecoder(bytes.NewReader(note)), 0); err != nil {
		return nil, err
	}
	var doc struct {
		Kernels []msgpack.RawMessage `msgpack:"amdhsa.kernels"`
	}
	if err := msgpack.Unmarshal(note, &doc); err != nil {
		return nil, err
	}
	kernels := make([]Kernel, len(doc.Kernels))
	for i, whole := range doc.Kernels {
		if err := msgpack.Unmarshal(whole, &kernels[i]); err != nil {
			return nil, err
		}
		if name := kernels[i].Name; name == "" || name != printable(name) {
			return nil, fmt.Errorf("a kernel is named %.100q", name)
		}
		kernels[i].whole = whole
	}
	return kernels, nil
}

// checkShape guards the decoder, which trusts the lengths that it reads and follows any depth of nesting.
func checkShape(d *msgpack.Decoder, depth int) error {
	const mostNesting = 16
	code, err := d.PeekCode()
	n := 0
	switch {
	case err != nil:
	case depth > mostNesting:
		err = errors.New("it nests too deeply")
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		n, err = d.DecodeMapLen()
		n *= 2
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		n, err = d.DecodeArrayLen()
	case msgpcode.IsExt(code):
		err = errors.New("it has a value of an unknown type")
	case msgpcode.IsString(code) || msgpcode.IsBin(code):
		if n, err = d.DecodeBytesLen(); err == nil {
			_, err = io.CopyN(io.Discard, d.Buffered(), int64(n))
		}
		return err
	default:
		err = d.Skip()
	}
	for ; n > 0 && err == nil; n-- {
		err = checkShape(d, depth+1)
	}
	return err
}

// writeMetadata writes all that the note says of a kernel.
func (k *Kernel) writeMetadata(out *bytes.Buffer) error {
	var whole map[string]any
	if err := msgpack.Unmarshal(k.whole, &whole); err != nil {
		return err
	}
	text, err := yaml.Marshal(map[string]any{"amdhsa.kernels": []any{whole}})
	fmt.Fprintf(out, "\t.amdgpu_metadata\n---\n%s...\n\t.end_amdgpu_metadata\n", text)
	return err
}
