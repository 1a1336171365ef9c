// autograd.h, checkpoint.h, ndarray_iter.h and image.h, beside what oracle.py wrote.
#include <mxnet-cpp/autograd.h>
#include <mxnet-cpp/checkpoint.h>
#include <mxnet-cpp/image.h>
#include <mxnet-cpp/ndarray_iter.h>
#include <mxnet-cpp/sparse.h>
#include <sys/resource.h>

#include <csignal>

#include "common.h"

TEST_SUITE_BEGIN("learning");

NDArray Apply(const char* name, const NDArray& x) { return Operator(name)(x).Invoke()[0]; }

TEST_CASE("scopes nest, end with an exception, and belong to their thread") {
  const auto mode = [] { return 2 * autograd::IsRecording() + autograd::IsTraining(); };
  CHECK_THROWS([&] {
    autograd::Record record;
    CHECK(mode() == 3);
    CHECK(std::async(std::launch::async, mode).get() == 0);
    {
      autograd::Pause pause;
      CHECK(mode() == 0);
      autograd::Record inference(false);
      CHECK(mode() == 2);
    }
    CHECK(mode() == 3);
    Array({1}).At(1);
  }());
  CHECK(mode() == 0);
}

TEST_CASE("first and second derivatives agree with Python") {
  const Arrays arrays = FromPython("autograd");
  const NDArray x = arrays.at("x");
  autograd::AttachGrad(x, kAddTo);
  autograd::Options options;
  options.head_grads = {arrays.at("head")};
  options.retain_graph = true;
  {
    autograd::Record record;
    const NDArray y = Apply("tanh", x * x) * autograd::Detach(x) + x.Reshape(Shape(-1, 3));
    std::ostringstream() << y << typed::Cast(y, typed::DType::kInt8);  // Looking records nothing.
    autograd::Backward(y, options);
    autograd::Backward({y});
  }
  CheckClose(autograd::Grad(x), arrays.at("added"));

  autograd::AttachGrad(x);
  autograd::Record record;
  options = autograd::Options();
  options.create_graph = true;
  const NDArray slope = autograd::Gradients({Apply("sin", x)}, {x}, options)[0];
  CHECK(Values(autograd::Grad(x)) == Floats(6, 0));
  autograd::Backward(slope);
  CheckClose(slope, arrays.at("first"));
  CheckClose(autograd::Grad(x), arrays.at("second"));
}

TEST_CASE("autograd's misuse is refused") {
  const NDArray x = Array({1, 2});
  CHECK_FAILS(autograd::Grad(x), "AttachGrad");
  CHECK_FAILS(autograd::AttachGrad(NDArray()), "empty");
  autograd::AttachGrad(x);
  CHECK_FAILS(autograd::Backward(x * 2), "record");
  autograd::Record record;
  autograd::Options options;
  options.head_grads = {Array({1})};
  CHECK_FAILS(autograd::Backward(x * 2, options), "must be float32 of shape (2,)");
  CHECK_FAILS(autograd::Gradients({x * 2}, {Array({1})}), "AttachGrad");
}

TEST_CASE("an exported model trains as it does in Gluon") {
  const Arrays arrays = FromPython("block");
  const autograd::Block net(checkpoint::Load("python/block", 0));
  CHECK(net.InputNames() == Names{"data"});
  CheckClose(net(arrays.at("data")), arrays.at("inferred"));
  const NDArray data = arrays.at("data");
  autograd::AttachGrad(data);
  {
    autograd::Record record;
    const NDArray output = net(data);
    autograd::Backward(output * output);
  }
  NDArray::WaitAll();
  CheckClose(autograd::Grad(data), arrays.at("grad:data"));
  CHECK(net.Weights().size() == 6);
  for (const auto& weight : net.Weights()) {
    CheckClose(autograd::Grad(weight.second), arrays.at("grad:" + weight.first));
  }
  CHECK(net.GetModel().aux.size() == 2);
  for (const auto& state : net.GetModel().aux) CheckClose(state.second, arrays.at(state.first));
  CHECK_FAILS(net.Forward({}), "'data' is missing");
  CHECK_FAILS(net.Forward({{"x", data}}), "it takes data");
  CHECK_FAILS(net(Array({1})), "cannot run the model");
}

