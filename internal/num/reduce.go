package num

// Reduction is how elements are combined.
type Reduction uint8

// The values of collective.reduce.
const (
	Sum Reduction = iota
	Prod
	Min
	Max
	Avg
)

// Names lists the spellings, by value.
func (Reduction) Names() []string  { return []string{"sum", "prod", "min", "max", "avg"} }
func (v Reduction) String() string { return v.Names()[v] }
