package proto

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/input/decode"
)

const (
	// fifoGranule keeps every slot of a FIFO a whole number of lines in each protocol.
	fifoGranule   = 4096
	mostFIFOBytes = 1 << 30
)

func readNumber[T int | int64](into *T, least, most, granule T) reader {
	return func(value string) string {
		n, err := strconv.ParseInt(value, 0, 64)
		switch {
		case err == nil && n >= int64(least) && n <= int64(most) && n%int64(granule) == 0:
			*into = T(n)
			return ""
		case granule > 1:
			return fmt.Sprintf("a multiple of %d, from %d to %d", granule, least, most)
		}
		return fmt.Sprintf("a whole number from %d to %d", least, most)
	}
}

func readFIFOBytes(into *int64) reader {
	return readNumber(into, fifoGranule, mostFIFOBytes, fifoGranule)
}

func readFlag(into *bool) reader {
	return func(value string) string {
		n, err := strconv.Atoi(value)
		if err != nil {
			return "0 or 1"
		}
		*into = n != 0
		return ""
	}
}

// readFence takes 0 as automatic, 2 as the cheap fence and any other number as the full one.
func readFence(into *sendFence) reader {
	return func(value string) string {
		switch n, err := strconv.Atoi(value); {
		case err != nil:
			return "0 (automatic), 1 (the full fence) or 2 (the cheap one)"
		case n == 2:
			*into = fenceCheap
		case n != 0:
			*into = fenceSystem
		}
		return ""
	}
}

// readAllowed takes lists such as "LL,Simple;allreduce:^LL". A list after an operation's name is for it alone, and
// wins over one with no name.
func readAllowed[T fmt.Stringer](into *map[Op][]T, all []T) reader {
	return func(value string) string {
		*into = map[Op][]T{}
		var general []T
		for clause := range strings.SplitSeq(strings.TrimSuffix(value, ";"), ";") {
			name, list, forOne := strings.Cut(clause, ":")
			if !forOne {
				list = clause
			}
			allowed := selectNamed(list, all)
			if len(allowed) == 0 {
				return fmt.Sprintf("some of %v with commas between, or ^ and those to leave out; one must remain", all)
			}
			if !forOne {
				general = allowed
				continue
			}
			op := decode.Index(AllReduce, strings.TrimSpace(name))
			if op < 0 {
				return fmt.Sprintf("one of %v before a colon", AllReduce.Names())
			}
			(*into)[Op(op)] = allowed
		}
		for op := range AllReduce.Names() {
			if (*into)[Op(op)] == nil {
				(*into)[Op(op)] = general
			}
		}
		return ""
	}
}

// selectNamed returns those that a list names or, after a ^, those that it does not. An unknown name gives none.
func selectNamed[T fmt.Stringer](list string, all []T) []T {
	list, exclude := strings.CutPrefix(strings.TrimSpace(list), "^")
	named := map[string]bool{}
	for name := range strings.SplitSeq(strings.ToLower(list), ",") {
		name = strings.TrimSpace(name)
		if !slices.ContainsFunc(all, func(v T) bool { return v.String() == name }) {
			return nil
		}
		named[name] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return named[v.String()] == exclude })
}

// readRings takes rings such as "0 1 2 3|3 2 1 0".
func readRings(into *[]*ring, ranks int) reader {
	return func(value string) string {
		want := fmt.Sprintf("each rank from 0 to %d once in every ring, with spaces between ranks and | between rings", ranks-1)
		for text := range strings.SplitSeq(value, "|") {
			var order []int
			seen := make([]bool, ranks)
			for _, field := range strings.Fields(text) {
				rank, err := strconv.Atoi(field)
				if err != nil || rank < 0 || rank >= ranks || seen[rank] {
					return want
				}
				order, seen[rank] = append(order, rank), true
			}
			if len(order) != ranks {
				return want
			}
			*into = append(*into, newRing(order))
		}
		return ""
	}
}
