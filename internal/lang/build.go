package lang

import (
	"errors"

	"github.com/collsim/collsim/sim/gpu"
)

// GPUs returns how many GPUs the spec needs: one more than the highest that an `at` names.
func (s *Spec) GPUs() int { return 0 }

// Build compiles a spec for the given GPUs. It reports all the faults that it finds, as joined diag errors.
func Build(spec *Spec, gpus []gpu.Device, assume gpu.Assumptions) (*gpu.Program, error) {
	return nil, errors.New("kernel text is not compiled yet")
}

// List lowers each kernel for reading.
func List(spec *Spec, gpus []gpu.Device) ([]Listing, error) {
	return nil, errors.New("kernel text is not compiled yet")
}
