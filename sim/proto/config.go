package proto

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/code/script"
	"github.com/collsim/collsim/internal/input/decode"
	"github.com/collsim/collsim/internal/machine/gpu"
	"github.com/collsim/collsim/internal/num"
)

// Config is what a scenario says of a collective. Start from DefaultConfig.
type Config struct {
	Collective Params `key:"collective"`
	Memory     Memory `key:"memory"`
	Policy     Policy `key:"policy"`
	Env        Env    `key:"env" most:"1000"`
}

// DefaultConfig returns a 1 MiB all-reduce as RCCL ships it.
func DefaultConfig() Config {
	return Config{
		Collective: Params{Size: 1 << 20, Launches: 1},
		Memory:     Memory{FIFO: gpu.Uncached, Flags: gpu.Uncached, User: gpu.Coarse},
	}
}

// Params say which collective runs, and on what data.
type Params struct {
	Op        Op            `key:"op"`
	Protocol  Protocol      `key:"protocol"`
	Algorithm Algorithm     `key:"algorithm"`
	Size      Size          `key:"size"`
	DType     num.DType     `key:"dtype"`
	Reduce    num.Reduction `key:"reduce"`
	Root      int           `key:"root" min:"0"`
	// Fill has one constant for each rank. Without it the data is seeded.
	Fill       []float64         `key:"fill" most:"4096"`
	Launches   int               `key:"launches" min:"1" max:"10000"`
	FirstStep  uint64            `key:"first_step"`
	Channels   int               `key:"channels" zero:"auto" min:"1" max:"256"`
	Waves      int               `key:"waves" zero:"auto" min:"1" max:"32"`
	Transport  Transport         `key:"transport"`
	GDR        toggle            `key:"gdr"`
	Registered bool              `key:"registered"`
	InPlace    bool              `key:"in_place"`
	LaunchMode script.LaunchMode `key:"launch_mode"`
}

// Memory says how each sort of buffer was allocated.
type Memory struct {
	FIFO  gpu.Kind `key:"fifo"`
	Flags gpu.Kind `key:"flags"`
	User  gpu.Kind `key:"user"`
}

// Env holds RCCL's environment variables, by name.
type Env map[string]string

// Spell returns a variable's name as RCCL has it.
func (Env) Spell(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) }

// Size is a number of bytes. As in rccl-tests, K, M and G are powers of 1024, however they are spelled.
type Size int64

const sizeSuffixes = "KMGT"

// UnmarshalText reads 4096, 0x1000, 4K, 4 KB, 4KiB or 1.5M, in any letter case.
func (s *Size) UnmarshalText(text []byte) error {
	upper := strings.ToUpper(strings.TrimSpace(string(text)))
	if n, err := strconv.ParseInt(upper, 0, 64); err == nil && (strings.HasPrefix(upper, "0X") || upper[0] != '0') {
		upper = strconv.FormatInt(n, 10)
	} else if number, ok := strings.CutSuffix(upper, "BYTES"); ok {
		upper = number + "B"
	}
	digits := strings.TrimRight(upper, sizeSuffixes+"IB")
	suffix, scale := upper[len(digits):], 1.0
	if suffix != "" {
		if i := strings.IndexByte(sizeSuffixes, suffix[0]); i >= 0 {
			suffix, scale = strings.Replace(suffix[1:], "IB", "B", 1), math.Ldexp(1, 10*(i+1))
		}
	}
	digits = strings.TrimSpace(digits)
	if err := decode.Ambiguous(digits, scale == 1); err != nil {
		return err
	}
	x, err := strconv.ParseFloat(digits, 64)
	x *= scale
	switch {
	case err != nil || suffix != "" && suffix != "B" || x < 0 || x != math.Trunc(x):
		return fmt.Errorf("%q is not a whole number of bytes, such as 4096, 4K or 1MiB", text)
	case x > 1<<50:
		return errors.New("the size is too large")
	}
	*s = Size(x)
	return nil
}

func (s Size) String() string {
	suffix := ""
	for i := 0; i < len(sizeSuffixes) && s != 0 && s%1024 == 0; i++ {
		s, suffix = s/1024, sizeSuffixes[i:i+1]+"iB"
	}
	return strconv.FormatInt(int64(s), 10) + suffix
}

// Scale is the size at which a verdict is searched.
type Scale uint8

// The values of explore.scale.
const (
	Reduced Scale = iota
	Full
)

// Names lists the spellings, by value.
func (Scale) Names() []string  { return []string{"reduced", "full"} }
func (v Scale) String() string { return v.Names()[v] }
