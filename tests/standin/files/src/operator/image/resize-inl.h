// Like the real one, it shows OpenCV's headers to nvcc.
#if MXNET_USE_OPENCV
#include <opencv2/opencv.hpp>

inline void Resize(const cv::Mat& from, cv::Mat* to) { cv::resize(from, *to, to->size()); }
#endif
