/* Computes in libmxnet's threads, then crashes in the way that its argument names. */
#include <mxnet/c_api.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static void* Fault(void* nowhere) { return *(void* volatile*)nowhere; }

int main(int count, char** words) {
  const uint32_t size = 1;
  const float value = 1;
  NDArrayHandle array;
  pthread_t thread;
  if (count != 2 || MXNDArrayCreateEx(&size, 1, 1, 0, 0, 0, &array)) return 1;
  if (MXNDArraySyncCopyFromCPU(array, &value, 1) || MXNDArrayWaitAll()) return 1;
  if (!strcmp(words[1], "fault")) Fault(NULL);
  if (!strcmp(words[1], "thread") && !pthread_create(&thread, NULL, Fault, NULL)) {
    pthread_join(thread, NULL);
  }
  return raise(atoi(words[1]));
}
