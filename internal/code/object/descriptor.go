package object

import (
	"bytes"
	"fmt"
	"strings"
)

// The layout of a kernel descriptor is that of llvm/Support/AMDHSAKernelDescriptor.h.
const (
	descriptorBytes = 64
	entryOffset     = 16 // of the distance to the code

	rsrc3      = 44
	rsrc1      = 48
	rsrc2      = 52
	properties = 56
)

// writeDescriptor spells a descriptor with the directives that a processor has.
func writeDescriptor(out *bytes.Buffer, name, processor string, d []byte) {
	bits := func(at, shift, width int) uint64 { return uint64(le.Uint32(d[at:])) >> shift & (1<<width - 1) }
	gfx9, gfx125 := strings.HasPrefix(processor, "gfx9"), strings.HasPrefix(processor, "gfx125")
	countBits, granule := 5, uint64(8)
	if gfx125 {
		countBits, granule = 6, 16
	}
	fmt.Fprintf(out, "\t.amdhsa_kernel %s\n", name)
	for _, field := range []struct {
		key   string
		value uint64
		has   bool
	}{
		{"group_segment_fixed_size", bits(0, 0, 32), true},
		{"private_segment_fixed_size", bits(4, 0, 32), true},
		{"kernarg_size", bits(8, 0, 32), true},
		{"user_sgpr_count", bits(rsrc2, 1, countBits), true},
		{"user_sgpr_private_segment_buffer", 1, bits(properties, 0, 1) != 0},
		{"user_sgpr_dispatch_ptr", bits(properties, 1, 1), true},
		{"user_sgpr_queue_ptr", bits(properties, 2, 1), true},
		{"user_sgpr_kernarg_segment_ptr", bits(properties, 3, 1), true},
		{"user_sgpr_dispatch_id", bits(properties, 4, 1), true},
		{"user_sgpr_flat_scratch_init", 1, bits(properties, 5, 1) != 0},
		{"user_sgpr_kernarg_preload_length", bits(properties, 16, 7), gfx9 || gfx125},
		{"user_sgpr_kernarg_preload_offset", bits(properties, 23, 9), gfx9 || gfx125},
		{"user_sgpr_private_segment_size", bits(properties, 6, 1), true},
		{"wavefront_size32", bits(properties, 10, 1), !gfx9},
		{"uses_dynamic_stack", bits(properties, 11, 1), true},
		{"enable_private_segment", bits(rsrc2, 0, 1), true},
		{"system_sgpr_workgroup_id_x", bits(rsrc2, 7, 1), true},
		{"system_sgpr_workgroup_id_y", bits(rsrc2, 8, 1), true},
		{"system_sgpr_workgroup_id_z", bits(rsrc2, 9, 1), true},
		{"system_sgpr_workgroup_info", bits(rsrc2, 10, 1), true},
		{"system_vgpr_workitem_id", bits(rsrc2, 11, 2), true},
		{"next_free_vgpr", (bits(rsrc1, 0, 6) + 1) * granule, true},
		{"accum_offset", (bits(rsrc3, 0, 6) + 1) * 4, gfx9},
		{"named_barrier_count", bits(rsrc3, 14, 3), gfx125},
		{"float_round_mode_32", bits(rsrc1, 12, 2), true},
		{"float_round_mode_16_64", bits(rsrc1, 14, 2), true},
		{"float_denorm_mode_32", bits(rsrc1, 16, 2), true},
		{"float_denorm_mode_16_64", bits(rsrc1, 18, 2), true},
		{"dx10_clamp", bits(rsrc1, 21, 1), gfx9},
		{"ieee_mode", bits(rsrc1, 23, 1), gfx9},
		{"fp16_overflow", bits(rsrc1, 26, 1), true},
		{"tg_split", bits(rsrc3, 16, 1), gfx9},
		{"workgroup_processor_mode", bits(rsrc1, 29, 1), !gfx9 && !gfx125},
	} {
		if field.has {
			fmt.Fprintf(out, "\t\t.amdhsa_%s %d\n", field.key, field.value)
		}
	}
	out.WriteString("\t.end_amdhsa_kernel\n")
}
