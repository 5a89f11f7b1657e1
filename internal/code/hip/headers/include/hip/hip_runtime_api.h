// The host's API, as in ROCm/HIP's include/hip/hip_runtime_api.h. The host's code is parsed but never compiled or run, so
// declarations are enough.
#pragma once
#include <hip/driver_types.h>
#include <hip/hip_vector_types.h>
#include <hip/hip_version.h>
#include <hip/library_types.h>
#include <hip/virtual_memory.h>

#define CUDA_SUCCESS hipSuccess // ROCm has it too, and hipified code relies on that

extern "C" {
const char *hipGetErrorName(hipError_t), *hipGetErrorString(hipError_t);
hipError_t hipGetLastError(), hipPeekAtLastError(), hipDrvGetErrorString(hipError_t, const char **);

hipError_t hipInit(unsigned), hipDriverGetVersion(int *), hipRuntimeGetVersion(int *);
hipError_t hipGetDeviceCount(int *), hipGetDevice(int *), hipSetDevice(int), hipSetDeviceFlags(unsigned);
hipError_t hipDeviceGet(hipDevice_t *, int), hipDeviceSynchronize(), hipDeviceReset();
hipError_t hipGetDeviceProperties(hipDeviceProp_t *, int);
hipError_t hipDeviceGetAttribute(int *, hipDeviceAttribute_t, int);
hipError_t hipDeviceGetPCIBusId(char *, int, int), hipDeviceGetByPCIBusId(int *, const char *);
hipError_t hipDeviceGetLimit(size_t *, hipLimit_t), hipDeviceSetLimit(hipLimit_t, size_t);
hipError_t hipDeviceCanAccessPeer(int *, int, int), hipDeviceGetP2PAttribute(int *, hipDeviceP2PAttr, int, int);
hipError_t hipDeviceEnablePeerAccess(int, unsigned), hipDeviceDisablePeerAccess(int);
hipError_t hipDeviceGetStreamPriorityRange(int *, int *);

hipError_t hipMalloc(void **, size_t), hipFree(void *), hipExtMallocWithFlags(void **, size_t, unsigned);
hipError_t hipMallocAsync(void **, size_t, hipStream_t), hipFreeAsync(void *, hipStream_t);
hipError_t hipMallocManaged(void **, size_t, unsigned = hipMemAttachGlobal);
hipError_t hipHostMalloc(void **, size_t, unsigned), hipHostAlloc(void **, size_t, unsigned), hipMallocHost(void **, size_t);
hipError_t hipHostFree(void *), hipFreeHost(void *);
hipError_t hipHostRegister(void *, size_t, unsigned), hipHostUnregister(void *);
hipError_t hipHostGetDevicePointer(void **, void *, unsigned);
hipError_t hipMemGetInfo(size_t *, size_t *), hipMemGetAddressRange(hipDeviceptr_t *, size_t *, hipDeviceptr_t);
hipError_t hipPointerGetAttribute(void *, hipPointer_attribute, hipDeviceptr_t);
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *, const void *);

hipError_t hipMemcpy(void *, const void *, size_t, hipMemcpyKind);
hipError_t hipMemcpyAsync(void *, const void *, size_t, hipMemcpyKind, hipStream_t = 0);
hipError_t hipMemcpyWithStream(void *, const void *, size_t, hipMemcpyKind, hipStream_t);
hipError_t hipMemcpy2D(void *, size_t, const void *, size_t, size_t, size_t, hipMemcpyKind);
hipError_t hipMemcpy2DAsync(void *, size_t, const void *, size_t, size_t, size_t, hipMemcpyKind, hipStream_t = 0);
hipError_t hipMemcpyPeer(void *, int, const void *, int, size_t);
hipError_t hipMemcpyPeerAsync(void *, int, const void *, int, size_t, hipStream_t = 0);
hipError_t hipMemcpyHtoD(hipDeviceptr_t, void *, size_t), hipMemcpyDtoH(void *, hipDeviceptr_t, size_t);
hipError_t hipMemcpyDtoD(hipDeviceptr_t, hipDeviceptr_t, size_t);
hipError_t hipMemset(void *, int, size_t), hipMemsetAsync(void *, int, size_t, hipStream_t = 0);
hipError_t hipMemsetD32(hipDeviceptr_t, int, size_t), hipMemsetD32Async(hipDeviceptr_t, int, size_t, hipStream_t = 0);
hipError_t hipMemPrefetchAsync(const void *, size_t, int, hipStream_t = 0);

hipError_t hipStreamCreate(hipStream_t *), hipStreamCreateWithFlags(hipStream_t *, unsigned);
hipError_t hipStreamCreateWithPriority(hipStream_t *, unsigned, int);
hipError_t hipStreamDestroy(hipStream_t), hipStreamQuery(hipStream_t), hipStreamSynchronize(hipStream_t);
hipError_t hipStreamWaitEvent(hipStream_t, hipEvent_t, unsigned = 0);
hipError_t hipStreamAddCallback(hipStream_t, hipStreamCallback_t, void *, unsigned);
hipError_t hipLaunchHostFunc(hipStream_t, hipHostFn_t, void *);