// Everything that a training run has: dropout, BatchNorm, a schedule and shuffled batches.
struct Run {
  Run(const std::string& type, const checkpoint::Model& model)
      : optimizer(NewOptimizer(type)),
        batches(FromPython("autograd").at("samples"), Array({0, 1, 1, 0, 1, 0, 0}), 3) {
    Arrays args = model.args;
    args["data"] = Full(Shape(3, 4), 0);
    executor.reset(model.symbol.SimpleBind(cpu, args, {}, {}, model.aux));
    optimizer->SetParam("lr", 0.1);
    optimizer->SetLRScheduler(std::unique_ptr<LRScheduler>(new FactorScheduler(4, 0.5f)));
    batches.Shuffle(5);
  }

  void Train(unsigned first_epoch, unsigned end_epoch) {
    Arrays args = executor->arg_dict();
    for (unsigned epoch = first_epoch; epoch < end_epoch; ++epoch) {
      NDArray::WaitAll();
      MXRandomSeed(static_cast<int>(epoch));
      for (batches.SetEpoch(epoch); batches.Next();) {
        batches.GetData().CopyTo(&args["data"]);
        batches.GetLabel().CopyTo(&args["label"]);
        executor->Forward(true);
        executor->Backward();
        for (size_t i = 1; i + 1 < args.size(); ++i) {
          optimizer->Update(static_cast<int>(i), executor->arg_arrays[i], executor->grad_arrays[i]);
        }
      }
    }
  }

  OptimizerPtr optimizer;
  io::NDArrayIter batches;
  ExecutorPtr executor;
};

TEST_CASE("a resumed run equals an uninterrupted one, to the bit") {
  const CapturedErrors log;
  Symbol x = BatchNorm("bn", Linear(8), Symbol(), Symbol(), Symbol(), Symbol());
  x = FullyConnected("scores", Dropout(x), Symbol(), Symbol(), 2);
  const Symbol net = SoftmaxOutput("out", x, Symbol("label"));
  const auto save = [&](const Run& run, unsigned epoch) {
    checkpoint::Save("my run", epoch,
                     checkpoint::FromExecutor(net, *run.executor, {"data", "label"}));
    return ReadFile(checkpoint::ParamsFile("my run", epoch));
  };
  for (const std::string type : {"sgd", "signum", "rmsprop", "adam", "adagrad", "adadelta"}) {
    CAPTURE(type);
    Run whole(type, {net, {}, {}});
    whole.optimizer->SetParam("wd", 0.01);
    if (type[0] == 's') whole.optimizer->SetParam("momentum", 0.9);
    whole.Train(0, 2);
    save(whole, 2);
    checkpoint::SaveOptimizer("my run.state", *whole.optimizer);
    whole.Train(2, 4);

    Run resumed(type, checkpoint::Load("my run", 2)),
        forgetful(type, checkpoint::Load("my run", 2));
    checkpoint::LoadOptimizer("my run.state", resumed.optimizer.get());
    resumed.Train(2, 4);
    forgetful.Train(2, 4);
    CHECK((save(resumed, 4) == save(whole, 4)));
    CHECK((save(forgetful, 4) != save(whole, 4)));
    CHECK_FAILS(checkpoint::LoadOptimizer("my run.state", whole.optimizer.get()),
                "never goes back");
  }
  CHECK_FAILS(checkpoint::LoadOptimizer("my run.state", NewOptimizer("sgd").get()),
              "holds 'adadelta', not 'sgd'");
  CHECK_FAILS(checkpoint::LoadOptimizer("my run.state", NewOptimizer("adadelta").get()),
              "SetLRScheduler first");
  CHECK_FAILS(checkpoint::LoadOptimizer("my run-0002.params", NewOptimizer("sgd").get()),
              "not written by checkpoint::SaveOptimizer");
}

TEST_CASE("an optimizer's file of format 1 is read") {
  SGDOptimizer optimizer;
  checkpoint::LoadOptimizer("python/format1.state", &optimizer);
  const NDArray weight = Array({10});
  optimizer.Update(3, weight, Array({1}));
  CHECK(First(weight) == 10 + 0.5f * 4 - 0.25f);
}

