# A user's project. It fetches manychain from GIT_URL if that is set, and otherwise finds an installed one.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(WITH_NVCC)
  enable_language(CUDA)
  set_source_files_properties(consumer.cpp unmarked.cpp PROPERTIES LANGUAGE CUDA)
endif()

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(manychain GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(manychain)
else()
  find_package(manychain 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE manychain::manychain)

add_library(unmarked OBJECT EXCLUDE_FROM_ALL unmarked.cpp)
target_link_libraries(unmarked PRIVATE manychain::manychain)
