version: 1
name: "mi300x"
description: "Eight MI300X in a full xGMI mesh"
arch: gfx942
gpus: 8
cus: 304 # caps-tum/mt4g, sample results for the MI300X
xgmi: # https://rocm.blogs.amd.com/software-tools-optimization/mi300x-rccl-xgmi/README.html
  hives: [[0, 1, 2, 3, 4, 5, 6, 7]]
  links: 1
pcie: {gen: 5, lanes: 16} # 32 GT/s in RCCL's topo_expl models; the width is assumed
nics: {count: 8, gbit: 400} # assumed
calibrated: [xgmi_ll, xgmi_simple, network_ll, network_ll128, network_simple]
timing: # fitted to 50 measured times
  launch_us: 4.235 # fitted, from 4.193 (guessed: as on mi355x)
  graph_launch_us: 2.4 # guessed
  enqueue_us: 5.003 # fitted, from 3.75 (guessed: an eighth of the 30 us floor in ROCm/system-acceptance-docs, performance-bench.rst)
  prologue_us: 10.07 # fitted, from 7.443 (guessed: as on mi355x)
  instruction_ns: 21.3 # fitted, from 21.74 (guessed: as on mi355x)
  barrier_ns: 31 # s_barrier: infervisor/plow, glm52-packet-protocol-xcd.md
  slice_ns: 56.52 # guessed: as on mi355x
  line_setup_ns: 254.6 # fitted, from 513.1 (guessed: as on mi355x)
  line_turn_ns: 822.2 # fitted, from 741.5 (guessed: as on mi355x)
  wave_gbps: 5.394 # fitted, from 3.976 (guessed: as on mi355x)
  l2_latency_ns: 102 # RRZE-HPC/gpu-benches, gpu-latency/mi300x.txt
  memory_latency_ns: 218 # the same file: the Infinity Cache, which holds FIFOs and counters
  l2_service_ns: 64 # guessed from the cost of buffer_wbl2 by number of issuers in infervisor/plow, glm52-packet-protocol-xcd.md
  memory_gbps: 4260 # copy rate: ROCm/system-acceptance-docs, performance-bench.rst
  xgmi_latency_ns: 258.1 # fitted, from 237.6 (guessed: as on mi355x)
  xgmi_gbps: 45.55 # fitted, from 46 (45 to 47 with all links busy: rocm.blogs.amd.com, mi300x-rccl-xgmi)
  narrow_store_efficiency: 0.6738 # fitted, from 0.6797 (guessed: as on mi355x)
  pcie_latency_ns: 321 # fitted, from 368.7 (guessed: as on mi355x)
  pcie_efficiency: 0.9 # guessed
  hdp_flush_ns: 1000 # guessed: ROCm/rccl pull 1434 speaks of a microsecond
  sdma_packet_ns: 2000 # ROCm/mori, SDMA guide; assumed of this GPU too
  proxy_ns: 317.3 # fitted, from 319.8 (guessed: as on mi355x)
  proxy_request_ns: 594.8 # fitted, from 1154 (guessed: as on mi355x)
  proxy_flush_ns: 591.3 # fitted, from 543.3 (guessed: as on mi355x)
  proxy_scan_gbps: 20.22 # fitted, from 16.73 (guessed: as on mi355x)
  nic_read_ns: 457.1 # guessed: as on mi355x
  network_latency_ns: 1403 # fitted, from 2449 (guessed: as on mi355x)
  nic_efficiency: 0.9683 # fitted, from 0.9508 (guessed: as on mi355x)
