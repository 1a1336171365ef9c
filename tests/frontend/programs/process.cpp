// Behaviour that needs a process of its own. The first argument names the case.
#include <mxnet-cpp/MxNetCpp.h>
#include <unistd.h>

#include <fstream>

using namespace mxnet::cpp;

ptrdiff_t ResidentKilobytes() {
  ptrdiff_t size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE) / 1024;
}

void BindInALoop() {
  const Symbol net = FullyConnected("fc", Symbol("data"), Symbol(), Symbol(), 16);
  std::map<std::string, NDArray> args = {{"data", NDArray(Shape(4, 16), Context::cpu()) = 1}};
  net.InferArgsMap(Context::cpu(), &args, args);
  ptrdiff_t warm = 0;
  for (int cycle = -500; cycle < 10000; ++cycle) {
    if (cycle == 0) warm = ResidentKilobytes();
    const std::unique_ptr<Executor> executor(net.SimpleBind(Context::cpu(), args));
    executor->Forward(false);
    executor->outputs[0].WaitToRead();
  }
  std::cout << ResidentKilobytes() - warm << '\n';
}

// Each role of a distributed store runs this.
void ShareAWeight() {
  KVStore::SetType("dist_sync");
  if (KVStore::GetRole() != "worker") return KVStore::RunServer();
  std::unique_ptr<Optimizer> sgd(OptimizerRegistry::Find("sgd"));
  sgd->SetParam("lr", 0.5);
  KVStore::SetOptimizer(std::move(sgd));
  NDArray weight(std::vector<float>{10, 20});
  KVStore::Init(0, weight);
  KVStore::Push(0, NDArray(std::vector<float>{2, 4}));
  KVStore::Pull(0, &weight);
  std::cout << weight << '\n';
}

int main(int, char** argv) {
  const std::string name = argv[1];
  if (name == "operator") {
    std::cout << Operator(argv[2])(Symbol("x")).CreateSymbol("n").GetName() << '\n';
  } else if (name == "load") {
    std::cout << Symbol::Load(argv[2]).GetName() << '\n';
  } else if (name == "bind") {
    BindInALoop();
  } else if (name == "distributed") {
    ShareAWeight();
  }
}
