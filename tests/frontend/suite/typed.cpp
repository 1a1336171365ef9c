// typed.h and sparse.h, beside the arrays that oracle.py wrote.
#include <mxnet-cpp/sparse.h>
#include <mxnet-cpp/typed.h>

#include "common.h"

TEST_SUITE_BEGIN("typed");

using typed::DType;
typedef std::vector<int64_t> Longs;

template <typename T>
void CheckElementType(const char* name, T first, T last) {
  CAPTURE(name);
  const NDArray theirs = FromPython("typed").at(name);
  CHECK(typed::DTypeOf(theirs) == typed::DTypeOf<T>());
  CHECK(std::string(typed::Name(typed::DTypeOf<T>())) == name);

  const typed::Dims shape = {1, 2, 1, 1, 1, 1, 2};
  const std::vector<T> values = {first, T(0), T(1), last};
  T buffer[] = {first, T(0), T(1), last};
  const NDArray wrapped = typed::Wrap(buffer, shape);
  for (const NDArray& ours :
       {theirs, typed::FromVector(values, shape), typed::FromData(buffer, shape), wrapped}) {
    CHECK(ours.GetDType() == theirs.GetDType());
    CHECK(ours.GetShape() == theirs.GetShape());
    CHECK((typed::ToVector<T>(ours.Copy(cpu)) == values));
    CHECK((typed::View<const T>(ours)(0, 1, 0, 0, 0, 0, 1) == last));
  }
  CHECK(typed::View<T>(wrapped).data() == buffer);

  const NDArray array = typed::Zeros({4}, typed::DTypeOf<T>());
  CHECK(Values(array) == Floats(4, 0));
  typed::CopyFrom(buffer, 4, array);
  typed::View<T>{array}[1] = last;
  typed::CopyTo(array, buffer, 4);
  CHECK((buffer[1] == last));
  CHECK((typed::Item<T>(typed::Full({1, 1}, first)) == first));
  CHECK((typed::Item<T>(typed::Cast(Array({1}), typed::DTypeOf<T>())) == T(1)));
}

TEST_CASE("every element type agrees with Python, at rank 7") {
  CheckElementType<float>("float32", -0.1f, 3e38f);
  CheckElementType<double>("float64", -0.1, 1e300);
  CheckElementType<typed::Float16>("float16", -0.1f, 65504.f);
  CheckElementType<typed::BFloat16>("bfloat16", -0.1f, 3e38f);
  CheckElementType<uint8_t>("uint8", 128, 255);
  CheckElementType<int8_t>("int8", -128, 127);
  CheckElementType<int32_t>("int32", INT32_MIN, INT32_MAX);
  CheckElementType<int64_t>("int64", INT64_MIN, INT64_MAX);
  CheckElementType<long long>("int64", INT64_MIN, INT64_MAX);
  CheckElementType<bool>("bool", false, true);
}

TEST_CASE("Float16 rounds as NumPy does, and keeps every one of its values") {
  const Arrays arrays = FromPython("typed");
  const Floats floats = Values(arrays.at("to_round"));
  const typed::View<const typed::Float16> halves(arrays.at("rounded"));
  size_t wrong = 0;
  for (size_t i = 0; i < floats.size(); ++i) {
    wrong += typed::Float16(floats[i]).bits != halves[i].bits;
  }
  for (int bits = 0; bits <= 0xFFFF; ++bits) {
    typed::Float16 half;
    half.bits = static_cast<uint16_t>(bits);
    const bool is_nan = (bits & 0x7FFF) > 0x7C00;
    const typed::Float16 back(static_cast<float>(half));
    wrong += is_nan ? !std::isnan(static_cast<float>(back)) : back.bits != bits;
  }
  CHECK(wrong == 0);
}

TEST_CASE("arrays of rank 0 and of no elements") {
  const NDArray scalar = typed::FromVector<int32_t>({7}, {});
  CHECK(scalar.GetShape().empty());
  CHECK(typed::Item<int32_t>(scalar) == 7);
  CHECK(typed::View<int32_t>(scalar)() == 7);
  const NDArray nothing = typed::FromVector(Longs());
  CHECK(typed::ToVector<int64_t>(nothing).empty());
  CHECK(typed::View<int64_t>(nothing).size() == 0);
}

TEST_CASE("a wrong type, size or index is refused") {
  const NDArray array = typed::FromVector<int32_t>({1, 2, 3, 4, 5, 6}, {2, 3});
  int32_t buffer[5] = {};
  CHECK_FAILS(typed::ToVector<float>(array), "holds int32, not float32");
  CHECK_FAILS(typed::View<int64_t>(array), "holds int32, not int64");
  CHECK_FAILS(typed::CopyTo(array, buffer, 5), "(2,3) has 6 elements, not 5");
  CHECK_FAILS(typed::CopyFrom(buffer, 5, array), "not 5");
  CHECK_FAILS(typed::Item<int32_t>(array), "not 1");
  CHECK_FAILS(typed::FromVector(Longs(3), {2, 2}), "not 3");
  CHECK_FAILS(typed::Zeros({2, -1}, DType::kInt8), "not -1");
  CHECK_FAILS(typed::Wrap<float>(nullptr, {1}), "null");
  CHECK_FAILS(typed::ToVector<float>(NDArray()), "empty");
  CHECK_FAILS(typed::View<float>(Sparse(Full(Shape(1, 1), 1), "csr")), "sparse");
  const typed::View<int32_t> view(array);
  CHECK(view.At({1, 2}) == 6);
  CHECK_FAILS(view(0, 3), "index 3 is outside axis 1");
  CHECK_FAILS(view(-1, 0), "index -1");
  CHECK_FAILS(view(0), "1 indices");
}

