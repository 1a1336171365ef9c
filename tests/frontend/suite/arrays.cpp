#include "common.h"

TEST_SUITE_BEGIN("arrays");

TEST_CASE("shapes print without spaces, and signed") {
  std::ostringstream text;
  text << Shape() << Shape(5) << Shape{2, 3} << Shape(-1, 0) << Shape(Extents{1, 2, 3, 4, 5, 6});
  CHECK(text.str() == "()(5,)(2,3)(-1,0)(1,2,3,4,5,6)");
  CHECK(Shape().Size() == 1);
  CHECK(Shape(0).ndim() == 1);
  CHECK(Shape(2, 3, 4, 5, 6).Size() == 720);
}

TEST_CASE("shapes are read back, and bad text leaves them alone") {
  const std::map<std::string, Shape> readable = {{"(2,3)", Shape(2, 3)}, {" [2L, 3]", Shape(2, 3)},
                                                 {"(5,)", Shape(5)},     {"7", Shape(7)},
                                                 {"()", Shape()},        {"(-1, 2)", Shape(-1, 2)}};
  for (const auto& entry : readable) {
    Shape shape(9);
    std::istringstream in(entry.first);
    CHECK(static_cast<bool>(in >> shape));
    CHECK(shape == entry.second);
  }
  for (const char* bad : {"", "(2,3", "(2;3)", "(a)", "(2,3]", "(99999999999999999999)"}) {
    Shape shape(9);
    std::istringstream in(bad);
    CHECK_FALSE(static_cast<bool>(in >> shape));
    CHECK(shape == Shape(9));
  }
}

TEST_CASE("shapes can be assigned and edited") {
  Shape shape;
  shape = Extents{4, 5};
  shape[1] = 6;
  CHECK(shape == Shape(4, 6));
  const int extents[] = {1, 2, 3};
  shape.CopyFrom(extents, extents + 3);
  CHECK(shape != Shape(4, 6));
  CHECK(shape.data()[2] == 3);
}

TEST_CASE("copies alias, and Copy does not") {
  NDArray original = Array({1, 2});
  NDArray alias = original;
  const NDArray copy = original.Copy(cpu);
  alias = 0;
  CHECK(Values(original) == Floats{0, 0});
  CHECK(Values(copy) == Floats{1, 2});
  CHECK(copy.CopyTo(&alias).GetHandle() == original.GetHandle());
  CHECK(Values(original) == Floats{1, 2});
  CHECK(Full(Shape(2), 3, 4).Copy(cpu).GetDType() == 4);
}

TEST_CASE("an empty array takes on an operator's result") {
  NDArray empty;
  const NDArray alias = empty;
  CHECK(empty.GetShape().empty());
  CHECK(empty.GetDType() == -1);
  CHECK(empty.Size() == 1);
  Operator("relu")(Array({-1, 2})).Invoke(empty);
  CHECK(Values(alias) == Floats{0, 2});
}

TEST_CASE("using an empty array throws") {
  NDArray empty;
  Floats values;
  CHECK_FAILS(empty + 1, "empty");
  CHECK_FAILS(Array({1}) + empty, "empty");
  CHECK_FAILS(empty = 1, "empty");
  CHECK_FAILS(empty.Slice(0, 1), "empty");
  CHECK_FAILS(empty.Reshape(Shape(1)), "empty");
  CHECK_FAILS(empty.Copy(cpu), "empty");
  CHECK_FAILS(empty.SyncCopyToCPU(&values), "empty");
  CHECK_FAILS(NDArray::SampleUniform(0, 1, &empty), "empty");
  CHECK_FAILS(Array({1}).CopyTo(nullptr), "null");
  empty.WaitToRead();
}

TEST_CASE("constructors without a shape make a CPU vector") {
  const float data[] = {1, 2, 3};
  CHECK(NDArray(data, 3).GetShape() == Extents{3});
  CHECK(NDArray(Floats{4, 5}).GetContext().GetDeviceType() == DeviceType::kCPU);
  CHECK(Values(NDArray(data, Shape(1, 3), cpu)) == Floats{1, 2, 3});
  CHECK(Values(NDArray({1.f, 2.f}, Shape(2), cpu)) == Floats{1, 2});
}

TEST_CASE("array arithmetic") {
  NDArray a = Array({7, 9});
  const NDArray b = Array({2, 4});
  CHECK(Values(a + b) == Floats{9, 13});
  CHECK(Values(a - b) == Floats{5, 5});
  CHECK(Values(a * b) == Floats{14, 36});
  CHECK(Values(a / b) == Floats{3.5, 2.25});
  CHECK(Values(a % b) == Floats{1, 1});
  CHECK(Values(((a + 1) * 3 - 4) / 2 % 4) == Floats{2, 1});
  CHECK(Values(((((a += b) *= b) -= b) /= b) %= Array({5, 5})) == Floats{3, 2});
  CHECK(Values(((((a += 1) *= 6) -= 4) /= 2) %= 4) == Floats{2, 3});
  CHECK_FAILS(a + Array({1, 2, 3}), "Incompatible");
}

