// The planned route: which lanes a call takes, and how its batch is spread over them.
#ifndef MXNET_CPP_PREDICTOR_PLANNED_H_
#define MXNET_CPP_PREDICTOR_PLANNED_H_

#include <algorithm>
#include <atomic>
#include <list>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "mxnet-cpp/predictor.h"
#include "plan.h"
#include "slicing.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// A model's lanes of one number of threads. It grows when all are in use.
class LanePool {
 public:
  struct PutBack {
    void operator()(PlannedLane* lane) const {
      const Lock lock(pool->mutex_);
      pool->free_.push_back(lane);
    }

    LanePool* pool;
  };

  typedef std::unique_ptr<PlannedLane, PutBack> Taken;

  LanePool(const Blueprint& blueprint, const PlanLimits& limits, int threads)
      : blueprint_(blueprint), limits_(limits), threads_(threads) {}

  // Takes the lane that was used last, which is the likeliest to have the plan.
  Taken Take() {
    const Lock lock(mutex_);
    if (free_.empty()) Add(BorrowLane(threads_));
    Taken taken(free_.back(), {this});
    free_.pop_back();
    return taken;
  }

  void Add(BorrowedLane lane) {
    lanes_.emplace_back(blueprint_, limits_, std::move(lane));
    free_.push_back(&lanes_.back());
  }

 private:
  const Blueprint& blueprint_;
  const PlanLimits limits_;
  const int threads_;
  std::mutex mutex_;
  std::list<PlannedLane> lanes_;
  std::vector<PlannedLane*> free_;
};

// Among how many lanes a call's threads are divided for slices. Each lane keeps a packed copy of
// the weights, so a large model gets one. Its large layers keep several threads busy in any case.
inline int LanesForSlices(int threads, size_t weight_bytes) {
  const size_t kMostBytes = size_t{128} << 20;
  int lanes = 4;
  while (lanes > 1 && (threads % lanes != 0 || lanes * weight_bytes > kMostBytes)) --lanes;
  // Bound teams of threads would all begin at the first of OpenMP's places.
  return lanes < threads && ThreadsAreBound() ? 1 : lanes;
}

class PlannedRoute {
 public:
  // `symbol` is `network`, perhaps fused. `first` becomes the first lane.
  PlannedRoute(const Network& network, const cpp::Symbol& symbol,
               const cpp::inference::PredictorOptions& options, BorrowedLane first)
      : blueprint_(symbol, network.weights),
        slicer_(network),
        slices_(options.slice_batches && slicer_.may_slice()),
        width_(static_cast<mx_uint>(LanesForSlices(options.threads, blueprint_.weight_bytes))),
        team_(static_cast<mx_uint>(options.threads) / width_),
        whole_lanes_(blueprint_, LimitsIn(options), options.threads),
        slice_lanes_(blueprint_, LimitsIn(options), static_cast<int>(team_)) {
    whole_lanes_.Add(std::move(first));
  }

  // False if the call has to go the general way, which also finds the fault in bad inputs.
  bool Run(const Inputs& inputs, const Destination& destination) {
    for (const Input& input : inputs) {
      if (!input.IsDense() || input.layout.Count() == 0) return false;
    }
    const LanePool::Taken lane = whole_lanes_.Take();
    Arrays outputs;
    try {
      const Slicing slicing = SlicingFor(inputs);
      outputs = slicing.samples == 0 ? lane->Run(inputs) : RunInSlices(inputs, slicing, lane.get());
    } catch (const dmlc::Error&) {
      return false;
    }
    destination.Take(outputs, lane->lane().device());
    return true;
  }

 private:
  // A batch that is being run in slices.
  struct Batch {
    // Computes `count` samples from number `first` on.
    void Run(mx_uint first, mx_uint count, PlannedLane* lane) const {
      Inputs slices;
      for (const Input& input : inputs) slices.push_back(input.Slice(first, count));
      const Arrays& outputs = lane->Run(slices);
      for (size_t i = 0; i < outputs.size(); ++i) {
        char* const place = addresses[i] + first * layouts[i].SampleBytes();
        ReadOutput(outputs[i], lane->lane().device(), place);
      }
    }

    const Inputs& inputs;
    const std::vector<Layout>& layouts;  // These two are of the outputs.
    std::vector<char*> addresses;
  };

  static PlanLimits LimitsIn(const cpp::inference::PredictorOptions& options) {
    return {static_cast<size_t>(options.max_plans), static_cast<size_t>(options.max_plan_mib)
                                                        << 20};
  }

  Slicing SlicingFor(const Inputs& inputs) {
    if (!slices_ || inputs.empty()) return Slicing();
    for (const Input& input : inputs) {
      if (input.bytes == nullptr || input.layout.shape.empty()) return Slicing();
      if (input.layout.shape[0] != inputs[0].layout.shape[0]) return Slicing();
    }
    const mx_uint size = inputs[0].layout.shape[0];
    if (size == 1) return Slicing();
    const Slicing slicing = slicer_.Find(LayoutsOf(inputs));
    return size >= SliceSize(slicing) * width_ ? slicing : Slicing();
  }

  mx_uint SliceSize(const Slicing& slicing) const {
    const mx_uint pairs_of_threads = (team_ + 1) / 2;
    return slicing.samples * pairs_of_threads;
  }

  // A round is one slice for each of the lanes that share the threads, if there are several. What
  // is left after whole rounds runs on `lane`, which has all of the threads.
  Arrays RunInSlices(const Inputs& inputs, const Slicing& slicing, PlannedLane* lane) {
    lane->lane().Prepare();
    Arrays outputs;
    Batch batch = {inputs, slicing.outputs, {}};
    for (const Layout& layout : slicing.outputs) {
      outputs.push_back(Allocate(layout, lane->lane().device()));
      batch.addresses.push_back(BytesIn(outputs.back()));
    }
    const mx_uint size = inputs[0].layout.shape[0];
    const mx_uint round = SliceSize(slicing) * width_;
    const mx_uint spread = width_ > 1 ? size - size % round : 0;
    if (spread > 0) Spread(batch, spread, SliceSize(slicing));
    for (mx_uint first = spread; first < size; first += round) {
      batch.Run(first, (std::min)(round, size - first), lane);
    }
    return outputs;
  }

  // Computes the first `end` samples. Each lane takes the next `step` of them whenever it is free.
  void Spread(const Batch& batch, mx_uint end, mx_uint step) {
    std::atomic<mx_uint> next{0};
    std::vector<LanePool::Taken> lanes;
    for (mx_uint i = 0; i < width_; ++i) {
      lanes.push_back(slice_lanes_.Take());
      lanes.back()->lane().helper();  // Starting a thread may throw, so start them all first.
    }
    for (const LanePool::Taken& taken : lanes) {
      PlannedLane* const lane = taken.get();
      lane->lane().helper().Start([&, lane] {
        for (mx_uint first = next.fetch_add(step); first < end; first = next.fetch_add(step)) {
          batch.Run(first, step, lane);
        }
      });
    }
    std::string errors;
    for (const LanePool::Taken& lane : lanes) errors += lane->lane().helper().Finish();
    if (!errors.empty()) Fail(errors);
  }

  const Blueprint blueprint_;
  Slicer slicer_;
  const bool slices_;
  const mx_uint width_, team_;  // The lanes for one call's slices, and the threads of each.
  LanePool whole_lanes_, slice_lanes_;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_PLANNED_H_