hipError_t hipEventCreate(hipEvent_t *), hipEventCreateWithFlags(hipEvent_t *, unsigned);
hipError_t hipEventRecord(hipEvent_t, hipStream_t = 0), hipEventElapsedTime(float *, hipEvent_t, hipEvent_t);
hipError_t hipEventDestroy(hipEvent_t), hipEventQuery(hipEvent_t), hipEventSynchronize(hipEvent_t);

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *, void *), hipIpcCloseMemHandle(void *);
hipError_t hipIpcOpenMemHandle(void **, hipIpcMemHandle_t, unsigned);
hipError_t hipIpcGetEventHandle(hipIpcEventHandle_t *, hipEvent_t), hipIpcOpenEventHandle(hipEvent_t *, hipIpcEventHandle_t);

hipError_t hipStreamBeginCapture(hipStream_t, hipStreamCaptureMode), hipStreamEndCapture(hipStream_t, hipGraph_t *);
hipError_t hipStreamIsCapturing(hipStream_t, hipStreamCaptureStatus *);
hipError_t hipStreamGetCaptureInfo(hipStream_t, hipStreamCaptureStatus *, unsigned long long *);
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *);
hipError_t hipGraphCreate(hipGraph_t *, unsigned), hipGraphDestroy(hipGraph_t);
hipError_t hipGraphInstantiate(hipGraphExec_t *, hipGraph_t, hipGraphNode_t *, char *, size_t);
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *, hipGraph_t, unsigned long long);
hipError_t hipGraphLaunch(hipGraphExec_t, hipStream_t), hipGraphExecDestroy(hipGraphExec_t);

hipError_t hipModuleLoad(hipModule_t *, const char *), hipModuleLoadData(hipModule_t *, const void *), hipModuleUnload(hipModule_t);
hipError_t hipModuleGetFunction(hipFunction_t *, hipModule_t, const char *);
hipError_t hipGetFuncBySymbol(hipFunction_t *, const void *);
#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)
#define HIP_LAUNCH_PARAM_END ((void *)3)
hipError_t hipModuleLaunchKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, hipStream_t,
                                 void **, void **);
hipError_t hipFuncGetAttributes(hipFuncAttributes *, const void *), hipFuncSetAttribute(const void *, hipFuncAttribute, int);
hipError_t hipLaunchKernel(const void *, dim3, dim3, void **, size_t = 0, hipStream_t = 0);
// clang turns <<<>>> into a call of one of these two.
hipError_t __hipPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = 0);
hipError_t hipConfigureCall(dim3, dim3, size_t = 0, hipStream_t = 0);
}

// These have bodies because clang refuses a template that is used with a local type and never defined.
#define __TYPED(...) template <class __T> inline hipError_t __VA_ARGS__ { return hipErrorNotSupported; }
__TYPED(hipMalloc(__T **, size_t))
__TYPED(hipMallocAsync(__T **, size_t, hipStream_t))
__TYPED(hipMallocManaged(__T **, size_t, unsigned = hipMemAttachGlobal))
__TYPED(hipExtMallocWithFlags(__T **, size_t, unsigned))
__TYPED(hipHostMalloc(__T **, size_t, unsigned = hipHostMallocDefault))
__TYPED(hipHostAlloc(__T **, size_t, unsigned = hipHostMallocDefault))
__TYPED(hipGetSymbolAddress(void **, const __T &))
__TYPED(hipGetSymbolSize(size_t *, const __T &))
__TYPED(hipMemcpyToSymbol(const __T &, const void *, size_t, size_t = 0, hipMemcpyKind = hipMemcpyHostToDevice))
__TYPED(hipMemcpyToSymbolAsync(const __T &, const void *, size_t, size_t, hipMemcpyKind, hipStream_t = 0))
__TYPED(hipMemcpyFromSymbol(void *, const __T &, size_t, size_t = 0, hipMemcpyKind = hipMemcpyDeviceToHost))
__TYPED(hipMemcpyFromSymbolAsync(void *, const __T &, size_t, size_t, hipMemcpyKind, hipStream_t = 0))
__TYPED(hipOccupancyMaxActiveBlocksPerMultiprocessor(int *, __T, int, size_t))
__TYPED(hipOccupancyMaxPotentialBlockSize(int *, int *, __T, size_t = 0, int = 0))
__TYPED(hipLaunchCooperativeKernel(__T, dim3, dim3, void **, unsigned, hipStream_t))
#undef __TYPED

#define HIP_SYMBOL(__x) __x
#define HIP_KERNEL_NAME(...) __VA_ARGS__
// A launch is what instantiates a kernel's template, so it must stay one.
#define hipLaunchKernelGGL(__kernel, ...) __LAUNCH((__kernel), __VA_ARGS__)
#define __LAUNCH(__kernel, __grid, __block, __bytes, __stream, ...) \
  do { __kernel<<<(__grid), (__block), (__bytes), (__stream)>>>(__VA_ARGS__); } while (0)
