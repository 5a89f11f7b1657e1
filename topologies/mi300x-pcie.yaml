version: 1
name: mi300x-pcie
description: Eight MI300X as PCIe peers, with no xGMI
arch: gfx942
gpus: 8
cus: 304 # caps-tum/mt4g, sample results for the MI300X
pcie: {gen: 5, lanes: 16} # 32 GT/s in RCCL's topo_expl models; the width is assumed
nics: {count: 8, gbit: 400} # assumed
