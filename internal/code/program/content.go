package program

import (
	"bytes"
	"slices"

	"github.com/collsim/collsim/internal/code/compiled"
	"github.com/collsim/collsim/internal/code/expr"
	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/num"
)

// A content is a buffer's init or want. It has either formulas or a record.
type content struct {
	buffer   *buffer
	pos      diag.Pos
	text     string          // of a single formula
	formulas []*expr.Formula // one for all elements, or a list
	record   *compiled.Record
	// A list gives the first length elements, and the rest are zero.
	isList bool
	length int64
}

// content returns nil if the value is absent or at fault.
func (b *builder) content(buf *buffer, spec compiled.Arg) *content {
	if !spec.Given() {
		return nil
	}
	c := &content{buffer: buf, pos: spec.Pos, isList: spec.Value == "" && buf.holds != Struct}
	switch buf.holds {
	case Struct:
		c.record = b.linker.Struct(spec)
	case Pointer:
		if c.record = b.linker.Pointers(spec); c.record != nil {
			c.length = c.record.Size() / buf.ElementSize()
		}
	default:
		c.text, c.formulas = spec.Value, b.formulas(buf, spec)
		c.length = int64(len(c.formulas))
	}
	if c.record == nil && c.formulas == nil {
		return nil
	}
	return c
}

// formulas compiles a number or a list of them. It returns nil after a fault.
func (b *builder) formulas(buf *buffer, spec compiled.Arg) (all []*expr.Formula) {
	items := spec.Fields
	if !spec.IsStruct {
		items = []compiled.Arg{spec}
	}
	for _, item := range items {
		if item.IsStruct || item.Array != nil {
			b.faults.Add(diag.Errorf(item.Pos, "%s holds numbers of type %s, but this is a struct or an array", buf.Name, buf.Type).
				WithHint("write an expression in i or a plain list of numbers, or give the buffer type: struct"))
			return nil
		}
		all = append(all, b.names.Formula(item.Text, expr.ContentVariables()))
	}
	if slices.Contains(all, nil) {
		return nil
	}
	return all
}

// uses reports whether there is a content, and it reads one of expr.ContentVariables.
func (c *content) uses(variable int) bool {
	return c != nil && (c.record != nil && c.record.Uses(variable) ||
		slices.ContainsFunc(c.formulas, func(f *expr.Formula) bool { return f.Uses(variable) }))
}

// A contentKey is all that decides some bytes. Buffers with equal keys share them, since nothing changes them.
type contentKey struct {
	text                string
	own                 *content // if it has no text
	dtype               num.DType
	count, rank, launch int64
}

func (c *content) key(rank, launch int64) contentKey {
	key := contentKey{text: c.text, dtype: c.buffer.Type, count: c.buffer.Count}
	if c.text == "" {
		key.own = c
	}
	if c.uses(expr.Rank) {
		key.rank = rank
	}
	if c.uses(expr.Launch) {
		key.launch = launch
	}
	return key
}

// period returns after how many elements a content repeats, and how many terms it takes to evaluate those.
func (c *content) period(vars []int64) (elements, terms int64) {
	// A record is evaluated a term at a time, and not in blocks.
	const recordCost = 16
	switch count := c.buffer.Count; {
	case c.record == nil && c.isList:
		return count, count
	case c.record == nil:
		elements = c.formulas[0].Period(count, vars)
		return elements, elements * c.formulas[0].Terms()
	case c.isList:
		return count, count + recordCost*c.record.Terms()
	case c.uses(expr.Index):
		return count, count * min(recordCost*c.record.Terms(), mostTerms/count+1)
	}
	return 1, recordCost * c.record.Terms()
}

