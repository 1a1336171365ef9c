// What a Predictor holds: the prepared graph, its weights, and its plans on each lane.
#ifndef MXNET_CPP_INTERNAL_PREDICTOR_MODEL_H_
#define MXNET_CPP_INTERNAL_PREDICTOR_MODEL_H_

#include <memory>
#include <mutex>
#include <string>

#include "mxnet-cpp/internal/predictor/fusion.h"
#include "mxnet-cpp/internal/predictor/lanes.h"
#include "mxnet-cpp/internal/predictor/mismatch.h"
#include "mxnet-cpp/internal/predictor/plan.h"
#include "mxnet-cpp/internal/predictor/source.h"
#include "mxnet-cpp/predictor.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

inline void CheckOption(const char* name, int value, int least, int most) {
  if (value >= least && value <= most) return;
  Fail(std::string("PredictorOptions::") + name + " is " + ToText(value) + "; it must be from " +
       ToText(least) + " to " + ToText(most));
}

inline cpp::inference::PredictorOptions Resolved(cpp::inference::PredictorOptions options) {
  CheckOption("threads", options.threads, 0, 1024);
  CheckOption("concurrency", options.concurrency, 0, Lanes::kMost);
  CheckOption("max_plans", options.max_plans, 1, 4096);
  CheckOption("max_plan_mib", options.max_plan_mib, 0, 1 << 24);
  if (options.threads == 0) options.threads = DefaultThreads();
  if (options.concurrency == 0) {
    const int filling = CoreCount() / options.threads;
    options.concurrency = filling < 1 ? 1 : (std::min)(filling, int{Lanes::kMost});
  }
  // The library's own switches.
  if (Variable("MXNET_SUBGRAPH_BACKEND") == "NONE" || Variable("MXNET_MKLDNN_ENABLED") == "0") {
    options.fuse = false;
  }
  return options;
}

class Model {
 public:
  Model(Source source, const cpp::Context& context, const cpp::inference::PredictorOptions& options)
      : context_(context),
        home_(context.GetDeviceType() == cpp::kGPU ? context : Lane::Device(0)),
        options_(Resolved(options)),
        numpy_(source.numpy),
        output_names_(source.symbol.ListOutputs()),
        on_lanes_(new OnLane[static_cast<size_t>(options_.concurrency)]) {
    const ShapeRules rules(numpy_);
    MakesModels() = true;
    TakeWeights(&source);
    Prepare(Graph(source.symbol));
  }

  ~Model() {
    for (int i = 0; i < options_.concurrency; ++i) {
      if (on_lanes_[i].plans.IsEmpty()) continue;
      const TakenLane taken(i, i);
      on_lanes_[i].plans.Clear();
    }
  }

  const Names& input_names() const { return input_names_; }
  const Names& output_names() const { return output_names_; }
  const std::string& route() const { return route_; }

  const std::string& OnlyInput() const {
    if (input_names_.size() == 1) return input_names_[0];
    Fail("Predict needs a model with one input, but these have no saved value: " +
         Join(input_names_) +
         ". Use PredictAll, or check that the parameters belong to this model");
  }

  Inputs Named(const NamedArrays& arrays) const {
    Inputs inputs;
    for (const auto& entry : arrays) {
      const Names& names = Contains(label_names_, entry.first) ? label_names_ : input_names_;
      if (!Contains(names, entry.first)) {
        Fail("the model has no input '" + entry.first + "'; it takes " + Join(input_names_));
      }
      inputs.push_back(Input(names[IndexOf(names, entry.first)], entry.second));
    }
    for (const std::string& name : input_names_) {
      if (!arrays.count(name)) Fail("'" + name + "' is neither an input nor a saved parameter");
    }
    return inputs;
  }

  void Run(const Inputs& inputs, const Destination& destination) {
    bool plannable = planned_.GetHandle() != nullptr;
    for (const Input& input : inputs) {
      // Before a lane is held. An error in computing the input is not one of the model.
      if (input.array != nullptr) input.array->WaitToRead();
      plannable = plannable && input.IsDense() && CountOf(input.shape) > 0;
    }
    const ForkGuard guard;
    const ShapeRules rules(numpy_);
    std::string plan_error;
    if (plannable && RunPlanned(inputs, destination, &plan_error)) return;
    destination.Take(RunGeneral(inputs, plan_error), output_names_, context_);
  }

 private:
  // What only the holder of a lane may touch.
  struct OnLane {
    NamedArrays weights;
    PlanCache plans;
  };

  // Such a thread lasts, and its MXRandomSeed should count, so it needs no helper.
  static bool& MakesModels() {
    static thread_local bool makes_models = false;
    return makes_models;
  }

  // Copies, since the library may rearrange weights in place. Each original goes at once.
  void TakeWeights(Source* source) {
    const Names states = source->symbol.ListAuxiliaryStates();
    for (const std::string& name : source->symbol.ListInputs()) {
      if (weights_.count(name) || Contains(input_names_, name)) continue;
      auto saved = source->params.find(name);
      if (saved == source->params.end()) saved = source->params.find("arg:" + name);
      if (saved == source->params.end()) saved = source->params.find("aux:" + name);
      if (saved != source->params.end()) {
        if (saved->second.GetDType() == -1)
          Fail("the parameter '" + name + "' is an empty NDArray");
        weights_[name] = CopyOf(saved->second, home_);
        source->params.erase(saved);
      } else if (Contains(states, name)) {
        Fail("the model's parameters lack the auxiliary state '" + name + "'");
      } else {
        (EndsWith(name, "label") ? label_names_ : input_names_).push_back(name);
      }
    }
  }

