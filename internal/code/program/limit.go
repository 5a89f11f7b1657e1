package program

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

)