// evaluate returns a content's first elements, or the index of one that is at fault.
func (c *content) evaluate(elements int64, vars []int64) (data []byte, at int64, err error) {
	elem := c.buffer.ElementSize()
	data = make([]byte, elements*elem)
	switch {
	case c.record != nil:
		in, end := expr.Inputs{Vars: vars}, data[:0]
		for ; at < elements && (at == 0 || !c.isList); at++ {
			vars[expr.Index] = at
			if end = c.record.Append(end, &in); in.Err != nil {
				return nil, at, in.Err
			}
		}
		copy(data, end)
	case c.isList:
		for i, f := range c.formulas {
			vars[expr.Index] = int64(i)
			if at, err = f.Fill(data[int64(i)*elem:][:elem], c.buffer.Type, vars); err != nil {
				break
			}
		}
	default:
		at, err = c.formulas[0].Fill(data, c.buffer.Type, vars)
	}
	return data, at, err
}

// pattern returns the elements that, repeated, make up one copy of a buffer. It is nil after a fault.
func (b *builder) pattern(c *content, rank, launch int64) []byte {
	if c == nil || b.faults.Stopped() {
		return nil
	}
	key := c.key(rank, launch)
	if data, ok := b.patterns[key]; ok {
		return data
	}
	buf, vars := c.buffer, []int64{expr.Rank: rank, expr.Launch: launch}
	period, terms := c.period(vars)
	if b.evaluated += terms; b.evaluated > mostTerms {
		b.faults.Stop(diag.Errorf(c.pos, "with %s, init and want evaluate more than %d terms", buf.Name, int64(mostTerms)).
			WithHint("lower its count, or shorten the expression"))
		return nil
	}
	data, at, err := c.evaluate(period, vars)
	if err != nil {
		b.faults.Add(c.fault(at, launch, err))
		return nil
	}
	if launch > 0 {
		if b.bytes += int64(len(data)); b.bytes > mostBytes {
			b.faults.Stop(diag.Errorf(c.pos, "with what %s holds in each launch, the buffers hold more than %d GiB", buf.Name, mostBytes>>30).
				WithHint("lower its count or launches, or let its values repeat, as in launch + i %% 1000"))
			return nil
		}
	}
	// A short period is repeated, so that a want is still checked in long blocks; but not once for each launch.
	if !c.uses(expr.Launch) {
		data = repeated(data, min(buf.size(), max(blockBytes/int64(len(data)), 1)*int64(len(data))))
	}
	b.patterns[key] = data
	return data
}

func (c *content) fault(element, launch int64, err error) *diag.Error {
	e := diag.Errorf(c.pos, "element %d of %s: %v", element, c.buffer.Name, err)
	if c.record != nil && c.isList {
		e = diag.Errorf(c.pos, "in the list of %s: %v", c.buffer.Name, err)
	}
	if c.uses(expr.Launch) {
		e = diag.Errorf(c.pos, "in launch %d, %s", launch, e.Cause)
	}
	if c.buffer.holds == Pointer {
		e.Hint = `a list may leave the last pointers null, as in init: {count: ranks, init: "input[i]"}; buf[n:] may point to a buffer's end`
	}
	return e
}

// initial returns the bytes with which one copy of a buffer starts, or none if all are zero.
func (b *builder) initial(c *content, rank, launch int64) []byte {
	pattern := b.pattern(c, rank, launch)
	if !slices.ContainsFunc(pattern, func(x byte) bool { return x != 0 }) {
		return nil
	}
	// The whole is a pattern too, and the next copy finds it.
	whole := repeated(pattern, c.buffer.size())
	b.patterns[c.key(rank, launch)] = whole
	return whole
}

// window returns some bytes of what a pattern makes when it is repeated. The caller must not change them.
func window(pattern []byte, offset, size int64) []byte {
	n := int64(len(pattern))
	if offset %= n; offset+size <= n {
		return pattern[offset : offset+size : offset+size]
	}
	data := append(make([]byte, 0, size), pattern[offset:]...)
	return append(data, repeated(pattern[:min(n, size)], size-(n-offset))...)
}

func repeated(pattern []byte, size int64) []byte {
	n := int64(len(pattern))
	if n == size {
		return pattern
	}
	return bytes.Repeat(pattern, int((size+n-1)/n))[:size:size]
}
