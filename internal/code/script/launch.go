package script

// LaunchMode is how the host starts kernels.
type LaunchMode uint8

// The launch modes.
const (
	MPI       LaunchMode = iota // a process for each GPU
	OneThread                   // one thread for the GPUs of a node
	Graph                       // replay of a captured graph
)

// Names lists the spellings, by value.
func (LaunchMode) Names() []string  { return []string{"mpi", "one_thread", "graph"} }
func (m LaunchMode) String() string { return m.Names()[m] }
