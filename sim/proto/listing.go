package proto

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/script"
	"github.com/collsim/collsim/sim/gpu"
)

// A site is what stands for a source line: an operation of a protocol step on a buffer, whatever the slot or the turn.
type site struct {
	step   string
	kind   gpu.OpKind
	scope  gpu.Scope
	nt     bool
	buffer int // or -1
}

func siteOf(step string, op *gpu.Op) site {
	s := site{step: step, kind: op.Kind, scope: op.Scope, nt: op.NT, buffer: -1}
	if len(op.Spans) > 0 {
		s.buffer = op.Spans[0].Addr.Buffer()
	}
	return s
}

// numberSites finds the group's sites beforehand, so that running it changes nothing.
func (e *expander) numberSites() {
	e.sites = map[site]int{}
	add := func(s site) {
		if _, ok := e.sites[s]; !ok {
			e.sites[s] = len(e.sources)
			e.sources = append(e.sources, gpu.Source{Pos: e.protocol.String() + ": " + s.step, Text: e.spell(s, "")})
		}
	}
	var instrs []script.Instr
	for call := range e.group.Calls {
		instrs = e.group.Emit(call, instrs[:0])
		for i := range instrs {
			in := &instrs[i]
			if in.Kind != script.Bulk {
				op := single(in)
				add(siteOf(in.Step, &op))
				continue
			}
			steps, _ := e.share(in, 0, min(e.waveBytes, in.Move.Bytes))
			for _, s := range steps {
				add(s.site)
			}
		}
	}
}

func (e *expander) Source(site int) gpu.Source {
	if site < 0 || site >= len(e.sources) {
		return gpu.Source{Pos: e.protocol.String()}
	}
	return e.sources[site]
}

// spell writes a site in the manner of kernel text. where follows the buffer's name.
func (e *expander) spell(s site, where string) string {
	switch s.kind {
	case gpu.Wait:
		return "wait()"
	case gpu.Barrier:
		return "barrier()"
	case gpu.Writeback:
		return fmt.Sprintf("writeback(%s)", s.scope)
	case gpu.Invalidate:
		return fmt.Sprintf("invalidate(%s)", s.scope)
	case gpu.HDPFlush:
		return "hdp_flush()"
	}
	verb, bits := "load", "plain"
	if s.kind == gpu.Store {
		verb = "store"
	}
	if s.scope != gpu.Wavefront {
		bits = s.scope.String()
	} else if s.nt {
		bits = "nt"
	}
	return fmt.Sprintf("%s(%s%s, %s)", verb, e.memory.Buffers[s.buffer].Name, where, bits)
}

// Listing is the instructions of one wave, as text.
type Listing struct {
	Actor string
	Lines []string
}

// Listing returns the instructions that each wave runs in the reduced instance.
func (c *Collective) Listing() []Listing {
	in := c.instantiate(c.reducedShape(), false)
	var all []Listing
	for _, k := range in.program(in.searchData()).Kernels {
		for b, block := range k.Blocks {
			for i, w := range block.Waves {
				code := w.Code.(wave)
				l := Listing{Actor: fmt.Sprintf("gpu%d.wg%d.wave%d", k.GPU, b, i), Lines: code.list()}
				if in.launches > 1 {
					l.Actor += fmt.Sprintf(", launch %d", code.group.Launch)
				}
				all = append(all, l)
			}
		}
	}
	return all
}

func (w wave) list() []string {
	var texts, steps []string
	width := 0
	add := func(text, step string) {
		texts, steps, width = append(texts, text), append(steps, step), max(width, len(text))
	}
	for call := range w.group.Calls {
		for _, in := range w.group.Emit(call, nil) {
			if !w.plays(in.Role) {
				continue
			}
			if in.Kind != script.Bulk {
				add(w.spellSingle(&in), in.Step)
				continue
			}
			for at := int64(w.index) * w.waveBytes; at < in.Move.Bytes; at += int64(w.group.Waves) * w.waveBytes {
				share, _ := w.share(&in, at, min(w.waveBytes, in.Move.Bytes-at))
				for _, s := range share {
					if s.op.Kind != gpu.Use {
						add(w.spellShare(s), in.Step)
					}
				}
			}
		}
	}
	for i := range texts {
		if i == 0 || steps[i] != steps[i-1] {
			texts[i] += strings.Repeat(" ", width-len(texts[i])) + "  // " + steps[i]
		}
	}
	return texts
}

func (e *expander) spellSingle(in *script.Instr) string {
	op := single(in)
	switch s := siteOf(in.Step, &op); in.Kind {
	case script.Await:
		return fmt.Sprintf("for %s < %d {}", e.spell(s, ""), in.Value)
	case script.Post:
		return e.spell(s, fmt.Sprintf(", %d", in.Value))
	default:
		return e.spell(s, "")
	}
}

func (e *expander) spellShare(s shareStep) string {
	if s.ref == nil {
		return e.spell(s.site, "")
	}
	first, last := s.op.Spans[0], s.op.Spans[len(s.op.Spans)-1]
	where := fmt.Sprintf(" bytes %d:%d", first.Addr.Offset(), last.Addr.Offset()+int64(last.Len))
	switch {
	case s.cut.high:
		where += " high halves"
	case s.ref.Halves:
		where += " low halves"
	}
	text := e.spell(s.site, where)
	switch {
	case s.cut.flags(s.ref.Lines) == nil:
		return text
	case s.op.Kind == gpu.Load:
		return fmt.Sprintf("%s until flags are %d", text, flagValue(s.ref))
	}
	return fmt.Sprintf("%s with flags %d", text, flagValue(s.ref))
}

// flagValue is what is left of a flag in its line.
func flagValue(ref *script.Ref) uint64 {
	bits := 8 * (ref.Lines.Size - ref.Lines.Payload) / ref.Lines.Flags
	return ref.Flag & (1<<bits - 1)
}
