// A plan is an executor for one shape of the inputs, with all of its memory laid out.
#ifndef MXNET_CPP_PREDICTOR_PLAN_H_
#define MXNET_CPP_PREDICTOR_PLAN_H_

#include <list>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "arrays.h"
#include "json.h"
#include "lanes.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

// What all the plans of a model are made from. Nothing changes these weights.
struct Blueprint {
  Blueprint(const cpp::Symbol& planned, const NamedArrays& saved)
      : symbol(planned), weights(saved) {
    const Graph graph = ToGraph(planned);
    for (const Node& node : graph.nodes) {
      const bool rearranges = RearrangesWeight(node) && HasOneDnn();
      if (!rearranges && !PacksWeight(node)) continue;
      const auto weight = weights.find(graph.Source(node, 1).name);
      if (weight == weights.end()) continue;
      if (rearranges) rearranged.insert(weight->first);
      weight_bytes += LayoutOf(weight->second).Bytes();
    }
  }

  // Plans share memory but no arrays. To the engine, making or freeing an executor writes all of
  // its arrays, which would hold up the other plans and make them pack their weights again.
  NamedArrays WeightsForAPlan(const cpp::Context& device) const {
    NamedArrays arrays;
    for (const auto& weight : weights) {
      const bool copies = rearranged.count(weight.first) != 0;
      arrays.emplace(weight.first, copies ? CopyOf(weight.second, device) : AliasOf(weight.second));
    }
    return arrays;
  }

  const cpp::Symbol symbol;
  const NamedArrays weights;
  std::set<std::string> rearranged;
  size_t weight_bytes = 0;  // What each plan holds of the weights, copied or packed.
};

class Plan {
 public:
  // Throws if the inputs do not fit. If they leave a shape unknown, the plan stays unbound.
  Plan(const Blueprint& blueprint, const Layouts& inputs, const cpp::Context& device)
      : layouts_(inputs), device_(device) {
    if (OutputLayouts(blueprint.symbol, Together(inputs, blueprint.weights)).empty()) return;
    Bind(blueprint);
  }

  bool IsBound() const { return executor_ != nullptr; }
  size_t bytes() const { return bytes_; }

  bool Takes(const Inputs& inputs) const {
    if (inputs.size() != layouts_.size()) return false;
    const Input* input = inputs.data();
    for (const auto& entry : layouts_) {
      if (entry.first != *input->name || !(entry.second == input->layout)) return false;
      ++input;
    }
    return true;
  }

  // The outputs are finished, and stay the plan's.
  const Arrays& Run(const Inputs& inputs) {
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i].CopyTo(inputs_[i]);
    const PlainNumbers plain_numbers;
    if (MXExecutorForward(executor_.get(), false) != 0) Fail(MXGetLastError());
    Completion(outputs_, device_).Wait();
    return outputs_;
  }

 private:
  struct FreeExecutor {
    void operator()(ExecutorHandle executor) const { Release(MXExecutorFree, executor); }
  };

  void Bind(const Blueprint& blueprint) {
    NamedArrays arrays = blueprint.WeightsForAPlan(device_);
    for (const auto& input : layouts_) {
      inputs_.push_back(Allocate(input.second, device_));
      arrays.emplace(input.first, inputs_.back());
      bytes_ += input.second.Bytes();
    }
    ExecutorHandle executor = nullptr;
    const Arrays states = BindSharing(blueprint.symbol, arrays, device_, &executor);
    executor_.reset(executor);
    const Names state_names = blueprint.symbol.ListAuxiliaryStates();
    for (size_t i = 0; i < states.size(); ++i) CopyBytes(arrays.at(state_names[i]), states[i]);

    mx_uint count = 0;
    NDArrayHandle* handles = nullptr;
    Check(MXExecutorOutputs(executor, &count, &handles), "cannot get the outputs");
    outputs_ = Adopt(handles, count);
    bytes_ += blueprint.weight_bytes + IntermediateBytes(executor);
  }

  const Layouts layouts_;
  const cpp::Context device_;
  std::unique_ptr<void, FreeExecutor> executor_;
  Arrays inputs_, outputs_;
  size_t bytes_ = 0;
};

struct PlanLimits {
  size_t count, bytes;
};

// A lane with one model's plans.
class PlannedLane {
 public:
  PlannedLane(const Blueprint& blueprint, const PlanLimits& limits, BorrowedLane lane)
      : blueprint_(blueprint), limits_(limits), lane_(std::move(lane)) {}

  Lane& lane() { return *lane_; }

  // The outputs, which last until the next call. Throws if no plan can compute them.
  const Arrays& Run(const Inputs& inputs) {
    lane_->Prepare();
    Plan& plan = MoveToFront(inputs);
    if (!plan.IsBound()) Fail("the shapes of the model do not follow from those of its inputs");
    try {
      return plan.Run(inputs);
    } catch (const dmlc::Error&) {
      plans_.pop_front();  // Its arrays hold on to the error.
      throw;
    }
  }

 private:
  Plan& MoveToFront(const Inputs& inputs) {
    for (auto plan = plans_.begin(); plan != plans_.end(); ++plan) {
      if (!plan->Takes(inputs)) continue;
      plans_.splice(plans_.begin(), plans_, plan);
      return plans_.front();
    }
    lane_->helper().Run(
        [&] { plans_.emplace_front(blueprint_, LayoutsOf(inputs), lane_->device()); });
    DropOldest();
    return plans_.front();
  }

  void DropOldest() {
    size_t bytes = 0;
    for (const Plan& plan : plans_) bytes += plan.bytes();
    while (plans_.size() > 1 && (plans_.size() > limits_.count || bytes > limits_.bytes)) {
      bytes -= plans_.back().bytes();
      plans_.pop_back();
    }
  }

  const Blueprint& blueprint_;
  const PlanLimits limits_;
  const BorrowedLane lane_;
  std::list<Plan> plans_;  // The one that was used last comes first.
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_PLAN_H_
