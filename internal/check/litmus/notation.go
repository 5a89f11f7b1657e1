package litmus

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/code/program"
	"github.com/collsim/collsim/internal/code/syntax"
	"github.com/collsim/collsim/internal/machine/gpu"
)

func plain(s string) syntax.Text { return text("%s", s) }

func choose[T interface {
	~uint8
	Names() []string
}](t testing.TB, to *T, name string) {
	i := slices.Index((*to).Names(), name)
	if i < 0 {
		t.Fatalf("%q is no %T", name, *to)
	}
	*to = T(i)
}

// Build returns a program in the notation of litmus tests.
//
// The setup is a chip and what differs from two xGMI peers with all buffers coarse, on gpu0. In the code, " | " parts
// threads and " || " starts the next kernels. A thread begins with "host:" or with its GPU, XCD and workgroup, as in
// "010:". It has the buffers x, y and z, and the registers a to d are observed.
func Build(t testing.TB, setup, code string) *gpu.Program {
	t.Helper()
	words := strings.Fields(setup)
	arch, _ := gpu.FindArch(words[0])
	gpus := []gpu.Device{{Arch: arch, XCDs: arch.XCDs}, {Arch: arch, XCDs: arch.XCDs}}
	var spec program.Spec
	var as gpu.Assumptions
	for _, name := range []string{"x", "y", "z"} {
		spec.Buffers = append(spec.Buffers, program.Buffer{Name: name, At: plain("gpu0"), Count: plain("34")})
	}
	for _, word := range words[1:] {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "pcie":
			gpus[1].Hive = 1
		case "xcds":
			gpus[0].XCDs, _ = strconv.Atoi(value)
		case "ack":
			choose(t, &as.StoreAck, value)
		case "tear":
			choose(t, &as.Tear, value)
		case "covers":
			choose(t, &as.WritebackCovers, value)
		case "hdp":
			choose(t, &as.HDPOrder, value)
		case "boundary":
			choose(t, &as.KernelBoundary, value)
		case "caches":
			choose(t, &as.Caches, value)
		case "timeouts":
			choose(t, &as.Timeouts, value)
		case "wait":
			choose(t, &as.WritebackWait, value)
		case "order":
			choose(t, &as.CacheOrder, value)
		case "init":
			spec.Buffers[2].Init.Text = plain(value)
		case "final":
			spec.Final = plain(value)
		default: // such as xy=gpu1:uc
			for _, name := range key {
				b := &spec.Buffers[name-'x']
				at, kind, given := strings.Cut(value, ":")
				if b.At = plain(at); given {
					choose(t, &b.Kind, kind)
				}
			}
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`\b[a-d] =`).FindAllString(code, -1)))) {
		spec.Observe = append(spec.Observe, plain(name[:1]))
	}
	for launch := range strings.SplitSeq(code, " || ") {
		spec.Kernels = append(spec.Kernels, kernels(launch)...)
	}
	for _, k := range spec.Kernels {
		for i := 0; i < len(k.Place) && gpus[k.At.Value[3]-'0'].XCDs == 1; i++ {
			k.Place[i] = plain("0")
		}
	}
	p, err := program.Build(&spec, gpus, as)
	if err != nil {
		t.Fatalf("%v\n%s", err, code)
	}
	return p
}

func kernels(launch string) (all []program.Kernel) {
	for _, at := range []string{"0", "1", "host"} {
		k := program.Kernel{At: plain("gpu" + at)}
		groups, waves, most := map[string]int{}, map[string]int{}, 0
		for thread := range strings.SplitSeq(launch, " | ") {
			switch seat, code, _ := strings.Cut(thread, ":"); {
			case seat == at:
				all = append(all, program.Kernel{At: plain(at), Code: plain(code)})
			case seat[:1] == at:
				if waves[seat] == 0 {
					groups[seat], k.Place = len(k.Place), append(k.Place, plain(seat[1:2]))
				}
				k.Code = plain(fmt.Sprintf("%sif wg == %d && wave == %d {\n%s\n}\n", k.Code.Value, groups[seat], waves[seat], code))
				waves[seat]++
				most = max(most, waves[seat])
			}
		}
		if most > 0 {
			k.Workgroups.Text, k.Waves = plain(fmt.Sprint(len(groups))), plain(fmt.Sprint(most))
			all = append(all, k)
		}
	}
	return all
}
