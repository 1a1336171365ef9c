/* Preloaded, it makes OpenMP see 32 processors, as in a container on a large host. The
 * file that CPU_MAX names stands for the container's quota. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int sched_getaffinity(pid_t process, size_t bytes, cpu_set_t* processors) {
  CPU_ZERO_S(bytes, processors);
  for (int processor = 0; processor < 32; ++processor) CPU_SET_S(processor, bytes, processors);
  return 0;
}

int pthread_getaffinity_np(pthread_t thread, size_t bytes, cpu_set_t* processors) {
  return sched_getaffinity(0, bytes, processors);
}

FILE* fopen64(const char* path, const char* mode) {
  FILE* (*open_file)(const char*, const char*) = dlsym(RTLD_NEXT, "fopen64");
  const char* quota = getenv("CPU_MAX");
  return open_file(quota != NULL && strstr(path, "/cpu.max") != NULL ? quota : path, mode);
}

FILE* fopen(const char* path, const char* mode) { return fopen64(path, mode); }
