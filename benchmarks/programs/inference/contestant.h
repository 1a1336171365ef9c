// What every contestant of the inference benchmark shares. Each is started as
//   PROGRAM KIND MODEL THREADS EXTENT...
// and answers each line of its input with one line of numbers.
#ifndef BENCHMARKS_INFERENCE_CONTESTANT_H_
#define BENCHMARKS_INFERENCE_CONTESTANT_H_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>
#include <random>
#include <string>
#include <thread>
#include <vector>

struct Task {
  Task(int argc, char** argv) : kind(argv[1]), model(argv[2]), threads(std::stoi(argv[3])) {
    size_t size = 1;
    for (int i = 4; i < argc; ++i) size *= shape.emplace_back(std::stoi(argv[i]));
    std::mt19937 seeded(0);
    while (input.size() < size) input.push_back(seeded() % 256 / 255.0f);
  }

  std::string kind, model;
  int threads;
  std::vector<unsigned> shape;
  std::vector<float> input;
};

// One prediction. If given a vector, it also copies the output there.
using Call = std::function<void(std::vector<float>*)>;

inline double Now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline double MedianSeconds(const Call& call, double duration) {
  std::vector<double> times;
  for (double now = Now(), end = now + duration; now < end || times.empty();) {
    const double started = now;
    call(nullptr);
    times.push_back((now = Now()) - started);
  }
  std::sort(times.begin(), times.end());
  return times[(times.size() - 1) / 2];
}

inline double CallsPerSecond(const Call& call, int callers, double duration) {
  std::atomic<int> calls{0};
  const double started = Now();
  std::vector<std::thread> threads;
  for (int i = 0; i < callers; ++i) {
    threads.emplace_back([&] {
      for (; Now() < started + duration; ++calls) call(nullptr);
    });
  }
  for (std::thread& thread : threads) thread.join();
  return calls / (Now() - started);
}

inline double PeakMebibytes() {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  status >> kibibytes;
  return kibibytes / 1024;
}

inline void Serve(const Call& call) {
  double duration = 0;
  int callers = 0;
  for (std::string request; std::cin >> request; std::cout << std::endl) {
    if (request == "time" && std::cin >> duration) {
      std::cout << MedianSeconds(call, duration);
    } else if (request == "rate" && std::cin >> callers >> duration) {
      std::cout << CallsPerSecond(call, callers, duration);
    } else if (request == "memory") {
      std::cout << PeakMebibytes();
    } else if (request == "output") {
      std::vector<float> output;
      call(&output);
      for (float value : output) std::cout << value << ' ';
    }
  }
}

#endif  // BENCHMARKS_INFERENCE_CONTESTANT_H_
