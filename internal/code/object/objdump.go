package object

import (
	"bytes"
	"cmp"
	"context"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/collsim/collsim/internal/code/hip"
)

// An instruction is one line of llvm-objdump's.
type instruction struct {
	at   uint64
	text string
	word uint32 // its first
}

// A disassembler decodes the code of an image that lies at an address.
type disassembler func(m *image, at uint64, code []byte) ([]instruction, error)

const installObjdump = "install LLVM 22 or later (Debian: apt-get install llvm-22), or set COLLSIM_OBJDUMP to its llvm-objdump"

// CanDisassemble reports whether there is an llvm-objdump to try.
func CanDisassemble() bool { return len(objdumps()) > 0 }

func objdumps() []string {
	if name := os.Getenv("COLLSIM_OBJDUMP"); name != "" {
		return []string{name}
	}
	return hip.Tools("llvm-objdump")
}

func objdump(m *image, at uint64, code []byte) ([]instruction, error) {
	const timeLimit = 5 * time.Minute
	ctx, cancel := context.WithTimeout(context.Background(), timeLimit)
	defer cancel()
	var failure error
	for _, tool := range objdumps() {
		var messages strings.Builder
		cmd := exec.CommandContext(ctx, tool, "--disassemble", "--disassemble-zeroes", "--mcpu="+m.target.Processor(), "-")
		cmd.Stdin, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(wrap(m, at, code)), &messages, time.Second
		// One that does not know the chip only warns, and decodes for another.
		out, err := cmd.Output()
		if err == nil && messages.Len() == 0 {
			if all := readDisassembly(out); len(all) > 0 && all[0].at == at {
				return all, nil
			}
		}
		cause, _, _ := strings.Cut(strings.TrimSpace(messages.String()), "\n")
		cause = cmp.Or(cause, cmp.Or(err, errors.New("it wrote no instructions")).Error())
		failure = cmp.Or(failure, fmt.Errorf("%s cannot disassemble code for %s: %.300s", tool, m.target.Processor(), cause))
	}
	return nil, &toolError{cmp.Or(failure, errors.New("a code object needs llvm-objdump, but there is none beside clang or on PATH"))}
}

// A toolError is no fault of the file.
type toolError struct{ error }

// wrap makes an ELF file of one function. The tool then need not read a whole library, and has no symbols to put in
// place of numbers.
func wrap(m *image, at uint64, code []byte) []byte {
	const names, headerBytes, sectionBytes = "\x00.text\x00.shstrtab\x00", 64, 64
	const start = headerBytes + 3*sectionBytes
	header := elf.Header64{
		Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_AMDGPU), Version: 1, Flags: le.Uint32(m.data[48:]),
		Shoff: headerBytes, Ehsize: headerBytes, Shentsize: sectionBytes, Shnum: 3, Shstrndx: 2,
	}
	copy(header.Ident[:], m.data)
	sections := [3]elf.Section64{
		1: {Name: 1, Type: uint32(elf.SHT_PROGBITS), Flags: uint64(elf.SHF_ALLOC | elf.SHF_EXECINSTR), Addr: at, Off: start, Size: uint64(len(code))},
		2: {Name: 7, Type: uint32(elf.SHT_STRTAB), Off: start + uint64(len(code)), Size: uint64(len(names))},
	}
	file, _ := binary.Append(nil, le, header) // both have a fixed size
	file, _ = binary.Append(file, le, sections)
	return append(append(file, code...), names...)
}

// readDisassembly reads lines such as "s_branch 3 // 000000001B08: BF820003 <.text+0x18>".
func readDisassembly(out []byte) []instruction {
	var all []instruction
	for line := range strings.Lines(string(out)) {
		text, comment, _ := strings.Cut(line, "// ")
		address, words, _ := strings.Cut(comment, ": ")
		at, err := strconv.ParseUint(address, 16, 64)
		if err != nil {
			continue
		}
		word, _ := strconv.ParseUint(words[:min(len(words), 8)], 16, 32) // only a branch needs it
		all = append(all, instruction{at, strings.TrimSpace(text), uint32(word)})
	}
	return all
}
