// The few things that we ask of the file system, on Linux and on Windows. Failures set errno.
#ifndef MXNET_CPP_INTERNAL_FILESYSTEM_H_
#define MXNET_CPP_INTERNAL_FILESYSTEM_H_

#include <sys/stat.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#ifdef _WIN32
#include <io.h>

// Declared here to spare programs the macros of <windows.h>.
extern "C" {
__declspec(dllimport) int __stdcall MoveFileExW(const wchar_t*, const wchar_t*, unsigned long);
__declspec(dllimport) int __stdcall MultiByteToWideChar(unsigned, unsigned long, const char*, int,
                                                        wchar_t*, int);
}
#endif

namespace mxnet {
namespace cpp_internal {
namespace filesystem {

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
typedef std::unique_ptr<std::FILE, Closer> File;

struct Status {
  bool exists;
  bool is_regular;
  uint64_t size;
};

#ifdef _WIN32

const char kSeparators[] = "/\\:";

// Whether the name stands for a device or a pipe, which StatusOf() does not show here.
inline bool IsSpecialName(const std::string& path) {
  return _stricmp(path.c_str(), "NUL") == 0 || path.find(R"(\\.\)") == 0;
}

// libmxnet takes paths to be UTF-8, so we do too.
inline std::wstring Wide(const std::string& path) {
  const unsigned kUtf8 = 65001;
  const int size = static_cast<int>(path.size());
  std::wstring wide(path.size(), L'\0');
  wide.resize(
      static_cast<size_t>(MultiByteToWideChar(kUtf8, 0, path.data(), size, &wide[0], size)));
  return wide;
}

inline Status StatusOf(const std::string& path) {
  struct _stat64 facts = {};
  const bool exists = _wstat64(Wide(path).c_str(), &facts) == 0;
  return {exists, (facts.st_mode & _S_IFMT) == _S_IFREG, static_cast<uint64_t>(facts.st_size)};
}

inline File Open(const std::string& path, const char* mode) {
  const int kShareWithAll = 0x40;
  return File(_wfsopen(Wide(path).c_str(), Wide(mode).c_str(), kShareWithAll));
}

inline File Create(const std::string& path) {
  if (!StatusOf(path).exists) return Open(path, "wb");
  errno = EEXIST;
  return File();
}

inline bool Rename(const std::string& from, const std::string& to) {
  const unsigned long kReplaceExisting = 1;
  if (MoveFileExW(Wide(from).c_str(), Wide(to).c_str(), kReplaceExisting)) return true;
  errno = EACCES;
  return false;
}

inline void Remove(const std::string& path) { _wremove(Wide(path).c_str()); }
inline std::string FollowLinks(const std::string& path) { return path; }
inline void CopyPermissions(const std::string&, std::FILE*) {}
inline bool WaitForDisk(std::FILE* file) { return _commit(_fileno(file)) == 0; }

inline bool Truncate(std::FILE* file, uint64_t size) {
  return _chsize_s(_fileno(file), static_cast<int64_t>(size)) == 0;
}

#else

const char kSeparators[] = "/";

// Declared here because <unistd.h> would take names such as `link` and `pause` from programs.
namespace libc {
int fchown(int file, uid_t owner, gid_t group) __asm__("fchown");
int fsync(int file) __asm__("fsync");
int ftruncate(int file, int64_t size) __asm__("ftruncate64");
ssize_t readlink(const char* path, char* text, size_t capacity) __asm__("readlink");
}  // namespace libc

// Whether the name stands for an open file. Its holder would not see one that was renamed over it.
inline bool IsSpecialName(const std::string& path) {
  return path.find("/proc/") == 0 || path.find("/dev/fd/") == 0;
}

inline Status StatusOf(const std::string& path) {
  struct stat facts = {};
  const bool exists = stat(path.c_str(), &facts) == 0;
  return {exists, S_ISREG(facts.st_mode), static_cast<uint64_t>(facts.st_size)};
}

inline File Open(const std::string& path, const char* mode) {
  return File(std::fopen(path.c_str(), mode));
}

// Fails if the file exists.
inline File Create(const std::string& path) { return Open(path, "wbx"); }

inline bool Rename(const std::string& from, const std::string& to) {
  return std::rename(from.c_str(), to.c_str()) == 0;
}

inline void Remove(const std::string& path) { std::remove(path.c_str()); }

// The end of a chain of symbolic links, which need not exist. The chain also ends at the name of an
// open file, such as /proc/self/fd/1, since that may have no other name.
inline std::string FollowLinks(std::string path) {
  const int kMaxLinks = 40;
  for (int i = 0; i < kMaxLinks && !IsSpecialName(path); ++i) {
    char text[4096];
    const ssize_t size = libc::readlink(path.c_str(), text, sizeof text);
    if (size <= 0) break;
    const std::string folder = text[0] == '/' ? "" : path.substr(0, path.rfind('/') + 1);
    path = folder + std::string(text, static_cast<size_t>(size));
  }
  return path;
}

// As far as it is allowed: only root may give a file away, and some file systems have no modes.
inline void CopyPermissions(const std::string& from, std::FILE* to) {
  struct stat facts = {};
  if (stat(from.c_str(), &facts) != 0) return;
  const uid_t kSameOwner = static_cast<uid_t>(-1);
  if (libc::fchown(fileno(to), facts.st_uid, facts.st_gid) != 0) {
    libc::fchown(fileno(to), kSameOwner, facts.st_gid);
  }
  fchmod(fileno(to), facts.st_mode & 0777);
}

// EINVAL comes from a file system that cannot promise this.
inline bool WaitForDisk(std::FILE* file) {
  return libc::fsync(fileno(file)) == 0 || errno == EINVAL;
}

inline bool Truncate(std::FILE* file, uint64_t size) {
  return libc::ftruncate(fileno(file), static_cast<int64_t>(size)) == 0;
}

#endif

inline bool Write(std::FILE* file, const void* data, size_t size) {
  return size == 0 || std::fwrite(data, 1, size, file) == size;
}

// Appends at most `limit` bytes of the file to `bytes`.
inline bool Read(const std::string& path, std::string* bytes, size_t limit = SIZE_MAX) {
  const uint64_t size = StatusOf(path).size;
  const File file = Open(path, "rb");
  if (!file) return false;
  if (size <= limit) bytes->reserve(bytes->size() + static_cast<size_t>(size));
  char block[4096];
  while (limit > 0 && !std::feof(file.get())) {
    const size_t count =
        std::fread(block, 1, limit < sizeof block ? limit : sizeof block, file.get());
    if (std::ferror(file.get())) return false;
    bytes->append(block, count);
    limit -= count;
  }
  return true;
}

}  // namespace filesystem
}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_FILESYSTEM_H_
