version: 1
description: A 1 MiB ring all-reduce on eight MI355X, with the fences that RCCL ships.
topology: mi355x
ranks: 8
collective: {op: allreduce, protocol: simple, algorithm: ring, size: 1MiB}
expect: pass
cases:
  - {name: cheap fence, set: {policy.post_send_fence: cheap}, expect: wrong-data}
  - {name: LL, set: {collective.protocol: ll}}
  - {name: LL with 4-byte tearing on two ranks, set: {ranks: 2, collective.protocol: ll, assume.tear: 4}, expect: wrong-data}
  - {name: LL128, set: {collective.protocol: ll128}}
  - {name: LL128 with 8-byte tearing, set: {collective.protocol: ll128, assume.tear: 8}, expect: wrong-data}
