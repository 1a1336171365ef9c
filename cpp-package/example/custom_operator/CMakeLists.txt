cmake_minimum_required(VERSION 3.19)
project(custom_operator CXX)

find_package(MXNet REQUIRED)

add_library(swish MODULE swish.cpp)
target_link_libraries(swish PRIVATE MXNet::extension)

add_executable(use_swish use_swish.cpp)
target_link_libraries(use_swish PRIVATE MXNet::cpp)
