// Records every handle that the library gives out and every one that is freed, and prints the
// balance as the program ends. The linker's --wrap sends the calls here.
#include <mxnet/c_api.h>

#include <cstdio>
#include <mutex>
#include <set>

namespace {

struct Ledger {
  ~Ledger() {
    std::printf("handles: created %zu, freed %zu, unknown %zu\n", created, freed, unknown);
  }

  int Add(int status, void* const* handles, size_t count = 1) {
    std::lock_guard<std::mutex> lock(mutex);
    for (size_t i = 0; status == 0 && i < count; ++i) {
      created += handles[i] != nullptr && live.insert(handles[i]).second;
    }
    return status;
  }

  void Remove(void* handle) {
    std::lock_guard<std::mutex> lock(mutex);
    ++(live.erase(handle) ? freed : unknown);
  }

  std::mutex mutex;
  std::set<void*> live;
  size_t created = 0, freed = 0, unknown = 0;
};

Ledger ledger __attribute__((init_priority(101)));  // The first to come and the last to go.

ExecutorMonitorCallback on_array;
MXKVStoreUpdater* on_update;
MXKVStoreStrUpdater* on_named_update;

void AddPair(void* first, void* second) {
  void* const pair[] = {first, second};
  ledger.Add(0, pair, 2);
}

}  // namespace

#define WRAP(NAME, ...)                    \
  extern "C" decltype(NAME) __real_##NAME; \
  extern "C" int __wrap_##NAME(__VA_ARGS__)

#define FREES(NAME)               \
  WRAP(NAME, void* handle) {      \
    ledger.Remove(handle);        \
    return __real_##NAME(handle); \
  }

FREES(MXNDArrayFree)
FREES(MXSymbolFree)
FREES(MXExecutorFree)
FREES(MXDataIterFree)
FREES(MXKVStoreFree)
FREES(MXFreeCachedOp)

