// A server that includes only the predictor, and has its own use for names that the frontend or
// the system could have taken.
#include <mxnet-cpp/predictor.h>

using namespace mxnet::cpp;

namespace details {
int count;
}
namespace filesystem {
int count;
}
namespace image {
int count;
}
namespace checkpoint {
int count;
}

struct Monitor {};
struct Replacement {};
struct File {};
struct Status {};
int autograd, contrib, sparse, typed, nd, libc;

// With C++20 the standard library brings <unistd.h> itself.
#if __cplusplus < 202002L
bool sync, pause, link, access, truncate;
#endif

int Use(Monitor, Replacement, File, Status) {
  return details::count + filesystem::count + image::count + checkpoint::count + autograd +
         contrib + sparse + typed + nd + libc;
}
