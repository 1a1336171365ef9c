// An optimizer's whole state as named arrays. docs/training.md describes the format.
#ifndef MXNET_CPP_INTERNAL_OPTIMIZER_STATE_H_
#define MXNET_CPP_INTERNAL_OPTIMIZER_STATE_H_

#include <cstdint>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "mxnet-cpp/internal/portable.h"
#include "mxnet-cpp/optimizer.h"
#include "mxnet-cpp/typed.h"

namespace mxnet {
namespace cpp_internal {

class OptimizerState {
 public:
  static NamedArrays Export(const cpp::Optimizer& any) {
    const BuiltInOptimizer& optimizer = BuiltIn<const BuiltInOptimizer>(&any);
    NamedArrays arrays;
    arrays["header"] =
        cpp::typed::FromVector<int64_t>({kFormat, optimizer.begin_num_update_,
                                         optimizer.num_update_, optimizer.lrScheduler_ != nullptr});
    const std::string settings = optimizer.Serialize();
    arrays["settings"] = cpp::typed::FromVector<uint8_t>({settings.begin(), settings.end()});
    for (const auto& count : optimizer.count_) {
      arrays["count:" + ToText(count.first)] = cpp::typed::Full<int64_t>({1}, count.second);
    }
    for (size_t slot = 0; slot < BuiltInOptimizer::kMaxStates; ++slot) {
      for (const auto& state : optimizer.state_numbers_[slot]) {
        if (state.second == 0) continue;
        arrays[StateKind(slot) + ToText(state.first)] = optimizer.states_[state.second - 1];
      }
    }
    return arrays;
  }

  // Changes nothing unless all is well.
  static void Import(NamedArrays arrays, const std::string& path, cpp::Optimizer* any,
                     const cpp::Context& context) {
    BuiltInOptimizer& optimizer = BuiltIn<BuiltInOptimizer>(any);
    const std::string refusal = "cannot load the optimizer from " + path + ": ";
    if (arrays["header"].GetDType() != kInt64 || arrays["settings"].GetDType() != kUint8) {
      Fail(refusal + "it was not written by checkpoint::SaveOptimizer");
    }
    const std::vector<int64_t> header = cpp::typed::ToVector<int64_t>(arrays["header"]);
    if (header.size() != 4 || header[0] != kFormat) Fail(refusal + "it has a newer format");
    const std::vector<uint8_t> text = cpp::typed::ToVector<uint8_t>(arrays["settings"]);
    Params params = ParseSettings({text.begin(), text.end()});
    if (params["opt_type"] != optimizer.GetType()) {
      Fail(refusal + "it holds '" + params["opt_type"] + "', not '" + optimizer.GetType() + "'");
    }
    if (header[3] && !optimizer.lrScheduler_) {
      Fail(refusal + "it had a schedule; call SetLRScheduler first");
    }
    if (optimizer.lrScheduler_ && !optimizer.count_.empty()) {
      Fail(refusal + "a schedule never goes back; load into a new optimizer");
    }
    params.erase("opt_type");
    arrays.erase("header");
    arrays.erase("settings");

    std::map<int, unsigned> counts, numbers[BuiltInOptimizer::kMaxStates];
    Arrays states;
    for (const auto& entry : arrays) {
      const std::string kind = entry.first.substr(0, entry.first.find(':') + 1);
      const int index = std::atoi(entry.first.c_str() + kind.size());
      size_t slot = 0;
      while (slot < BuiltInOptimizer::kMaxStates && kind != StateKind(slot)) ++slot;
      if (kind == "count:") {
        counts[index] = static_cast<unsigned>(cpp::typed::Item<int64_t>(entry.second));
      } else if (slot < BuiltInOptimizer::kMaxStates) {
        states.push_back(OnDevice(entry.second, context));
        numbers[slot][index] = static_cast<unsigned>(states.size());
      } else {
        Fail(refusal + "it has the unknown entry '" + entry.first + "'");
      }
    }
    optimizer.params_.swap(params);
    optimizer.begin_num_update_ = static_cast<unsigned>(header[1]);
    optimizer.num_update_ = static_cast<unsigned>(header[2]);
    optimizer.count_.swap(counts);
    optimizer.states_.swap(states);
    std::swap(optimizer.state_numbers_, numbers);
  }

 private:
  enum { kFormat = 1 };

  static std::string StateKind(size_t slot) { return "state" + ToText(slot) + ':'; }

  template <typename Result, typename Any>
  static Result& BuiltIn(Any* optimizer) {
    if (Result* built_in = dynamic_cast<Result*>(optimizer)) return *built_in;
    Fail("the optimizer '" + optimizer->GetType() + "' is not built in, so its state is unknown");
  }
};

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_OPTIMIZER_STATE_H_
