package isa

import (
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// An atomic is a read-modify-write operation.
type atomic struct {
	rmw    gpu.RMW
	modify func(old, operand uint64) uint64
	// inLDS has its forms by the mode's two bits for denormals of a type, if they matter there.
	inLDS *[4]func(old, operand uint64) uint64
	float valueType
}

func custom(modify func(old, operand uint64) uint64) atomic {
	return atomic{rmw: gpu.Custom, modify: modify}
}

// floatAtomic follows the mode's denormals in LDS, and no mode's rounding (CDNA4 ISA guide, 9.2). That guide has
// memory flush an f32 sum, but LLVM uses the instruction for denormals on all these chips, and so it is exact here.
func floatAtomic(t valueType, f func(m mode, old, operand uint64) uint64) atomic {
	a := custom(func(old, operand uint64) uint64 { return f(usualMode, old, operand) })
	a.inLDS, a.float = new([4]func(old, operand uint64) uint64), t
	for i := range a.inLDS {
		a.inLDS[i] = func(old, operand uint64) uint64 { return f(mode(i)*keepsInputs(t), old, operand) }
	}
	return a
}

// sumAtomic adds each element of a word. Doubles are never flushed.
func sumAtomic(t valueType) atomic {
	return floatAtomic(t, func(m mode, old, operand uint64) (sum uint64) {
		m = choose(t == f64, usualMode, m)
		for at := 0; at < 32; at += t.bits() {
			sum |= m.result(t, t.fromFloat(t.float(m.input(t, old>>at))+t.float(m.input(t, operand>>at)))) << at
		}
		return sum
	})
}

// extremeAtomic compares flushed values. gfx9 then stores the one that it picked as it was.
func extremeAtomic(o order, larger bool) atomic {
	return floatAtomic(o.valueType, func(m mode, old, operand uint64) uint64 {
		a, b := m.input(o.valueType, operand), m.input(o.valueType, old)
		x := o.pick(a, b, larger)
		if o.nanRule == numberWins {
			return x
		}
		return choose(x == b, old, choose(x == a, operand, x))
	})
}

// followMode makes the atomic just decoded take its form from the mode when it goes to LDS.
func (d *decoder) followMode(a atomic) {
	if a.inLDS == nil {
		return
	}
	d.watch(keepsInputs(a.float) | keepsResults(a.float))
	access := d.in.access
	d.in.access = func(w *wave, op *gpu.Op) bool {
		issued := access(w, op)
		if issued && op.Kind == gpu.Atomic && op.Path == gpu.LDS {
			op.Modify = a.inLDS[w.mode()/keepsInputs(a.float)&3]
		}
		return issued
	}
}

// eachAtomic calls f with each operation's name and size. A # in a name stands for its width in bits.
func eachAtomic(f func(name string, bytes int, a atomic)) {
	for names, a := range map[string]atomic{
		"add add_u#": {rmw: gpu.Add}, "or or_b#": {rmw: gpu.Or}, "and and_b#": {rmw: gpu.And}, "xor xor_b#": {rmw: gpu.Xor},
		"smax max_i#": {rmw: gpu.MaxSigned}, "umax max_u#": {rmw: gpu.MaxUnsigned},
		"smin min_i#": {rmw: gpu.MinSigned}, "umin min_u#": {rmw: gpu.MinUnsigned},
		"swap swap_b# wrxchg_b# storexchg_b#":     {rmw: gpu.Exchange},
		"cmpswap cmpswap_b# cmpst_b# cmpstore_b#": {rmw: gpu.CompareSwap},
		"sub sub_u#":   custom(func(old, x uint64) uint64 { return old - x }),
		"rsub_u#":      custom(func(old, x uint64) uint64 { return x - old }),
		"cond_sub_u#":  custom(func(old, x uint64) uint64 { return choose(old < x, old, old-x) }),
		"sub_clamp_u#": custom(func(old, x uint64) uint64 { return old - min(old, x) }),
		"inc inc_u#":   custom(func(old, x uint64) uint64 { return (old + 1) * bit(old < x) }),
		"dec dec_u#":   custom(func(old, x uint64) uint64 { return choose(old == 0 || old > x, x, old-1) }),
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
	for _, t := range []valueType{f32, f64} {
		f(t.spell("add_#"), t.bits()/8, sumAtomic(t))
		for suffix, rule := range map[string]nanRule{"_#": signallingWins, "_num_#": numberWins} {
			f(t.spell("min"+suffix), t.bits()/8, extremeAtomic(order{t, rule}, false))
			f(t.spell("max"+suffix), t.bits()/8, extremeAtomic(order{t, rule}, true))
		}
	}
	f("pk_add_f16", 4, sumAtomic(f16))
	f("pk_add_bf16", 4, sumAtomic(bf16))
}

func addAtomics(table map[string]opcode) {
	eachAtomic(func(name string, bytes int, op atomic) {
		a := access{kind: gpu.Atomic, format: format{bytes: bytes}, atomic: op}
		for _, space := range []string{"global", "flat"} {
			table[space+"_atomic_"+name] = func(d *decoder) {
				if d.vectorAccess(space, a); space == "flat" && d.gfx9 { // gfx12's never flush: RDNA4 ISA guide, 13.2
					d.followMode(op)
				}
			}
		}
		table["buffer_atomic_"+name] = func(d *decoder) { d.bufferAccess(a) }
		if cut := strings.LastIndex(name, "_"); cut > 0 {
			returning := a
			returning.template.Returns = true
			table["ds_"+name] = func(d *decoder) { d.ldsAccess(a, 1, 1); d.followMode(op) }
			table["ds_"+name[:cut]+"_rtn"+name[cut:]] = func(d *decoder) { d.ldsAccess(returning, 1, 1); d.followMode(op) }
		}
	})
}
