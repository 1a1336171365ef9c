/// \file
/// Computation graphs.
#ifndef MXNET_CPP_SYMBOL_H_
#define MXNET_CPP_SYMBOL_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "mxnet-cpp/base.h"
#include "mxnet-cpp/ndarray.h"
#include "mxnet-cpp/op_map.h"

namespace mxnet {
namespace cpp {

/// Owns a symbol handle.
struct SymBlob {
  SymBlob() : handle_(nullptr) {}
  /// Takes ownership of `handle`.
  explicit SymBlob(SymbolHandle handle) : handle_(handle) {}
  SymBlob(const SymBlob&) = delete;
  SymBlob& operator=(const SymBlob&) = delete;
  ~SymBlob() { cpp_internal::Release(MXSymbolFree, handle_); }

  SymbolHandle handle_;  ///< It may be null.
};

/// A shared reference to the outputs of a graph.
class Symbol {
 public:
  /// A null symbol. As an operator's input it means "leave this input out".
  Symbol() {}
  /// Takes ownership of `handle`.
  explicit Symbol(SymbolHandle handle);
  /// A variable.
  explicit Symbol(const char* name);
  /// A variable.
  explicit Symbol(const std::string& name);
  /// One node. Leave `input_keys` empty to pass the inputs by position.
  Symbol(const std::string& operator_name, const std::string& name,
         std::vector<const char*> input_keys, std::vector<SymbolHandle> input_values,
         std::vector<const char*> config_keys, std::vector<const char*> config_values);

  /// An input or weight of a graph.
  static Symbol Variable(const std::string& name = "");
  /// One symbol with the outputs of all of these.
  static Symbol Group(const std::vector<Symbol>& symbols);
  /// Reads a graph from a JSON file.
  static Symbol Load(const std::string& file_name);
  /// Reads a graph from JSON text.
  static Symbol LoadJSON(const std::string& json);

  /// \{
  /// Element-wise arithmetic.
  Symbol operator+(const Symbol& other) const;
  Symbol operator-(const Symbol& other) const;
  Symbol operator*(const Symbol& other) const;
  Symbol operator/(const Symbol& other) const;
  Symbol operator%(const Symbol& other) const;
  Symbol operator+(mx_float scalar) const;
  Symbol operator-(mx_float scalar) const;
  Symbol operator*(mx_float scalar) const;
  Symbol operator/(mx_float scalar) const;
  Symbol operator%(mx_float scalar) const;
  /// \}

  /// One output, by position.
  Symbol operator[](int index) const;
  /// One output, by its name in ListOutputs().
  Symbol operator[](const std::string& name) const;

  /// A deep copy.
  Symbol Copy() const;
  /// A symbol with the outputs of every node, as in `net.GetInternals()["fc1_output"]`.
  Symbol GetInternals() const;
  /// The graph as partitioned for a backend such as "MKLDNN".
  Symbol GetBackendSymbol(const std::string& backend_name) const;

  /// Writes ToJSON() to a file. A save that fails throws, and leaves the old file as it was.
  void Save(const std::string& file_name) const;
  /// The graph, in the form that Python reads.
  std::string ToJSON() const;
  /// Empty for a group.
  std::string GetName() const;
  /// The length of ListOutputs().
  mx_uint GetNumOutputs() const;
  /// For the C API. The symbol still owns it, and a null symbol has none.
  SymbolHandle GetHandle() const { return blob_ptr_ ? blob_ptr_->handle_ : nullptr; }

  /// The names of the inputs and weights, in the order that Bind() takes them.
  std::vector<std::string> ListArguments() const;
  /// The names of the outputs, such as `fc1_output`.
  std::vector<std::string> ListOutputs() const;
  /// The names of the arrays that operators update themselves, such as BatchNorm's averages.
  std::vector<std::string> ListAuxiliaryStates() const;
  /// Arguments and auxiliary states, in graph order.
  std::vector<std::string> ListInputs() const;

  /// \{
  /// Attributes of this node alone.
  std::map<std::string, std::string> ListAttributes() const;
  void SetAttribute(const std::string& key, const std::string& value);
  void SetAttributes(const std::map<std::string, std::string>& attributes);
  /// \}

  /// Infers every shape from those known. Note the order: arguments, auxiliary states, outputs.
  /// If too little is known, the three results are left as they were.
  void InferShape(const std::map<std::string, std::vector<mx_uint>>& arg_shapes,
                  std::vector<std::vector<mx_uint>>* in_shape,
                  std::vector<std::vector<mx_uint>>* aux_shape,
                  std::vector<std::vector<mx_uint>>* out_shape) const;

  /// Puts every argument into `args_map`: an alias if it is in `known_args`, otherwise a new
  /// array drawn from N(0,1). The two maps may be the same. Does nothing if too little is known.
  /// Names in `known_args` may begin with a checkpoint's `arg:`.
  void InferArgsMap(const Context& context, std::map<std::string, NDArray>* args_map,
                    const std::map<std::string, NDArray>& known_args) const;

  /// Appends what Bind() needs to the four vectors, making up whatever the maps lack:
  /// - arguments are drawn from N(0,1), and gradients are zero;
  /// - the request is kNullOp if the name contains "data" or "label", otherwise kWriteTo;
  /// - auxiliary states are 1 for a variance, otherwise 0.
  ///
  /// Names in `args_map` and `aux_map` may begin with a checkpoint's `arg:` or `aux:`, and a state
  /// may be in either map.
  void InferExecutorArrays(const Context& context, std::vector<NDArray>* arg_arrays,
                           std::vector<NDArray>* grad_arrays, std::vector<OpReqType>* grad_reqs,
                           std::vector<NDArray>* aux_arrays,
                           const std::map<std::string, NDArray>& args_map,
                           const std::map<std::string, NDArray>& arg_grad_store = {},
                           const std::map<std::string, OpReqType>& grad_req_type = {},
                           const std::map<std::string, NDArray>& aux_map = {}) const;

  /// InferExecutorArrays(), then Bind(). The caller owns the result.
  Executor* SimpleBind(const Context& context, const std::map<std::string, NDArray>& args_map,
                       const std::map<std::string, NDArray>& arg_grad_store = {},
                       const std::map<std::string, OpReqType>& grad_req_type = {},
                       const std::map<std::string, NDArray>& aux_map = {}) const;

  /// Binds arrays by position. The caller owns the result.
  Executor* Bind(const Context& context, const std::vector<NDArray>& arg_arrays,
                 const std::vector<NDArray>& grad_arrays, const std::vector<OpReqType>& grad_reqs,
                 const std::vector<NDArray>& aux_arrays,
                 const std::map<std::string, Context>& group_to_ctx = {},
                 Executor* shared_exec = nullptr) const;

 private:
  std::shared_ptr<SymBlob> blob_ptr_;
};

/// \{
/// Element-wise arithmetic, with a scalar on the left.
inline Symbol operator+(mx_float scalar, const Symbol& symbol);
inline Symbol operator-(mx_float scalar, const Symbol& symbol);
inline Symbol operator*(mx_float scalar, const Symbol& symbol);
inline Symbol operator/(mx_float scalar, const Symbol& symbol);
inline Symbol operator%(mx_float scalar, const Symbol& symbol);
/// \}

}  // namespace cpp
}  // namespace mxnet

#include "mxnet-cpp/executor.h"
#include "mxnet-cpp/symbol.hpp"

#endif  // MXNET_CPP_SYMBOL_H_
