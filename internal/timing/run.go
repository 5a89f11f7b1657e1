package timing

import (
	"errors"

	"github.com/collsim/collsim/internal/script"
)

// Run times a plan. nodes is indexed by gpu.Device.Node.
func Run(plan *script.Plan, nodes []Node, opts Options) (Result, error) {
	return Result{}, errors.New("the timed run is not implemented yet")
}
