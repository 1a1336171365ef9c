// Definitions for io.h.
#ifndef MXNET_CPP_IO_HPP_
#define MXNET_CPP_IO_HPP_

#include "mxnet-cpp/io.h"

namespace mxnet {
namespace cpp_internal {

struct IteratorRegistry {
  IteratorRegistry() {
    mx_uint count = 0;
    DataIterCreator* list = nullptr;
    Check(MXListDataIters(&count, &list), "cannot list the iterators");
    creators.assign(list, list + count);
    for (DataIterCreator creator : creators) {
      const char *name, *description;
      const char **keys, **key_types, **descriptions;
      Check(MXDataIterGetIterInfo(creator, &name, &description, &count, &keys, &key_types,
                                  &descriptions),
            "cannot describe an iterator");
      types.push_back(name);
      for (mx_uint i = 0; i < count; ++i) all_params.push_back(keys[i]);
    }
  }

  static const IteratorRegistry& Get() {
    static const IteratorRegistry* const instance = new IteratorRegistry;
    return *instance;
  }

  Handles creators;
  Names types;
  Names all_params;
};

}  // namespace cpp_internal

namespace cpp {

inline DataIterCreator MXDataIterMap::GetMXDataIterCreator(const std::string& name) const {
  using namespace cpp_internal;
  const IteratorRegistry& registry = IteratorRegistry::Get();
  if (!Contains(registry.types, name)) {
    Fail("unknown iterator '" + name + "': this libmxnet has " + Join(registry.types));
  }
  return registry.creators[IndexOf(registry.types, name)];
}

inline MXDataIter::MXDataIter(const std::string& type)
    : type_(type), creator_(MXDataIterMap().GetMXDataIterCreator(type)), state_(new State) {}

inline MXDataIter MXDataIter::CreateDataIter() {
  using namespace cpp_internal;
  // Not an error: programs pass one type's parameters to another, and the library ignores them.
  for (const auto& param : params_) {
    if (Contains(IteratorRegistry::Get().all_params, param.first)) continue;
    Log("warning: " + type_ + " ignores the unknown parameter ", "'" + param.first + "'");
  }
  WaitAtExit::NoteWork();
  ParamArrays params(params_);
  const PlainNumbers plain_numbers;
  MXDataIterBlob created;
  Check(MXDataIterCreateIter(creator_, params.size(), params.keys.data(), params.values.data(),
                             &created.handle_),
        "cannot create the iterator", type_);
  std::swap(state_->blob.handle_, created.handle_);
  state_->on_batch = false;
  return *this;
}

inline void MXDataIter::BeforeFirst() {
  state_->on_batch = false;
  cpp_internal::Check(MXDataIterBeforeFirst(Opened()), "cannot rewind", type_);
}

inline bool MXDataIter::Next() {
  int found = 0;
  state_->on_batch = false;
  cpp_internal::Check(MXDataIterNext(Opened(), &found), "cannot read a batch from", type_);
  return state_->on_batch = found != 0;
}

inline NDArray MXDataIter::GetData() {
  NDArrayHandle data = nullptr;
  cpp_internal::Check(MXDataIterGetData(OnBatch(), &data), "cannot get data from", type_);
  return NDArray(data);
}

inline NDArray MXDataIter::GetLabel() {
  NDArrayHandle label = nullptr;
  cpp_internal::Check(MXDataIterGetLabel(OnBatch(), &label), "cannot get labels from", type_);
  return NDArray(label);
}

inline int MXDataIter::GetPadNum() {
  int padding = 0;
  cpp_internal::Check(MXDataIterGetPadNum(OnBatch(), &padding), "cannot get padding from", type_);
  return padding;
}

inline std::vector<int> MXDataIter::GetIndex() {
  uint64_t* index = nullptr;
  uint64_t count = 0;
  cpp_internal::Check(MXDataIterGetIndex(OnBatch(), &index, &count), "cannot get indices from",
                      type_);
  std::vector<int> result(static_cast<size_t>(count));
  for (size_t i = 0; i < result.size(); ++i) result[i] = static_cast<int>(index[i]);
  return result;
}

inline DataIterHandle MXDataIter::Opened() const {
  if (!state_->blob.handle_) cpp_internal::Fail(type_ + " is not open: call CreateDataIter()");
  return state_->blob.handle_;
}

inline DataIterHandle MXDataIter::OnBatch() const {
  const DataIterHandle handle = Opened();
  if (!state_->on_batch) cpp_internal::Fail(type_ + " has no batch until Next() returns true");
  return handle;
}

}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_IO_HPP_
