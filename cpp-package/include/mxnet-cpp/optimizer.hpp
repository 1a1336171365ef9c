// Definitions for optimizer.h.
#ifndef MXNET_CPP_OPTIMIZER_HPP_
#define MXNET_CPP_OPTIMIZER_HPP_

#include <cmath>
#include <cstring>
#include <mutex>
#include <sstream>

#include "mxnet-cpp/optimizer.h"

namespace mxnet {
namespace cpp_internal {

// The inverse of Optimizer::Serialize.
inline Params ParseSettings(const std::string& text) {
  Params params;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const size_t equals = line.find('=');
    if (equals != line.npos) params[line.substr(0, equals)] = line.substr(equals + 1);
  }
  return params;
}

inline double NumberParam(const Params& params, const char* name) {
  const auto found = params.find(name);
  if (found == params.end()) Fail(std::string("the optimizer has no parameter '") + name + "'");
  const std::string& text = found->second;
  char* end = nullptr;
  const double value = dmlc::strtod(text.c_str(), &end);
  if (text.empty() || *end != '\0') {
    Fail(std::string("the optimizer's '") + name + "' must be a number, not '" + text + "'");
  }
  return value;
}

inline float FloatParam(const Params& params, const char* name) {
  NumberParam(params, name);
  return dmlc::strtof(params.at(name).c_str(), nullptr);
}

inline cpp::NDArray SquareRoot(const cpp::NDArray& array) {
  static const OpInfo& op = FindOp("sqrt");
  return Compute(op, {array.GetHandle()});
}

inline BuiltInOptimizer::BuiltInOptimizer(const char* type, unsigned begin_num_update,
                                          Settings defaults)
    : cpp::Optimizer(begin_num_update),
      type_(type),
      default_names_{"lr", "wd", "rescale_grad", "clip_gradient"} {
  for (const Setting& setting : defaults) {
    params_[setting.key] = setting.value;
    default_names_.push_back(setting.key);
  }
}

inline cpp::NDArray BuiltInOptimizer::State_(int index, size_t slot, const cpp::NDArray& weight) {
  unsigned& number = state_numbers_[slot][index];
  if (number == 0) {
    if (weight.GetDType() == -1) Fail("Optimizer::Update: the weight is an empty NDArray");
    states_.push_back(NewArray(weight.GetShape(), weight.GetContext(), weight.GetDType(), 0));
    number = static_cast<unsigned>(states_.size());
  }
  return states_[number - 1];
}

inline void BuiltInOptimizer::RunFused_(const OpInfo& op, int index, const cpp::NDArray& weight,
                                        const cpp::NDArray& grad, size_t state_count,
                                        double lr_factor) {
  ParamArrays params(params_);
  if (lrScheduler_ || lr_factor != 1) {
    const float lr = static_cast<float>(GetLR_(index) * lr_factor);
    if (lr != last_lr_) {
      last_lr_text_ = ToText(lr);
      last_lr_ = lr;
    }
    for (size_t i = 0; i < params.size(); ++i) {
      if (std::strcmp(params.keys[i], "lr") == 0) params.values[i] = last_lr_text_.c_str();
    }
  }
  Handles inputs = {weight.GetHandle(), grad.GetHandle()};
  for (size_t i = 0; i < state_count; ++i) inputs.push_back(State_(index, i, weight).GetHandle());
  Invoke(op, std::move(params), std::move(inputs), {weight.GetHandle()});
  UpdateCount_(index);
}

inline cpp::NDArray BuiltInOptimizer::PreparedGradient_(const cpp::NDArray& grad) const {
  for (const auto& param : params_) {
    if (Contains(default_names_, param.first)) continue;
    Fail("optimizer '" + GetType() + "' has no parameter '" + param.first + "'; it takes " +
         Join(default_names_));
  }
  const cpp::NDArray scaled = params_.count("rescale_grad") ? grad * Number_("rescale_grad") : grad;
  const float limit = params_.count("clip_gradient") ? Number_("clip_gradient") : -1;
  if (limit < 0) return scaled;
  return Compute(FindOp("clip"), {scaled.GetHandle()},
                 {{"a_min", ToText(-limit)}, {"a_max", ToText(limit)}});
}

inline float BuiltInOptimizer::Number_(const char* name) const { return FloatParam(params_, name); }

inline cpp::Optimizer* NewBuiltInOptimizer(const std::string& name) {
  if (name == "sgd" || name == "ccsgd") return new cpp::SGDOptimizer;
  if (name == "signum") return new cpp::SignumOptimizer;
  if (name == "rmsprop") return new cpp::RMSPropOptimizer;
  if (name == "adam") return new cpp::AdamOptimizer;
  if (name == "adagrad") return new cpp::AdaGradOptimizer;
  if (name == "adadelta") return new cpp::AdaDeltaOptimizer;
  return nullptr;
}

// A list that only grows, so an entry stays valid without the lock.
struct UserOptimizers {
  struct Entry {
    std::string name;
    cpp::OptimizerCreator create;
    const Entry* next;
  };

