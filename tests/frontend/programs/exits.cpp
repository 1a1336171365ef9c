// Holds handles in every way that C++ offers, and ends. EXIT_CASE names the words of one case:
// what to hold, where, whether work is queued, whether to notify the library, and how to end.
#include <mxnet-cpp/MxNetCpp.h>
#include <mxnet-cpp/predictor.h>

#include <future>
#include <thread>

using namespace mxnet::cpp;

bool Asked(const std::string& word) {
  static const std::string* const words = new std::string(std::getenv("EXIT_CASE"));
  return (' ' + *words + ' ').find(' ' + word + ' ') != std::string::npos;
}

NDArray Ones(const Shape& shape) { return NDArray(shape, Context::cpu()) = 1; }

Symbol Network() {
  const Symbol x = Convolution("conv", Symbol("data"), Symbol(), Symbol(), Shape(3, 3), 8);
  return SoftmaxOutput("out", FullyConnected("fc", relu(x), Symbol(), Symbol(), 10), Symbol());
}

// Making these runs as little as it can, so that the library makes its statics afterwards.
class Handles {
 public:
  explicit Handles(bool wanted = true) : wanted_(wanted) {
    if (Has("array")) array_ = NDArray(Shape(256, 256), Context::cpu());
    if (Has("symbol")) symbol_ = Network();
    if (Has("executor")) executor_.reset(Bound());
    if (Has("optimizer")) optimizer_.reset(OptimizerRegistry::Find("adam"));
    if (Has("store")) KVStore::SetType("local");
    if (Has("monitor")) {
      executor_.reset(Bound());
      monitor_.reset(new Monitor(1));
      monitor_->install(executor_.get());
    }
    if (Has("iterator")) {
      iterator_.reset(new MXDataIter("CSVIter"));
      iterator_->SetParam("data_csv", "rows.csv").SetParam("data_shape", Shape(100));
      iterator_->SetParam("batch_size", 500).CreateDataIter();
    }
    if (Has("predictor")) {
      std::map<std::string, NDArray> weights = {{"data", Ones(Shape(1, 3, 32, 32))}};
      Network().InferArgsMap(Context::cpu(), &weights, weights);
      weights.erase("data");
      weights.erase("out_label");
      predictor_.reset(new inference::Predictor(Network(), weights));
    }
  }

  void Use() {
    if (Has("array")) {
      NDArray::SampleUniform(0, 1, &array_);
      for (int step = 0; step < 10; ++step) array_ -= array_ * 0.1f;
    }
    if (Has("symbol")) symbol_.ToJSON();
    if (monitor_) monitor_->tic();
    for (int step = 0; executor_ && step < 3; ++step) {
      executor_->Forward(true);
      executor_->Backward();
    }
    if (optimizer_) optimizer_->Update(0, Ones(Shape(500, 500)), Ones(Shape(500, 500)));
    if (Has("store")) {
      KVStore::SetOptimizer(std::unique_ptr<Optimizer>(OptimizerRegistry::Find("adam")), true);
      KVStore::Init(0, Ones(Shape(500, 500)));
      KVStore::Push(0, Ones(Shape(500, 500)));
    }
    if (iterator_) iterator_->Next();
    if (predictor_) predictor_->Predict(Ones(Shape(4, 3, 32, 32)));
  }

 private:
  bool Has(const char* kind) const { return wanted_ && Asked(kind); }

  static Executor* Bound() {
    return Network().SimpleBind(Context::cpu(), {{"data", Ones(Shape(16, 3, 32, 32))}});
  }

  bool wanted_;
  NDArray array_;
  Symbol symbol_;
  std::unique_ptr<Executor> executor_;
  std::unique_ptr<Optimizer> optimizer_;
  std::unique_ptr<Monitor> monitor_;
  std::unique_ptr<MXDataIter> iterator_;
  std::unique_ptr<inference::Predictor> predictor_;
};

Handles& OfThisThread() {
  static thread_local Handles handles;
  return handles;
}

// Its thread, and that thread's handles, last until statics are destroyed.
class Pool {
 public:
  ~Pool() {
    stop_.set_value();
    if (thread_.joinable()) thread_.join();
  }

  void Start() {
    thread_ = std::thread([this] {
      OfThisThread().Use();
      ready_.set_value();
      stop_.get_future().wait();
    });
    ready_.get_future().wait();
  }

 private:
  std::promise<void> ready_, stop_;
  std::thread thread_;
};

Pool pool;
std::unique_ptr<Handles> filled_later;
Handles before_main(Asked("global"));

int main() {
  Handles automatic(Asked("automatic"));
  automatic.Use();
  before_main.Use();
  if (Asked("filled-later")) {
    filled_later.reset(new Handles);
    filled_later->Use();
  }
  if (Asked("local-static")) {
    static Handles handles;
    handles.Use();
  }
  if (Asked("never-deleted")) (new Handles)->Use();
  if (Asked("main-thread")) OfThisThread().Use();
  if (Asked("ended-thread")) std::thread([] { OfThisThread().Use(); }).join();
  if (Asked("pool-thread")) pool.Start();

  if (Asked("error")) {
    NDArray spoilt(Shape(1), Context::cpu());
    NDArray::SampleGaussian(0, -1, &spoilt);
  }
  if (Asked("idle")) NDArray::WaitAll();
  if (Asked("notify")) MXNotifyShutdown();
  std::puts("ending");
  if (Asked("exit")) std::exit(0);
  if (Asked("exit-on-a-thread")) std::thread([] { std::exit(0); }).join();
}
