package text

import (
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Line is one call that reaches the machine, with the instructions that it is lowered to.
type Line struct {
	Source       gpu.Source
	Instructions []string
}

// Listing returns the routine for reading. Calls that a param switches off are left out.
func (r *Routine) Listing() []Line {
	var lines []Line
	call := 0
	for pc := range r.code {
		in := &r.code[pc]
		if in.code != opIssue {
			continue
		}
		if in.call != call {
			lines, call = append(lines, Line{Source: r.Source(pc)}), in.call
		}
		last := &lines[len(lines)-1]
		last.Instructions = append(last.Instructions, mnemonic(r.arch, in.op))
	}
	return lines
}

// mnemonic spells an instruction much as the assembler does, without operands or width.
func mnemonic(arch *gpu.Arch, op gpu.Op) string {
	name := map[gpu.OpKind]string{
		gpu.Load: "load", gpu.Store: "store", gpu.Wait: "wait", gpu.Barrier: "s_barrier", gpu.HDPFlush: "hdp_flush",
		gpu.SDMACopy: "sdma_copy", gpu.SDMAAdd: "sdma_add", gpu.SDMAQuiet: "sdma_quiet",
		gpu.NICWrite: "nic_write", gpu.NICRead: "nic_read", gpu.NICWait: "nic_wait",
		gpu.Atomic: "atomic_" + [...]string{"add", "or", "and", "xor", "smax", "umax", "smin", "umin", "swap", "cmpswap"}[op.RMW],
	}[op.Kind]
	var words []string
	add := func(when bool, word string) {
		if when && word != "" {
			words = append(words, word)
		}
	}
	access := op.Kind == gpu.Load || op.Kind == gpu.Store || op.Kind == gpu.Atomic
	switch {
	case arch == nil || op.Kind >= gpu.HDPFlush || op.Kind == gpu.Barrier:
		add(true, name)
		add(op.Relaxed, "relaxed")
	case gpu.ChipOf(arch).CacheBits:
		add(access, "global_"+name)
		add(op.Kind == gpu.Wait, "s_waitcnt vmcnt(0)")
		add(op.Kind == gpu.Writeback, "buffer_wbl2")
		add(op.Kind == gpu.Invalidate, "buffer_inv")
		add(op.Kind != gpu.Atomic, [...]string{"", "sc0", "sc1", "sc1", "sc0 sc1"}[op.Scope])
		add(op.Returns, "sc0")
		add(op.Kind == gpu.Atomic && op.Scope == gpu.System, "sc1")
		add(op.NT, "nt")
	case op.Kind == gpu.Wait:
		add(op.Stores == 0, "s_wait_storecnt 0")
		add(op.Loads == 0, "s_wait_loadcnt 0")
		return strings.Join(words, "; ")
	default:
		add(access, "global_"+name)
		add(op.Kind == gpu.Writeback, "global_wb")
		add(op.Kind == gpu.Invalidate, "global_inv")
		add(op.NT, "th:TH_"+strings.ToUpper(name)+"_NT")
		add(op.Returns, "th:TH_ATOMIC_RETURN")
		add(true, [...]string{"", "", "scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS"}[op.Scope])
	}
	return strings.Join(words, " ")
}
