/* Preloaded, it makes OpenMP see 32 processors, as in a container on a large host. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>

int sched_getaffinity(pid_t process, size_t bytes, cpu_set_t* processors) {
  CPU_ZERO_S(bytes, processors);
  for (int processor = 0; processor < 32; ++processor) CPU_SET_S(processor, bytes, processors);
  return 0;
}

int pthread_getaffinity_np(pthread_t thread, size_t bytes, cpu_set_t* processors) {
  return sched_getaffinity(0, bytes, processors);
}
