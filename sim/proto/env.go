package proto

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/collsim/collsim/internal/diag"
	"github.com/collsim/collsim/internal/machine/gpu"
)

// An environment is what RCCL's variables ask for. It has a say only in keys that are left at auto.
type environment struct {
	// protocols and algorithms list what each operation may use; nil is no limit.
	protocols  map[Op][]Protocol
	algorithms map[Op][]Algorithm
	forceLL128 bool
	rings      []*ring

	p2pLLBytes, p2pLL128Bytes int64
	netLLBuffers              bool

	leastChannels, mostChannels int
	threads, blockThreads       int
	sizes                       sizes

	noP2P, noSHM bool
	gdr          toggle

	fence, oldFence                   sendFence // under the switch's present name, and under its first
	hdpFlush, noFlush, writeReadFlush bool
}

// A reader stores a variable's value. If the value is bad, it returns what a good one is.
type reader func(value string) (want string)

// variables lists the variables that have a meaning here.
func (c *Collective) variables(e *environment) map[string]reader {
	return map[string]reader{
		"NCCL_PROTO":              readAllowed(&e.protocols, []Protocol{LL, LL128, Simple}),
		"NCCL_ALGO":               readAllowed(&e.algorithms, []Algorithm{Ring, Tree}),
		"RCCL_LL128_FORCE_ENABLE": readFlag(&e.forceLL128),
		"NCCL_RINGS":              readRings(&e.rings, len(c.gpus)),

		"NCCL_P2P_LL_THRESHOLD":         readNumber(&e.p2pLLBytes, 0, mostFIFOBytes, 1),
		"NCCL_P2P_LL128_THRESHOLD":      readNumber(&e.p2pLL128Bytes, 0, mostFIFOBytes, 1),
		"NCCL_ALLOC_P2P_NET_LL_BUFFERS": readFlag(&e.netLLBuffers),

		"NCCL_MIN_NCHANNELS":     readNumber(&e.leastChannels, 0, math.MaxInt32, 1),
		"NCCL_MAX_NCHANNELS":     readNumber(&e.mostChannels, 1, math.MaxInt32, 1),
		"NCCL_NTHREADS":          readNumber(&e.threads, 1, math.MaxInt32, 1),
		"RCCL_THREADS_PER_BLOCK": readNumber(&e.blockThreads, 1, math.MaxInt32, 1),

		"NCCL_BUFFSIZE":                 readFIFOBytes(&e.sizes.simple),
		"NCCL_LL_BUFFSIZE":              readFIFOBytes(&e.sizes.ll),
		"NCCL_LL128_BUFFSIZE":           readFIFOBytes(&e.sizes.ll128),
		"NCCL_P2P_NET_CHUNKSIZE":        readFIFOBytes(&e.sizes.netChunk),
		"NCCL_GIN_ANVIL_SDMA_THRESHOLD": e.readGINThreshold,

		"NCCL_P2P_DISABLE":   readFlag(&e.noP2P),
		"NCCL_SHM_DISABLE":   readFlag(&e.noSHM),
		"NCCL_NET_GDR_LEVEL": e.readGDRLevel,

		"RCCL_CHEAP_POST_SEND_FENCE_OFF":             readFence(&e.fence),
		"RCCL_GFX9_CHEAP_FENCE_OFF":                  readFence(&e.oldFence),
		"RCCL_NET_HDP_FLUSH":                         readFlag(&e.hdpFlush),
		"NCCL_GDR_FLUSH_DISABLE":                     readFlag(&e.noFlush),
		"RCCL_GDR_FLUSH_GPU_MEM_NO_RELAXED_ORDERING": readFlag(&e.writeReadFlush),
	}
}

// A fixedVariable is one of RCCL's that changes nothing here.
type fixedVariable struct {
	simulated string // the value that needs no warning, if there is one
	advice    string
}

func fixedVariables() map[string]fixedVariable {
	return map[string]fixedVariable{
		"NCCL_CUMEM_ENABLE":         {"0", "to model VMM memory that acts as cached, set memory.fifo"},
		"NCCL_LOCAL_REGISTER":       {"", "collective.registered says whether buffers are registered"},
		"NCCL_NET_GDR_READ":         {"1", "collective.gdr governs both ends of a connection"},
		"NCCL_TOPO_FILE":            {"", "the topology key describes the node"},
		"RCCL_DDA_ENABLE":           {"0", "the direct-access kernels are never used"},
		"NCCL_GIN_TYPE":             {"7", "gin always uses the Anvil SDMA back end"},
		"NCCL_GDRCOPY_ENABLE":       {"0", "a network connection's counters are always in host memory"},
		"NCCL_GDRCOPY_FLUSH_ENABLE": {"0", "policy.net_flush lists the flushes"},
		"RCCL_LL128_CONFIRM_RELOAD": {"0", "LL128 never reloads a line whose flag matched"},
	}
}

