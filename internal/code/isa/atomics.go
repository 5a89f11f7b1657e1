package isa

import (
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// An atomic is a read-modify-write operation.
type atomic struct {
	rmw    gpu.RMW
	modify func(old, operand uint64) uint64
}

func custom(modify func(old, operand uint64) uint64) atomic { return atomic{gpu.Custom, modify} }

func floatAtomic(t valueType, f func(a, b float64) float64) atomic {
	return custom(func(old, operand uint64) uint64 { return t.fromFloat(f(t.float(old), t.float(operand))) })
}

func pairAtomic(t valueType) atomic {
	half := floatAtomic(t, plus).modify
	return custom(func(old, operand uint64) uint64 { return half(old, operand) | half(old>>16, operand>>16)<<16 })
}

// eachAtomic calls f with each operation's name and size. A # in a name stands for its width in bits.
func eachAtomic(f func(name string, bytes int, a atomic)) {
	for names, a := range map[string]atomic{
		"add add_u#": {rmw: gpu.Add}, "or or_b#": {rmw: gpu.Or}, "and and_b#": {rmw: gpu.And}, "xor xor_b#": {rmw: gpu.Xor},
		"smax max_i#": {rmw: gpu.MaxSigned}, "umax max_u#": {rmw: gpu.MaxUnsigned},
		"smin min_i#": {rmw: gpu.MinSigned}, "umin min_u#": {rmw: gpu.MinUnsigned},
		"swap swap_b# wrxchg_b# storexchg_b#":     {rmw: gpu.Exchange},
		"cmpswap cmpswap_b# cmpst_b# cmpstore_b#": {rmw: gpu.CompareSwap},
		"sub sub_u#": custom(func(old, x uint64) uint64 { return old - x }),
		"inc inc_u#": custom(func(old, x uint64) uint64 { return (old + 1) * bit(old < x) }),
		"dec dec_u#": custom(func(old, x uint64) uint64 { return choose(old == 0 || old > x, x, old-1) }),
	} {
		for name := range strings.FieldsSeq(names) {
			wide := strings.Replace(name, "#", "64", 1)
			if wide == name {
				wide += "_x2"
			}
			f(strings.Replace(name, "#", "32", 1), 4, a)
			f(wide, 8, a)
		}
	}
	for name, op := range map[string]func(a, b float64) float64{"add": plus, "min": minNum, "max": maxNum, "min_num": minNum, "max_num": maxNum} {
		f(name+"_f32", 4, floatAtomic(f32, op))
		f(name+"_f64", 8, floatAtomic(f64, op))
	}
	f("pk_add_f16", 4, pairAtomic(f16))
	f("pk_add_bf16", 4, pairAtomic(bf16))
}

func addAtomics(table map[string]opcode) {
	eachAtomic(func(name string, bytes int, op atomic) {
		a := access{kind: gpu.Atomic, format: format{bytes: bytes}, atomic: op}
		for _, space := range []string{"global", "flat"} {
			table[space+"_atomic_"+name] = func(d *decoder) { d.vectorAccess(space, a) }
		}
		table["buffer_atomic_"+name] = func(d *decoder) { d.bufferAccess(a) }
		if cut := strings.LastIndex(name, "_"); cut > 0 {
			returning := a
			returning.template.Returns = true
			table["ds_"+name] = func(d *decoder) { d.ldsAccess(a, 1, 1) }
			table["ds_"+name[:cut]+"_rtn"+name[cut:]] = func(d *decoder) { d.ldsAccess(returning, 1, 1) }
		}
	})
}
