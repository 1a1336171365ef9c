/// \file
/// Reading and decoding images. Not included by MxNetCpp.h.
#ifndef MXNET_CPP_IMAGE_H_
#define MXNET_CPP_IMAGE_H_

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>  // Programs use it without including it.
#include <string>
#include <vector>

#include "mxnet-cpp/typed.h"

namespace mxnet {
namespace cpp {

/// Images, as in Python's `mx.image`. They need a libmxnet with OpenCV, which Apache's has.
///
/// An image is a uint8 array on the CPU, of shape (height, width, channels).
///
/// On Linux, decoding throws for a damaged file, and for one of more than 2^27 pixels. The variable
/// `MXNET_MAX_IMAGE_PIXELS` changes that limit.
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

const int64_t kMaxEnlargedPixels = int64_t{1} << 27;

// Apache's library would hand out such a JPEG or PNG with arbitrary pixels in the missing part.
// Ours refuses it, except on Windows.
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
                                bool upright, const std::string& source) {
  using cpp::image::Color;
  const std::string refusal = "cannot decode " + source + ": ";
  if (size == 0 || bytes == nullptr) Fail(refusal + "it is empty");
  if (size > kMaxImageBytes) Fail(refusal + "it is over the limit of 1 GiB");
  if (IsCutOff(static_cast<const uint8_t*>(bytes), size)) Fail(refusal + "it is cut off");
  ParamArrays params;
  params.Add("flag", color == Color::kGray ? "0" : "1");
  params.Add("to_rgb", color == Color::kRgb ? "1" : "0");
  if (upright) params.Add("upright", "1");
  const NotRecording not_recording;
  try {
    const cpp::NDArray encoded = cpp::typed::FromData(static_cast<const uint8_t*>(bytes), {size});
    const cpp::NDArray image(Invoke(FindOp("_cvimdecode"), params, {encoded.GetHandle()})[0]);
    image.WaitToRead();
    return image;
  } catch (const dmlc::Error& error) {
    const std::string message = error.what();
    const std::string repeated = "cannot decode the image: ";
    const size_t at = message.find(repeated);
    Fail(refusal + (at == message.npos ? message : message.substr(at + repeated.size())));
  }
}

inline cpp::NDArray ReadImage(const std::string& path, cpp::image::Color color, bool upright) {
  std::string bytes;
  if (!filesystem::Read(path, &bytes, kMaxImageBytes + 1)) {
    Fail("cannot read " + path + ": " + std::strerror(errno));
  }
  return DecodeImage(bytes.data(), bytes.size(), color, upright, path);
}

struct ImageSize {
  ImageSize(const cpp::NDArray& image, const char* action) {
    const std::vector<mx_uint> shape = image.GetShape();
    if (shape.size() != 3 || image.Size() == 0) {
      Fail(std::string(action) + " takes shape (height, width, channels), not " + ShapeText(shape));
    }
    height = static_cast<int>(shape[0]);
    width = static_cast<int>(shape[1]);
  }

  std::string Text() const { return ToText(width) + " by " + ToText(height); }

  int width, height;
};

}  // namespace cpp_internal

