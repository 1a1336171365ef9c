/*! \brief The type of `none`. */
enum class NoneType {
  kNone /*!< Its only value. */
};

/*! \brief Python's None: an argument that is left out. */
constexpr NoneType none = NoneType::kNone;

/*! \brief An argument that may be `none`. Unlike dmlc::optional, it converts from its value. */
template <typename T>
class Optional {
 public:
  /// No value.
  Optional(NoneType) {}
  /// Any value that converts to T.
  template <typename U, typename = typename std::enable_if<std::is_convertible<U, T>::value>::type>
  Optional(const U& value) : value_(static_cast<T>(value)) {}
  /// The value of `value`, if it has one.
  Optional(const dmlc::optional<T>& value) : value_(value) {}

  /// False for `none`.
  bool has_value() const { return static_cast<bool>(value_); }
  /// The value, if there is one.
  const dmlc::optional<T>& get() const { return value_; }

 private:
  dmlc::optional<T> value_;
};

/*! \brief A shape or a list of axes: `1`, `{-1, 4}`, `{none, 2}`, a Shape, a vector, or `none`. */
class Ints {
 public:
  /// An empty list.
  Ints() : text_("()") {}
  /// No list at all.
  Ints(NoneType) : text_("None") {}
  /// A list of one.
  template <typename T, typename = typename std::enable_if<std::is_integral<T>::value>::type>
  Ints(T value) : text_(Join(&value, &value + 1)) {}
  /// A list in braces, whose elements may be `none`.
  Ints(std::initializer_list<Optional<int64_t>> values)
      : text_(Join(values.begin(), values.end())) {}
  /// The elements of a vector.
  template <typename T, typename = typename std::enable_if<std::is_integral<T>::value>::type>
  Ints(const std::vector<T>& values) : text_(Join(values.begin(), values.end())) {}
  /// The extents of a shape.
  Ints(const Shape& shape) {
    // A Shape keeps -1 in an unsigned extent.
    const std::vector<int32_t> extents(shape.data(), shape.data() + shape.ndim());
    text_ = Join(extents.begin(), extents.end());
  }

  /// The list as the library reads it.
  const std::string& text() const { return text_; }

 private:
  template <typename Iterator>
  static std::string Join(Iterator begin, Iterator end) {
    std::string text = "(";
    for (Iterator at = begin; at != end; ++at) {
      const Optional<int64_t> value(*at);
      if (at != begin) text += ',';
      text += value.has_value() ? std::to_string(*value.get()) : "None";
    }
    return text + ")";
  }

  std::string text_;
};

/*! \brief As a first argument, the arrays to write into: `nd::relu(nd::Into(x), x)`. */
class Into {
 public:
  /// For an operator with one output.
  explicit Into(const NDArray& array) : arrays_(1, array) {}
  /// One array for each output.
  explicit Into(std::vector<NDArray> arrays) : arrays_(std::move(arrays)) {}
  /// One array for each output.
  explicit Into(std::initializer_list<NDArray> arrays) : arrays_(arrays) {}

  /// The arrays, in order.
  const std::vector<NDArray>& arrays() const { return arrays_; }

 private:
  std::vector<NDArray> arrays_;
};

// What the functions below are made of; not for use elsewhere.
namespace wrapping {

inline Into NewArrays() { return Into(std::vector<NDArray>()); }

class Call {
 public:
  explicit Call(const char* name) : operator_(name) {}

  Call& Input(const NDArray& array) {
    operator_.PushInput(array);
    ++input_count_;
    return *this;
  }
  Call& Input(const Optional<NDArray>& array) {
    return array.has_value() ? Input(*array.get()) : *this;
  }
  Call& Input(const std::vector<NDArray>& arrays) {
    for (const NDArray& array : arrays) Input(array);
    return *this;
  }
  Call& CountInputs(const char* name) { return Param(name, input_count_); }

  template <typename T>
  Call& Param(const char* name, const T& value) {
    operator_.SetParam(name, value);
    return *this;
  }
  template <typename T>
  Call& Param(const char* name, const Optional<T>& value) {
    return Param(name, value.get());
  }
  Call& Param(const char* name, const Ints& value) { return Param(name, value.text()); }
  Call& Param(const char* name, const Context& context) {
    const DeviceType type = context.GetDeviceType();
    const std::string device = type == kGPU ? "gpu" : type == kCPUPinned ? "cpu_pinned" : "cpu";
    return Param(name, device + "(" + std::to_string(context.GetDeviceId()) + ")");
  }

  std::vector<NDArray> Run(const Into& into) {
    std::vector<NDArray> outputs = into.arrays();
    operator_.Invoke(outputs);
    return outputs;
  }

 private:
  Operator operator_;
  std::size_t input_count_ = 0;
};

template <typename Result>
struct Outputs {
  static_assert(std::is_same<Result, std::vector<NDArray>>::value,
                "an operator returns NDArray or std::vector<NDArray>");
  static Result From(const char*, Result outputs) { return outputs; }
};

template <>
struct Outputs<NDArray> {
  static NDArray From(const char* function, const std::vector<NDArray>& outputs) {
    if (outputs.size() != 1) {
      const std::string name = std::string("nd::") + function;
      throw dmlc::Error(name + " gave " + std::to_string(outputs.size()) +
                        " outputs, not one. Call " + name + "<std::vector<NDArray>>(...).");
    }
    return outputs[0];
  }
};

}  // namespace wrapping
