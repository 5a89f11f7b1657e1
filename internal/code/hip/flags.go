package hip

import (
	"regexp"
	"strings"
	"sync"

	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/diag"
)

// A scenario may come from anyone, so it gets only the flags that are known to change nothing but the code. Others load
// plug-ins, write files, read more flags from a file or run programs.

const switches = `gpu-flush-denormals-to-zero cuda-flush-denormals-to-zero gpu-approx-transcendentals gpu-defer-diag
	hip-fp32-correctly-rounded-divide-sqrt offload-uniform-block hip-kernel-arg-name cuda-host-device-constexpr
	atomic-fine-grained-memory atomic-remote-memory atomic-ignore-denormal-mode
	fast-math finite-math-only unsafe-math-optimizations associative-math reciprocal-math approx-func signed-zeros
	honor-nans honor-infinities math-errno trapping-math rounding-math protect-parens
	strict-aliasing strict-overflow strict-enums wrapv delete-null-pointer-checks signed-char unsigned-char short-enums
	unroll-loops vectorize slp-vectorize inline inline-functions jump-tables builtin finite-loops
	exceptions rtti threadsafe-statics permissive ms-extensions declspec char8_t PIC pic`

var allowed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join([]string{
		`-D[A-Za-z_]\w*([=(].*)?`, `-U[A-Za-z_]\w*`, `-O[0-3sz]`, `-g(0|line-tables-only)?`, `-w`, `-W[a-z][\w+=#-]*`, `-pedantic`,
		`--?std=(c|gnu)\+\+\w+`, `--gpu-max-threads-per-block=\d+`,
		`-f(no-)?(` + strings.Join(strings.Fields(switches), "|") + `)`,
		`-f(fp-contract|fp-model|denormal-fp-math(-f32)?|visibility|template-depth|constexpr-(depth|steps)|bracket-depth)=\w[\w,-]*`,
		`-m(no-)?(cumode|tgsplit|wavefrontsize64|unsafe-fp-atomics|amdgpu-ieee|amdgpu-precise-memory-op)`, `-mcode-object-version=\d`,
		`-mllvm=--?(amdgpu-[a-z0-9-]+|(inline|unroll|pragma-unroll)-threshold|unroll-count|enable-(post-)?misched)(=(\d+|true|false))?`,
	}, "|") + `)$`)
})

// reports matches the back end's options that name an output.
var reports = regexp.MustCompile(`^-mllvm=.*(print|dump|file|log|dot|view)`)

// Flags checks further compiler flags, and returns each with its value as one argument.
func Flags(given []syntax.Text) ([]string, error) {
	var flags []string
	for i := 0; i < len(given); i++ {
		at, flag := given[i].Pos, given[i].Value
		if (flag == "-D" || flag == "-U" || flag == "-mllvm") && i+1 < len(given) {
			if i++; flag == "-mllvm" {
				flag += "="
			}
			flag += given[i].Value
		}
		if !allowed().MatchString(flag) || reports.MatchString(flag) || strings.ContainsRune(flag, 0) {
			return nil, diag.Errorf(at, "the compiler flag %q is not allowed: a scenario may not load a plug-in, read or write a file, or run a program", flag).
				WithHint("give one flag in each item, from -D, -U, -O, -W, -std= and the -f, -m and -mllvm flags that only change the code; " +
					"for any other, compile the kernel yourself and give its .s listing")
		}
		flags = append(flags, flag)
	}
	return flags, nil
}
