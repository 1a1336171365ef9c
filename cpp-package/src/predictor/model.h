// What a Predictor holds: the prepared graph, its weights, and the routes by which it runs.
#ifndef MXNET_CPP_PREDICTOR_MODEL_H_
#define MXNET_CPP_PREDICTOR_MODEL_H_

#include <algorithm>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "declarations.h"
#include "general.h"
#include "mxnet-cpp/predictor.h"
#include "passes.h"
#include "planned.h"
#include "source.h"

namespace mxnet {
namespace cpp_internal {
namespace predictor {

inline void CheckOption(const char* name, int value, int least, int most) {
  if (value >= least && value <= most) return;
  Fail(std::string("PredictorOptions::") + name + " is " + ToText(value) + "; it must be from " +
       ToText(least) + " to " + ToText(most));
}

inline cpp::inference::PredictorOptions Resolved(cpp::inference::PredictorOptions options,
                                                 const cpp::Context& context) {
  const int kMostCalls = 256;
  CheckOption("threads", options.threads, 0, 1024);
  CheckOption("concurrency", options.concurrency, 0, kMostCalls);
  CheckOption("max_plans", options.max_plans, 1, 4096);
  CheckOption("max_plan_mib", options.max_plan_mib, 0, 1 << 24);
  for (const cpp::inference::ArrayInfo& input : options.inputs) RequireValid(input);
  if (options.threads == 0) options.threads = DefaultThreads();
  if (options.concurrency == 0) {
    const int least = IsOnGpu(context) ? 2 : 1;  // One call can copy while another computes.
    const int filling = UsableProcessors() / options.threads;
    options.concurrency = (std::min)((std::max)(filling, least), kMostCalls);
  }
  // The library's own switches.
  if (EnvironmentVariable("MXNET_SUBGRAPH_BACKEND") == "NONE" ||
      EnvironmentVariable("MXNET_MKLDNN_ENABLED") == "0") {
    options.fuse = false;
  }
  return options;
}

class Model {
 public:
  Model(Source source, const cpp::Context& context, const cpp::inference::PredictorOptions& options)
      : context_(context),
        options_(Resolved(options, context)),
        output_names_(source.symbol.ListOutputs()),
        turns_(options_.concurrency) {
    KeepThisModuleLoaded();
    HasMadeAModel() = true;
    RequireDevice(context);
    static_cast<Graph&>(network_) = ToGraph(source.symbol);
    numpy_ = source.numpy;
    for (const Node& node : network_.nodes) numpy_ = numpy_ || StartsWith(node.op(), "_np");
    const ShapeRules rules(numpy_);

    BorrowedLane lane = BorrowLane(options_.threads);
    const cpp::Context home = IsOnGpu(context) ? context : lane->device();
    SortVariables(&source, home);
    Simplify(&network_, home, lane.get());
    ChooseRoute(home, std::move(lane));
    if (!options_.inputs.empty()) {
      RequireDeclarationsFit(symbol_, network_.weights, options_.inputs);
    }
  }

  const cpp::Context& context() const { return context_; }
  const Names& input_names() const { return input_names_; }
  const Names& output_names() const { return output_names_; }
  const std::string& route() const { return route_; }

  // CUDA does not survive a fork, and the library aborts if it is so much as asked to free memory.
  bool HasLostItsGpu() const { return IsOnGpu(context_) && generation_ != Gate::Generation(); }

  ArrayInfos DescribeInputs() const {
    if (!options_.inputs.empty()) return options_.inputs;
    const ShapeRules rules(numpy_);
    ArrayInfos inputs;
    for (const std::string& name : input_names_) {
      inputs.emplace_back(name, ImpliedType(symbol_, network_.weights, name));
    }
    return inputs;
  }

  ArrayInfos DescribeOutputs() const {
    const ShapeRules rules(numpy_);
    return predictor::DescribeOutputs(symbol_, network_.weights, DescribeInputs(), output_names_);
  }

  const std::string& OnlyInput() const {
    if (input_names_.size() == 1) return input_names_[0];
    Fail("Predict needs a model with one input, but these have no saved value: " +
         Join(input_names_) +
         ". Use PredictAll, or check that the parameters belong to this model");
  }

  Inputs Named(const NamedArrays& arrays) const {
    Inputs inputs;
    for (const auto& entry : arrays) {
      if (!Contains(input_names_, entry.first) && !Contains(label_names_, entry.first)) {
        Fail("the model has no input '" + entry.first + "'; it takes " + Join(input_names_));
      }
      inputs.emplace_back(entry.first, entry.second);
    }
    for (const std::string& name : input_names_) {
      if (!arrays.count(name)) Fail("'" + name + "' is neither an input nor a saved parameter");
    }
    return inputs;
  }

  void Run(const Inputs& inputs, const Destination& destination) {
    for (const Input& input : inputs) {
      if (const auto* declared = Declaration(*input.name)) RequireAsDeclared(input, *declared);
    }
    const ShapeRules rules(numpy_);
    const std::lock_guard<Turns> turn(turns_);
    if (planned_ && planned_->Run(inputs, destination)) return;
    RequireInputsFit(LayoutsOf(inputs));
    try {
      General().Run(inputs, destination, draws_random_numbers_ && HasMadeAModel());
    } catch (const ComputingError& error) {
      Fail("cannot run the model on these inputs (" + Described(inputs) + "): " + error.message +
           Advice(error.message));
    }
  }

