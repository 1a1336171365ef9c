// Each file registers its checks from a static initialiser, as operators do. Nothing else refers
// to them, so a link that drops unreferenced objects loses them.
#ifndef STANDIN_H_
#define STANDIN_H_

namespace standin {

// Writes its results to `out` and returns their number.
using Check = int (*)(double* out);

bool Register(const char* name, Check check);
int Fail(const char* message);

}  // namespace standin

#define STANDIN_CHECK(name)                                                       \
  static int Check_##name(double* out);                                           \
  static const bool registered_##name = ::standin::Register(#name, Check_##name); \
  static int Check_##name(double* out)

#endif  // STANDIN_H_
