# The libraries that manychain's own sources use. All serve as headers alone.
set(MANYCHAIN_HEADERS "" CACHE PATH "For a cross build: one folder with the headers of those libraries and no others")

if(MANYCHAIN_HEADERS)
  # The system's own packages would put /usr/include, and so its C library, before the target's.
  foreach(library Boost::headers CLI11::CLI11 Eigen3::Eigen fmt::fmt-header-only nlohmann_json::nlohmann_json)
    add_library(${library} INTERFACE IMPORTED)
    target_include_directories(${library} INTERFACE ${MANYCHAIN_HEADERS})
  endforeach()
  target_compile_definitions(fmt::fmt-header-only INTERFACE FMT_HEADER_ONLY=1)
  set(XXHASH_INCLUDE_DIR ${MANYCHAIN_HEADERS})
  return()
endif()

find_package(Boost 1.74 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
if(MANYCHAIN_INSTALL OR MANYCHAIN_BUILD_TESTS)
  find_package(CLI11 REQUIRED)
endif()
