// The clocks that ROCm/clr declares in hipamd/include/hip/amd_detail/amd_device_functions.h.
#pragma once
#include <hip/host_defines.h>

__DEV long long __clock64() { return __builtin_readcyclecounter(); }
__DEV long long __clock() { return __clock64(); }
__DEV long long clock64() { return __clock64(); }
__DEV long long clock() { return __clock64(); }
__DEV long long wall_clock64() { return __builtin_readsteadycounter(); }
