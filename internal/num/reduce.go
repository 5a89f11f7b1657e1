package num

// Reduction is how elements are combined.
type Reduction uint8

// The values of collective.reduce.
const (
	Sum Reduction = iota
	Prod
	Min
	Max
	Avg
)

// Names lists the spellings, by value.
func (Reduction) Names() []string  { return []string{"sum", "prod", "min", "max", "avg"} }
func (v Reduction) String() string { return v.Names()[v] }

// Aliases maps RCCL's spellings to ours.
func (Reduction) Aliases() map[string]string {
	return map[string]string{"ncclSum": "sum", "ncclProd": "prod", "ncclMin": "min", "ncclMax": "max", "ncclAvg": "avg"}
}

// Arithmetic is how a kernel reduces the elements of some ranks. Each method works in place, on whole elements.
type Arithmetic struct {
	DType     DType
	Reduction Reduction
	Ranks     int
	// Saturate clamps a finite FP8 result to the largest value. Wider types never do.
	Saturate bool
	// PackedScale says that an FP8 average's 1/n arrives as an OCP byte, and not as an f32 (ROCm/rocm-systems#10374).
	PackedScale bool
}

// Factor is the 1/n by which a floating-point average multiplies each input.
func (a Arithmetic) Factor() float64 {
	if a.DType == F64 {
		return 1 / float64(a.Ranks)
	}
	factor := float64(1 / float32(a.Ranks))
	if a.PackedScale && a.DType.FP8() {
		return a.DType.format().decode(a.DType.In(OCP).format().encode(factor, true))
	}
	return factor
}

func (a Arithmetic) round(dst []byte, x float64) {
	if a.Saturate {
		a.DType.EncodeSaturating(dst, x)
	} else {
		a.DType.Encode(dst, x)
	}
}

// Scale prepares a rank's own input: a floating-point average multiplies it by 1/n, in f32 unless the type is f64.
func (a Arithmetic) Scale(input []byte) {
	t := a.DType
	if a.Reduction != Avg || !t.Float() {
		return
	}
	for factor := a.Factor(); len(input) > 0; input = input[t.Size():] {
		if x := t.Decode(input); t == F64 {
			t.Encode(input, x*factor)
		} else {
			a.round(input, float64(float32(x*factor)))
		}
	}
}

// Combine reduces src into acc, rounding or wrapping each result.
func (a Arithmetic) Combine(acc, src []byte) {
	t := a.DType
	for ; len(acc) > 0; acc, src = acc[t.Size():], src[t.Size():] {
		switch {
		case t.Float():
			// Rounding twice is harmless: f64 has more than twice the precision of any narrower type.
			a.round(acc, combine(a.Reduction, t.Decode(acc), t.Decode(src)))
		case t.Signed():
			t.EncodeInt(acc, combine(a.Reduction, t.DecodeInt(acc), t.DecodeInt(src)))
		default:
			t.put(acc, combine(a.Reduction, t.bits(acc), t.bits(src)))
		}
	}
}

// Complete finishes a result that holds every rank's input: an integer average divides it.
func (a Arithmetic) Complete(sum []byte) {
	t := a.DType
	if a.Reduction != Avg || t.Float() {
		return
	}
	for ; len(sum) > 0; sum = sum[t.Size():] {
		if t.Signed() {
			t.EncodeInt(sum, t.DecodeInt(sum)/int64(a.Ranks))
		} else {
			t.put(sum, t.bits(sum)/uint64(a.Ranks))
		}
	}
}

func combine[T int64 | uint64 | float64](r Reduction, x, y T) T {
	switch r {
	case Prod:
		return x * y
	case Min:
		return min(x, y)
	case Max:
		return max(x, y)
	}
	return x + y
}
