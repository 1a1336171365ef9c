// Uses MXNet beside newer versions of the libraries that libmxnet bundles, and prints "ok".
#include <dnnl.h>
#include <google/protobuf/descriptor.h>
#include <mxnet/c_api.h>
#include <png.h>
#include <tiffio.h>
#include <xgboost/c_api.h>
#include <zlib.h>
#include <zmq.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <regex>
#include <string>
#include <vector>

// It needs <cstdio> first.
#include <jpeglib.h>

#define EXPECT(condition) \
  if (!(condition)) std::fprintf(stderr, "line %d: %s\n", __LINE__, #condition), std::exit(1)

using Bytes = std::vector<unsigned char>;

constexpr int kSide = 8;
const Bytes kPixels(kSide* kSide, 200);

Bytes Png() {
  png_image image = {};
  image.version = PNG_IMAGE_VERSION;
  image.width = image.height = kSide;
  Bytes file(1000);
  png_alloc_size_t size = file.size();
  EXPECT(png_image_write_to_memory(&image, file.data(), &size, 0, kPixels.data(), 0, nullptr));
  return file;
}

Bytes Jpeg() {
  jpeg_compress_struct job;
  jpeg_error_mgr errors;
  job.err = jpeg_std_error(&errors);
  jpeg_create_compress(&job);
  unsigned char* file = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&job, &file, &size);
  job.image_width = job.image_height = kSide;
  job.input_components = 1;
  job.in_color_space = JCS_GRAYSCALE;
  jpeg_set_defaults(&job);
  jpeg_start_compress(&job, TRUE);
  JSAMPROW row = const_cast<JSAMPROW>(kPixels.data());
  while (job.next_scanline < kSide) jpeg_write_scanlines(&job, &row, 1);
  jpeg_finish_compress(&job);
  return Bytes(file, file + size);
}

NDArrayHandle Invoke(const char* name, NDArrayHandle input, const char* key, const char* value) {
  uint32_t count;
  AtomicSymbolCreator* creators;
  MXSymbolListAtomicSymbolCreators(&count, &creators);
  for (const char* found; MXSymbolGetAtomicSymbolName(*creators, &found), std::strcmp(found, name);)
    ++creators;
  int output_count = 0;
  NDArrayHandle* outputs = nullptr;
  EXPECT(MXImperativeInvoke(*creators, 1, &input, &output_count, &outputs, 1, &key, &value) == 0);
  return outputs[0];
}

void ExpectMxnetDecodes(const Bytes& file) {
  const uint32_t size = file.size(), kCpu = 1, kUint8 = 3;
  NDArrayHandle encoded;
  EXPECT(MXNDArrayCreateEx(&size, 1, kCpu, 0, 0, kUint8, &encoded) == 0);
  EXPECT(MXNDArraySyncCopyFromCPU(encoded, file.data(), size) == 0);
  NDArrayHandle image = Invoke("_cvimdecode", encoded, "flag", "0");
  Bytes pixels(kPixels.size());
  EXPECT(MXNDArraySyncCopyToCPU(image, pixels.data(), pixels.size()) == 0 && pixels == kPixels);

  // These go through dmlc's streams and errors, and through oneDNN.
  NDArrayHandle values = Invoke("Cast", image, "dtype", "float32"), *loaded;
  values = Invoke("Activation", values, "act_type", "relu");
  uint32_t count, name_count;
  const char** names;
  EXPECT(MXNDArraySave("image.nd", 1, &values, nullptr) == 0);
  EXPECT(MXNDArrayLoad("image.nd", &count, &loaded, &name_count, &names) == 0);
  std::vector<float> numbers(kPixels.size());
  EXPECT(MXNDArraySyncCopyToCPU(loaded[0], numbers.data(), numbers.size()) == 0);
  EXPECT(numbers.back() == kPixels.back());
  EXPECT(MXNDArrayLoad("absent.nd", &count, &loaded, &name_count, &names) != 0);
  EXPECT(std::regex_search(MXGetLastError(), std::regex("absent\\.nd")));
}

void ExpectXgboostTrains() {
  std::ofstream("rows.svm") << "0 0:1\n0 0:2\n1 0:8\n1 0:9\n";
  DMatrixHandle rows;
  EXPECT(XGDMatrixCreateFromURI(R"({"uri": "absent.svm?format=libsvm"})", &rows) != 0);
  EXPECT(std::strstr(XGBGetLastError(), "absent.svm"));
  EXPECT(XGDMatrixCreateFromURI(R"({"uri": "rows.svm?format=libsvm"})", &rows) == 0);
  BoosterHandle booster;
  EXPECT(XGBoosterCreate(&rows, 1, &booster) == 0);
  EXPECT(XGBoosterUpdateOneIter(booster, 0, rows) == 0);
  EXPECT(XGBoosterSaveModel(booster, "trees.json") == 0);
  EXPECT(XGBoosterLoadModel(booster, "trees.json") == 0);
  bst_ulong count;
  const float* scores;
  EXPECT(XGBoosterPredict(booster, rows, 0, 0, 0, &count, &scores) == 0);
  EXPECT(count == 4 && scores[0] < scores[3]);
}

int main() {
  int major, minor, patch;
  zmq_version(&major, &minor, &patch);
  EXPECT(ZMQ_MAKE_VERSION(major, minor, patch) == ZMQ_VERSION);
  EXPECT(png_access_version_number() == PNG_LIBPNG_VER);
  EXPECT(std::string(zlibVersion()) == ZLIB_VERSION);
  EXPECT(std::string(TIFFGetVersion()) == TIFFLIB_VERSION_STR);
  EXPECT(dnnl_version()->major == DNNL_VERSION_MAJOR);
  EXPECT(google::protobuf::DescriptorPool::generated_pool()->FindMessageTypeByName(
      "google.protobuf.Timestamp"));
  ExpectMxnetDecodes(Png());
  ExpectMxnetDecodes(Jpeg());
  ExpectXgboostTrains();
  std::puts("ok");
}
