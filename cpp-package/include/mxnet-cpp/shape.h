/// \file
/// The extents of an array.
#ifndef MXNET_CPP_SHAPE_H_
#define MXNET_CPP_SHAPE_H_

#include <istream>
#include <ostream>
#include <string>
#include <vector>

#include "mxnet-cpp/base.h"

namespace mxnet {
namespace cpp_internal {

// Signed, which is how the special extents of Reshape (-1 to -4) reach the library.
inline std::string ShapeText(const cpp::index_t* extents, size_t rank) {
  std::string text = "(";
  for (size_t axis = 0; axis < rank; ++axis) {
    text += (axis ? "," : "") + std::to_string(static_cast<int>(extents[axis]));
  }
  return text + (rank == 1 ? ",)" : ")");
}

inline std::string ShapeText(const std::vector<cpp::index_t>& extents) {
  return ShapeText(extents.data(), extents.size());
}

// Digit by digit, because a stream's locale may take the comma for a part of the number.
inline bool ReadExtent(std::istream& in, std::vector<cpp::index_t>* extents) {
  const bool negative = (in >> std::ws).peek() == '-';
  if (negative) in.get();
  long long extent = -1;
  while (in.good() && in.peek() >= '0' && in.peek() <= '9') {
    extent = (extent < 0 ? 0 : extent * 10) + (in.get() - '0');
    if (extent > 0xFFFFFFFFLL) return false;
  }
  if (in.good() && in.peek() == 'L') in.get();  // Python 2 wrote long integers so.
  extents->push_back(static_cast<cpp::index_t>(negative ? -extent : extent));
  return extent >= 0;
}

inline bool ReadExtents(std::istream& in, std::vector<cpp::index_t>* extents) {
  const int opening = (in >> std::ws).peek();
  if (opening != '(' && opening != '[') return ReadExtent(in, extents);
  in.get();
  const int closing = opening == '(' ? ')' : ']';
  while ((in >> std::ws).peek() != closing) {
    if (!ReadExtent(in, extents)) return false;
    if ((in >> std::ws).peek() != closing && in.get() != ',') return false;
  }
  in.get();
  return true;
}

}  // namespace cpp_internal

namespace cpp {

/// A list of extents, of any rank. Its text form is `(2,3)`, `(5,)` or `()`.
struct Shape {
  Shape() {}
  /// \{
  /// These extents, from the outermost axis on.
  explicit Shape(const std::vector<index_t>& extents) : extents_(extents) {}
  explicit Shape(index_t s1) : extents_{s1} {}
  Shape(index_t s1, index_t s2) : extents_{s1, s2} {}
  Shape(index_t s1, index_t s2, index_t s3) : extents_{s1, s2, s3} {}
  Shape(index_t s1, index_t s2, index_t s3, index_t s4) : extents_{s1, s2, s3, s4} {}
  Shape(index_t s1, index_t s2, index_t s3, index_t s4, index_t s5)
      : extents_{s1, s2, s3, s4, s5} {}
  /// \}

  /// Replaces the extents.
  Shape& operator=(const std::vector<index_t>& extents) {
    extents_ = extents;
    return *this;
  }

  /// Replaces the extents with those of a range.
  template <typename Iterator>
  void CopyFrom(Iterator begin, Iterator end) {
    extents_ = std::vector<index_t>(begin, end);
  }

  /// The rank.
  index_t ndim() const { return static_cast<index_t>(extents_.size()); }

  /// The number of elements: 1 for rank 0.
  size_t Size() const {
    size_t size = 1;
    for (index_t extent : extents_) size *= extent;
    return size;
  }

  /// \{
  /// The extents, side by side.
  index_t* data() { return extents_.data(); }
  const index_t* data() const { return extents_.data(); }
  /// \}
  /// \{
  /// One extent. `axis` is not checked.
  index_t& operator[](index_t axis) { return extents_[axis]; }
  const index_t& operator[](index_t axis) const { return extents_[axis]; }
  /// \}

  /// \{
  /// Compares the ranks and every extent.
  bool operator==(const Shape& other) const { return extents_ == other.extents_; }
  bool operator!=(const Shape& other) const { return !(*this == other); }
  /// \}

  /// Writes the text form.
  friend std::ostream& operator<<(std::ostream& out, const Shape& shape) {
    return out << cpp_internal::ShapeText(shape.extents_);
  }

  /// Also reads `[2, 3]` and a bare `5`. On bad text the stream fails and `shape` is unchanged.
  friend std::istream& operator>>(std::istream& in, Shape& shape) {
    std::vector<index_t> extents;
    if (cpp_internal::ReadExtents(in, &extents)) {
      shape = extents;
    } else {
      in.setstate(std::ios::failbit);
    }
    return in;
  }

 private:
  std::vector<index_t> extents_;
};

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_SHAPE_H_
