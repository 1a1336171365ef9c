// What a picture's file says about itself, read without decoding it.
//
// Each reader must find the size that OpenCV's decoder would, or a larger one.
#ifndef MXFORGE_MENDS_PICTURE_FILES_H_
#define MXFORGE_MENDS_PICTURE_FILES_H_

#include <dmlc/logging.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

namespace mxforge {

// The bytes of a file. Reading beyond their end throws.
class PictureFile {
 public:
  PictureFile(const uint8_t* bytes, size_t size, const std::string& name)
      : bytes_(bytes), size_(size), name_(name) {}

  const uint8_t* data() const { return bytes_; }
  size_t size() const { return size_; }

  uint8_t operator[](size_t at) const {
    if (at >= size_) Refuse("it is cut off");
    return bytes_[at];
  }

  uint32_t Big(size_t at, int width) const {
    uint32_t number = 0;
    for (int i = 0; i < width; ++i) number = number << 8 | (*this)[at + i];
    return number;
  }

  uint32_t Little(size_t at, int width) const {
    uint32_t number = 0;
    for (int i = width - 1; i >= 0; --i) number = number << 8 | (*this)[at + i];
    return number;
  }

  template <size_t kSize>
  bool Has(size_t at, const char (&text)[kSize]) const {
    return at + kSize - 1 <= size_ && std::memcmp(bytes_ + at, text, kSize - 1) == 0;
  }

  [[noreturn]] void Refuse(const std::string& cause) const {
    throw dmlc::Error("cannot decode " + name_ + ": " + cause);
  }

