// Packs one image into a RecordIO file, and reads its size back from there.
#include <dmlc/recordio.h>

#include <cstdio>
#include <memory>

#include "../src/io/opencv_compatibility.h"

int main(int argc, char** argv) {
  if (argc != 3) return std::puts("Usage: im2rec IMAGE RECORDS") < 0;
  std::vector<unsigned char> png;
  cv::imencode(".png", cv::imread(argv[1], CV_LOAD_IMAGE_GRAYSCALE), png);
  std::unique_ptr<dmlc::Stream> file(dmlc::Stream::Create(argv[2], "w"));
  dmlc::RecordIOWriter(file.get()).WriteRecord(png.data(), png.size());
  file.reset();
  file.reset(dmlc::Stream::Create(argv[2], "r"));
  std::string record;
  dmlc::RecordIOReader(file.get()).NextRecord(&record);
  png.assign(record.begin(), record.end());
  const cv::Mat image = cv::imdecode(png, CV_LOAD_IMAGE_GRAYSCALE);
  std::printf("%dx%d\n", image.cols, image.rows);
}
