package isa

import "math"

// A matrix instruction computes D = A * B + C for each of its blocks, in all lanes whatever exec is. Layouts are those of
// the CDNA3 ISA guide, 7.1.4, of ROCm/amd_matrix_instruction_calculator and, for gfx950 and gfx1250, of mma_exec.h in
// rocjitsu, which is part of ROCm/rocm-systems.

// A matrixShape has square blocks of side rows and columns. A has depth columns, and B as many rows.
type matrixShape struct{ side, depth, blocks int }

// A factor is A or B. A lane holds part of one row of A, or of one column of B.
type factor struct {
	element
	reg, items int
	// from is the lane whose registers stand in for a lane's own, if not nil.
	from func(lane int) int
	// signs multiply the even and the odd items.
	signs [2]float64
	// scale gives the multiplier of a place, if not nil.
	scale func(w *wave, row, k int) float64
	// pick is set for a sparse A. It gives the place of an item among the four that it shares with its neighbour.
	pick func(w *wave, lane, item int) int
	// flushes says that denormals follow the mode.
	flushes bool
}

// A matrixOp is a decoded matrix instruction.
type matrixOp struct {
	matrixShape
	a, b        factor
	c           operand
	addend, sum element
	dst         int
	// height is how many neighbouring rows of D a lane holds.
	height               int
	negate, abs, clamped bool
	// fuses says that the sum is rounded after each product, to a type. Otherwise it is rounded once.
	fuses bool
	step  valueType
}

// mostMatrixItems is the size of the largest operand.
const mostMatrixItems = 2048

// matrixRoom holds A and B by block, row or column, and depth, and D by lane and item.
type matrixRoom struct{ a, b, d [mostMatrixItems]float64 }

// unpack reads a factor. The lanes of a row take turns along the depth, with runs of their items. The order matters
// only where A and B differ in width or have scales, so the other types are taken to have one run.
func (m *matrixOp) unpack(w *wave, f *factor, to []float64) {
	turns, run, spread := w.width/(m.side*m.blocks), min(f.items, choose(f.bits == 8, 16, 32)), 1
	if f.pick != nil {
		spread = 2
		clear(to[:m.blocks*m.side*m.depth])
	}
	for lane := range w.width {
		line, turn, from := lane%(m.side*m.blocks), lane/(m.side*m.blocks), lane
		if f.from != nil {
			from = f.from(lane)
		}
		for item := range f.items {
			bits, k := w.item(f.reg, from, item, f.bits), ((item/run*turns+turn)*run+item%run)*spread
			if f.flushes {
				bits = w.mode().input(f32, bits)
			}
			x := f.value(bits) * f.signs[item&1]
			if f.scale != nil {
				x *= f.scale(w, line, k)
			}
			if f.pick != nil {
				to[line*m.depth+k&^3+f.pick(w, lane, item)] += x
			} else {
				to[line*m.depth+k] = x
			}
		}
	}
}

// results is how many items of D a lane has.
func (m *matrixOp) results(width int) int { return m.blocks * m.side * m.side / width }

// resultAt returns the block and the row of an item of D. Its column is the lane's number modulo the side.
func (m *matrixOp) resultAt(width, lane, item int) (block, row int) {
	across := max(width*m.height/(m.side*m.side), 1) // blocks that lie side by side in the lanes
	bands, group := width/m.side/across, lane/m.side
	deep := m.side / (m.height * bands) // runs of rows that a lane has of one block
	run := item / m.height
	return run/deep*across + group%across, (run%deep*bands+group/across)*m.height + item%m.height
}

func (m *matrixOp) execute(w *wave) {
	if w.work.matrices == nil {
		w.work.matrices = new(matrixRoom)
	}
	room, items := w.work.matrices, m.results(w.width)
	m.unpack(w, &m.a, room.a[:])
	m.unpack(w, &m.b, room.b[:])
	for lane := range w.width {
		for item := range items {
			block, row := m.resultAt(w.width, lane, item)
			a, b := room.a[(block*m.side+row)*m.depth:][:m.depth], room.b[(block*m.side+lane%m.side)*m.depth:][:m.depth]
			room.d[lane*items+item] = m.accumulate(m.addendAt(w, lane, item), a, b)
		}
	}
	for i, x := range room.d[:w.width*items] {
		w.setItem(m.dst, i/items, i%items, m.sum.bits, m.sum.round(x, m.clamped))
	}
}

func (m *matrixOp) addendAt(w *wave, lane, item int) float64 {
	var x float64
	if m.c.vector() {
		x = m.addend.value(w.item(m.c.reg, lane, item, m.addend.bits))
	} else {
		x = m.addend.value(w.get(&m.c, 0, registersFor(1, m.addend.bits)))
	}
	x = choose(m.abs, math.Abs(x), x)
	return choose(m.negate, -x, x)
}

func (m *matrixOp) accumulate(sum float64, a, b []float64) float64 {
	if m.fuses {
		for k, x := range a {
			sum = m.step.float(m.step.fromFloat(fused(m.step, x, b[k], sum)))
		}
		return sum
	}
	for k, x := range a {
		sum += x * b[k] // the product is exact, so it does not matter whether Go fuses it
	}
	return sum
}
