# A package that is half installed can end a configuration from inside find_package, however QUIET that is.
# So each optional one is first tried in a project of its own.

# Sets RESULT to whether a project with the CMake commands in CODE configures. Cache entries whose names match the
# regular expression HINTS reach it, as do the compiler and the search paths.
function(manychain_try_optional result hints code)
  set(folder ${PROJECT_BINARY_DIR}/CMakeFiles/optional/${result})
  get_cmake_property(names CACHE_VARIABLES)
  list(FILTER names INCLUDE REGEX "^(${hints})")
  set(settings "")
  foreach(name IN LISTS names ITEMS CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS CMAKE_MAKE_PROGRAM
          CMAKE_PREFIX_PATH CMAKE_FIND_ROOT_PATH CMAKE_IGNORE_PATH CMAKE_SYSROOT CMAKE_TOOLCHAIN_FILE)
    get_property(type CACHE ${name} PROPERTY TYPE)
    if(${name} AND NOT type STREQUAL "INTERNAL")
      string(APPEND settings "set(${name} [==[${${name}}]==] CACHE STRING \"\")\n")
    endif()
  endforeach()
  file(REMOVE_RECURSE ${folder})
  file(WRITE ${folder}/settings.cmake "${settings}")
  file(WRITE ${folder}/empty.cpp "int main() {}\n")
  file(WRITE ${folder}/CMakeLists.txt
       "cmake_minimum_required(VERSION 3.22)\nproject(optional CXX)\nadd_executable(user empty.cpp)\n${code}\n")
  execute_process(COMMAND ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR} -C settings.cmake -S . -B build
                  WORKING_DIRECTORY ${folder} RESULT_VARIABLE status OUTPUT_FILE ${folder}/log ERROR_FILE ${folder}/log)
  string(COMPARE EQUAL "${status}" 0 works)
  set(${result} ${works} PARENT_SCOPE)
  set(${result}_log ${folder}/log PARENT_SCOPE)
endfunction()
