/// \file
/// Reading data in batches.
#ifndef MXNET_CPP_IO_H_
#define MXNET_CPP_IO_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "mxnet-cpp/base.h"
#include "mxnet-cpp/internal/params.h"
#include "mxnet-cpp/ndarray.h"

namespace mxnet {
namespace cpp {

/// All that an iterator says about one batch.
class DataBatch {
 public:
  NDArray data;            ///< The samples, along the first axis.
  NDArray label;           ///< Their labels.
  int pad_num;             ///< How many samples at the end only fill up the batch.
  std::vector<int> index;  ///< Their numbers in the data set, if the iterator knows them.
};

/// A source of batches. Call Next() before reading each one.
class DataIter {
 public:
  DataIter() = default;
  /// \{
  /// The base class has nothing to copy.
  DataIter(const DataIter&) = default;
  DataIter& operator=(const DataIter&) = default;
  /// \}
  virtual ~DataIter() {}

  /// Starts a new pass over the data.
  virtual void BeforeFirst() = 0;
  /// Moves to the next batch, or returns false at the end of the pass.
  virtual bool Next() = 0;
  /// The batch's samples.
  virtual NDArray GetData() = 0;
  /// The batch's labels.
  virtual NDArray GetLabel() = 0;
  /// How many samples at the end only fill up the batch.
  virtual int GetPadNum() = 0;
  /// The samples' numbers in the data set, if the iterator knows them.
  virtual std::vector<int> GetIndex() = 0;

  /// The results of the four getters together.
  DataBatch GetDataBatch() { return DataBatch{GetData(), GetLabel(), GetPadNum(), GetIndex()}; }
  /// The same as BeforeFirst().
  void Reset() { BeforeFirst(); }
};

/// The library's iterators by name, for programs that call the C API themselves.
class MXDataIterMap {
 public:
  MXDataIterMap() {}
  /// Throws for an unknown name.
  DataIterCreator GetMXDataIterCreator(const std::string& name) const;
};

/// Owns an iterator handle.
struct MXDataIterBlob {
  MXDataIterBlob() : handle_(nullptr) {}
  /// Takes ownership of `handle`.
  explicit MXDataIterBlob(DataIterHandle handle) : handle_(handle) {}
  MXDataIterBlob(const MXDataIterBlob&) = delete;
  MXDataIterBlob& operator=(const MXDataIterBlob&) = delete;
  ~MXDataIterBlob() { cpp_internal::Release(MXDataIterFree, handle_); }

  DataIterHandle handle_;  ///< It may be null.
};

/// One of the library's iterators, such as "MNISTIter", "CSVIter" or "ImageRecordIter".
///
/// Copies share one iterator and its position. Later batches reuse the arrays of earlier ones.
class MXDataIter : public DataIter {
 public:
  /// Throws for an unknown type.
  explicit MXDataIter(const std::string& type);

  /// Sets a parameter, for CreateDataIter() to use.
  template <typename T>
  MXDataIter& SetParam(const std::string& name, const T& value) {
    params_[name] = cpp_internal::ToText(value);
    return *this;
  }

  /// Opens the data for this object and its copies, and returns another copy.
  /// A parameter that no type of iterator knows gets a warning.
  MXDataIter CreateDataIter();

  // Declared inline, or every translation unit would generate code for them.
  inline void BeforeFirst() override;
  inline bool Next() override;
  inline NDArray GetData() override;
  inline NDArray GetLabel() override;
  inline int GetPadNum() override;
  inline std::vector<int> GetIndex() override;

 private:
  struct State {
    MXDataIterBlob blob;
    cpp_internal::ClosedAtExit closer{&blob.handle_};
    bool on_batch = false;
  };

  DataIterHandle Opened() const;
  DataIterHandle OnBatch() const;

  std::string type_;
  DataIterCreator creator_;
  std::map<std::string, std::string> params_;
  std::shared_ptr<State> state_;
};

}  // namespace cpp
}  // namespace mxnet

#include "mxnet-cpp/io.hpp"

#endif  // MXNET_CPP_IO_H_
