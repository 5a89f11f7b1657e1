// Each kernel claims registers up to the ones that it names.
#include <hip/hip_runtime.h>
#define CLAIM(name, ...) extern "C" __global__ __launch_bounds__(256) void name() { asm volatile("" ::: __VA_ARGS__); }

CLAIM(v1, "v0")
CLAIM(v64, "v63")
CLAIM(v65, "v64")
CLAIM(v81, "v80")
CLAIM(v97, "v96")
CLAIM(v129, "v128")
CLAIM(v171, "v170")
CLAIM(v256, "v255")
CLAIM(s94, "s93")
CLAIM(s95, "s94")
#ifdef __GFX9__
CLAIM(both, "v65", "a40")
#endif
