cmake_minimum_required(VERSION 3.19)
project(consumer C CXX)

find_package(MXNet ${WANTED_VERSION} REQUIRED COMPONENTS ${WANTED_FEATURES})
message(STATUS "MXNet ${MXNet_VERSION} with ${MXNet_FEATURES}")

add_executable(sum sum.cpp)
target_link_libraries(sum PRIVATE MXNet::cpp)

add_executable(predict predict.c)
target_link_libraries(predict PRIVATE MXNet::mxnet)

add_executable(internal EXCLUDE_FROM_ALL internal.cpp)
target_link_libraries(internal PRIVATE MXNet::internal)

add_executable(no_model EXCLUDE_FROM_ALL no_model.cpp)
target_link_libraries(no_model PRIVATE MXNet::predictor)
