# What MinGW's GCC needs, for the library and for the programs that link it.
if(NOT MINGW OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  message(FATAL_ERROR "On Windows, manychain builds with the GCC of MinGW-w64 alone")
endif()

# GCC aligns the stack to 16 bytes and spills wider vectors as if it had done more (GCC bug 54412), so the assembler
# turns their moves into unaligned ones. Large units have more sections than a plain object file can hold.
set(assembler_options -Wa,-muse-unaligned-vector-move -Wa,-mbig-obj)
target_compile_options(manychain_settings INTERFACE ${assembler_options})
target_compile_options(manychain INTERFACE ${assembler_options})

# Every thread gets the 8 MiB of Linux, in place of 2.
target_link_options(manychain INTERFACE LINKER:--stack,8388608)

# Before 12.3, libstdc++ gives the text of a path as UTF-8 but takes it in the C locale (GCC bug 95048). The library is
# then compiled with a copy of that header in which both are UTF-8.
find_file(MANYCHAIN_FS_PATH_HEADER bits/fs_path.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}
          REQUIRED NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
file(READ ${MANYCHAIN_FS_PATH_HEADER} header)
string(REPLACE "struct _UCvt : std::codecvt<wchar_t, char, std::mbstate_t>"
               "struct _UCvt : std::codecvt_utf8_utf16<wchar_t>" mended "${header}")
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3 AND NOT mended STREQUAL header)
  set(mended_folder ${PROJECT_BINARY_DIR}/libstdc++)
  file(CONFIGURE OUTPUT ${mended_folder}/bits/fs_path.h CONTENT "@mended@" @ONLY)
  target_include_directories(manychain_settings SYSTEM INTERFACE ${mended_folder})
endif()
