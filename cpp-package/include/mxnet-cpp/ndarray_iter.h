/// \file
/// Batches from arrays in memory. Not included by MxNetCpp.h.
#ifndef MXNET_CPP_NDARRAY_ITER_H_
#define MXNET_CPP_NDARRAY_ITER_H_

#include <cstdint>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "mxnet-cpp/io.h"
#include "mxnet-cpp/typed.h"

namespace mxnet {
namespace cpp {

/// Sources of batches beyond the library's own.
namespace io {

/// What becomes of the samples that do not fill a last batch.
enum class LastBatch {
  kPad,      ///< The first samples fill it up, and GetPadNum() counts them.
  kDiscard,  ///< They are left out.
  kKeep      ///< They make a smaller batch.
};

/// Serves the slices of arrays along their first axis, as Python's `mx.io.NDArrayIter` does.
///
/// The arrays may have any type and device, and may be CSR. A batch may be a view of them.
class NDArrayIter : public DataIter {
 public:
  /// `label` may be `NDArray()`. Throws unless there is at least one batch.
  NDArrayIter(const NDArray& data, const NDArray& label, int batch_size,
              LastBatch last_batch = LastBatch::kPad)
      : data_(data), label_(label), last_batch_(last_batch) {
    using namespace cpp_internal;
    if (data.GetShape().empty() || data.Size() == 0) Fail("NDArrayIter: the data has no samples");
    order_.resize(data.GetShape()[0]);
    if (label.GetDType() != -1 && (label.GetShape().empty() || label.GetShape()[0] != Count())) {
      Fail("NDArrayIter: data of shape " + ShapeText(data.GetShape()) +
           " cannot have labels of shape " + ShapeText(label.GetShape()));
    }
    if (batch_size < 1) Fail("NDArrayIter: the batch size " + ToText(batch_size) + " is below 1");
    batch_size_ = static_cast<size_t>(batch_size);
    if (last_batch == LastBatch::kDiscard && batch_size_ > Count()) {
      Fail("NDArrayIter: " + ToText(Count()) + " samples make no batch of " + ToText(batch_size));
    }
    SetEpoch(0);
  }

  /// Gives each pass an order of its own, which depends only on `seed` and the pass's number, on
  /// every platform. It rewinds the present pass.
  NDArrayIter& Shuffle(uint32_t seed) {
    shuffled_ = true;
    seed_ = seed;
    SetEpoch(epoch_);
    return *this;
  }

  /// Goes to the start of the pass with this number, counted from 0, as when training resumes.
  void SetEpoch(uint32_t epoch) {
    epoch_ = epoch;
    next_ = 0;
    batch_.clear();
    std::iota(order_.begin(), order_.end(), 0);
    if (!shuffled_) return;
    std::seed_seq seeds{seed_, epoch};
    std::mt19937_64 random(seeds);  // std::shuffle differs between standard libraries.
    for (size_t i = Count(); i > 1; --i) std::swap(order_[i - 1], order_[random() % i]);
  }

  /// Begins the next pass, unless no batch of this one was read.
  void BeforeFirst() override { SetEpoch(next_ > 0 ? epoch_ + 1 : epoch_); }

  bool Next() override {
    batch_.clear();
    const size_t left = Count() - next_;
    if (left == 0 || (left < batch_size_ && last_batch_ == LastBatch::kDiscard)) return false;
    const size_t fresh = left < batch_size_ ? left : batch_size_;
    padding_ = last_batch_ == LastBatch::kPad ? batch_size_ - fresh : 0;
    for (size_t i = 0; i < fresh + padding_; ++i) batch_.push_back(order_[(next_ + i) % Count()]);
    next_ += fresh;
    return true;
  }

  NDArray GetData() override { return Select(data_); }
  NDArray GetLabel() override { return Select(label_); }
  int GetPadNum() override { return Batch(), static_cast<int>(padding_); }
  std::vector<int> GetIndex() override { return Batch(); }

 private:
  size_t Count() const { return order_.size(); }

  const std::vector<int>& Batch() const {
    if (batch_.empty()) cpp_internal::Fail("NDArrayIter has no batch until Next() returns true");
    return batch_;
  }

  NDArray Select(const NDArray& array) const {
    using namespace cpp_internal;
    const std::vector<int>& rows = Batch();
    if (array.GetDType() == -1) return NDArray();
    const NotRecording not_recording;
    if (!shuffled_ && padding_ == 0 && !IsSparse(array.GetHandle())) {
      return array.Slice(static_cast<mx_uint>(rows.front()), static_cast<mx_uint>(rows.back() + 1));
    }
    const NDArray indices = typed::FromVector(rows, {rows.size()}, array.GetContext());
    return Compute(FindOp("take"), {array.GetHandle(), indices.GetHandle()});
  }

  NDArray data_, label_;
  LastBatch last_batch_;
  std::vector<int> order_, batch_;
  size_t batch_size_ = 0, next_ = 0, padding_ = 0;
  bool shuffled_ = false;
  uint32_t seed_ = 0, epoch_ = 0;
};

}  // namespace io
}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_NDARRAY_ITER_H_
