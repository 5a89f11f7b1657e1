version: 1
name: mi355x
description: Eight MI355X in a full xGMI mesh
arch: gfx950
gpus: 8
cus: 256 # https://rocm.docs.amd.com/en/7.13.0-preview/reference/gpu-specs.html
xgmi: # infervisor/plow, docs/bringup/isa/gfx950.md
  hives: [[0, 1, 2, 3, 4, 5, 6, 7]]
  links: 1
pcie: {gen: 5, lanes: 16} # RCCL's topo_expl models
nics: {count: 8, gbit: 400} # assumed
