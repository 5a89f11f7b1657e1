version: 1
name: mi455x
description: Eight MI455X on a switched scale-up fabric
arch: gfx1250
gpus: 8 # a rack has 72, four to a tray; eight keeps it comparable with the other Instinct nodes
cus: 256 # https://www.servethehome.com/amd-mi400-gpu-at-hot-chips-2026/
xgmi: # assumed: UALoE orders accesses as xGMI does
  hives: [[0, 1, 2, 3, 4, 5, 6, 7]]
  switched: true
pcie: {gen: 6, lanes: 16} # the same article; the width is assumed
nics: {count: 8, gbit: 400} # assumed
