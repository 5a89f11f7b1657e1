package isa_test

import (
	"testing"

	"github.com/collsim/collsim/internal/check/verify"
	"github.com/collsim/collsim/internal/code/isa"
)

func TestHeadersBehaveAsHIPs(t *testing.T) {
	for _, chip := range chips {
		listing := string(compile(t, "overloads.hip", chip, 2))
		for entry, traps := range map[string]bool{"overloads": false, "mask_of_the_lanes": false, "mask_of_too_many": true, "mask_of_too_few": true} {
			kernel, err := load(listing, entry)
			if err != nil {
				t.Fatal(err)
			}
			p := oneGPU(chip)
			p.Kernels = append(p.Kernels, kernel.Launch(p, isa.Launch{Threads: 8, XCDs: []int{0}}))
			if result := verify.RunOnce(t.Context(), p); traps != (result.Failure != nil) {
				t.Errorf("%s on %s: %v, %+v", entry, chip, result.Verdict, result.Failure)
			}
		}
	}
}
