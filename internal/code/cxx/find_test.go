package cxx

import (
	"slices"
	"strings"
	"testing"

	"github.com/collsim/collsim/internal/diag"
)

var symbols = []string{
	"_ZN3lib6reduceI6__halfLi2EEEvPT_i", "_ZN3lib6reduceI6__halfLi4EEEvPT_i", "_ZN3lib6reduceIfLi2EEEvPT_i",
	"_Z4sendPi", "_Z4sendPKfm", "_Z4pickILj8ELb1EL4Algo1EEvv", "_ZN12_GLOBAL__N_16hiddenEPi", "plain",
	"_ZN1a4bothEv", "_ZN1b4bothEv", "_Z4wrapIN2ns3SumIjEEEvv",
}

func TestFind(t *testing.T) {
	for entry, want := range map[string]int{
		"reduce<half, 2>": 0, "lib::reduce<__half,2>": 0, "::lib::reduce< half , (int)2 >": 0, "reduce<half, 0x4>(half *, int)": 1,
		"void lib::reduce<float, 2>(float*, int)": 2, "reduce<float>": 2, "send(int*)": 3, "send(const float *__restrict__, size_t)": 4,
		"pick<8u, true, (Algo)1>": 5, "pick<8, 1, Algo(1)>()": 5, "pick": 5, "hidden": 6, "plain": 7, "plain(int*)": 7, "b::both": 9,
		"wrap<Sum<uint32_t>>": 10, "wrap<ns::Sum<unsigned> >": 10, "_Z4sendPi": 3,
	} {
		if got, err := Find(entry, symbols, "k.co", diag.Pos{}); got != symbols[want] {
			t.Errorf("%s: got %q, %v", entry, got, err)
		}
	}
}

func TestFindListsCandidates(t *testing.T) {
	for entry, want := range map[string]string{
		"reduce": "lib::reduce<__half, 4>", "reduce<half>": "2 kernels", "reduce<half, 3>": "lib::reduce<float, 2>", "send": "send(float const*, unsigned long)",
		"both": "a::both, b::both", "::both": "unknown entry", "lib": "unknown entry", "Algo": "unknown entry", "hiden": "hidden", "": "11 kernels",
		"wrap<Sum<int>>": "wrap<ns::Sum<unsigned int> >", "send(char*)": "send(int*)",
	} {
		if got, err := Find(entry, symbols, "k.co", diag.Pos{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v; want %s", entry, got, err, want)
		}
	}
}

func TestParameters(t *testing.T) {
	if got := Parameters(symbols[0]); !slices.Equal(got, []string{"__half*", "int"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzFind(f *testing.F) {
	for _, s := range symbols {
		f.Add(Signature(s), s)
	}
	f.Fuzz(func(t *testing.T, entry, symbol string) {
		if got, err := Find(entry, []string{symbol}, "k.co", diag.Pos{}); err == nil && got != symbol {
			t.Errorf("found %q", got)
		}
		if _, err := Find(Signature(symbol), []string{symbol}, "k.co", diag.Pos{}); err != nil {
			t.Errorf("not found by its own spelling: %v", err)
		}
	})
}
