package proto

import (
	"fmt"
	"strings"

	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// deviceType is the element type as a rank's GPU computes in it.
func (c *Collective) deviceType(rank int) num.DType {
	if c.cfg.Policy.FP8Header == headerLegacy || gpu.ChipOf(c.gpus[rank].Arch).FNUZ {
		return c.params.DType.In(num.FNUZ)
	}
	return c.params.DType.In(num.OCP)
}

// hostType is the element type as a rank's host writes and reads it.
func (c *Collective) hostType(rank int) num.DType {
	switch c.cfg.Policy.FP8HostEncoding {
	case encodingOCP:
		return c.params.DType.In(num.OCP)
	case encodingFNUZ:
		return c.params.DType.In(num.FNUZ)
	}
	return c.deviceType(rank)
}

// arithmetic is how a rank's kernels reduce.
func (c *Collective) arithmetic(rank int) num.Arithmetic {
	p, r := &c.cfg.Policy, c.params.Reduce
	return num.Arithmetic{
		DType: c.deviceType(rank), Reduction: r, Ranks: len(c.gpus),
		Saturate:    p.FP8Saturate != toggleOff || r == num.Min || r == num.Max, // which cannot overflow
		PackedScale: p.FP8AvgScale == scaleOCP && r == num.Avg,
	}
}

// numericsKey is a fingerprint of all that the FP8 policies change.
func (c *Collective) numericsKey() string {
	if !c.params.DType.FP8() {
		return ""
	}
	var key []byte
	for rank := range c.gpus {
		key = fmt.Append(key, c.hostType(rank).Encoding())
		if a := c.arithmetic(rank); c.params.Op.reduces() {
			key = fmt.Append(key, a.DType.Encoding(), a.Saturate, a.PackedScale)
		}
	}
	return string(key)
}

// withSoundFP8 returns the collective with one encoding everywhere, saturation, and an f32 scale.
func (c *Collective) withSoundFP8() *Collective {
	sound := *c
	p := &sound.cfg.Policy
	p.FP8Header, p.FP8HostEncoding, p.FP8Saturate, p.FP8AvgScale = headerLegacy, encodingDevice, toggleOn, scaleF32
	return &sound
}

func typeName(t num.DType) string {
	if t.FP8() {
		return fmt.Sprintf("%s %s", t.Encoding(), strings.ToUpper(strings.TrimPrefix(t.String(), "fp8_")))
	}
	return t.String()
}

// fp8Causes says in sentences how the kernels' FP8 differs from the reference's, for an element that came out as got.
func (c *Collective) fp8Causes(got float64, want value) []string {
	var causes []string
	say := func(format string, args ...any) { causes = append(causes, fmt.Sprintf(format, args...)) }
	host, r := c.hostType(0), c.params.Reduce
	// misread gives what a 1 in one encoding is worth in another.
	misread := func(from, to num.DType) string {
		b := []byte{0}
		from.Encode(b, 1)
		return fmt.Sprintf("the byte %#02x is 1 in %s and %g in %s", b[0], from.Encoding(), to.Decode(b), to.Encoding())
	}
	for rank := range c.gpus {
		if other := c.hostType(rank); other != host {
			say("Rank 0's host uses %s and rank %d's uses %s, and nothing converts between them: %s",
				typeName(host), rank, typeName(other), misread(host, other))
			break
		}
	}
	if !c.params.Op.reduces() {
		return causes
	}
	for rank, d := range c.gpus {
		if own, device := c.hostType(rank), c.deviceType(rank); own != device {
			say("Rank %d's host uses %s, but its %s computes in %s: %s",
				rank, typeName(own), d.Arch.Name, typeName(device), misread(own, device))
			break
		}
	}
	for rank, d := range c.gpus {
		if a := c.arithmetic(rank); a.PackedScale && float32(a.Factor()) != 1/float32(a.Ranks) {
			say("The host packs the average's 1/%d as an OCP byte, which rank %d's %s reads in %s as %g (policy.fp8_avg_scale)",
				a.Ranks, rank, d.Arch.Name, a.DType.Encoding(), a.Factor())
			break
		}
	}
	if o := want.clamped; o != nil {
		operator, outcome := "+", "the GPU's range is another"
		if r == num.Prod {
			operator = "*"
		}
		if !c.arithmetic(0).Saturate {
			outcome = fmt.Sprintf("with policy.fp8_saturate false it is not clamped, and the result is %g", got)
		}
		say("The step %g %s %g = %g overflows %s, whose largest value is %g; %s",
			o.a, operator, o.b, o.result, typeName(host), precisionOf(host).largest, outcome)
	}
	return causes
}