func (c *Collective) readEnv() (*environment, error) {
	e := &environment{p2pLLBytes: p2pLLBytes, p2pLL128Bytes: p2pLLBytes, writeReadFlush: true}
	known, fixed := c.variables(e), fixedVariables()
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(c.cfg.Env)) {
		value := strings.TrimSpace(c.cfg.Env[name])
		if read, ok := known[name]; ok {
			if want := read(value); want != "" {
				errs = append(errs, diag.Keyf("env."+name, "%s cannot be %q", name, value).WithHint("give %s", want))
			}
		} else if v, ok := fixed[name]; !ok {
			c.warn("env.%s is not modelled, and was ignored; the nearest that is modelled is %s",
				name, diag.Nearest(name, slices.Sorted(maps.Keys(known))))
		} else if value != v.simulated || value == "" {
			c.warn("env.%s is not modelled, and was ignored: %s", name, v.advice)
		}
	}
	return e, errors.Join(errs...)
}

// chooseTransport falls back as RCCL does: from P2P to shared memory, and from that to the network.
func (c *Collective) chooseTransport(env *environment) {
	p := &c.params
	p.GDR = cmp.Or(p.GDR, env.gdr, toggleOn)
	switch {
	case p.Transport != TransportAuto:
	case !env.noP2P:
		p.Transport = TransportP2P
	case p.Protocol == GIN:
		p.Transport = TransportP2P
		c.warn("env.NCCL_P2P_DISABLE was ignored: gin uses none of RCCL's transports")
	default:
		p.Transport, c.noLocalTransport = TransportSHM, env.noSHM
		if env.noSHM {
			c.warn("P2P and shared memory are both disabled, so the network stands in for collective.transport")
		}
	}
}

// askedPolicy is the scenario's policy for one chip, with the variables' choices in place of auto.
func (c *Collective) askedPolicy(env *environment, chip *chip, protocol Protocol) Policy {
	p := c.cfg.Policy
	if protocol != c.params.Protocol && p.FIFOStore == storeReleasePair {
		p.FIFOStore = storeAuto // it is meant for the connections in LL
	}
	if protocol == Simple || protocol == LL128 && chip.ll128FenceSwitch {
		p.PostSendFence = cmp.Or(p.PostSendFence, env.fence, env.oldFence)
	}
	if c.proxyFlushesHDP || chip.flushesPeers && protocol == Simple && c.usesLink(gpu.PCIe) {
		p.HDPFlush = cmp.Or(p.HDPFlush, toggleOn)
	}
	if env.noFlush {
		p.NetFlush = cmp.Or(p.NetFlush, netFlushNone)
	} else if !env.writeReadFlush {
		p.NetFlush = cmp.Or(p.NetFlush, netFlushRead)
	}
	return p
}

// chooseHDPFlush settles the receiving proxy's flush. The variable reaches only that, and policy.hdp_flush the sender's too.
func (c *Collective) chooseHDPFlush(env *environment) {
	asked := c.cfg.Policy.HDPFlush
	c.proxyFlushesHDP = asked == toggleOn || asked == toggleAuto && env.hdpFlush && c.usesLink(gpu.Network)
	if asked == toggleAuto && env.hdpFlush && !c.proxyFlushesHDP && c.usesLink(gpu.PCIe) {
		c.warn("env.RCCL_NET_HDP_FLUSH was ignored: it acts on the network, and policy.hdp_flush on PCIe peers too")
	}
}

// readGDRLevel takes any distance but the least as near enough: we assume that each GPU has a NIC beside it.
func (e *environment) readGDRLevel(value string) string {
	level, err := strconv.Atoi(value)
	if err != nil {
		level = slices.Index([]string{"LOC", "PIX", "PXB", "PHB", "SYS"}, strings.ToUpper(value))
	}
	if level < 0 {
		return "0 or LOC for staging in host memory; a higher level, PIX, PXB, PHB or SYS for GDR"
	}
	if e.gdr = toggleOn; level == 0 {
		e.gdr = toggleOff
	}
	return ""
}

func (e *environment) readGINThreshold(value string) string {
	want := readNumber(&e.sizes.ginThreshold, 0, mostFIFOBytes, 1)(value)
	e.sizes.ginThreshold = cmp.Or(e.sizes.ginThreshold, -1)
	return want
}
