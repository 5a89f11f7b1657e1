package isa

import (
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// Hardware registers and messages. Their numbers are those that llvm-mc 22 gives their names, and the fields of a
// wave's place are those that __smid reads in ROCm's amd_device_functions.h.

// A hardwareRegister is one that s_getreg or s_setreg can name.
type hardwareRegister uint8

const (
	otherRegister hardwareRegister = iota
	hwMode
	hwPlace
	hwXCD
	hwCluster // IB_STS2, which is 0 in a launch without clusters
	hwCyclesLow
	hwCyclesHigh
	hwScheduling // which hazards the wave resolves itself
)

func (d *decoder) registerNamed(name string) hardwareRegister {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "HW_REG_"), "WAVE_")
	if n, ok := parseInteger(name); ok {
		name = strconv.FormatUint(n, 10)
	}
	switch {
	case name == "MODE" || name == "1":
		return hwMode
	case d.gfx9:
		return map[string]hardwareRegister{"HW_ID": hwPlace, "4": hwPlace, "XCC_ID": hwXCD, "20": hwXCD}[name]
	}
	return map[string]hardwareRegister{
		"HW_ID1": hwPlace, "23": hwPlace, "SCHED_MODE": hwScheduling, "26": hwScheduling, "IB_STS2": hwCluster, "28": hwCluster,
		"SHADER_CYCLES_LO": hwCyclesLow, "29": hwCyclesLow, "SHADER_CYCLES_HI": hwCyclesHigh, "30": hwCyclesHigh,
	}[name]
}

// registerField reads one of two words as some bits of a register: hwreg(NAME), hwreg(NAME, offset, width), or their
// encoding. It returns the other word too.
func (d *decoder) registerField(word int) (reg hardwareRegister, field selector, other operand) {
	if clear(d.mods); len(d.words) != 2 {
		return otherRegister, field, other
	}
	other, _ = parseOperand(d.words[1-word])
	if n, ok := parseInteger(d.words[word]); ok {
		return d.registerNamed(strconv.FormatUint(n&63, 10)), selector{uint8(n >> 6 & 31), uint8(n>>11&31) + 1}, other
	}
	inner, ok := unwrap(d.words[word], "hwreg(", ")")
	parts := fields(inner)
	if len(parts) == 1 {
		parts = append(parts, "0", "32")
	}
	if !ok || len(parts) != 3 {
		return otherRegister, field, other
	}
	offset, hasOffset := parseInteger(parts[1])
	if width, _ := parseInteger(parts[2]); hasOffset && offset < 32 && width-1 < 32 {
		return d.registerNamed(parts[0]), selector{uint8(offset), uint8(width)}, other
	}
	return otherRegister, field, other
}

func addHardware(table map[string]opcode) {
	table["s_getreg_b32"] = (*decoder).getRegister
	define(table, "s_setreg_b32 s_setreg_imm32_b32", func(d *decoder) {
		switch reg, field, value := d.registerField(0); reg {
		case hwMode:
			d.setMode(field, value)
		case hwScheduling:
		default:
			d.refuse("a hardware register other than MODE")
		}
	})
	// An interrupt wakes a thread of the runtime, and no scenario has one.
	table["s_sendmsg"] = func(d *decoder) {
		_ = d.mods.flag("sendmsg(MSG_INTERRUPT)") || d.mods.flag("sendmsg(MSG_DEALLOC_VGPRS)")
		if len(d.operands) > 0 && d.want(1)[0].value != 1 {
			d.refuse("a message")
		}
	}
	for name, count := range map[string]int{"s_sendmsg_rtn_b32": 1, "s_sendmsg_rtn_b64": 2} {
		table[name] = func(d *decoder) {
			switch {
			case d.mods.flag("sendmsg(MSG_RTN_GET_REALTIME)"):
				d.readClock(count, 0)
			case d.mods.flag("sendmsg(MSG_RTN_GET_SE_AID_ID)"):
				d.readFact(d.want(1)[0], count, selector{}, (*wave).engineID)
			default:
				d.refuse("a message")
			}
		}
	}
}

func (d *decoder) getRegister() {
	switch reg, field, to := d.registerField(1); {
	case reg == hwMode:
		d.in.uses.add(modeRegister)
		d.readFact(to, 1, field, func(w *wave) uint64 { return uint64(w.mode()) })
	case reg == hwPlace:
		d.readFact(to, 1, field, (*wave).placeID)
	case reg == hwXCD:
		d.readFact(to, 1, field, func(w *wave) uint64 { return uint64(w.XCDs[w.workgroup]) })
	case reg == hwCluster:
		d.readFact(to, 1, field, func(*wave) uint64 { return 0 })
	case (reg == hwCyclesLow || reg == hwCyclesHigh) && field.offset == 0:
		d.readClock(1, choose(reg == hwCyclesLow, 0, 32))
	default:
		d.refuse("a hardware register")
	}
}

func (d *decoder) readFact(to operand, count int, field selector, value func(*wave) uint64) {
	dst := d.set(to, count)
	d.in.compute = func(w *wave) { w.put(&dst, 0, count, field.extract(value(w), false)) }
}

// computeUnit numbers the wave's CU within its XCD. The workgroups of a launch take them in turn.
func (w *wave) computeUnit() uint64 {
	w.turnsOnce.Do(func() {
		taken := map[int]int32{}
		w.turns = make([]int32, len(w.XCDs))
		for wg, xcd := range w.XCDs {
			w.turns[wg] = taken[xcd]
			taken[xcd]++
		}
	})
	return uint64(int(w.turns[w.workgroup]) % gpu.ChipOf(w.arch).CUs)
}

// engines is how many shader engines an XCD has.
func (k *Kernel) engines() uint64 {
	return choose[uint64](!k.gfx9 && gpu.ChipOf(k.arch).WideResources, 2, 4)
}

// placeID is HW_ID, or gfx12's HW_ID1.
func (w *wave) placeID() uint64 {
	engine, unit := w.computeUnit()%w.engines(), w.computeUnit()/w.engines()
	slot := uint64(int(w.firstThread) / w.width)
	if w.gfx9 {
		return slot/simds | slot%simds<<4 | unit<<8 | engine<<13
	}
	return slot/simds | slot%simds<<8 | unit/2<<10 | unit%2<<16 | engine<<18
}

// engineID has the wave's shader engine, and from bit 16 its XCD, as rocprofiler's samples read them.
func (w *wave) engineID() uint64 {
	return w.computeUnit()%w.engines() | uint64(w.XCDs[w.workgroup])<<16
}