 private:
  const uint8_t* bytes_;
  size_t size_;
  std::string name_;
};

struct PictureFacts {
  bool is_known_format = true;
  uint64_t width = 0;
  uint64_t height = 0;
  // Where each block of Exif data begins and ends.
  std::vector<std::pair<size_t, size_t>> exif;
  // Apache's MXNet ignores the Exif orientation of PNG and of baseline JFIF, and obeys the others'.
  bool is_turned_by_default = true;
};

// Returns the place of the next marker's code, stepping over scans and stray bytes as libjpeg does.
inline size_t NextJpegMarker(const PictureFile& file, size_t at) {
  for (;; ++at) {
    const void* const found =
        at < file.size() ? std::memchr(file.data() + at, 0xFF, file.size() - at) : nullptr;
    if (found == nullptr) file.Refuse("it is cut off");
    at = static_cast<const uint8_t*>(found) - file.data();
    const uint8_t code = file[at + 1];
    const bool is_restart = code >= 0xD0 && code <= 0xD7;
    if (code > 0x01 && code != 0xFF && !is_restart) return at + 1;
  }
}

// It walks to the very end, because OpenCV leaves the rest of a cut-off JPEG unwritten.
inline PictureFacts ReadJpeg(const PictureFile& file) {
  enum {
    kBaseline = 0xC0,
    kHuffmanTables = 0xC4,
    kFirstArithmetic = 0xC9,
    kArithmeticTables = 0xCC
  };
  enum { kLastFrame = 0xCF, kEnd = 0xD9, kExif = 0xE1 };
  PictureFacts facts;
  bool has_frame = false;
  for (size_t at = NextJpegMarker(file, 2); file[at] != kEnd;) {
    const uint8_t code = file[at];
    const size_t end = at + 1 + std::max<size_t>(file.Big(at + 1, 2), 2);
    if (code == kExif) facts.exif.emplace_back(at - 1, end);
    const bool is_tables = code == kHuffmanTables || code == kArithmeticTables;
    if (code >= kBaseline && code <= kLastFrame && !is_tables && !has_frame) {
      has_frame = true;
      facts.height = file.Big(at + 4, 2);
      facts.width = file.Big(at + 6, 2);
      const bool is_jfif = file.Has(2, "\xFF\xE0") && file.Has(6, "JFIF\0");
      facts.is_turned_by_default = !(is_jfif && code == kBaseline);
      // Huffman coding needs a bit for each 8 by 8 pixels. libjpeg would paint what is missing
      // grey.
      const uint64_t least_bytes = facts.width * facts.height / 64 / 8;
      if (code < kFirstArithmetic && file.size() - at < least_bytes) {
        file.Refuse("it has too little data for the size that it claims");
      }
    }
    at = NextJpegMarker(file, end);
  }
  return facts;
}

inline PictureFacts ReadPng(const PictureFile& file) {
  if (!file.Has(12, "IHDR")) file.Refuse("its header is damaged");
  PictureFacts facts;
  facts.width = file.Big(16, 4);
  facts.height = file.Big(20, 4);
  facts.is_turned_by_default = false;
  // A chunk is its length, its name, its data and a checksum.
  for (size_t at = 8; !file.Has(at + 4, "IEND");) {
    const size_t end = at + 4 + 4 + file.Big(at, 4) + 4;
    if (file.Has(at + 4, "eXIf")) facts.exif.emplace_back(at, end);
    at = end;
  }
  return facts;
}

inline PictureFacts ReadBmp(const PictureFile& file) {
  PictureFacts facts;
  const bool has_short_header = file.Little(14, 4) == 12;
  if (has_short_header) {
    facts.width = file.Little(18, 2);
    facts.height = file.Little(20, 2);
  } else {
    // A negative height says that the rows run from the top.
    facts.width = std::llabs(static_cast<int32_t>(file.Little(18, 4)));
    facts.height = std::llabs(static_cast<int32_t>(file.Little(22, 4)));
  }
  return facts;
}

// The size of the first page, or of its tiles if they are larger: the decoder allocates one too.
inline PictureFacts ReadTiff(const PictureFile& file) {
  enum { kWidth = 256, kHeight = 257, kTileWidth = 322, kTileHeight = 323 };
  enum { kShort = 3, kLong = 4 };
  const auto number = [&](size_t at, int width) {
    return file[0] == 'M' ? file.Big(at, width) : file.Little(at, width);
  };
  PictureFacts facts;
  const size_t directory = number(4, 4);
  for (size_t i = 0; i < number(directory, 2); ++i) {
    const size_t entry = directory + 2 + 12 * i;
    const uint32_t tag = number(entry, 2);
    const bool is_width = tag == kWidth || tag == kTileWidth;
    if (!is_width && tag != kHeight && tag != kTileHeight) continue;
    const uint32_t type = number(entry + 2, 2);
    if (type != kShort && type != kLong) file.Refuse("its header is damaged");
    uint64_t& extent = is_width ? facts.width : facts.height;
    extent = std::max<uint64_t>(extent, number(entry + 8, type == kShort ? 2 : 4));
  }
  return facts;
}

inline PictureFacts ReadWebp(const PictureFile& file) {
  const uint32_t k14Bits = 0x3FFF;
  PictureFacts facts;
  if (file.Has(12, "VP8X")) {
    facts.width = file.Little(24, 3) + 1;
    facts.height = file.Little(27, 3) + 1;
  } else if (file.Has(12, "VP8L")) {
    facts.width = (file.Little(21, 4) & k14Bits) + 1;
    facts.height = (file.Little(21, 4) >> 14 & k14Bits) + 1;
  } else if (file.Has(12, "VP8 ")) {
    facts.width = file.Little(26, 2) & k14Bits;
    facts.height = file.Little(28, 2) & k14Bits;
  } else {
    file.Refuse("its header is damaged");
  }
  return facts;
}

// PBM, PGM and PPM begin with their size as text, among spaces and comments.
inline PictureFacts ReadPortableMap(const PictureFile& file) {
  PictureFacts facts;
  size_t at = 2;
  for (uint64_t* extent : {&facts.width, &facts.height}) {
    for (; !std::isdigit(file[at]); ++at) {
      if (file[at] != '#') continue;
      while (file[at] != '\n' && file[at] != '\r') ++at;
    }
    for (; std::isdigit(file[at]); ++at) {
      *extent = std::min<uint64_t>(*extent * 10 + (file[at] - '0'), UINT32_MAX);
    }
    if (!std::isspace(file[at])) file.Refuse("its header is damaged");
  }
  return facts;
}

inline PictureFacts ReadPictureFacts(const PictureFile& file) {
  if (file.Has(0, "\xFF\xD8\xFF")) return ReadJpeg(file);
  if (file.Has(0, "\x89PNG\r\n\x1A\n")) return ReadPng(file);
  if (file.Has(0, "BM")) return ReadBmp(file);
  if (file.Has(0, "II*\0") || file.Has(0, "MM\0*")) return ReadTiff(file);
  if (file.Has(0, "RIFF") && file.Has(8, "WEBP")) return ReadWebp(file);
  if (file.Has(0, "P") && file[1] >= '1' && file[1] <= '6') return ReadPortableMap(file);
  PictureFacts facts;
  facts.is_known_format = false;
  return facts;
}

}  // namespace mxforge

#endif  // MXFORGE_MENDS_PICTURE_FILES_H_