  MXNETCPP_PER_PROCESS static UserOptimizers& Get() {
    static UserOptimizers* const instance = new UserOptimizers;
    return *instance;
  }

  const Entry* Find(const std::string& name) const {
    const Entry* entry = first;
    while (entry && entry->name != name) entry = entry->next;
    return entry;
  }

  std::mutex mutex;
  const Entry* first = nullptr;
};

}  // namespace cpp_internal

namespace cpp {

inline Optimizer::Optimizer(unsigned begin_num_update)
    : begin_num_update_(begin_num_update), num_update_(begin_num_update) {
  params_["lr"] = "0.01";
  params_["wd"] = "0";
}

inline Optimizer* Optimizer::SetLRScheduler(std::unique_ptr<LRScheduler> scheduler) {
  if (!scheduler) cpp_internal::Fail("Optimizer::SetLRScheduler: the scheduler is null");
  scheduler->SetLR(cpp_internal::FloatParam(params_, "lr"));
  lrScheduler_ = std::move(scheduler);
  return this;
}

inline std::string Optimizer::Serialize() const {
  cpp_internal::Params params = params_;
  params["opt_type"] = GetType();
  std::string text;
  for (const auto& param : params) {
    text += (text.empty() ? "" : "\n") + param.first + '=' + param.second;
  }
  return text;
}

inline float Optimizer::GetLR_(int) {
  return lrScheduler_ ? lrScheduler_->GetLR(num_update_) : cpp_internal::FloatParam(params_, "lr");
}

inline float Optimizer::GetWD_(int) { return cpp_internal::FloatParam(params_, "wd"); }

inline unsigned Optimizer::UpdateCount_(int index) {
  const unsigned count = (count_.count(index) ? count_[index] : begin_num_update_) + 1;
  if (count > num_update_) num_update_ = count;
  return count_[index] = count;
}

inline std::vector<const char*> Optimizer::GetParamKeys_() const {
  return cpp_internal::ParamArrays(params_).keys;
}

inline std::vector<const char*> Optimizer::GetParamValues_() const {
  return cpp_internal::ParamArrays(params_).values;
}

inline OpMap*& Optimizer::op_map() {
  static OpMap* instance = new OpMap;
  return instance;
}

inline Optimizer* OptimizerRegistry::Find(const std::string& name) {
  if (Optimizer* built_in = cpp_internal::NewBuiltInOptimizer(name)) return built_in;
  cpp_internal::UserOptimizers& registry = cpp_internal::UserOptimizers::Get();
  const cpp_internal::UserOptimizers::Entry* entry = nullptr;
  {
    std::lock_guard<std::mutex> lock(registry.mutex);
    entry = registry.Find(name);
  }
  return entry ? entry->create() : nullptr;  // Unlocked, since a creator may call Find.
}

inline int OptimizerRegistry::__REGISTER__(const std::string& name, OptimizerCreator creator) {
  using namespace cpp_internal;
  Optimizer* const built_in = NewBuiltInOptimizer(name);
  const bool is_built_in = built_in != nullptr;
  delete built_in;
  UserOptimizers& registry = UserOptimizers::Get();
  std::lock_guard<std::mutex> lock(registry.mutex);
  if (is_built_in || registry.Find(name)) {
    Fail("an optimizer named '" + name + "' is already registered");
  }
  registry.first = new UserOptimizers::Entry{name, creator, registry.first};
  return 0;
}

inline SGDOptimizer::SGDOptimizer(unsigned begin_num_update)
    : BuiltInOptimizer("sgd", begin_num_update, {}) {}

inline void SGDOptimizer::Update(int index, NDArray weight, NDArray grad) {
  static const cpp_internal::OpInfo& plain = cpp_internal::FindOp("sgd_update");
  static const cpp_internal::OpInfo& with_momentum = cpp_internal::FindOp("sgd_mom_update");
  const size_t states = params_.count("momentum");
  RunFused_(states ? with_momentum : plain, index, weight, grad, states);
}

inline SignumOptimizer::SignumOptimizer(unsigned begin_num_update)
    : BuiltInOptimizer("signum", begin_num_update, {}) {}

inline void SignumOptimizer::Update(int index, NDArray weight, NDArray grad) {
  static const cpp_internal::OpInfo& plain = cpp_internal::FindOp("signsgd_update");
  static const cpp_internal::OpInfo& with_momentum = cpp_internal::FindOp("signum_update");
  const size_t states = params_.count("momentum");
  RunFused_(states ? with_momentum : plain, index, weight, grad, states);
}

inline RMSPropOptimizer::RMSPropOptimizer(unsigned begin_num_update)
    : BuiltInOptimizer("rmsprop", begin_num_update,
                       {{"gamma1", "0.9"}, {"gamma2", "0.9"}, {"epsilon", "1e-8"}}) {}

inline void RMSPropOptimizer::Update(int index, NDArray weight, NDArray grad) {
  static const cpp_internal::OpInfo& op = cpp_internal::FindOp("rmspropalex_update");
  RunFused_(op, index, weight, grad, 3);
}

inline AdamOptimizer::AdamOptimizer(unsigned begin_num_update)
    : BuiltInOptimizer("adam", begin_num_update,
                       {{"beta1", "0.9"}, {"beta2", "0.999"}, {"epsilon", "1e-8"}}) {}

inline void AdamOptimizer::Update(int index, NDArray weight, NDArray grad) {
  static const cpp_internal::OpInfo& op = cpp_internal::FindOp("adam_update");
  const double step = (count_.count(index) ? count_[index] : begin_num_update_) + 1.0;
  const double mean_bias = 1 - std::pow(cpp_internal::NumberParam(params_, "beta1"), step);
  const double variance_bias = 1 - std::pow(cpp_internal::NumberParam(params_, "beta2"), step);
  RunFused_(op, index, weight, grad, 2, std::sqrt(variance_bias) / mean_bias);
}

inline AdaGradOptimizer::AdaGradOptimizer(unsigned begin_num_update)
    : BuiltInOptimizer("adagrad", begin_num_update, {{"eps", "1e-7"}}) {}

inline void AdaGradOptimizer::Update(int index, NDArray weight, NDArray grad) {
  const NDArray g = PreparedGradient_(grad);
  NDArray history = State_(index, 0, weight);
  history += g * g;
  const NDArray step = g / cpp_internal::SquareRoot(history + Number_("eps"));
  weight -= (step + weight * GetWD_(index)) * GetLR_(index);
  UpdateCount_(index);
}

inline AdaDeltaOptimizer::AdaDeltaOptimizer(unsigned begin_num_update)
    : BuiltInOptimizer("adadelta", begin_num_update, {{"rho", "0.9"}, {"epsilon", "1e-5"}}) {}

inline void AdaDeltaOptimizer::Update(int index, NDArray weight, NDArray grad) {
  using cpp_internal::SquareRoot;
  const NDArray g = PreparedGradient_(grad);
  const float rho = Number_("rho");
  const float epsilon = Number_("epsilon");
  NDArray mean_square_grad = State_(index, 0, weight);
  NDArray mean_square_step = State_(index, 1, weight);

  (mean_square_grad *= rho) += g * g * (1 - rho);
  const NDArray step =
      SquareRoot(mean_square_step + epsilon) / SquareRoot(mean_square_grad + epsilon) * g;
  (mean_square_step *= rho) += step * step * (1 - rho);
  weight -= step + weight * GetWD_(index);
  UpdateCount_(index);
}

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_OPTIMIZER_HPP_
