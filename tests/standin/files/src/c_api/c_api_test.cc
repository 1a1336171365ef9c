#include <cstdio>
#include <exception>

#include "standin.h"

namespace {

struct Entry {
  const char* name;
  standin::Check check;
};

Entry entries[1024];
int count = 0;
thread_local char last_error[1024];

}  // namespace

bool standin::Register(const char* name, Check check) {
  entries[count++] = {name, check};
  return true;
}

int standin::Fail(const char* message) {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return -1;
}

extern "C" const char* MXGetLastError() { return last_error; }

extern "C" const char* NNGetLastError() { return last_error; }

extern "C" void NNAPISetLastError(const char* message) { standin::Fail(message); }

extern "C" const char* MXStandinName(int index) {
  return index < count ? entries[index].name : nullptr;
}

extern "C" int MXStandinRun(int index, double* out) {
  try {
    return entries[index].check(out);
  } catch (const std::exception& error) {
    return standin::Fail(error.what());
  }
}
