// Makes decoding a picture safe in a server. The library allocates whatever size a header claims,
// and returns that memory unwritten if OpenCV then refuses the file.
//
// Both operators also gain the parameter `upright`, which turns a JPEG as its Exif data says.
#ifndef MXFORGE_MENDS_PICTURES_H_
#define MXFORGE_MENDS_PICTURES_H_

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <sstream>
#include <string>
#include <vector>

#include "picture_files.h"
#include "registry.h"

namespace mxnet {
namespace io {
// Given an empty array, it decodes first and reports a failure. Builds without OpenCV lack it.
void ImdecodeImpl(int flag, bool to_rgb, void* data, size_t size, NDArray* out)
    __attribute__((weak));
}  // namespace io
}  // namespace mxnet

namespace mxforge {

constexpr uint64_t kDefaultMaxPixels = uint64_t{1} << 27;
constexpr size_t kMaxPictureBytes = size_t{1} << 30;

// 0 stands for no limit.
inline uint64_t MaxPixels() {
  const char* const text = std::getenv("MXNET_MAX_IMAGE_PIXELS");
  if (text == nullptr || *text == '\0') return kDefaultMaxPixels;
  if (std::strspn(text, "0123456789") != std::strlen(text)) {
    throw dmlc::Error("MXNET_MAX_IMAGE_PIXELS is '" + std::string(text) +
                      "'. Set it to a whole number, or to 0 for no limit.");
  }
  return std::strtoull(text, nullptr, 10);
}

inline void CheckPixelCount(const PictureFile& file, const PictureFacts& facts) {
  const uint64_t limit = MaxPixels();
  if (limit == 0) return;
  if (!facts.is_known_format) {
    file.Refuse(
        "it is not a JPEG, PNG, BMP, TIFF, WebP or PNM file. The size of another format cannot be "
        "checked; MXNET_MAX_IMAGE_PIXELS=0 passes it to OpenCV all the same.");
  }
  if (facts.width * facts.height <= limit) return;
  std::ostringstream cause;
  cause << "it has " << facts.width << " by " << facts.height << " pixels, and the limit is "
        << limit << " in all. The variable MXNET_MAX_IMAGE_PIXELS changes that limit.";
  file.Refuse(cause.str());
}

// OpenCV has a flag to ignore the orientation, but the library would take it to mean colour.
inline std::vector<uint8_t> WithoutExif(const PictureFile& file, const PictureFacts& facts) {
  std::vector<uint8_t> bytes;
  size_t copied = 0;
  for (const auto& block : facts.exif) {
    bytes.insert(bytes.end(), file.data() + copied, file.data() + block.first);
    copied = block.second;
  }
  bytes.insert(bytes.end(), file.data() + copied, file.data() + file.size());
  return bytes;
}

inline NDArray DecodePicture(const NodeAttrs& attrs, const PictureFile& file) {
  if (file.size() == 0) file.Refuse("it is empty");
  if (file.size() > kMaxPictureBytes) file.Refuse("it is over the limit of 1 GiB");
  const PictureFacts facts = ReadPictureFacts(file);
  CheckPixelCount(file, facts);

  std::vector<uint8_t> stripped;
  const bool is_turned = facts.is_turned_by_default || Flag(attrs, "upright");
  if (!is_turned && !facts.exif.empty()) stripped = WithoutExif(file, facts);
  uint8_t* const bytes = stripped.empty() ? const_cast<uint8_t*>(file.data()) : stripped.data();
  const size_t size = stripped.empty() ? file.size() : stripped.size();

  NDArray picture;
  try {
    mxnet::io::ImdecodeImpl(Parameter(attrs, "flag", 1), Flag(attrs, "to_rgb", true), bytes, size,
                            &picture);
  } catch (const std::exception& error) {
    const bool is_refusal = std::strstr(error.what(), "Decoding failed") != nullptr;
    file.Refuse(is_refusal ? "Decoding failed. Invalid image file." : error.what());
  }
  return picture;
}

inline void DecodeArray(const Original<mxnet::FNDArrayFunction>&, const NodeAttrs& attrs,
                        const Arrays& inputs, Arrays* outputs) {
  const NDArray& encoded = inputs[0];
  const bool is_bytes =
      encoded.dtype() == mshadow::kUint8 && encoded.storage_type() == mxnet::kDefaultStorage;
  if (!is_bytes || encoded.ctx().dev_mask() != mshadow::cpu::kDevMask) {
    throw dmlc::Error("cannot decode the image: it must be a dense array of uint8 on the CPU");
  }
  encoded.WaitToRead();
  const PictureFile file(encoded.data().dptr<uint8_t>(), encoded.shape().Size(), "the image");
  (*outputs)[0] = DecodePicture(attrs, file);
}

inline void DecodeFile(const Original<mxnet::FNDArrayFunction>&, const NodeAttrs& attrs,
                       const Arrays&, Arrays* outputs) {
  const std::string path = Text(attrs, "filename");
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(path.c_str(), "rb"),
                                                               std::fclose);
  std::vector<uint8_t> bytes;
  while (stream && !std::feof(stream.get()) && !std::ferror(stream.get()) &&
         bytes.size() <= kMaxPictureBytes) {
    uint8_t block[16384];
    bytes.insert(bytes.end(), block, block + std::fread(block, 1, sizeof block, stream.get()));
  }
  if (!stream || std::ferror(stream.get())) {
    throw dmlc::Error("Imread: '" + path + "' couldn't open file: " + std::strerror(errno));
  }
  (*outputs)[0] = DecodePicture(attrs, PictureFile(bytes.data(), bytes.size(), path));
}

// The library's parser would refuse `upright`. The functions above do not need what it makes.
inline void ParseWithUpright(const Original<decltype(nnvm::Op::attr_parser)>& parse,
                             NodeAttrs* attrs) {
  if (attrs->dict.count("upright") == 0) return parse(attrs);
  for (const auto& parameter : attrs->dict) {
    const std::string& key = parameter.first;
    if (key == "upright" || key == "flag" || key == "to_rgb" || key == "filename") continue;
    throw dmlc::Error(attrs->op->name + " has no parameter '" + key + "'");
  }
  const std::string flag = Text(*attrs, "flag", "1");
  if (flag != "0" && flag != "1") {
    throw dmlc::Error(attrs->op->name + ": flag must be 0 for grey or 1 for colour, not " + flag);
  }
}

inline void MendPictures() {
  if (&mxnet::io::ImdecodeImpl == nullptr) return;
  WrapAttribute<mxnet::FNDArrayFunction>("_cvimdecode", "FNDArrayFunction", DecodeArray);
  WrapAttribute<mxnet::FNDArrayFunction>("_cvimread", "FNDArrayFunction", DecodeFile);
  for (const char* name : {"_cvimdecode", "_cvimread"}) {
    Wrap(&const_cast<nnvm::Op*>(nnvm::Op::Get(name))->attr_parser, ParseWithUpright);
  }
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_PICTURES_H_
