package lang

import (
	"go/ast"

	"github.com/collsim/collsim/internal/diag"
)

// Limits that keep a slip of the finger from taking all memory or time. The tags of Spec bound its lists.
const (
	mostWorkgroups = 4096
	mostWaves      = 64
	mostInGrid     = 1 << 14 // waves: a schedule's time grows with their square
	mostLaunches   = 1 << 16
	mostInAll      = 1 << 17   // waves, over all launches
	mostBytes      = 256 << 20 // in all buffers together
	mostCopies     = 1 << 16   // buffers, counting each GPU's
	mostTerms      = 1 << 30   // evaluated for init and want

	mostText      = 1 << 20 // bytes in one piece of code
	mostNesting   = 1000
	mostCallDepth = 100
	mostInlined   = 20_000   // instructions and calls in one routine
	mostEmitted   = 1 << 19  // instructions in all routines
	mostCompiled  = 32 << 20 // bytes of code, counting each inlined call
	mostLive      = 1 << 25  // live registers, summed over the instructions that findLive visits
)

// tooDeep returns a node that lies more than mostNesting below root, if there is one.
func tooDeep(root ast.Node) (found ast.Node) {
	ast.PreorderStack(root, nil, func(n ast.Node, above []ast.Node) bool {
		if found == nil && len(above) > mostNesting {
			found = n
		}
		return found == nil
	})
	return found
}

// spend counts a function's text as compiled once more.
func (b *builder) spend(fn *function) {
	if b.compiledBytes += int(fn.End() - fn.Pos()); b.compiledBytes > mostCompiled {
		b.stop(diag.Errorf(fn.src.pos(fn), "with its functions inlined, the program has more than %d MiB of code", mostCompiled>>20).
			WithHint("use a loop in place of repeated calls"))
	}
}
