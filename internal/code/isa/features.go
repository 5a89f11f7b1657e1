package isa

import (
	"cmp"
	"fmt"
	"strings"
)

const mostUserSGPRs = 32

// readFeatures reads the arguments, and lists the features that are not modelled.
func (k *Kernel) readFeatures() (refused []string) {
	refuse := func(bad bool, what string) {
		if bad {
			refused = append(refused, fmt.Sprintf("%s: %s", k.module.file, what))
		}
	}
	m := k.meta
	// With tg_split a workgroup's waves may run on several CUs, and the machine gives it one.
	for _, key := range []string{"tg_split", "user_sgpr_private_segment_buffer", "user_sgpr_flat_scratch_init", "named_barrier_count"} {
		refuse(k.descriptor[key] != 0, ".amdhsa_"+key+" is set")
	}
	refuse(cmp.Or(m.WaveSize, k.arch.WaveSize) != k.arch.WaveSize, fmt.Sprintf("waves of %d lanes on %s", m.WaveSize, k.arch.Name))
	refuse(min(m.ArgBytes, m.LDSBytes, m.ScratchBytes) < 0 || max(m.ArgBytes, m.LDSBytes) > mostBytes || m.ScratchBytes > mostBytes/64,
		"over 1 MiB of arguments, of LDS or of a wave's scratch")
	count, length, offset := k.descriptor["user_sgpr_count"], k.descriptor[preloadLength], k.descriptor[preloadOffset]
	refuse(min(count, length) < 0 || max(count, length) > mostUserSGPRs, "too many user SGPRs")
	refuse(offset < 0 || offset > mostBytes/4, "preloaded arguments outside the argument segment")
	refuse(!k.gfx9 && k.descriptor["system_sgpr_workgroup_info"] != 0, ".amdhsa_system_sgpr_workgroup_info is set on "+k.arch.Name)
	for _, a := range m.Args {
		refuse(a.Offset < 0 || a.Size < 0 || a.Size > m.ArgBytes || a.Offset > m.ArgBytes-a.Size, "an argument outside the argument segment")
		if !strings.HasPrefix(a.Kind, "hidden_") {
			refuse(a.Kind != "by_value" && a.Kind != "global_buffer", "an argument of kind "+a.Kind)
			k.Args = append(k.Args, Arg{a.Size, a.Kind == "global_buffer", a.Offset})
		}
	}
	return refused
}
