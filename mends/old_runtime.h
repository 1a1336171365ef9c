// Defines what today's headers expect of libstdc++ but the one of manylinux2014 lacks, so that the
// pip wheel runs wherever Apache's does.
#ifndef MXFORGE_MENDS_OLD_RUNTIME_H_
#define MXFORGE_MENDS_OLD_RUNTIME_H_

#include <new>
#include <sstream>
#include <string>

namespace std {

template basic_ostringstream<char>::basic_ostringstream();
template basic_string<char>::basic_string(const basic_string&, size_type, const allocator_type&);

void __throw_bad_array_new_length() { throw bad_alloc(); }
void __throw_out_of_range_fmt(const char* format, ...) { __throw_out_of_range(format); }

}  // namespace std

#endif  // MXFORGE_MENDS_OLD_RUNTIME_H_
