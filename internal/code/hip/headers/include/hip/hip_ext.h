// AMD's launches with events, as in ROCm/HIP's include/hip/hip_ext.h.
#pragma once
#include <hip/hip_runtime.h>

#define hipExtAnyOrderLaunch 1

extern "C" {
hipError_t hipExtLaunchKernel(const void *, dim3, dim3, void **, size_t, hipStream_t, hipEvent_t, hipEvent_t, int);
hipError_t hipExtModuleLaunchKernel(hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, size_t, hipStream_t,
                                    void **, void **, hipEvent_t = nullptr, hipEvent_t = nullptr, uint32_t = 0);
}

template <class... __A, class __F = void (*)(__A...)>
inline void hipExtLaunchKernelGGL(__F, const dim3 &, const dim3 &, uint32_t, hipStream_t, hipEvent_t, hipEvent_t, uint32_t, __A...) {}
