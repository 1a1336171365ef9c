// Reaching into a libmxnet that another compiler may have built.
//
// Apache's x86-64 wheels come from GCC 4.8, for which the build defines MXFORGE_GCC48_LAYOUT. Its
// standard library differs from today's in two ways that matter here, and this file hides both:
// std::unordered_map is one pointer shorter, and std::function passes arguments by value.
#ifndef MXFORGE_MENDS_ABI_H_
#define MXFORGE_MENDS_ABI_H_

#include <nnvm/node.h>
#include <nnvm/symbolic.h>

#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

namespace mxforge {

#ifdef MXFORGE_GCC48_LAYOUT
constexpr bool kGcc48Layout = true;
#else
constexpr bool kGcc48Layout = false;
#endif

// nnvm::NodeAttrs as the library lays it out. The original serves for `op`, `name` and for reading
// `dict`, but must never be copied or made here.
struct Attributes {
  Attributes(const Attributes& other)
      : op(other.op), name(other.name), parsed(other.parsed), subgraphs(other.subgraphs) {}

  const nnvm::NodeAttrs& ForLibrary() const {
    return reinterpret_cast<const nnvm::NodeAttrs&>(*this);
  }

  const nnvm::Op* op;
  std::string name;
  // A copy leaves it empty, since operators read `parsed`.
  void* dict[sizeof(nnvm::NodeAttrs::dict) / sizeof(void*) - (kGcc48Layout ? 1 : 0)] = {};
  dmlc::any parsed;
  std::vector<std::shared_ptr<nnvm::Symbol>> subgraphs;
};

inline const Attributes& AttributesOf(const nnvm::NodeAttrs& attrs) {
  return reinterpret_cast<const Attributes&>(attrs);
}

inline const std::vector<nnvm::NodeEntry>& InputsOf(const nnvm::Node& node) {
  const Attributes* after_attributes = &AttributesOf(node.attrs) + 1;
  return *reinterpret_cast<const std::vector<nnvm::NodeEntry>*>(after_attributes);
}

// An argument as machine code passes it: a class that owns something goes by its address.
template <typename T>
using Passed = typename std::conditional<std::is_trivially_copyable<T>::value, T, T&&>::type;

template <typename Result, typename... Arguments>
struct Gcc48Function {
  void* callable_and_manager[3];
  Result (*invoke)(const void* self, Passed<Arguments>...);
};

// A std::function that the library made.
template <typename Function>
class Original;

template <typename Result, typename... Arguments>
class Original<std::function<Result(Arguments...)>> {
 public:
  explicit Original(const std::function<Result(Arguments...)>& function) : function_(function) {}

  Result operator()(Passed<Arguments>... arguments) const {
    if (!kGcc48Layout) return function_(std::forward<Arguments>(arguments)...);
    const auto& old = reinterpret_cast<const Gcc48Function<Result, Arguments...>&>(function_);
    return old.invoke(&function_, std::forward<Arguments>(arguments)...);
  }

 private:
  std::function<Result(Arguments...)> function_;
};

// Has the library call `wrapper(original, arguments...)` in place of `*function`.
template <typename Wrapper, typename Result, typename... Arguments>
void Wrap(std::function<Result(Arguments...)>* function, Wrapper wrapper) {
  using Function = std::function<Result(Arguments...)>;
  struct Wrapped {
    Result operator()(Passed<Arguments>... arguments) const {
      return wrapper(original, std::forward<Arguments>(arguments)...);
    }
    static Result Invoke(const void* self, Passed<Arguments>... arguments) {
      const Wrapped& wrapped = *static_cast<const Function*>(self)->template target<Wrapped>();
      return wrapped(std::forward<Arguments>(arguments)...);
    }
    Original<Function> original;
    Wrapper wrapper;
  };
  *function = Wrapped{Original<Function>(*function), wrapper};
  if (kGcc48Layout) {
    reinterpret_cast<Gcc48Function<Result, Arguments...>*>(function)->invoke = Wrapped::Invoke;
  }
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_ABI_H_
