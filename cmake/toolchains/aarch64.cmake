# Arm Linux, with Debian's g++-aarch64-linux-gnu.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)
# glibc stays shared, so that compiled models can be loaded. A static libgcc would need a newer one.
set(CMAKE_EXE_LINKER_FLAGS_INIT -static-libstdc++)
# GCC notes of each pair of doubles that versions before 10 passed it differently.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)
