// Read before the source when the C++ library is used. It brings in what ROCm's hip_runtime.h does.
#pragma once
// The device's overloads come first, so that the library's `using ::sqrt` takes them into std.
#include <hip/math_functions.h>
#include <hip/libc_functions.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>