TEST_CASE("a wrong copy size throws") {
  NDArray array = Array({1, 2, 3});
  Floats values;
  CHECK_FAILS(array.SyncCopyFromCPU(Floats{1, 2}), "cannot copy 2 elements, as shape (3,) has 3");
  CHECK_FAILS(array.SyncCopyToCPU(&values, 4), "cannot copy 4 elements");
  CHECK_FAILS(NDArray(Floats{1, 2, 3}, Shape(2, 2), cpu), "(2,2)");
  CHECK_FAILS(Array({1, 2}).CopyTo(&array), "_copyto");
  CHECK(Values(array) == Floats{1, 2, 3});
}

TEST_CASE("a vector of floats is converted to and from every type") {
  for (int dtype : {0, 1, 2, 3, 4, 5, 6}) {
    CAPTURE(dtype);
    NDArray array(Shape(2, 2), cpu, true, dtype);
    array.SyncCopyFromCPU(Floats{1, 0, 127, 2.5});
    const Floats expected = {1, 0, 127, dtype <= 2 ? 2.5f : 2};
    CHECK(Values(array) == expected);
    Floats values;
    array.SyncCopyToCPU(&values);
    CHECK(values == expected);
    array.Slice(1, 2).SyncCopyFromCPU(Floats{3, 4});
    CHECK(Values(array) == Floats{1, 0, 3, 4});
  }
  NDArray truths(Shape(3), cpu, true, 7);
  truths.SyncCopyFromCPU(Floats{0, 0.5, -2});
  CHECK(Values(truths) == Floats{0, 1, 1});
}

TEST_CASE("a float that an integer type cannot hold is refused") {
  NDArray bytes = Full(Shape(2), 9, 3);
  CHECK_FAILS(bytes.SyncCopyFromCPU(Floats{255, 256}), "element 1 is 256, which does not fit");
  CHECK_FAILS(bytes.SyncCopyFromCPU(Floats{-1, 0}), "uint8");
  CHECK(Values(bytes) == Floats{9, 9});
  CHECK_FAILS(Full(Shape(2), 0, 5).SyncCopyFromCPU(Floats{-128, 128}), "element 1");
  CHECK_FAILS(Full(Shape(1), 0, 4).SyncCopyFromCPU(Floats{NAN}), "nan");
  CHECK_FAILS(Full(Shape(1), 0, 6).SyncCopyFromCPU(Floats{1e19f}), "int64");
}

TEST_CASE("a pointer cast from the array's own type still works, with one warning") {
  const CapturedErrors log;
  int32_t in[] = {7, 1 << 30}, out[2] = {};
  NDArray array(Shape(2), cpu, true, 4);
  array.SyncCopyFromCPU(reinterpret_cast<float*>(in), 2);
  array.SyncCopyToCPU(reinterpret_cast<float*>(out));
  CHECK(out[1] == 1 << 30);
  CHECK(log.Has("SyncCopyFromCPU takes its float pointer to point at int32"));
  CHECK_FALSE(log.Has("SyncCopyToCPU"));
}

TEST_CASE("sparse arrays are read, written, printed and copied") {
  for (const char* stype : {"csr", "row_sparse"}) {
    for (const Floats& dense : {Floats{0, 1, 0, 0, 0, 0, 2, 0, 3}, Floats(9, 0)}) {
      CAPTURE(stype);
      NDArray array = Sparse(Array(dense, Shape(3, 3)), stype);
      for (size_t i = 0; i < 9; ++i) CHECK(array.At(i / 3, i % 3) == dense[i]);
      Floats values, buffer(9, -1);
      array.SyncCopyToCPU(&values);
      array.SyncCopyToCPU(buffer.data());
      CHECK(values == dense);
      CHECK(buffer == dense);

      const NDArray copy = array.Copy(cpu);
      array.SyncCopyFromCPU(Floats{0, 0, 0, 0, 5, 0, 0, 0, 0});
      CHECK(StorageNumber(copy) == StorageNumber(array));
      CHECK(StorageNumber(copy) > 0);
      CHECK(Values(copy) == dense);
      std::ostringstream text;
      text << array;
      CHECK(text.str() == "[0, 0, 0, 0, 5, 0, 0, 0, 0, ]");
      CHECK_FAILS(array.At(3, 0), "outside shape");
      CHECK_FAILS(array.GetData(), "sparse");
      CHECK_FAILS(array.Slice(0, 1), "sparse");
      CHECK_FAILS(array.Reshape(Shape(9)), "sparse");
    }
  }
  const NDArray cube = Sparse(Array({0, 0, 0, 0, 1, 2, 3, 4}, Shape(2, 2, 2)), "row_sparse");
  CHECK(cube.At(1, 1, 0) == 3);
  CHECK(cube.At(0, 1, 1) == 0);
  CHECK(Sparse(Full(Shape(1, 1), 2, 1), "csr").Copy(cpu).GetDType() == 1);
}

