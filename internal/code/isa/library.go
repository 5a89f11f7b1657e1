package isa

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"path"
	"slices"
	"strings"

	"github.com/collsim/collsim/internal/diag"
)

// The functions of the device libraries that talk to the host. They are known by name, whether defined or not.

// silent stands in for all that print. No listing can spell its name.
const silent = "printf "

func isSilent(name string) bool {
	return strings.HasPrefix(name, "__ockl_printf_") || strings.HasPrefix(name, "__ockl_fprintf_") || name == "__printf_alloc"
}

func isAssertion(name string) bool {
	return name == "__assert_fail" || name == "__assertfail" || name == "abort" || name == "_Z5abortv"
}

// addSilent defines a function that returns 0. It opens with the wait on which every caller relies.
func (m *Module) addSilent() {
	f := m.addFunction(silent)
	f.text = choose(strings.HasPrefix(m.Arch, "gfx9"), "s_waitcnt vmcnt(0) lgkmcnt(0)", "s_wait_loadcnt_dscnt 0\ns_wait_kmcnt 0") +
		"\nv_mov_b32 v0, 0\nv_mov_b32 v1, 0\ns_setpc_b64 s[30:31]"
	f.defined, f.first = true, diag.Pos{File: "printf"}
}

// assertion describes a call of a function that isAssertion knows.
func (w *wave) assertion(name string) string {
	if strings.Contains(name, "abort") {
		return "the kernel calls abort"
	}
	text := w.module.onlyAssertion(name)
	if text == "" && name == "__assert_fail" && w.usedVGPRs > 1 {
		address := w.get(&operand{kind: register, reg: firstVGPR}, bits.TrailingZeros64(w.exec()), 2)
		if data, ok := w.constantAt(address); ok {
			text = expression(w.module.data[(address-constantBase)/apertureSize].name, data)
		}
	}
	if text == "" {
		return "an assertion is false"
	}
	return fmt.Sprintf("the assertion `%s` is false", text)
}

// onlyAssertion returns the expression that the compiler has moved into a function, as all its callers pass it.
func (m *Module) onlyAssertion(name string) (text string) {
	if f := m.functions[name]; f != nil {
		for _, l := range m.bodyOf(f).lines {
			if v := m.variables[l.symbol()]; v != nil && strings.HasPrefix(v.name, ".L.str") {
				switch found := expression(v.name, v.data); {
				case text == "":
					text = found
				case found != "" && found != text:
					return ""
				}
			}
		}
	}
	return text
}

// expression returns a C string, unless it is one of the others that an assertion prints.
func expression(symbol string, data []byte) string {
	data, _, _ = bytes.Cut(data, []byte{0})
	text := string(data)
	if strings.Contains(symbol, "__PRETTY_FUNCTION__") || strings.Contains(text, "\n") ||
		slices.Contains([]string{".h", ".hpp", ".hip", ".cu", ".cuh", ".cc", ".cpp"}, path.Ext(text)) && !strings.Contains(text, " ") {
		return ""
	}
	return text
}

// hostBytes returns what an inlined host call reads at an offset of its buffer, which ignores writes. The buffer opens
// with pointers to the headers, the payloads and the doorbell, and zeros elsewhere say that a packet is free, that the
// host has answered, and that no printf buffer has room (ROCm/llvm-project, amd/device-libs/ockl/src/hostcall_impl.cl).
func (w *wave) hostBytes(offset uint64) []byte {
	const pointers = 3
	if clear(w.bytes[:]); offset >= 8*pointers {
		return w.bytes[:]
	}
	for n := range pointers {
		binary.LittleEndian.PutUint64(w.bytes[8*n:], hostZeros)
	}
	return w.bytes[offset:]
}
