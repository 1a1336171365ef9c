// How many processors the predictor takes itself to have.
#include <sys/stat.h>

#include "internals.h"

TEST_SUITE_BEGIN("system");

// What is left of 32 processors on a machine with these files.
int Granted(const Params& files) {
  char root[] = "root-XXXXXX";
  REQUIRE(mkdtemp(root) != nullptr);
  for (const auto& file : files) {
    const std::string path = root + file.first;
    for (size_t end = path.find('/'); end != path.npos; end = path.find('/', end + 1)) {
      mkdir(path.substr(0, end).c_str(), 0700);
    }
    std::ofstream(path) << file.second << '\n';
  }
  return WithinQuota(32, root);
}

TEST_CASE("the quota of either version of control groups counts, and is rounded up") {
  const std::string groups = "/proc/self/cgroup", mount = "/sys/fs/cgroup";
  CHECK(Granted({}) == 32);
  CHECK(Granted({{groups, "0::/"}, {mount + "/cpu.max", "max 100000"}}) == 32);
  CHECK(Granted({{groups, "0::/"}, {mount + "/cpu.max", "150000 100000"}}) == 2);
  CHECK(Granted({{groups, "0::/"}, {mount + "/cpu.max", "6400000 100000"}}) == 32);
  CHECK(Granted({{groups, "0::/pod/job"},
                 {mount + "/pod/job/cpu.max", "800000 100000"},
                 {mount + "/pod/cpu.max", "300000 100000"}}) == 3);
  // In a container of version 1, the group's own folder is mounted as the top.
  for (const std::string quota : {"400000", "-1"}) {
    CHECK(Granted({{groups, "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f"},
                   {mount + "/cpu/cpu.cfs_quota_us", quota},
                   {mount + "/cpu/cpu.cfs_period_us", "100000"}}) == (quota == "-1" ? 32 : 4));
  }
}

TEST_CASE("OpenMP's binding of the main thread confines neither the count nor a lane") {
  const int given = std::stoi(EnvironmentVariable("PROCESSORS"));
  CHECK(ThreadsAreBound());
  CHECK(VisibleProcessors() == given);
  const BorrowedLane borrowed = BorrowLane(1);
  borrowed->Prepare();
  cpu_set_t allowed;
  const auto ask = [](void*, void* set) {
    sched_getaffinity(0, sizeof(cpu_set_t), static_cast<cpu_set_t*>(set));
  };
  (Filled(Shape(1), 1).Copy(borrowed->device()) + 1).WaitToRead();
  PushToDevice(borrowed->device(), {}, ask, nullptr, &allowed);
  NDArray::WaitAll();
  CHECK(CPU_COUNT(&allowed) == given);
}

TEST_SUITE_END();