TEST_CASE("the cause of an error is also in MXGetLastError") {
  CHECK_THROWS(Array({1}).At(5));
  CHECK(doctest::String(MXGetLastError()) == doctest::Contains("offset 5"));
  CHECK_THROWS(Array({1}) + Array({1, 2}));
  CHECK(doctest::String(MXGetLastError()) == doctest::Contains("Incompatible"));
}

TEST_CASE("a queued error surfaces at the wait") {
  NDArray array(Shape(2), cpu);
  NDArray::SampleGaussian(0, -1, &array);
  CHECK_FAILS(array.WaitToRead(), "scale");
  NDArray::WaitAll();
}

TEST_CASE("slices and reshapes are views") {
  const NDArray array = Array({1, 2, 3, 4, 5, 6}, Shape(3, 2));
  array.Slice(1, 2) = 0;
  array.Reshape(Shape(6)).Slice(5, 6) = 9;
  CHECK(Values(array) == Floats{1, 2, 0, 0, 5, 9});
  CHECK(array.Reshape(Shape(0, 1, -1)).GetShape() == Extents{3, 1, 2});
  CHECK(Values(array.ArgmaxChannel()) == Floats{1, 0, 1});
  CHECK_FAILS(array.Reshape(Shape(7)), "(3,2) to (7,)");
  CHECK_FAILS(array.Reshape(Shape(5)), "sizes differ");
  CHECK_FAILS(array.Slice(2, 4), "Slice");
}

TEST_CASE("At waits, is row-major, and checks only the flat offset") {
  NDArray array = Array({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, Shape(2, 2, 3));
  for (int i = 0; i < 100; ++i) array += 1;
  CHECK(array.At(1, 0, 2) == 108);
  CHECK(array.GetData()[11] == 111);
  CHECK(array.Reshape(Shape(4, 3)).At(2, 1) == 107);
  CHECK(array.Reshape(Shape(1, 12, 1)).At(0, 0, 5) == 105);
  CHECK_FAILS(array.At(2, 0, 0), "outside shape (2,2,3)");
  CHECK_FAILS(array.At(0), "shape (2,2,3)");
  CHECK_FAILS(Full(Shape(1), 1, 4).At(0), "float32");
  CHECK(Full(Shape(1), 1, 4).GetData() == nullptr);
  CHECK_FAILS(NDArray(Shape(1), Context::gpu()).At(0), "GPU");
}

TEST_CASE("arrays print flat") {
  std::ostringstream text;
  text << Array({1, 2}, Shape(1, 2)) << Full(Shape(1), 7, 4) << NDArray();
  CHECK(text.str() == "[1, 2, ][7, ][]");
}

TEST_CASE("arrays load into a list, a map, both or neither") {
  NDArray::Save("two words.params", Arrays{{"arg:a", Array({1})}, {"b", Array({2, 3})}});
  std::vector<NDArray> list = {Array({0})};
  Arrays map = {{"b", Array({0})}, {"c", Array({4})}};
  NDArray::Load("two words.params", &list, &map);
  NDArray::Load("two words.params");
  NDArray::Load("two words.params", 0, &map);
  CHECK(list.size() == 3);
  CHECK(map.size() == 3);
  CHECK(Values(map["b"]) == Floats{2, 3});

  const std::string bytes = ReadFile("two words.params");
  CHECK(First(NDArray::LoadFromBufferToMap(bytes.data(), bytes.size())["arg:a"]) == 1);
  CHECK(NDArray::LoadFromBufferToList(bytes.data(), bytes.size()).size() == 2);
  NDArray::Save("list.params", list);
  CHECK(NDArray::LoadToMap("list.params").empty());
  CHECK(NDArray::LoadToList("list.params").size() == 3);
}

TEST_CASE("a missing or cut-off array file throws") {
  CHECK_FAILS(NDArray::LoadToMap("absent.params"), "absent.params");
  CHECK_FAILS(NDArray::Save("no/folder.params", Arrays{{"a", Array({1})}}), "no/folder.params");
  NDArray::Save("whole.params", Arrays{{"a", Array({1, 2, 3})}});
  const std::string bytes = ReadFile("whole.params");
  for (size_t size = 0; size < bytes.size(); size += 7) {
    WriteFile("cut.params", bytes.substr(0, size));
    CHECK_FAILS(NDArray::LoadToMap("cut.params"), "cut.params");
    CHECK_FAILS(NDArray::LoadFromBufferToMap(bytes.data(), size), "buffer");
  }
}

TEST_SUITE_END();