 private:
  // Of the calling thread. Such a thread is likely to last, so it may have the library's random
  // generators, which lets its MXRandomSeed steer a model's random operators.
  static bool& HasMadeAModel() {
    static thread_local bool has_made_a_model = false;
    return has_made_a_model;
  }

  // Before the general route, because the library leaks a little when it refuses inputs itself.
  void RequireInputsFit(const Layouts& inputs) {
    const Lock lock(mutex_);
    if (inputs == last_fitting_) return;
    RequireFit(symbol_, network_.weights, inputs);
    last_fitting_ = inputs;
  }

  static std::string Described(const Inputs& inputs) {
    Names parts;
    for (const Input& input : inputs) {
      parts.push_back("'" + *input.name + "' is " + input.layout.Text());
    }
    return Join(parts);
  }

  std::string Advice(const std::string& error) const {
    if (error.find("primitive") == error.npos) return "";
    for (const auto& weight : network_.weights) {
      if (weight.second.GetDType() != kBfloat16) continue;
      return ". The model is in bfloat16, which needs a processor with AVX-512";
    }
    return "";
  }

  const cpp::inference::ArrayInfo* Declaration(const std::string& name) const {
    for (const cpp::inference::ArrayInfo& input : options_.inputs) {
      if (input.name == name) return &input;
    }
    return nullptr;
  }

  // Finds which variables are inputs, which are labels, and which have saved values.
  void SortVariables(Source* source, const cpp::Context& home) {
    const Names variables = source->symbol.ListInputs();
    for (const cpp::inference::ArrayInfo& input : options_.inputs) {
      const std::string subject = "PredictorOptions::inputs names '" + input.name + "'";
      if (Contains(input_names_, input.name)) Fail(subject + " twice");
      if (!Contains(variables, input.name)) {
        Fail(subject + ", but the model's variables are " + Join(variables));
      }
      input_names_.push_back(input.name);
    }
    const Names states = source->symbol.ListAuxiliaryStates();
    for (const std::string& name : variables) {
      if (network_.weights.count(name) || Contains(input_names_, name)) continue;
      if (TakeWeight(name, &source->params, home)) continue;
      if (Contains(states, name)) {
        Fail("the model's parameters lack the auxiliary state '" + name + "'");
      } else if (IsLabel(name)) {
        label_names_.push_back(name);
      } else if (options_.inputs.empty()) {
        input_names_.push_back(name);
      } else {
        Fail("the model's parameters lack '" + name +
             "', and PredictorOptions::inputs does not name it either");
      }
    }
  }

  // Copies, since the library may rearrange weights in place. The original goes at once.
  bool TakeWeight(const std::string& name, NamedArrays* params, const cpp::Context& home) {
    for (const char* prefix : {"", "arg:", "aux:"}) {
      const auto saved = params->find(prefix + name);
      if (saved == params->end()) continue;
      if (saved->second.GetDType() == -1) Fail("the parameter '" + name + "' is an empty NDArray");
      network_.weights.emplace(name, CopyOf(saved->second, home));
      params->erase(saved);
      return true;
    }
    return false;
  }

  void ChooseRoute(const cpp::Context& home, BorrowedLane lane) {
    const std::string obstacle = IsOnGpu(home) ? "it is on a GPU" : ObstacleToPlans(network_);
    const bool fuses =
        obstacle.empty() && options_.fuse && GainsFromFusion(network_) && HasOneDnn();
    if (fuses) PrepareForFusion(&network_);
    symbol_ = ToSymbol(network_);
    if (!obstacle.empty()) {
      route_ = "general, because " + obstacle;
      draws_random_numbers_ = MayDrawRandomNumbers(network_);
      general_.reset(new GeneralRoute(symbol_, network_.weights, home, std::move(lane)));
      return;
    }
    const cpp::Symbol fused = fuses ? Fused(symbol_) : cpp::Symbol();
    const bool is_fused = fused.GetHandle() != nullptr;
    route_ = is_fused ? "planned and fused" : "planned";
    planned_.reset(
        new PlannedRoute(network_, is_fused ? fused : symbol_, options_, std::move(lane)));
  }

  static bool MayDrawRandomNumbers(const Graph& graph) {
    for (const Node& node : graph.nodes) {
      if (node.Has(kRandom)) return true;
      for (const auto& subgraph : node.subgraphs) {
        if (MayDrawRandomNumbers(*subgraph)) return true;
      }
    }
    return false;
  }

  // A planned model makes this on first need. It gets its own weights, which it may rearrange.
  GeneralRoute& General() {
    const Lock lock(mutex_);
    if (general_) return *general_;
    BorrowedLane lane = BorrowLane(options_.threads);
    const cpp::Context device = lane->device();
    NamedArrays copies = network_.weights;
    for (auto& copy : copies) copy.second = CopyOf(copy.second, device);
    general_.reset(new GeneralRoute(symbol_, copies, device, std::move(lane)));
    return *general_;
  }

  const cpp::Context context_;  // Where the outputs go.
  const cpp::inference::PredictorOptions options_;
  const long generation_ = Gate::Generation();
  bool numpy_ = false;
  bool draws_random_numbers_ = false;
  Names input_names_, label_names_, output_names_;
  Network network_;
  cpp::Symbol symbol_;  // The same as network_, which is not fused.
  std::string route_;
  Turns turns_;
  std::unique_ptr<PlannedRoute> planned_;  // Null if the model cannot be planned.
  std::mutex mutex_;                       // For the two below.
  Layouts last_fitting_;
  std::unique_ptr<GeneralRoute> general_;
};

}  // namespace predictor
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_PREDICTOR_MODEL_H_