namespace cpp {
namespace image {

/// Decodes the contents of an image file, such as a JPEG, PNG or BMP, of at most 1 GiB.
///
/// Like Python's `imdecode`, it obeys the Exif orientation of only some JPEGs. See DecodeUpright().
inline NDArray Decode(const void* bytes, size_t size, Color color = Color::kRgb) {
  return cpp_internal::DecodeImage(bytes, size, color, /*upright=*/false, "the image");
}

/// Reads and decodes an image file.
inline NDArray Read(const std::string& path, Color color = Color::kRgb) {
  return cpp_internal::ReadImage(path, color, /*upright=*/false);
}

/// As Decode(), and turns every JPEG as its Exif orientation says. It throws on Windows.
inline NDArray DecodeUpright(const void* bytes, size_t size, Color color = Color::kRgb) {
  return cpp_internal::DecodeImage(bytes, size, color, /*upright=*/true, "the image");
}

/// As Read(), and turns every JPEG as its Exif orientation says. It throws on Windows.
inline NDArray ReadUpright(const std::string& path, Color color = Color::kRgb) {
  return cpp_internal::ReadImage(path, color, /*upright=*/true);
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

/// Queues a copy of the same proportions whose shorter side is `size`, as Python's `resize_short`.
///
/// A thin strip would become huge, so it refuses to enlarge an image beyond 2^27 pixels.
inline NDArray ResizeShorter(const NDArray& image, int size,
                             Interpolation interpolation = Interpolation::kLinear) {
  using namespace cpp_internal;
  const ImageSize old(image, "image::ResizeShorter");
  const bool is_tall = old.height > old.width;
  const int64_t old_shorter = is_tall ? old.width : old.height;
  const int64_t old_longer = is_tall ? old.height : old.width;
  const int64_t longer = size * old_longer / old_shorter;
  if (size > old_shorter && longer > kMaxEnlargedPixels / size) {
    Fail("cannot enlarge " + old.Text() + " to a shorter side of " + ToText(size) +
         ": the result would have more than " + ToText(kMaxEnlargedPixels) + " pixels");
  }
  if (is_tall) return Resize(image, size, static_cast<int>(longer), interpolation);
  return Resize(image, static_cast<int>(longer), size, interpolation);
}

/// Queues a copy of the middle of an image. Throws if the image is smaller than that.
inline NDArray CenterCrop(const NDArray& image, int width, int height) {
  using namespace cpp_internal;
  const ImageSize whole(image, "image::CenterCrop");
  if (width < 1 || height < 1 || width > whole.width || height > whole.height) {
    Fail("cannot crop " + ToText(width) + " by " + ToText(height) + " from " + whole.Text());
  }
  return Compute(FindOp("_image_crop"), {image.GetHandle()},
                 {{"x", ToText((whole.width - width) / 2)},
                  {"y", ToText((whole.height - height) / 2)},
                  {"width", ToText(width)},
                  {"height", ToText(height)}});
}

/// Queues the form that networks take: float32 from 0 to 1, of shape (1, channels, height, width).
inline NDArray ToBatch(const NDArray& image) {
  using namespace cpp_internal;
  const NDArray planes = Compute(FindOp("_image_to_tensor"), {image.GetHandle()});
  std::vector<mx_uint> shape = planes.GetShape();
  shape.insert(shape.begin(), 1);
  // Not by expand_dims, for which the library would keep 5 MB for each thread that ever called it.
  return planes.Reshape(Shape(shape));
}

/// Queues `(batch - mean) / deviation`, for a result of ToBatch() with one or three channels.
///
/// Each list has a value for each channel, or one value for all.
inline NDArray Normalize(const NDArray& batch, const std::vector<float>& mean,
                         const std::vector<float>& deviation) {
  using namespace cpp_internal;
  const std::vector<mx_uint> shape = batch.GetShape();
  if (batch.GetDType() != kFloat32 || shape.size() != 4 || (shape[1] != 1 && shape[1] != 3)) {
    Fail("image::Normalize takes float32 of shape (count, 1 or 3, height, width), not " +
         std::string(DTypeName(batch.GetDType())) + " of shape " + ShapeText(shape) +
         "; call image::ToBatch first");
  }
  for (size_t count : {mean.size(), deviation.size()}) {
    if (count == 1 || count == shape[1]) continue;
    Fail("image::Normalize: " + ToText(count) + " values for " + ToText(shape[1]) + " channels");
  }
  for (float each : deviation) {
    if (!(each > 0)) Fail("image::Normalize: a deviation must be positive, not " + ToText(each));
  }
  return Compute(
      FindOp("_image_normalize"), {batch.GetHandle()},
      {{"mean", ToText(nnvm::Tuple<float>(mean))}, {"std", ToText(nnvm::Tuple<float>(deviation))}});
}

}  // namespace image
}  // namespace cpp
}  // namespace mxnet

#endif  // MXNET_CPP_IMAGE_H_
