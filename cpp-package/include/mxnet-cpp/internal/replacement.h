// Saving a file so that a failure is reported, and leaves the old file as it was.
#ifndef MXNET_CPP_INTERNAL_REPLACEMENT_H_
#define MXNET_CPP_INTERNAL_REPLACEMENT_H_

#include <atomic>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <string>

#include "mxnet-cpp/internal/filesystem.h"
#include "mxnet-cpp/internal/library.h"

namespace mxnet {
namespace cpp_internal {

// libmxnet opens some names by itself: its words for the standard streams, and URLs such as s3://.
inline bool IsLibraryStream(const std::string& path) {
  if (path == "stdin" || path == "stdout") return true;
  return path.find("://") != path.npos && !StartsWith(path, "file://");
}

inline std::string LocalPath(const std::string& path) {
  return StartsWith(path, "file://") ? path.substr(std::strlen("file://")) : path;
}

// New contents for a path. Write() them, then Commit(); until then an old file is not touched.
//
// They go into a draft beside the file, which is then renamed over it. A file that cannot be
// replaced so, such as a mount point or one in a read-only folder, is overwritten once the space
// for all of it is secured. A pipe or a device simply gets the bytes as they come.
class Replacement {
 public:
  explicit Replacement(const std::string& path)
      : path_(path), target_(filesystem::FollowLinks(LocalPath(path))) {
    const filesystem::Status old = filesystem::StatusOf(target_);
    if (filesystem::IsSpecialName(target_) || (old.exists && !old.is_regular)) {
      is_stream_ = true;
      file_ = filesystem::Open(target_, "wb");
      Require(file_ != nullptr);
      return;
    }
    Require(old.exists || errno == ENOENT);
    // Renaming would succeed even over a file that is protected against writing.
    if (old.exists) Require(filesystem::Open(target_, "ab") != nullptr);
    if (CreateDraft()) return;
    const bool is_folder_closed = errno == EACCES || errno == EPERM || errno == EROFS;
    Require(old.exists && is_folder_closed);
  }

  ~Replacement() {
    file_.reset();
    if (!draft_.empty()) filesystem::Remove(draft_);
  }

  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;

  void Write(const void* data, size_t size) {
    if (file_) return Require(filesystem::Write(file_.get(), data, size));
    held_.append(static_cast<const char*>(data), size);
  }

  void Write(const std::string& text) { Write(text.data(), text.size()); }

  // Makes sure that the draft is whole. With several files, finish all before committing any.
  void Finish() {
    if (!file_) return;
    Require(std::fflush(file_.get()) == 0);
    Require(is_stream_ || filesystem::WaitForDisk(file_.get()));
    Require(std::fclose(file_.release()) == 0);
  }

  void Commit() {
    Finish();
    if (is_stream_) return;
    if (draft_.empty()) return Overwrite();
    if (filesystem::Rename(draft_, target_)) return draft_.clear();
    const int cause = errno;
    if (!filesystem::StatusOf(target_).exists) Refuse(cause);
    Require(filesystem::Read(draft_, &held_));
    filesystem::Remove(draft_);
    draft_.clear();
    Overwrite();
  }

 private:
  bool CreateDraft() {
    static std::atomic<unsigned long long> number{
        static_cast<unsigned long long>(std::time(nullptr))};
    const std::string folder = target_.substr(0, target_.find_last_of(filesystem::kSeparators) + 1);
    std::string name;
    do {
      name = folder + ".mxnet-" + std::to_string(++number) + ".part";
      file_ = filesystem::Create(name);
    } while (!file_ && errno == EEXIST);
    if (!file_) return false;
    draft_ = name;
    filesystem::CopyPermissions(target_, file_.get());
    return true;
  }

  // The part beyond the old end goes first, so a full disk shows while the old bytes are intact.
  void Overwrite() {
    const uint64_t old_size = filesystem::StatusOf(target_).size;
    const size_t overlap = old_size < held_.size() ? static_cast<size_t>(old_size) : held_.size();
    const filesystem::File end = OpenUnbuffered("ab");
    const bool has_grown =
        filesystem::Write(end.get(), held_.data() + overlap, held_.size() - overlap) &&
        filesystem::WaitForDisk(end.get());
    if (!has_grown) {
      const int cause = errno;
      filesystem::Truncate(end.get(), old_size);
      Refuse(cause);
    }
    const filesystem::File start = OpenUnbuffered("r+b");
    Require(filesystem::Write(start.get(), held_.data(), overlap));
    Require(filesystem::Truncate(start.get(), held_.size()));
    Require(filesystem::WaitForDisk(start.get()));
  }

  filesystem::File OpenUnbuffered(const char* mode) const {
    filesystem::File file = filesystem::Open(target_, mode);
    Require(file != nullptr);
    std::setvbuf(file.get(), nullptr, _IONBF, 0);
    return file;
  }

  void Require(bool has_succeeded) const {
    if (!has_succeeded) Refuse();
  }

  [[noreturn]] void Refuse(int cause = errno) const {
    Fail("cannot write " + path_ + ": " + std::strerror(cause));
  }

  std::string path_;    // As the program gave it.
  std::string target_;  // Where it leads.
  std::string draft_;   // Empty if there is none.
  std::string held_;    // The contents, when there is no file to put them in yet.
  filesystem::File file_;
  bool is_stream_ = false;
};

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_REPLACEMENT_H_
