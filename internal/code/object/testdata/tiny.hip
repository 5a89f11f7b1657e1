// The source of tiny.o and tiny.co, which seed the fuzz tests and need no compiler:
//
//   clang -x hip --offload-arch=gfx942 --offload-device-only -nogpulib -nogpuinc -O2 -gline-tables-only \
//     -fdebug-compilation-dir=. -fno-ident -fuse-cuid=none -S tiny.hip
//   clang --target=amdgcn-amd-amdhsa -mcpu=gfx942 -nogpulib -fdebug-compilation-dir=. -c tiny-*.s -o tiny.o
//   ld.lld -shared tiny.o -o tiny.co
__attribute__((device)) int count = 7, *where = &count;
__attribute__((device, noinline)) int next() { return ++*where; }
__attribute__((global)) void tiny(int *out) { *out = next(); }
