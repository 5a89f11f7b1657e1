package isa_test

import (
	"math"
	"math/bits"
	"slices"

	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// lanes models a kernel in which only the first 96 threads of a workgroup put. f sees that workgroup's inputs.
func lanes[T integer](entry string, f func(t int, a, b []T) []T) model {
	return perThread(entry, noise, func(_ *buffers, i int, a, b []T) []T {
		t := i % threads
		if t >= 96 {
			return nil
		}
		return f(t, a[i-t:], b[i-t:])
	})
}

func sum[T integer](xs []T) (s T) {
	for _, x := range xs {
		s += x
	}
	return s
}

// wave returns the elements of thread i's wave, and its lane.
func wave[T any](r *buffers, i int, a []T) ([]T, int) {
	lane := i % threads % r.arch.WaveSize
	return a[i-lane : min(i-lane+r.arch.WaveSize, (i/threads+1)*threads)], lane
}

func waveModels() []model {
	return []model{
		lanes("shuffles", func(t int, a, b []int32) []int32 {
			return []int32{a[t^5], a[pick(t%16 < 13, t+3, t)], a[pick(t%8 >= 2, t-2, t)], a[t&^31+int(b[t]&31)]}
		}),
		lanes("butterfly", func(t int, a, _ []uint64) []uint64 { return []uint64{sum(a[t&^31:][:32])} }),
		perThread("ballots", noise, func(r *buffers, i int, a, _ []uint32) []uint64 {
			w, lane := wave(r, i, a)
			odd, some, all := uint64(0), false, true
			for l, x := range w {
				odd, some, all = odd|uint64(x&1)<<l, some || x%61 == 0, all && x%61 != 1
			}
			return []uint64{odd, uint64(bits.OnesCount64(odd & (1<<lane - 1))), bit[uint64](some), bit[uint64](all), uint64(w[0]), uint64(w[2])}
		}),
		lanes("dpp", func(t int, a, b []int32) []int32 {
			return []int32{a[t^1], pick(t%16 >= 2, a[max(t-2, 0)], b[t]), b[t] + pick(t%16 < 15, a[t+1], 0), pick(t&4 == 0, a[t^15], b[t]), a[t^4]}
		}),
		mapped("collatz", noise, func(a, _ uint32) []uint32 {
			steps := uint32(0)
			for n := a%40 + 1; n != 1; steps++ {
				n = pick(n&1 == 1, 3*n+1, n/2)
			}
			return []uint32{steps}
		}),
		perThread("branches", noise, branches),
		perThread("geometry", noise, func(r *buffers, i int, _, _ []uint32) []uint32 {
			return []uint32{2, threads, uint32(i / threads), uint32(i % threads), 1, 1, 0, 0, uint32(r.arch.WaveSize)}
		}),
		whole("grid_stride", noise, func(_ *buffers, a, b, out []uint32) {
			for i := range 700 {
				out[i] = a[i] + b[699-i]
			}
		}),
		mapped("clocks", noise, func(a, _ uint32) []uint32 { return []uint32{a, 1, 1} }),
	}
}

func branches(_ *buffers, i int, a, b []uint32) []uint32 {
	r := uint32(0)
	for k := range a[i] % 5 {
		switch a[i] >> (4 * k) % 7 {
		case 0:
			r += b[k]
		case 1:
			r ^= a[i]
			continue
		case 2:
			r = r*3 - 9
		case 3:
			r -= 9
		case 5:
			return []uint32{r + 1}
		default:
			r = r>>1 | 64
		}
		r++
	}
	return []uint32{r}
}

func allAtomics[U uint32 | uint64, S integer](p, inputs []U) {
	for _, a := range inputs {
		p[0], p[1], p[2], p[3], p[4] = p[0]+1, p[1]+a, p[2]-a, p[3]|a&0x1111, p[4]^a
		p[5], p[6], p[7] = max(p[5], a), U(min(S(p[6]), S(a))), U(max(S(p[7]), S(a)))
		p[8+a%8] += a
	}
}

func globalAtomics[U uint32 | uint64, S integer](_ *buffers, a, _, out []U) {
	allAtomics[U, S](out, a[:total])
}

func ldsAtomics[U uint32 | uint64, S integer](_ *buffers, a, _, out []U) {
	allAtomics[U, S](out, a[:threads])
	allAtomics[U, S](out[16:], a[threads:total])
}

// mirror is the thread at the other end of i's workgroup.
func mirror(i int) int { return i - i%threads + threads - 1 - i%threads }

func memoryModels() []model {
	byValue := perThread("by_value", noise, func(_ *buffers, i int, a, b []uint32) []uint32 {
		from := [][]uint32{a, b}
		return []uint32{from[a[i]&1][i]>>3*uint32(5+i%3) - 2, from[i/threads][3]}
	})
	byValue.extra = func(a, b gpu.Addr) [][]byte {
		return [][]byte{slices.Concat(pointer(a), pointer(b), []byte{3, 0, 0xfe, 0xff, 5, 0, 0, 0, 6, 0, 0, 0, 7, 0, 0, 0})}
	}
	return []model{
		byValue,
		whole("non_temporal", noise, func(_ *buffers, a, b, out []uint32) {
			for i := range 4 * total {
				out[i] = a[i] ^ b[i^3]
			}
		}),
		whole("triples", noise, func(_ *buffers, a, _, out [][3]uint32) {
			for i, t := range a[:total] {
				out[i] = [3]uint32{t[2], t[0], t[1]}
			}
		}),
		whole("atomics32", noise, globalAtomics[uint32, int32]), whole("atomics64", noise, globalAtomics[uint64, int64]),
		whole("lds_atomics32", noise, ldsAtomics[uint32, int32]), whole("lds_atomics64", noise, ldsAtomics[uint64, int64]),
		whole("float_atomics", noise, func(_ *buffers, a, _ []uint32, out []float32) {
			for i, x := range a[:total] {
				out[0] += float32(x % 16)
				out[1+i%23] += float32(x % 16)
			}
		}),
		whole("tickets", noise, func(_ *buffers, _, _, out []uint32) {
			out[0] = total
			copy(out[1:], slices.Repeat([]uint32{7}, total))
		}),
		whole("compare_swap", noise, func(_ *buffers, a, _, out []uint32) {
			for i, x := range a[:total] {
				out[i%37] += x%100 + 1
			}
		}),
		perThread("transpose", noise, func(_ *buffers, i int, a, _ []uint16) []uint16 {
			t := i % threads
			return []uint16{a[i-t+t%10*10+t/10]}
		}),
		perThread("block_scan", noise, func(_ *buffers, i int, a, _ []uint64) []uint64 { return []uint64{sum(a[i-i%threads : i+1])} }),
		perThread("dynamic_shared", noise, func(_ *buffers, i int, a, b []uint32) []uint32 {
			return []uint32{a[mirror(i)], b[mirror(i)] + uint32(mirror(i)%threads)}
		}),
		perThread("generic_pointer", noise, func(_ *buffers, i int, a, b []uint32) []uint32 {
			return []uint32{pick(a[i]&1 == 1, b[mirror(i)], a[i])}
		}),
		perThread("private_array", noise, func(_ *buffers, i int, a, b []uint32) []uint32 {
			var bins [8]uint32
			for k := range uint32(4) {
				bins[a[i]>>(3*k)&7] += k + 1
			}
			return []uint32{bins[b[i]&7], bins[b[0]&7]}
		}),
	}
}

func globalModels() []model {
	return []model{
		perThread("constant_table", noise, func(_ *buffers, i int, a, b []uint32) []int32 {
			primes, steps := []int32{2, 3, 5, 7, 11, 13, 17, 19}, []int32{-300, 1, 0, 77, 4000}
			return []int32{primes[a[i]&7], steps[b[i]%5], int32("collective"[a[i]%10]), primes[i/threads]}
		}),
		whole("device_variable", noise, func(_ *buffers, _, _, out []uint32) { out[0] = 1000 + total }),
		mapped("large_private_array", noise, func(a, b uint32) []uint32 { return []uint32{pick(a%80 == b%80, 5, b%80*a)} }),
	}
}

func oneShot(t num.DType) func(*buffers, []uint16, []uint16, []uint16) {
	return func(_ *buffers, a, b, out []uint16) {
		for i := range 8 * total {
			out[i] = narrow(t, single(widen(t, a[i])+widen(t, b[i])))[0]
		}
		copy(out[8*total:], []uint16{1, 0, 1, 0, 1, 0, 1, 0})
	}
}

func collectiveModels() []model {
	return []model{
		whole("ll_exchange", noise, func(_ *buffers, a, b []uint32, out []uint64) {
			for i := range total {
				x, y := uint64(a[(i+threads)%total]), uint64(b[(i+threads)%total])
				out[i], out[total+2*i], out[total+2*i+1] = x|y<<32, 9<<32|x, 9<<32|y
			}
		}),
		whole("ll128_exchange", noise, func(_ *buffers, a, b, out []uint64) {
			for line := range 2 * 96 {
				rank, t := line/96, line%96
				from := (1-rank)*threads + t
				x, y := a[from], pick(t%8 == 7, 9, b[from])
				out[rank*threads+t], out[256+2*line], out[257+2*line] = x+y, x, y
			}
		}),
		whole("one_shot_f16", f16s, oneShot(num.F16)), whole("one_shot_bf16", bf16s, oneShot(num.BF16)),
		perThread("quantised", f32s, func(_ *buffers, i int, a, b []float32) []float32 {
			group := a[i&^3:][:4]
			scale := max(slices.Max(group), -slices.Min(group)) / 127
			q := int8(math.RoundToEven(float64(a[i] / scale)))
			return []float32{float32(float32(q)*scale) + b[i]}
		}),
	}
}
