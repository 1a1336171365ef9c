// Lets the frontend's suite compile for Windows. The one case that limits a file's size is not run.
#include <cstdlib>

struct rlimit {
  long rlim_cur, rlim_max;
};
enum { RLIMIT_FSIZE, SIGXFSZ };
inline int getrlimit(int, rlimit*) { std::abort(); }
inline int setrlimit(int, const rlimit*) { std::abort(); }