TEST_CASE("a checkpoint that cannot be written leaves the old one") {
  checkpoint::Model model = {Linear(), {{"w", Full(Shape(1, 600), 1)}}, {}};
  checkpoint::Save("kept", 0, model);
  model.args["w"] = 2;
  rlimit usual;
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small = {2000, usual.rlim_max};  // As on a disk that is almost full.
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  CHECK_FAILS(checkpoint::Save("kept", 0, model), "cannot write kept-0000.params");
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK(First(checkpoint::Load("kept", 0).args.at("w")) == 1);
  CHECK(std::system("ls | grep -q '[.]part$'") != 0);

  CHECK_FAILS(checkpoint::Save("no/folder", 0, model), "no/folder-symbol.json: No such file");
  CHECK_FAILS(checkpoint::Load("kept", 7), "kept-0007.params");
  NDArray::Save("kept-0001.params", Arrays{{"0.weight", Array({1})}});
  CHECK_FAILS(checkpoint::Load("kept", 1), "use export");
}

TEST_CASE("a checkpoint is saved from the CPU") {
  const NDArray pinned = Array({1, 2}).Copy(Context(kCPUPinned, 0));
  checkpoint::Save("pinned", 0, {Linear(), {{"w", pinned}}, {}});
  checkpoint::Save("plain", 0, {Linear(), {{"w", Array({1, 2})}}, {}});
  CHECK((ReadFile("pinned-0000.params") == ReadFile("plain-0000.params")));
}

TEST_CASE("batches agree with Python's NDArrayIter") {
  const Arrays arrays = FromPython("batches");
  const auto check = [&](const std::string& name, const NDArray& data, int size,
                         io::LastBatch last) {
    io::NDArrayIter batches(data, arrays.at("label"), size, last);
    for (int pass = 0; pass < 2; ++pass) {
      int count = 0;
      for (batches.Reset(); batches.Next(); ++count) {
        const std::string key = name + ':' + std::to_string(count);
        CAPTURE(key);
        CHECK(Values(batches.GetData()) == Values(arrays.at(key + ":data")));
        CHECK(batches.GetLabel().GetDType() == arrays.at("label").GetDType());
        CHECK(Values(batches.GetLabel()) == Values(arrays.at(key + ":label")));
        CHECK(batches.GetPadNum() == First(arrays.at(key + ":pad")));
      }
      CHECK(count > 0);
      CHECK(arrays.count(name + ':' + std::to_string(count) + ":pad") == 0);
    }
  };
  check("pad3", arrays.at("data"), 3, io::LastBatch::kPad);
  check("pad16", arrays.at("data"), 16, io::LastBatch::kPad);
  check("discard3", arrays.at("data"), 3, io::LastBatch::kDiscard);
  check("pad3", Sparse(arrays.at("data"), "csr"), 3, io::LastBatch::kPad);
}

TEST_CASE("a shuffled pass has each sample once, in an order that its number decides") {
  const NDArray numbers = Array({0, 1, 2, 3, 4, 5, 6});
  io::NDArrayIter batches(numbers, numbers * 2, 3, io::LastBatch::kKeep);
  const auto pass = [&batches] {
    Floats order;
    for (batches.Reset(); batches.Next();) {
      const DataBatch batch = batches.GetDataBatch();
      CHECK(Values(batch.data * 2) == Values(batch.label));
      CHECK(Values(batch.data) == Floats(batch.index.begin(), batch.index.end()));
      order.insert(order.end(), batch.index.begin(), batch.index.end());
    }
    return order;
  };
  batches.Shuffle(1);
  const Floats first = pass(), second = pass();
  CHECK(first != second);
  CHECK(std::multiset<float>(first.begin(), first.end()) ==
        std::multiset<float>{0, 1, 2, 3, 4, 5, 6});
  batches.SetEpoch(1);
  CHECK(pass() == second);
  CHECK_FAILS(batches.GetData(), "until Next()");
  CHECK_FAILS(io::NDArrayIter(numbers, Array({1}), 1), "labels of shape (1,)");
  CHECK_FAILS(io::NDArrayIter(numbers, NDArray(), 0), "below 1");
  CHECK_FAILS(io::NDArrayIter(numbers, NDArray(), 8, io::LastBatch::kDiscard), "no batch of 8");
}

