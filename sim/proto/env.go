package proto

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/diag"
)

// An environment is what RCCL's variables ask for. It has a say only in keys that are left at auto.
type environment struct {
	fence                       Fence
	protocols                   []Protocol // nil for no limit
	leastChannels, mostChannels int
}

// variables lists the variables that have a meaning here, each with its reader.
func (e *environment) variables() map[string]func(value string) error {
	return map[string]func(string) error{
		"RCCL_GFX9_CHEAP_FENCE_OFF":      e.readFence,
		"RCCL_CHEAP_POST_SEND_FENCE_OFF": e.readFence,
		"NCCL_PROTO":                     e.readProtocols,
		"NCCL_MIN_NCHANNELS":             readCount(&e.leastChannels),
		"NCCL_MAX_NCHANNELS":             readCount(&e.mostChannels),
	}
}

func (c *Collective) readEnv() (*environment, error) {
	e := &environment{}
	known := e.variables()
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(c.cfg.Env)) {
		read, ok := known[name]
		if !ok {
			c.warn("env.%s is not modelled, and was ignored; the nearest that is modelled is %s",
				name, diag.Nearest(name, slices.Sorted(maps.Keys(known))))
			continue
		}
		if err := read(strings.TrimSpace(c.cfg.Env[name])); err != nil {
			errs = append(errs, diag.Keyf("env."+name, "%s: %v", name, err))
		}
	}
	return e, errors.Join(errs...)
}

// readFence takes 0 as automatic, 2 as the cheap fence and any other number as the full one.
func (e *environment) readFence(value string) error {
	switch n, err := strconv.Atoi(value); {
	case err != nil:
		return fmt.Errorf("%q is not 0 (automatic), 1 (the full fence) or 2 (the cheap one)", value)
	case n == 2:
		e.fence = FenceCheap
	case n != 0:
		e.fence = FenceSystem
	}
	return nil
}

// readProtocols takes a list of those allowed or, after a ^, of those that are not.
func (e *environment) readProtocols(value string) error {
	all := []Protocol{LL, LL128, Simple}
	list, exclude := strings.CutPrefix(value, "^")
	named := map[Protocol]bool{}
	for name := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(all, func(p Protocol) bool { return strings.EqualFold(p.String(), strings.TrimSpace(name)) })
		if i < 0 {
			return fmt.Errorf("%q is not LL, LL128 or Simple", name)
		}
		named[all[i]] = true
	}
	if e.protocols = slices.DeleteFunc(all, func(p Protocol) bool { return named[p] == exclude }); len(e.protocols) == 0 {
		return errors.New("every protocol is excluded")
	}
	return nil
}

func readCount(into *int) func(string) error {
	return func(value string) (err error) {
		if *into, err = strconv.Atoi(value); err != nil || *into < 1 {
			return fmt.Errorf("%q is not a whole number of at least 1", value)
		}
		return nil
	}
}
