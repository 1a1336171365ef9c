/// \file
/// Reading and decoding images. Not included by MxNetCpp.h.
#ifndef MXNET_CPP_IMAGE_H_
#define MXNET_CPP_IMAGE_H_

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <string>
#include <vector>

#include "mxnet-cpp/typed.h"

namespace mxnet {
namespace cpp {

/// Images, as in Python's `mx.image`. They need a libmxnet with OpenCV, which Apache's has.
///
/// An image is a uint8 array on the CPU, of shape (height, width, channels).
namespace image {

/// The channels to give an image, whatever its file has.
enum class Color {
  kRgb,  ///< Red, green and blue.
  kBgr,  ///< Blue, green and red, as in OpenCV.
  kGray  ///< One channel.
};

/// How Resize() finds the pixels in between. The numbers are OpenCV's.
enum class Interpolation {
  kNearest = 0,  ///< The nearest pixel.
  kLinear = 1,   ///< From 2 by 2 pixels.
  kCubic = 2,    ///< From 4 by 4 pixels.
  kArea = 3,     ///< The mean of the area covered, which is best for shrinking.
  kLanczos = 4   ///< From 8 by 8 pixels.
};

}  // namespace image
}  // namespace cpp

namespace cpp_internal {

const size_t kMaxImageBytes = size_t{1} << 30;

// The library would hand out such a JPEG or PNG with arbitrary pixels in the missing part.
inline bool IsCutOff(const uint8_t* bytes, size_t size) {
  const auto lacks = [=](const std::string& mark, size_t from) {
    const char* const text = reinterpret_cast<const char*>(bytes);
    return std::search(text + from, text + size, mark.begin(), mark.end()) == text + size;
  };
  if (size >= 4 && std::memcmp(bytes, "\x89PNG", 4) == 0) return lacks("IEND", 0);
  if (size < 2 || std::memcmp(bytes, "\xFF\xD8", 2) != 0) return false;
  // Step over the segments before the scan, since a thumbnail among them has an end mark too.
  const uint8_t kMarker = 0xFF, kStartOfScan = 0xDA;
  size_t at = 2;
  while (at + 4 <= size && bytes[at] == kMarker && bytes[at + 1] != kStartOfScan) {
    at += bytes[at + 1] == kMarker ? 1 : 2 + 256 * size_t{bytes[at + 2]} + bytes[at + 3];
  }
  return at >= size || lacks("\xFF\xD9", at);
}

inline cpp::NDArray DecodeImage(const void* bytes, size_t size, cpp::image::Color color,
                                const std::string& source) {
  using cpp::image::Color;
  const std::string refusal = "cannot decode " + source + ": ";
  if (size == 0 || bytes == nullptr) Fail(refusal + "it is empty");
  if (size > kMaxImageBytes) Fail(refusal + "it is over the limit of 1 GiB");
  if (IsCutOff(static_cast<const uint8_t*>(bytes), size)) Fail(refusal + "it is cut off");
  const NotRecording not_recording;
  try {
    const cpp::NDArray encoded = cpp::typed::FromData(static_cast<const uint8_t*>(bytes), {size});
    const cpp::NDArray image = Compute(
        FindOp("_cvimdecode"), {encoded.GetHandle()},
        {{"flag", ToText(color != Color::kGray)}, {"to_rgb", ToText(color == Color::kRgb)}});
    image.WaitToRead();
    return image;
  } catch (const dmlc::Error& error) {
    Fail(refusal + error.what());
  }
}

}  // namespace cpp_internal

namespace cpp {
namespace image {

/// Decodes the contents of an image file, such as a JPEG, PNG or BMP, of at most 1 GiB.
inline NDArray Decode(const void* bytes, size_t size, Color color = Color::kRgb) {
  return cpp_internal::DecodeImage(bytes, size, color, "the image");
}

/// Reads and decodes an image file.
inline NDArray Read(const std::string& path, Color color = Color::kRgb) {
  using namespace cpp_internal;
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::vector<char> block(1 << 16);
  while (file && bytes.size() <= kMaxImageBytes) {
    file.read(block.data(), static_cast<std::streamsize>(block.size()));
    bytes.append(block.data(), static_cast<size_t>(file.gcount()));
  }
  if (!file && !file.eof()) Fail("cannot read " + path + ": " + std::strerror(errno));
  return DecodeImage(bytes.data(), bytes.size(), color, path);
}

/// Queues a resized copy of an image.
inline NDArray Resize(const NDArray& image, int width, int height,
                      Interpolation interpolation = Interpolation::kLinear) {
  using namespace cpp_internal;
  // OpenCV's own exceptions would end the process, on one of the library's threads.
  const int dtype = image.GetDType();
  if (image.GetShape().size() != 3 || image.Size() == 0 || image.GetShape()[2] > 4 || width < 1 ||
      height < 1 || (dtype != kUint8 && dtype != kFloat32) ||
      image.GetContext().GetDeviceType() == kGPU || IsSparse(image.GetHandle())) {
    Fail("cannot resize " + std::string(DTypeName(dtype)) + " of shape " +
         ShapeText(image.GetShape()) + " to " + ToText(width) + " by " + ToText(height) +
         ": it takes uint8 or float32 of shape (height, width, 1 to 4) on the CPU");
  }
  const NotRecording not_recording;
  return Compute(FindOp("_cvimresize"), {image.GetHandle()},
                 {{"w", ToText(width)},
                  {"h", ToText(height)},
                  {"interp", ToText(static_cast<int>(interpolation))}});
}

/// Queues the form that networks take: float32 from 0 to 1, of shape (1, channels, height, width).
inline NDArray ToBatch(const NDArray& image) {
  using namespace cpp_internal;
  const NDArray planes = Compute(FindOp("_image_to_tensor"), {image.GetHandle()});
  return Compute(FindOp("expand_dims"), {planes.GetHandle()}, {{"axis", "0"}});
}

}  // namespace image
}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_IMAGE_H_
