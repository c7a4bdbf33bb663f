# For ./check: the extension alone, over the archives of a finished build in the folder BUILD.
cmake_minimum_required(VERSION 3.22)
project(manychain_extension LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_FLAGS_RELEASE -O0) # optimising the glue would take longer than the tests
set(manychain_warnings -Wall -Wextra -Wshadow -Werror)

cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
file(READ ${BUILD}/link-flags.txt flags)
separate_arguments(flags UNIX_COMMAND "${flags}")
add_library(manychain_bindings INTERFACE)
target_include_directories(manychain_bindings INTERFACE ${root} ${root}/include)
target_link_libraries(manychain_bindings INTERFACE ${flags})

add_subdirectory(.. extension)