TEST_CASE("images agree with Python") {
  const Arrays arrays = FromPython("images");
  for (const std::string name : {"picture.png", "picture.jpg", "picture.bmp"}) {
    CAPTURE(name);
    const auto check = [&](const NDArray& ours, const char* key) {
      CHECK(ours.GetDType() == arrays.at(name + key).GetDType());
      CheckClose(ours, arrays.at(name + key));
    };
    const std::string bytes = ReadFile(name);
    check(image::Read(name), ":rgb");
    check(image::Decode(bytes.data(), bytes.size(), image::Color::kBgr), ":bgr");
    const std::string padded = bytes + "\xFF\xDA and more";  // As phones append a video.
    check(image::Decode(padded.data(), padded.size()), ":rgb");
    check(image::Read(name, image::Color::kGray), ":gray");
    check(image::Resize(image::Read(name), 5, 9, image::Interpolation::kCubic), ":resized");
    check(image::ToBatch(image::Read(name)), ":batch");
    check(image::ResizeShorter(image::Read(name), 21), ":shorter");
    check(image::ResizeShorter(image::Resize(image::Read(name), 5, 9), 7), ":tall shorter");
    check(image::CenterCrop(image::Read(name), 15, 10), ":cropped");
    check(image::Normalize(image::ToBatch(image::Read(name)), {0.5, 0.25, 1e-9f}, {0.25}),
          ":normalized");
    for (size_t size : {size_t(1), size_t(12), size_t(30), bytes.size() / 2, bytes.size() - 30}) {
      CAPTURE(size);
      CHECK_FAILS(image::Decode(bytes.data(), size), "cannot decode the image");
    }
  }
}

TEST_CASE("what is no image is refused by name") {
  WriteFile("page.jpg", "<html>Not found</html>");
  WriteFile("empty.png", "");
  CHECK_FAILS(image::Read("page.jpg"), "cannot decode page.jpg");
  CHECK_FAILS(image::Read("empty.png"), "empty.png: it is empty");
  CHECK_FAILS(image::Read("absent.png"), "absent.png: No such file");
  CHECK_FAILS(image::Read("python"), "Is a directory");
  CHECK_FAILS(image::Resize(image::Read("picture.png"), 0, 5), "to 0 by 5");
  CHECK_FAILS(image::Resize(Array({1}), 5, 5), "shape (1,)");
  const NDArray picture = image::Read("picture.png");
  CHECK_FAILS(image::ResizeShorter(picture, 0), "to 0 by 0");
  CHECK_FAILS(image::ResizeShorter(image::Resize(picture, 1, 9000), 256), "enlarge 1 by 9000");
  CHECK_FAILS(image::CenterCrop(picture, 40, 40), "40 by 40 from 48 by 32");
  CHECK_FAILS(image::CenterCrop(NDArray(), 1, 1), "height, width, channels");
  CHECK_FAILS(image::Normalize(picture, {0}, {1}), "ToBatch first");
  CHECK_FAILS(image::Normalize(image::ToBatch(picture), {0, 0}, {1}), "2 values for 3");
  CHECK_FAILS(image::Normalize(image::ToBatch(picture), {0}, {0}), "positive");

  std::string damaged = ReadFile("picture.jpg");
  damaged[damaged.find("\xFF\xC4") + 5] = 100;  // Too many Huffman codes.
  WriteFile("damaged.jpg", damaged);
  CHECK_FAILS(image::Read("damaged.jpg"), "cannot decode damaged.jpg: Decoding failed");
  NDArray::WaitAll();
}

TEST_CASE("a photograph that was taken sideways is turned upright on request") {
  const char exif[] =
      "\xFF\xE1\0\x22"
      "Exif\0\0"
      "MM\0*\0\0\0\x08"
      "\0\1"
      "\x01\x12\0\3\0\0\0\1\0\6\0\0"
      "\0\0\0\0";
  const size_t kAfterJfif = 20;
  const std::string bytes = ReadFile("picture.jpg").insert(kAfterJfif, exif, sizeof exif - 1);
  WriteFile("sideways.jpg", bytes);
  CHECK(image::Read("sideways.jpg").GetShape() == Extents{32, 48, 3});
  CHECK(image::ReadUpright("sideways.jpg").GetShape() == Extents{48, 32, 3});
  CHECK(image::DecodeUpright(bytes.data(), bytes.size(), image::Color::kGray).GetShape() ==
        Extents{48, 32, 1});
}

TEST_SUITE_END();