TEST_CASE("a wrapped buffer is shared both ways, and its owner outlasts queued work") {
  std::shared_ptr<Floats> buffer = std::make_shared<Floats>(100000, 1.f);
  const std::weak_ptr<Floats> watch = buffer;
  NDArray sum;
  {
    NDArray array = typed::Wrap(buffer->data(), {buffer->size()}, buffer);
    (array += 1).WaitToRead();
    CHECK(buffer->back() == 2);
    array.WaitToWrite();
    buffer->front() = 5;
    buffer.reset();
    for (int i = 0; i < 20; ++i) sum = array + array;
  }
  CHECK(sum.At(0) == 10);
  for (int tries = 0; tries < 1000 && !watch.expired(); ++tries) (sum += 1).WaitToRead();
  CHECK(watch.expired());

  Longs values = {1, 2};
  const int64_t* const address = values.data();
  CHECK(typed::View<int64_t>(typed::Wrap(std::move(values), {2})).data() == address);
}

TEST_CASE("sparse parts agree with Python, and make the same arrays again") {
  const Arrays arrays = FromPython("sparse");
  for (const std::string name : {"csr", "row_sparse", "empty_csr", "empty_row_sparse"}) {
    CAPTURE(name);
    const NDArray theirs = arrays.at(name), dense = arrays.at(name + ":dense");
    const bool is_csr = name.back() == 'r';
    const sparse::Storage storage = is_csr ? sparse::Storage::kCsr : sparse::Storage::kRowSparse;
    const sparse::Storage other = is_csr ? sparse::Storage::kRowSparse : sparse::Storage::kCsr;
    const NDArray values = sparse::Values(theirs), indices = sparse::Indices(theirs);
    const NDArray rebuilt =
        is_csr ? sparse::Csr(values, indices, sparse::Indptr(theirs), theirs.GetShape())
               : sparse::RowSparse(values, indices, theirs.GetShape());
    for (const NDArray& ours : {theirs, rebuilt, sparse::ToStorage(dense, storage),
                                sparse::ToStorage(sparse::ToStorage(theirs, other), storage)}) {
      CHECK(sparse::StorageOf(ours) == storage);
      CHECK(typed::ToVector<double>(ours) == typed::ToVector<double>(dense));
      const auto part = [&](const char* key) { return arrays.at(name + key); };
      if (is_csr)
        CHECK(typed::ToVector<int64_t>(sparse::Indptr(ours)) ==
              typed::ToVector<int64_t>(part(":indptr")));
      if (name[0] == 'e') {
        CHECK(sparse::Values(ours).Size() + sparse::Indices(ours).Size() == 0);
        continue;
      }
      CHECK(typed::ToVector<double>(sparse::Values(ours)) ==
            typed::ToVector<double>(part(":data")));
      CHECK(typed::ToVector<int64_t>(sparse::Indices(ours)) ==
            typed::ToVector<int64_t>(part(":indices")));
    }
  }
}

TEST_CASE("sparse parts that do not fit are refused") {
  const auto ints = [](std::vector<int32_t> values) { return typed::FromVector(values); };
  const NDArray two = Array({1, 2}), rows = Array({1, 2}, Shape(2, 1));
  CHECK(Values(sparse::Csr(two, ints({2, 0}), ints({0, 1, 2}), {2, 3})) ==
        Floats{0, 0, 1, 2, 0, 0});
  CHECK_FAILS(sparse::Csr(two, ints({0}), ints({0, 1, 2}), {2, 3}), "2 values, 1 indices");
  CHECK_FAILS(sparse::Csr(two, ints({0, 1}), ints({0, 9, 2}), {2, 3}), "indptr must ascend");
  CHECK_FAILS(sparse::Csr(two, ints({0, 3}), ints({0, 1, 2}), {2, 3}), "Indices of");
  CHECK_FAILS(sparse::Csr(two, ints({1, 0}), ints({0, 2, 2}), {2, 3}), "ascending");
  CHECK_FAILS(sparse::RowSparse(rows, ints({0, 1}), {5, 2}), "(2,1), not (2,2)");
  CHECK_FAILS(sparse::RowSparse(rows, ints({1, 5}), {5, 1}), "Indices of");
  CHECK_FAILS(sparse::Values(two), "not sparse");
  CHECK_FAILS(sparse::Indptr(Sparse(rows, "row_sparse")), "not CSR");
  CHECK_FAILS(sparse::ToStorage(two, sparse::Storage::kCsr), "matrices");
  CHECK(sparse::RowSparse(rows, ints({7, 4999999}), {5000000, 1}).Copy(cpu).At(4999999, 0) == 2);
}

TEST_SUITE_END();
