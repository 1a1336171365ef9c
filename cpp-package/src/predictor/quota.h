// The share of the processors that Linux's control groups grant, as in a container. mends/ includes
// this file too, so it needs only the standard library.
#ifndef MXNET_CPP_PREDICTOR_QUOTA_H_
#define MXNET_CPP_PREDICTOR_QUOTA_H_

#include <algorithm>
#include <fstream>
#include <locale>
#include <string>

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// The processors' worth of time that one control group grants, rounded up, or 0 for no limit.
inline int QuotaOfGroup(const std::string& folder) {
  long long quota = 0, period = 0;
  std::ifstream version_2(folder + "/cpu.max");  // "max 100000" does not parse, and leaves 0.
  version_2.imbue(std::locale::classic());
  if (!(version_2 >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return 0;
  return static_cast<int>((quota + period - 1) / period);
}

// The least of `processors` and the quotas of this process's control group and of those above it.
inline int WithinQuota(int processors, const std::string& root = "") {
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // "0::/path" in version 2, and "4:cpu,cpuacct:/path" in version 1.
    const size_t begin = line.find(':') + 1, end = line.find(':', begin);
    const std::string controllers = line.substr(begin, end - begin);
    const bool has_cpu = (',' + controllers + ',').find(",cpu,") != std::string::npos;
    if (!has_cpu && !controllers.empty()) continue;
    for (const char* mount : {"/sys/fs/cgroup", "/sys/fs/cgroup/cpu"}) {
      for (std::string path = line.substr(end + 1);; path.erase(path.rfind('/'))) {
        const int quota = QuotaOfGroup(root + mount + path);
        if (quota > 0) processors = (std::min)(processors, quota);
        if (path.find('/') == path.npos) break;
      }
    }
  }
  return processors;
}

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_QUOTA_H_