// The parameters end with `out`, which receives one handle.
#define UNPACK(...) __VA_ARGS__
#define CREATES(NAME, PARAMETERS, ARGUMENTS)                      \
  WRAP(NAME, UNPACK PARAMETERS, void** out) {                     \
    return ledger.Add(__real_##NAME(UNPACK ARGUMENTS, out), out); \
  }

typedef const char** Texts;

WRAP(MXNDArrayCreateNone, void** out) { return ledger.Add(__real_MXNDArrayCreateNone(out), out); }
CREATES(MXNDArrayCreateEx, (const mx_uint* a, mx_uint b, int c, int d, int e, int f),
        (a, b, c, d, e, f))
CREATES(MXNDArrayCreateSparseEx,
        (int a, const mx_uint* b, mx_uint c, int d, int e, int f, int g, mx_uint h, int* i,
         mx_uint* j, const mx_uint* k),
        (a, b, c, d, e, f, g, h, i, j, k))
CREATES(MXNDArrayGetAuxNDArray, (void* a, mx_uint b), (a, b))
CREATES(MXNDArrayGetDataNDArray, (void* a), (a))
CREATES(MXNDArrayGetGrad, (void* a), (a))
CREATES(MXNDArrayDetach, (void* a), (a))
CREATES(MXNDArrayFromDLPackEx, (void* a, bool b), (a, b))
CREATES(MXNDArraySlice, (void* a, mx_uint b, mx_uint c), (a, b, c))
CREATES(MXNDArrayReshape, (void* a, int b, int* c), (a, b, c))
CREATES(MXSymbolCreateAtomicSymbol, (void* a, mx_uint b, Texts c, Texts d), (a, b, c, d))
CREATES(MXSymbolCreateVariable, (const char* a), (a))
CREATES(MXSymbolCreateGroup, (mx_uint a, void** b), (a, b))
CREATES(MXSymbolCreateFromFile, (const char* a), (a))
CREATES(MXSymbolCreateFromJSON, (const char* a), (a))
CREATES(MXSymbolCopy, (void* a), (a))
CREATES(MXSymbolGetInternals, (void* a), (a))
CREATES(MXSymbolGetOutput, (void* a, mx_uint b), (a, b))
CREATES(MXGenBackendSubgraph, (void* a, const char* b), (a, b))
CREATES(MXDataIterCreateIter, (void* a, mx_uint b, Texts c, Texts d), (a, b, c, d))
CREATES(MXDataIterGetData, (void* a), (a))
CREATES(MXDataIterGetLabel, (void* a), (a))
CREATES(MXKVStoreCreate, (const char* a), (a))
CREATES(MXCreateCachedOpEx, (void* a, int b, Texts c, Texts d), (a, b, c, d))
CREATES(MXExecutorBindEX,
        (void* a, int b, int c, mx_uint d, Texts e, const int* f, const int* g, mx_uint h, void** i,
         void** j, mx_uint* k, mx_uint l, void** m, void* n),
        (a, b, c, d, e, f, g, h, i, j, k, l, m, n))

WRAP(MXExecutorSimpleBindEx, void* a, int b, int c, mx_uint d, Texts e, const int* f, const int* g,
     mx_uint h, Texts i, Texts j, mx_uint k, Texts l, const int* m, const mx_uint* n, mx_uint o,
     Texts p, const int* q, mx_uint r, Texts s, const int* t, mx_uint u, Texts v, int* shared_count,
     Texts w, void** x, Texts* y, void*** shared, mx_uint* count, void*** arguments, void*** z,
     mx_uint* state_count, void*** states, void* other, void** out) {
  const int status = __real_MXExecutorSimpleBindEx(
      a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, shared_count, w, x, y,
      shared, count, arguments, z, state_count, states, other, out);
  ledger.Add(status, *shared, *shared_count);
  ledger.Add(status, *arguments, *count);
  ledger.Add(status, *states, *state_count);
  return ledger.Add(status, out);
}

WRAP(MXExecutorOutputs, void* a, mx_uint* count, void*** out) {
  const int status = __real_MXExecutorOutputs(a, count, out);
  return ledger.Add(status, *out, *count);
}

WRAP(MXNDArrayLoad, const char* a, mx_uint* count, void*** out, mx_uint* b, Texts* c) {
  const int status = __real_MXNDArrayLoad(a, count, out, b, c);
  return ledger.Add(status, *out, *count);
}

WRAP(MXNDArrayLoadFromBuffer, const void* a, size_t b, mx_uint* count, void*** out, mx_uint* c,
     Texts* d) {
  const int status = __real_MXNDArrayLoadFromBuffer(a, b, count, out, c, d);
  return ledger.Add(status, *out, *count);
}

WRAP(MXImperativeInvoke, void* a, int b, void** c, int* count, void*** out, int d, Texts e,
     Texts f) {
  const int status = __real_MXImperativeInvoke(a, b, c, count, out, d, e, f);
  return ledger.Add(status, *out, *count);
}

WRAP(MXInvokeCachedOp, void* a, int b, void** c, int* count, void*** out) {
  const int status = __real_MXInvokeCachedOp(a, b, c, count, out);
  return ledger.Add(status, *out, *count);
}

WRAP(MXAutogradBackwardEx, mx_uint a, void** b, void** c, mx_uint count, void** d, int e, int f,
     int g, void*** out, int** h) {
  const int status = __real_MXAutogradBackwardEx(a, b, c, count, d, e, f, g, out, h);
  return ledger.Add(status, *out, count);
}

// Callbacks own the arrays that they are given.
WRAP(MXExecutorSetMonitorCallbackEX, void* a, ExecutorMonitorCallback callback, void* b, bool c) {
  on_array = callback;
  const ExecutorMonitorCallback counted = [](const char* name, void* array, void* data) {
    ledger.Add(0, &array);
    on_array(name, array, data);
  };
  return __real_MXExecutorSetMonitorCallbackEX(a, counted, b, c);
}

WRAP(MXKVStoreSetUpdaterEx, void* a, MXKVStoreUpdater update, MXKVStoreStrUpdater named, void* b) {
  on_update = update;
  on_named_update = named;
  return __real_MXKVStoreSetUpdaterEx(
      a,
      [](int key, void* grad, void* weight, void* data) {
        AddPair(grad, weight);
        on_update(key, grad, weight, data);
      },
      [](const char* key, void* grad, void* weight, void* data) {
        AddPair(grad, weight);
        on_named_update(key, grad, weight, data);
      },
      b);
}
