version: 1
name: r9700
description: Four Radeon R9700 as PCIe peers
arch: gfx1201
gpus: 4
cus: 64 # assumed
pcie: {gen: 5, lanes: 16} # assumed
nics: {count: 1, gbit: 400} # assumed
