version: 1
name: mi300x
description: Eight MI300X in a full xGMI mesh
arch: gfx942
gpus: 8
cus: 304 # caps-tum/mt4g, sample results for the MI300X
xgmi: # https://rocm.blogs.amd.com/software-tools-optimization/mi300x-rccl-xgmi/README.html
  hives: [[0, 1, 2, 3, 4, 5, 6, 7]]
  links: 1
pcie: {gen: 5, lanes: 16} # 32 GT/s in RCCL's topo_expl models; the width is assumed
nics: {count: 8, gbit: 400} # assumed
