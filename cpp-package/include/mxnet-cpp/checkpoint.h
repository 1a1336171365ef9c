/// \file
/// Saving training and taking it up again. Not included by MxNetCpp.h.
#ifndef MXNET_CPP_CHECKPOINT_H_
#define MXNET_CPP_CHECKPOINT_H_

#include <fstream>  // Programs use this and <random> without including them.
#include <map>
#include <random>
#include <string>
#include <vector>

#include "mxnet-cpp/internal/optimizer_state.h"
#include "mxnet-cpp/internal/portable.h"
#include "mxnet-cpp/optimizer.h"
#include "mxnet-cpp/symbol.h"

namespace mxnet {
namespace cpp {

/// Saving training and taking it up again.
///
/// Saving waits for all queued work and copies the arrays to the CPU, so that the files open on a
/// machine without a GPU. A file is replaced only once its successor is whole.
namespace checkpoint {

/// A graph and its trained arrays, as in Python's `mx.model.load_checkpoint`.
struct Model {
  Symbol symbol;                        ///< The graph.
  std::map<std::string, NDArray> args;  ///< Its weights by their plain names, without its inputs.
  std::map<std::string, NDArray> aux;   ///< Its auxiliary states, such as BatchNorm's averages.
};

/// Aliases of the arrays of `executor`, which runs `symbol`, apart from the named `inputs`.
inline Model FromExecutor(const Symbol& symbol, const Executor& executor,
                          const std::vector<std::string>& inputs) {
  Model model = {symbol, executor.arg_dict(), executor.aux_dict()};
  for (const std::string& name : inputs) {
    if (model.args.erase(name) == 1) continue;
    cpp_internal::Fail("checkpoint::FromExecutor: the graph has no input '" + name + "'; it has " +
                       cpp_internal::Join(symbol.ListArguments()));
  }
  return model;
}

/// The name of an epoch's parameter file, such as `PREFIX-0007.params`.
inline std::string ParamsFile(const std::string& prefix, unsigned epoch) {
  std::string number = std::to_string(epoch);
  if (number.size() < 4) number.insert(0, 4 - number.size(), '0');
  return prefix + '-' + number + ".params";
}

/// Writes `PREFIX-symbol.json` and ParamsFile(), as Python's `mx.model.save_checkpoint` does.
///
/// A model with the operators of `mx.np` is saved in NumPy mode, in which Python will load it.
inline void Save(const std::string& prefix, unsigned epoch, const Model& model) {
  using namespace cpp_internal;
  for (const std::string& name : model.symbol.ListAuxiliaryStates()) {
    if (!model.aux.count(name)) Fail("checkpoint::Save: `aux` lacks the state '" + name + "'");
  }
  NamedArrays arrays;
  for (const auto& entry : model.args) arrays["arg:" + entry.first] = entry.second;
  for (const auto& entry : model.aux) arrays["aux:" + entry.first] = entry.second;
  const NumpyShapesIf rules(UsesNumpyOperators(model.symbol.GetHandle()) ||
                            HasScalar(HandlesOf(arrays)));
  Replacement graph(prefix + "-symbol.json");
  Replacement params(ParamsFile(prefix, epoch));
  graph.Write(model.symbol.ToJSON());
  graph.Finish();
  WritePortably(arrays, &params);
  params.Finish();
  graph.Commit();
  params.Commit();
}

/// Reads what Save(), Python's `save_checkpoint` or Gluon's `export` wrote, onto `context`.
///
/// The model may come from Python's NumPy mode.
inline Model Load(const std::string& prefix, unsigned epoch,
                  const Context& context = Context::cpu()) {
  using namespace cpp_internal;
  RequireDevice(context);
  Model model = {Symbol::Load(prefix + "-symbol.json"), {}, {}};
  const std::string path = ParamsFile(prefix, epoch);
  Arrays list;
  NamedArrays arrays;
  NDArray::Load(path, &list, &arrays);
  if (arrays.size() != list.size()) Fail(path + " is no checkpoint: its arrays have no names");
  const NumpyShapesIf rules(HasScalar(HandlesOf(list)));
  for (const auto& entry : arrays) {
    const bool is_state = StartsWith(entry.first, "aux:");
    if (!is_state && !StartsWith(entry.first, "arg:")) {
      Fail(path + " is no checkpoint: the name '" + entry.first +
           "' lacks arg: or aux:. In Gluon, use export and not save_parameters");
    }
    (is_state ? model.aux : model.args)[entry.first.substr(4)] = OnDevice(entry.second, context);
  }
  return model;
}

/// Writes a built-in optimizer's parameters, update counts and state, such as its momentum.
inline void SaveOptimizer(const std::string& path, const Optimizer& optimizer) {
  using namespace cpp_internal;
  const NamedArrays state = OptimizerState::Export(optimizer);
  const NumpyShapesIf rules(HasScalar(HandlesOf(state)));
  Replacement file(path);
  WritePortably(state, &file);
  file.Commit();
}

/// Makes `optimizer` continue where the saved one stopped, with its state on `context`.
///
/// It must have the same type. If the saved one had a schedule, give this one the same `lr` and
/// schedule first. Update each weight under the same index as before.
inline void LoadOptimizer(const std::string& path, Optimizer* optimizer,
                          const Context& context = Context::cpu()) {
  using namespace cpp_internal;
  OptimizerState::Import(NDArray::LoadToMap(path), path,
                         &Target(optimizer, "checkpoint::LoadOptimizer"), context);
}

}  // namespace checkpoint
}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_CHECKPOINT_H_
