#include <hip/math_functions.h>
