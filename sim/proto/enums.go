package proto

// Op is a collective operation.
type Op uint8

// The values of collective.op.
const (
	AllReduce Op = iota
	AllGather
	ReduceScatter
	Broadcast
	Reduce
	AllToAll
	SendRecv
)

// Names lists the spellings, by value.
func (Op) Names() []string {
	return []string{"allreduce", "allgather", "reducescatter", "broadcast", "reduce", "alltoall", "sendrecv"}
}
func (v Op) String() string { return v.Names()[v] }

// Aliases maps other spellings to ours.
func (Op) Aliases() map[string]string {
	return map[string]string{
		"all_reduce": "allreduce", "all_gather": "allgather", "reduce_scatter": "reducescatter",
		"all_to_all": "alltoall", "send_recv": "sendrecv",
	}
}

// Protocol is how data and its arrival are signalled over a connection.
type Protocol uint8

// The values of collective.protocol.
const (
	ProtocolAuto Protocol = iota
	LL
	LL128
	Simple
	GIN
)

// Names lists the spellings, by value.
func (Protocol) Names() []string  { return []string{"auto", "ll", "ll128", "simple", "gin"} }
func (v Protocol) String() string { return v.Names()[v] }

// Algorithm is the pattern in which ranks talk.
type Algorithm uint8

// The values of collective.algorithm.
const (
	AlgorithmAuto Algorithm = iota
	Ring
	Tree
)

// Names lists the spellings, by value.
func (Algorithm) Names() []string  { return []string{"auto", "ring", "tree"} }
func (v Algorithm) String() string { return v.Names()[v] }

// Transport is what joins two ranks of one node.
type Transport uint8

// The values of collective.transport.
const (
	TransportAuto Transport = iota
	TransportP2P
	TransportSHM
)

// Names lists the spellings, by value.
func (Transport) Names() []string  { return []string{"auto", "p2p", "shm"} }
func (v Transport) String() string { return v.Names()[v] }

// Switch is a boolean that may be left to its default.
type Switch uint8

// The values of a boolean key.
const (
	Auto Switch = iota
	False
	True
)

// Names lists the spellings, by value.
func (Switch) Names() []string  { return []string{"auto", "false", "true"} }
func (v Switch) String() string { return v.Names()[v] }
