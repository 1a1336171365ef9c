// Opens, uses and closes a plugin again and again, each time on a new thread. Prints how many
// threads and KiB the process has gained after the first cycles, and a variable's value.
#include <dlfcn.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>

long Status(const std::string& field) {
  std::ifstream status("/proc/self/status");
  long value = 0;
  for (std::string word; status >> word && word != field;) continue;
  status >> value;
  return value;
}

void Cycle(const char* path) {
  void* plugin = nullptr;
  std::thread([&] {
    plugin = dlopen(path, RTLD_NOW);
    reinterpret_cast<void (*)()>(dlsym(plugin, "Predict"))();
  }).join();
  dlclose(plugin);
}

int main(int, char** argv) {
  for (int i = 0; i < 3; ++i) Cycle(argv[1]);
  const long threads = Status("Threads:"), memory = Status("VmRSS:");
  for (int i = 0; i < 20; ++i) Cycle(argv[1]);
  const char* const variable = std::getenv("MXNET_MKLDNN_CACHE_NUM");
  std::cout << Status("Threads:") - threads << ' ' << Status("VmRSS:") - memory << ' '
            << (variable ? variable : "unset") << std::endl;
}
