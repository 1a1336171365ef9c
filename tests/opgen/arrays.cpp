// Runs functions of op_nd.h and checks their values.
#include <iostream>

#include "expect.h"
#include "mxnet-cpp/op_nd.h"

using namespace mxnet::cpp;
using Arrays = std::vector<NDArray>;
using Extents = std::vector<mx_uint>;

namespace {

NDArray Matrix() { return Array({1, 2, 3, 4, 5, 6}, Shape(2, 3)); }

void AxesAndShapes() {
  const NDArray x = Matrix();
  EXPECT_VALUES(nd::sum(x), {21});
  EXPECT_VALUES(nd::sum(x, 0), {5, 7, 9});
  EXPECT_VALUES(nd::sum(x, -1), {6, 15});
  EXPECT_VALUES(nd::max(x, {0, 1}), {6});
  EXPECT_VALUES(nd::argmax(x, 1), {2, 2});
  EXPECT_VALUES(nd::argmin(x, dmlc::optional<int>(0)), {0, 0, 0});
  EXPECT_VALUES(nd::slice(x, {nd::none, 1}, {1, nd::none}), {2, 3});
  EXPECT_VALUES(nd::slice_axis(x, 1, 2, nd::none), {3, 6});
  const size_t columns = 2;
  EXPECT(nd::Reshape(x, {-1, columns}).GetShape() == Extents({3, 2}));
  EXPECT(nd::Reshape(x, Shape(-1)).GetShape() == Extents({6}));
  EXPECT(nd::mean(x, nd::none, true).GetShape() == Extents({1, 1}));
  EXPECT_VALUES(nd::ones(x.GetShape()), {1, 1, 1, 1, 1, 1});
  EXPECT_VALUES(nd::arange(1, 2.5, 0.5), {1, 1.5, 2});
  EXPECT(nd::zeros(2, Context(kCPU, 1)).GetContext().GetDeviceId() == 1);
  EXPECT(nd::Cast(x, CastDtype::kInt32).GetDType() == 4);
}

void OptionalInputs() {
  const NDArray x = Matrix(), weight = Array({1, 0, -1}, Shape(1, 3));
  EXPECT_VALUES(nd::FullyConnected(x, weight, nd::none, 1), {-2, -2});
  EXPECT_VALUES(nd::FullyConnected(x, weight, nd::ones(1), 1), {-1, -1});
  const NDArray pixel = nd::ones({1, 1, 1, 1});
  EXPECT_VALUES(nd::Deconvolution(pixel, pixel, nd::ones(1), {1, 1}, 1), {2});
  EXPECT_VALUES(nd::softmax(nd::ones({1, 4})), {0.25, 0.25, 0.25, 0.25});
  const NDArray length = nd::Cast(Array({2}, Shape(1)), CastDtype::kInt32);
  EXPECT_VALUES(nd::softmax(nd::ones({1, 4}), -1, nd::none, SoftmaxDtype::kNone, length),
                {0.5, 0.5, 0, 0});
  EXPECT_VALUES(nd::LeakyReLU(weight), {1, 0, -0.25});
  EXPECT_VALUES(nd::SequenceLast(x), {4, 5, 6});
  EXPECT_VALUES(nd::SequenceLast(x, Array({1, 2, 1}, Shape(3))), {1, 5, 3});
  const NDArray one = nd::ones({1, 1, 1});
  EXPECT_VALUES(nd::RNN(one, nd::ones(4), one, nd::none, 1, 1, RNNMode::kRnn_relu), {4});
}

void ListsOfInputsAndOutputs() {
  const NDArray x = Matrix();
  EXPECT_VALUES(nd::add_n({x, x, x}), {3, 6, 9, 12, 15, 18});
  EXPECT_VALUES(nd::add_n({x}), {1, 2, 3, 4, 5, 6});
  EXPECT(nd::Concat({x, x}, 0).GetShape() == Extents({4, 3}));
  EXPECT_VALUES(nd::multi_sum_sq({x, nd::ones(2)}), {91, 2});
  const Arrays columns = nd::SliceChannel(x, 3);
  EXPECT(columns.size() == 3U);
  EXPECT_VALUES(columns[2], {3, 6});
  const Arrays best = nd::topk<Arrays>(x, -1, 1, TopkRetTyp::kBoth);
  EXPECT_VALUES(best.at(0), {3, 6});
  EXPECT_VALUES(best.at(1), {2, 2});
  EXPECT_ERROR("gave 2 outputs", nd::topk(x, -1, 1, TopkRetTyp::kBoth));
  EXPECT(nd::reset_arrays({x}).empty());
  EXPECT_VALUES(x, {0, 0, 0, 0, 0, 0});
}

void WritingIntoArrays() {
  const NDArray a = nd::ones(2), b = nd::ones(1), alias = a;
  nd::sgd_update(nd::Into(a), a, Array({1, 2}, Shape(2)), 0.25f);
  EXPECT_VALUES(alias, {0.75, 0.5});
  nd::multi_sgd_update(nd::Into({a, b}), {a, a, b, b}, {1, 0.5}, {0, 0}, 1, -1, 2);
  EXPECT_VALUES(a, {0, 0});
  EXPECT_VALUES(b, {0.5});
  const NDArray momentum = nd::ones(1);
  nd::multi_sgd_mom_update(nd::Into(b), {b, b, momentum}, {1}, {0}, 0.75f);
  EXPECT_VALUES(b, {0.75});
  EXPECT_VALUES(momentum, {0.25});
  nd::random::uniform(nd::Into(a), 3, 3);
  EXPECT_VALUES(alias, {3, 3});
}

void Families() {
  const NDArray positive = Array({4, 2, 2, 10}, Shape(2, 2));
  EXPECT_VALUES(nd::linalg::potrf(positive), {2, 0, 1, 3});
  EXPECT_VALUES(nd::linalg::gemm2(positive, positive), {20, 28, 28, 104});
  EXPECT_VALUES(nd::linalg::slogdet(positive).at(1), {std::log(36.0f)});
  EXPECT_VALUES(nd::contrib::quadratic(positive, 1, 0, 1), {17, 5, 5, 101});
  EXPECT_VALUES(nd::contrib::MultiBoxPrior(nd::ones({1, 1, 1, 1}), {0.5}),
                {0.25, 0.25, 0.75, 0.75});
  EXPECT_VALUES(nd::contrib::BilinearResize2D(nd::ones({1, 1, 1, 1}), 1, 2), {1, 1});
  EXPECT_VALUES(nd::image::flip_left_right(nd::Reshape(positive, {2, 2, 1})), {2, 4, 10, 2});
  EXPECT_VALUES(nd::image::normalize(nd::Reshape(positive, {1, 2, 2}), {2}, {2}), {1, 0, 0, 4});
  EXPECT_VALUES(nd::random::normal(5, 1e-9f, {1, 2}), {5, 5});
  EXPECT_VALUES(nd::Cast(nd::random::randint(7, 8, 2), CastDtype::kFloat32), {7, 7});
  EXPECT_VALUES(nd::random::sample_uniform(positive, positive), {4, 2, 2, 10});
  EXPECT_VALUES(nd::sort(nd::random::shuffle(nd::arange(0, 3))), {0, 1, 2});
  EXPECT(
      nd::random::uniform(0, 1, 2, Context::cpu(), nd::random::UniformDtype::kFloat64).GetDType() ==
      1);
}

}  // namespace

int main() {
  AxesAndShapes();
  OptionalInputs();
  ListsOfInputsAndOutputs();
  WritingIntoArrays();
  Families();
  EXPECT_ERROR("dot shape error", nd::dot(Matrix(), Matrix()));
  std::cout << "passed\n";
}
