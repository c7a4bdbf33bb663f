# 64-bit Windows, with Debian's g++-mingw-w64-x86-64-posix. host/system/windows/mingw.cmake has what that compiler needs.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
# The program then needs no DLL but those of Windows itself.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
