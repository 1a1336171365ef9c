// The dmlc and nnvm headers that programs get from us, without their warnings, and without
// replacing the LOG or CHECK macros of a library that was included earlier.
#ifndef MXNET_CPP_INTERNAL_DMLC_H_
#define MXNET_CPP_INTERNAL_DMLC_H_

#if defined(_MSC_VER) && !defined(__clang__)
#pragma warning(push, 0)
#pragma warning(disable : 4005 4996)
#else
#pragma GCC system_header
#endif

#if defined(LOG) || defined(MXNET_CPP_NO_LOG_MACROS)
#define MXNETCPP_RESTORE_LOG
#pragma push_macro("DFATAL")
#pragma push_macro("DLOG")
#pragma push_macro("DLOG_IF")
#pragma push_macro("LOG")
#pragma push_macro("LOG_DFATAL")
#pragma push_macro("LOG_ERROR")
#pragma push_macro("LOG_EVERY_N")
#pragma push_macro("LOG_FATAL")
#pragma push_macro("LOG_IF")
#pragma push_macro("LOG_INFO")
#pragma push_macro("LOG_QFATAL")
#pragma push_macro("LOG_WARNING")
#pragma push_macro("VLOG")
#endif

#if defined(CHECK) || defined(MXNET_CPP_NO_LOG_MACROS)
#define MXNETCPP_RESTORE_CHECK
#pragma push_macro("CHECK")
#pragma push_macro("CHECK_EQ")
#pragma push_macro("CHECK_GE")
#pragma push_macro("CHECK_GT")
#pragma push_macro("CHECK_LE")
#pragma push_macro("CHECK_LT")
#pragma push_macro("CHECK_NE")
#pragma push_macro("CHECK_NOTNULL")
#pragma push_macro("DCHECK")
#pragma push_macro("DCHECK_EQ")
#pragma push_macro("DCHECK_GE")
#pragma push_macro("DCHECK_GT")
#pragma push_macro("DCHECK_LE")
#pragma push_macro("DCHECK_LT")
#pragma push_macro("DCHECK_NE")
#endif

// libmxnet exports its own copies of these inline classes, and a program's copies would replace
// them at load time. They hold a std::string, whose layout differs in Apache's binaries, so
// any failed check in the library would then corrupt the heap. The tag gives ours other names.
#if defined(__GNUC__) && !defined(_WIN32) && !defined(DMLC_LOGGING_H_)
namespace dmlc {
class __attribute__((abi_tag("mxnet_cpp"))) LogCheckError;
class __attribute__((abi_tag("mxnet_cpp"))) LogMessageFatal;
class __attribute__((abi_tag("mxnet_cpp"))) JSONReader;
class __attribute__((abi_tag("mxnet_cpp"))) JSONWriter;
}  // namespace dmlc
#endif

// <windows.h> makes macros of these two, which break dmlc's `std::max(a, b)` and `limits::max()`.
#pragma push_macro("max")
#pragma push_macro("min")
#undef max
#undef min

#include <dmlc/json.h>
#include <dmlc/logging.h>
#include <dmlc/optional.h>
#include <dmlc/strtonum.h>

// As C++20, GCC 11 to 13 reject dmlc/parameter.h, which nnvm/tuple.h includes by way of
// nnvm/base.h. It needs only the JSON classes from there.
#if __cplusplus > 201703L && defined(__GNUC__) && !defined(__clang__) && __GNUC__ < 14 && \
    !defined(NNVM_BASE_H_)
#define NNVM_BASE_H_
#include <nnvm/tuple.h>
#undef NNVM_BASE_H_
#else
#include <nnvm/tuple.h>
#endif

#pragma pop_macro("min")
#pragma pop_macro("max")

#ifdef MXNETCPP_RESTORE_LOG
#undef MXNETCPP_RESTORE_LOG
#pragma pop_macro("DFATAL")
#pragma pop_macro("DLOG")
#pragma pop_macro("DLOG_IF")
#pragma pop_macro("LOG")
#pragma pop_macro("LOG_DFATAL")
#pragma pop_macro("LOG_ERROR")
#pragma pop_macro("LOG_EVERY_N")
#pragma pop_macro("LOG_FATAL")
#pragma pop_macro("LOG_IF")
#pragma pop_macro("LOG_INFO")
#pragma pop_macro("LOG_QFATAL")
#pragma pop_macro("LOG_WARNING")
#pragma pop_macro("VLOG")
#undef LG
#define LG LOG(INFO)
#endif

#ifdef MXNETCPP_RESTORE_CHECK
#undef MXNETCPP_RESTORE_CHECK
#pragma pop_macro("CHECK")
#pragma pop_macro("CHECK_EQ")
#pragma pop_macro("CHECK_GE")
#pragma pop_macro("CHECK_GT")
#pragma pop_macro("CHECK_LE")
#pragma pop_macro("CHECK_LT")
#pragma pop_macro("CHECK_NE")
#pragma pop_macro("CHECK_NOTNULL")
#pragma pop_macro("DCHECK")
#pragma pop_macro("DCHECK_EQ")
#pragma pop_macro("DCHECK_GE")
#pragma pop_macro("DCHECK_GT")
#pragma pop_macro("DCHECK_LE")
#pragma pop_macro("DCHECK_LT")
#pragma pop_macro("DCHECK_NE")
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#pragma warning(pop)
#endif

#endif  // MXNET_CPP_INTERNAL_DMLC_H_
