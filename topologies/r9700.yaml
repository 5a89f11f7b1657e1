version: 1
name: r9700
description: Four Radeon R9700 as PCIe peers
arch: gfx1201
gpus: 4
cus: 64 # assumed
pcie: {gen: 5, lanes: 16} # assumed
nics: {count: 1, gbit: 400} # assumed
timing: # not fitted to any measured collective
  launch_us: 5.3 # guessed: as on MI355X
  graph_launch_us: 2.4 # guessed
  enqueue_us: 3.75 # guessed: as on MI300X
  prologue_us: 4 # guessed
  instruction_ns: 20 # guessed
  barrier_ns: 31 # guessed: as on MI300X
  wave_gbps: 3.5 # guessed: as on MI300X
  l2_latency_ns: 102 # guessed: as on MI300X
  memory_latency_ns: 420 # guessed: as on MI300X
  l2_service_ns: 64 # guessed: as on MI300X
  memory_gbps: 500 # guessed
  xgmi_latency_ns: 450 # unused: no xGMI
  xgmi_gbps: 46 # unused: no xGMI
  narrow_store_efficiency: 0.7 # guessed
  pcie_latency_ns: 700 # guessed
  pcie_efficiency: 0.9 # guessed
  hdp_flush_ns: 1000 # guessed: ROCm/rccl pull 1434 speaks of a microsecond
  sdma_packet_ns: 2000 # ROCm/mori, SDMA guide; assumed of this GPU too
  proxy_ns: 500 # guessed
  network_latency_ns: 3000 # guessed
  nic_efficiency: 0.9 # guessed
