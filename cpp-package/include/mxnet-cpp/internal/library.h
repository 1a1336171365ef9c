// Calling libmxnet: errors, locale and lists. Nothing in mxnet::cpp_internal is public.
#ifndef MXNET_CPP_INTERNAL_LIBRARY_H_
#define MXNET_CPP_INTERNAL_LIBRARY_H_

#include <atomic>
#include <clocale>
#include <iostream>
#include <locale>
#include <mutex>
#include <string>
#include <vector>

#include "mxnet-cpp/base.h"

// Marks a function whose statics must be one per process, even under -fvisibility=hidden.
#if defined(__GNUC__) && !defined(_WIN32)
#define MXNETCPP_PER_PROCESS __attribute__((visibility("default")))
#else
#define MXNETCPP_PER_PROCESS
#endif

namespace mxnet {
namespace cpp_internal {

typedef std::vector<std::string> Names;

// Programs catch dmlc::Error and then print MXGetLastError(), so our own errors go there too.
[[noreturn]] inline void Fail(const std::string& message) {
  NNAPISetLastError(message.c_str());
  throw dmlc::Error(message);
}

[[noreturn]] inline void FailWithLastError(const std::string& action) {
  Fail(action + ": " + MXGetLastError());
}

inline void Check(int status, const char* action) {
  if (status != 0) FailWithLastError(action);
}

inline void Check(int status, const char* action, const std::string& subject) {
  if (status != 0) FailWithLastError(action + (" '" + subject + "'"));
}

// Not through LOG, which may be another library's macro or none.
template <typename T>
void Log(const std::string& text, const T& value) {
  std::cerr << text << value << '\n';
}

template <typename T>
T& Target(T* pointer, const char* action) {
  if (pointer == nullptr) Fail(std::string(action) + ": the target is a null pointer");
  return *pointer;
}

// Copies a list out of the library's per-thread buffer, which its next call overwrites.
inline Names CopyNames(const char* const* names, size_t count) {
  Names copy;
  for (size_t i = 0; i < count; ++i) copy.push_back(names[i]);
  return copy;
}

inline std::vector<const char*> CStrings(const Names& names) {
  std::vector<const char*> pointers;
  for (const std::string& name : names) pointers.push_back(name.c_str());
  return pointers;
}

// Returns names.size() if the name is absent.
inline size_t IndexOf(const Names& names, const std::string& name) {
  size_t index = 0;
  while (index < names.size() && names[index] != name) ++index;
  return index;
}

inline bool Contains(const Names& names, const std::string& name) {
  return IndexOf(names, name) < names.size();
}

inline bool StartsWith(const std::string& text, const std::string& part) {
  return text.compare(0, part.size(), part) == 0;
}

inline bool EndsWith(const std::string& text, const std::string& part) {
  return text.size() >= part.size() &&
         text.compare(text.size() - part.size(), part.size(), part) == 0;
}

// For messages: a long list is cut short.
inline std::string Join(const Names& names) {
  const size_t kMaxShown = 20;
  std::string text;
  for (size_t i = 0; i < names.size() && i < kMaxShown; ++i) text += (i ? ", " : "") + names[i];
  return names.size() > kMaxShown ? text + ", ..." : text;
}

// libmxnet reads shapes and JSON through streams, so where the global C++ locale groups digits
// or has a decimal comma it misreads "(3,3)". While one of these objects lives, that locale has
// plain number punctuation. Programs that never call std::locale::global are not affected.
class PlainNumbers {
 public:
  PlainNumbers() {
    // In this order: a locale that looks plain may be another thread's temporary one.
    if (GlobalIsPlain() && !Shared().ever_needed) return;
    State& state = Shared();
    std::lock_guard<std::mutex> lock(state.mutex);
    if (state.users == 0 && GlobalIsPlain()) return;
    state.ever_needed = true;
    active_ = true;
    if (state.users++ == 0) {
      state.saved = std::locale::global(std::locale(std::locale(), new std::numpunct<char>));
    }
  }

  ~PlainNumbers() {
    if (!active_) return;
    State& state = Shared();
    std::lock_guard<std::mutex> lock(state.mutex);
    if (--state.users > 0) return;
    // Installing a named locale also resets the C locale, which the program may have adjusted.
    const std::string c_locale = std::setlocale(LC_ALL, nullptr);
    std::locale::global(state.saved);
    std::setlocale(LC_ALL, c_locale.c_str());
  }

  PlainNumbers(const PlainNumbers&) = delete;
  PlainNumbers& operator=(const PlainNumbers&) = delete;

 private:
  struct State {
    std::atomic<bool> ever_needed{false};
    std::mutex mutex;
    int users = 0;
    std::locale saved;
  };

  MXNETCPP_PER_PROCESS static State& Shared() {
    static State* const state = new State;
    return *state;
  }

  static bool GlobalIsPlain() {
    const std::locale global;
    if (global == std::locale::classic()) return true;
    const std::numpunct<char>& marks = std::use_facet<std::numpunct<char>>(global);
    return marks.decimal_point() == '.' && marks.grouping().empty();
  }

  bool active_ = false;
};

}  // namespace cpp_internal
}  // namespace mxnet

#endif  // MXNET_CPP_INTERNAL_LIBRARY_H_