  void Prepare(Graph graph) {
    TidyVariables(&graph);
    FoldConstants(&graph, &weights_, home_);
    symbol_ = graph.ToSymbol(graph.outputs);
    graph = Graph(symbol_);
    DropUnused(symbol_, &weights_);
    const std::string obstacle =
        home_.GetDeviceType() == cpp::kGPU ? "it is on a GPU" : ObstacleToPlans(graph, weights_);
    if (!obstacle.empty()) {
      route_ = "general, because " + obstacle;
      general_.reset(new GeneralRunner(symbol_));
      general_weights_ = weights_;
      return;
    }
    planned_weights_ = weights_;
    if (options_.fuse) planned_ = Fused(graph, &planned_weights_);
    route_ = planned_.GetHandle() ? "planned and fused" : "planned";
    if (!planned_.GetHandle()) planned_ = symbol_;
    DropUnused(planned_, &planned_weights_);
    graph = Graph(planned_);
    packed_bytes_ = PackedBytes(graph, planned_weights_);
    unshared_weights_ = UnsharedWeights(graph, planned_weights_, EngineIsInline());
  }

  // False if the call has to go the general way, which then finds the fault in bad inputs.
  bool RunPlanned(const Inputs& inputs, const Destination& destination, std::string* error) {
    const TakenLane taken(0, options_.concurrency - 1);
    Lane& lane = *taken.lane;
    lane.UseThreads(options_.threads);
    std::unique_ptr<Plan> plan = on_lanes_[lane.index].plans.Remove(inputs);
    try {
      if (!plan) plan = NewPlan(inputs, &lane);
      if (plan->IsBound()) plan->Run(inputs, &lane);
    } catch (const dmlc::Error& failure) {
      *error = failure.what();
      return false;
    }
    const Plan* const kept = on_lanes_[lane.index].plans.Add(
        std::move(plan), options_.max_plans, static_cast<size_t>(options_.max_plan_mib) << 20);
    if (kept->IsBound()) destination.Take(kept->outputs(), output_names_, context_);
    return kept->IsBound();
  }

  std::unique_ptr<Plan> NewPlan(const Inputs& inputs, Lane* lane) {
    std::unique_ptr<Plan> plan(new Plan(inputs, &queueing_));
    lane->helper().Run([&] {
      const ShapeRules rules(numpy_);
      NamedExtents shapes;
      for (const auto& weight : planned_weights_) shapes[weight.first] = weight.second.GetShape();
      for (const Input& input : inputs) shapes[*input.name] = input.shape;
      if (!InferShapes(planned_.GetHandle(), shapes).complete) return;
      NamedArrays& weights = on_lanes_[lane->index].weights;
      if (weights.empty()) {
        weights = CopiesOf(unshared_weights_);
        weights.insert(planned_weights_.begin(), planned_weights_.end());
      }
      plan->Bind(planned_, weights, Lane::Device(lane->index), packed_bytes_);
    });
    return plan;
  }

  // On the first lane, since a cached operator wants its weights on the device that computes.
  Arrays RunGeneral(const Inputs& inputs, const std::string& plan_error) {
    Arrays outputs;
    try {
      const TakenLane taken(0, 0);
      const auto run = [&] {
        const ShapeRules rules(numpy_);
        taken.lane->UseThreads(options_.threads);
        if (!general_) {
          if (!ShapeSearch(symbol_, weights_, inputs).Fits()) Fail(MXGetLastError());
          general_weights_ = CopiesOf(weights_);  // Plans rely on the layout of theirs.
          general_.reset(new GeneralRunner(symbol_));
        }
        NamedArrays arrays = general_weights_;
        for (const Input& input : inputs) arrays[*input.name] = input.On(home_);
        outputs = general_->Run(arrays, home_);
      };
      MakesModels() ? run() : taken.lane->helper().Run(run);
    } catch (const dmlc::Error& error) {
      Fail(Explain(plan_error.empty() ? error.what() : plan_error, symbol_, weights_, inputs));
    }
    return outputs;
  }

  const cpp::Context context_, home_;  // Where the outputs go, and where the weights are.
  const cpp::inference::PredictorOptions options_;
  const bool numpy_;
  Names input_names_, label_names_, output_names_;
  NamedArrays weights_, planned_weights_;  // The same arrays, but for those that were padded.
  NamedArrays unshared_weights_;           // The planned ones that each lane copies.
  cpp::Symbol symbol_, planned_;           // The second is null for the general route.
  std::string route_;
  size_t packed_bytes_ = 0;
  std::mutex queueing_;  // See Plan.
  std::unique_ptr<OnLane[]> on_lanes_;
  std::unique_ptr<GeneralRunner> general_;  // These two belong to the holder of the first lane.
  NamedArrays general_weights_;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_PREDICTOR_MODEL_H_
