#include <cstdio>

#include "mxnet-cpp/MxNetCpp.h"

int main() { std::printf("%d\n", mxnet::cpp::StandinVersion()); }
