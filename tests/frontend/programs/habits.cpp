// The habits of programs written for MXNet 1.x. All of this must compile, and then run.
#include "mxnet-cpp/MxNetCpp.h"
#include "mxnet-cpp/initializer.h"
#include "mxnet-cpp/op.h"

// As in OpenCV.
namespace cv {
namespace detail {
int stitch;
}
namespace internal {
int helper;
}
}  // namespace cv

using namespace std;
using namespace cv;
using namespace mxnet::cpp;

// Programs define these names themselves.
class Predictor {};
enum TypeFlag { kFloat32, kInt8 };
struct LSTM {};
struct Params {};
int Check, Fail, Invoke, Log, Names, Store, nd, inference;

int main(int argc, char** argv) {
  Predictor predictor;
  Params params;
  (void)predictor, (void)params;
  Check = Fail = Invoke = Log = Names = Store = nd = inference = kFloat32;
  detail::stitch = internal::helper = kInt8;

  // The standard library arrives with the frontend, and op.h does not hide its functions.
  assert(strcmp(argv[0], "") != 0);
  mt19937 random(max(argc, 1));
  const vector<index_t> extents = vector<mx_uint>{2, 3};
  ostringstream text;
  text << sqrt(4.0) << abs(-1) << exp(0.0) << round(1.2) << dmlc::stof("0.5") << Shape(extents);

  LG << "logged" << endl;
  LOG_IF(WARNING, random() == 0) << "unlikely";
  CHECK_EQ(text.str(), "21110.5(2,3)");
  CHECK_NOTNULL(argv);

  map<string, NDArray> args;
  args["data"] = NDArray(extents, Context(DeviceType::kCPU, 0), false);
  args["data"] = argc;
  auto* executor =
      Activation("act", Symbol::Variable("data"), "relu").SimpleBind(Context::cpu(), args);
  for (auto& arg : executor->arg_dict()) One()(arg.first, &arg.second);
  DataBatch batch{args["data"], NDArray(), 0, {}};
  batch.data.CopyTo(&executor->arg_dict()["data"]);

  // The program's own use of dmlc's checks must not disturb those inside the library.
  try {
    if (argc > 9) LOG(FATAL) << "too many arguments";
    NDArray::SampleGaussian(0, -1, &args["data"]);
    NDArray::WaitAll();
  } catch (const dmlc::Error&) {
    cout << MXGetLastError();
  }
  delete executor;
  MXNotifyShutdown();
}
