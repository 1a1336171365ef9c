// What every contestant of the inference benchmark shares. Each is started as
//   PROGRAM KIND MODEL THREADS EXTENT...
// and answers each line of its input with one line of numbers.
#ifndef BENCHMARKS_INFERENCE_CONTESTANT_H_
#define BENCHMARKS_INFERENCE_CONTESTANT_H_

#include <algorithm>
#include <chrono>
#include <fstream>
#include <functional>
#include <iostream>
#include <numeric>
#include <random>
#include <string>
#include <vector>

struct Task {
  Task(int argc, char** argv) : kind(argv[1]), model(argv[2]), threads(std::stoi(argv[3])) {
    for (int i = 4; i < argc; ++i) shape.push_back(std::stoi(argv[i]));
    SetBatch(shape[0]);
  }

  void SetBatch(unsigned size) {
    shape[0] = size;
    input.resize(std::accumulate(shape.begin(), shape.end(), size_t{1}, std::multiplies<>()));
    std::mt19937 seeded(0);
    for (float& value : input) value = seeded() % 256 / 255.0f;
  }

  std::string kind, model;
  int threads;
  std::vector<unsigned> shape;
  std::vector<float> input;
};

// One prediction. If given a vector, it also copies the output there.
using Call = std::function<void(std::vector<float>*)>;
// Makes the call for the task's present input.
using Prepare = std::function<Call()>;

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

inline double PeakMebibytes() {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) continue;
  status >> kibibytes;
  return kibibytes / 1024;
}

inline void PrintOutput(const Call& call) {
  std::vector<float> output;
  call(&output);
  for (float value : output) std::cout << value << ' ';
}

// The requests:
//   output         the output for the task's input
//   outputs FILE   the output for each input in a file of raw floats
//   time SECONDS   the median call's time, over that long
//   memory SIZE    the peak resident size, after a call at each batch size up to SIZE
inline void Serve(Task* task, const Prepare& prepare) {
  Call call = prepare();
  for (std::string request, argument; std::cin >> request; std::cout << std::endl) {
    std::getline(std::cin, argument);
    if (request == "output") {
      PrintOutput(call);
    } else if (request == "outputs") {
      std::ifstream file(argument.substr(1), std::ios::binary);
      char* const input = reinterpret_cast<char*>(task->input.data());
      while (file.read(input, task->input.size() * sizeof(float))) PrintOutput(call = prepare());
    } else if (request == "time") {
      std::cout << MedianSeconds(call, std::stod(argument));
    } else if (request == "memory") {
      for (int size = 1; size <= std::stoi(argument); ++size) {
        task->SetBatch(size);
        call = prepare();
        call(nullptr);
      }
      std::cout << PeakMebibytes();
    }
  }
}

#endif  // BENCHMARKS_INFERENCE_CONTESTANT_H_
