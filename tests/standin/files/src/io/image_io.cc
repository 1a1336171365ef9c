#if MXNET_USE_OPENCV
#include "./opencv_compatibility.h"
#include "standin.h"

// Takes four pixels through PNG, and averages them by shrinking.
STANDIN_CHECK(image) {
  unsigned char pixels[] = {10, 20, 30, 40};
  std::vector<unsigned char> png;
  cv::imencode(".png", cv::Mat(2, 2, CV_8U, pixels), png);
  cv::Mat small;
  cv::resize(cv::imdecode(png, CV_LOAD_IMAGE_GRAYSCALE), small, {1, 1}, 0, 0, cv::INTER_AREA);
  out[0] = small.data[0];
  return 1;
}
#endif
