package isa_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"

	"github.com/collsim/collsim/internal/machine/gpu"
)

// A flatMemory runs waves with no caches and no delays, one workgroup after another. It keeps what it allocates.
type flatMemory struct {
	buffers [][]byte
	waves   []gpu.Context
	ended   []bool
	op      gpu.Op
	result  []byte
}

// A starter is gpu.Start, or stands in for it.
type starter func(code gpu.Code, spent gpu.Context) gpu.Context

func packedOnly(code gpu.Code, _ gpu.Context) gpu.Context { return gpu.Resume(code, "") }

func (m *flatMemory) execute(p *gpu.Program, start starter) error {
	for _, b := range p.Buffers[len(m.buffers):] {
		m.buffers = append(m.buffers, append(bytes.Clone(b.Init), make([]byte, int(b.Size)-len(b.Init))...))
	}
	for _, block := range p.Kernels[0].Blocks {
		for i, wave := range block.Waves {
			if i == len(m.waves) {
				m.waves, m.ended = append(m.waves, nil), append(m.ended, false)
			}
			m.waves[i], m.ended[i] = start(wave.Code, m.waves[i]), false
		}
		for left := len(block.Waves); left > 0; {
			for i := range block.Waves {
				if m.ended[i] {
					continue
				}
				if err := m.toBarrier(m.waves[i]); err != nil {
					return err
				}
				if m.op.Kind == gpu.End {
					m.ended[i] = true
					left--
				}
			}
		}
	}
	return nil
}

// toBarrier runs a wave to its next barrier or its end. One that seems to poll for another wave is ended.
func (m *flatMemory) toBarrier(w gpu.Context) error {
	const patience = 300
	op := &m.op
	for range patience {
		switch w.Next(op); op.Kind {
		case gpu.End, gpu.Barrier:
			return nil
		case gpu.Fail, gpu.Diverge, gpu.Spin:
			return errors.New("the wave stopped: " + op.Text)
		case gpu.Load, gpu.Store, gpu.Atomic:
			if m.perform(op); op.Tag >= 0 {
				w.Deliver(op.Tag, m.result)
			}
		}
	}
	op.Kind = gpu.End
	return nil
}

func (m *flatMemory) perform(op *gpu.Op) {
	m.result = m.result[:0]
	data := op.Data
	for _, s := range op.Spans {
		at := m.buffers[s.Addr.Buffer()][s.Addr.Offset():][:s.Len]
		if op.Kind == gpu.Store {
			data = data[copy(at, data):]
			continue
		}
		if m.result = append(m.result, at...); op.Kind == gpu.Load {
			continue
		}
		// Other atomics need not be right here, since no kernel loops on one.
		operand := data[:s.Len]
		switch data = data[s.Len:]; op.RMW {
		case gpu.CompareSwap:
			if bytes.Equal(at, data[:s.Len]) {
				copy(at, operand)
			}
			data = data[s.Len:]
		case gpu.Add:
			binary.LittleEndian.PutUint32(at, binary.LittleEndian.Uint32(at)+binary.LittleEndian.Uint32(operand))
		default:
			copy(at, operand)
		}
	}
}

// twins is one wave both in place and packed. It fails where the two differ.
type twins struct{ inPlace, packed gpu.Context }

func inBothWays(code gpu.Code, spent gpu.Context) gpu.Context {
	if old, ok := spent.(twins); ok {
		spent = old.inPlace
	}
	return twins{code.(gpu.InPlace).Start(spent), gpu.Resume(code, "")}
}

func (w twins) Next(op *gpu.Op) {
	if w.inPlace.State() != w.packed.State() {
		*op = gpu.Op{Kind: gpu.Fail, Text: "its state in place is not its packed state"}
		return
	}
	var want gpu.Op
	w.inPlace.Next(op)
	if w.packed.Next(&want); !sameOp(*op, want) || w.inPlace.State() != w.packed.State() {
		*op = gpu.Op{Kind: gpu.Fail, Text: fmt.Sprintf("in place it gives %+v, but packed %+v", *op, want)}
	}
}

func (w twins) Deliver(tag int, data []byte) {
	w.inPlace.Deliver(tag, data)
	w.packed.Deliver(tag, data)
}

func (w twins) State() string { return w.packed.State() }

func sameOp(a, b gpu.Op) bool {
	for _, op := range []*gpu.Op{&a, &b} {
		op.Modify, op.Spans, op.Data = nil, append([]gpu.Span{}, op.Spans...), append([]byte{}, op.Data...)
	}
	return reflect.DeepEqual(a, b)
}
