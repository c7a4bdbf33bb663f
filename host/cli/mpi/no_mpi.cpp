// What manychain-mpi says in a package, which cannot know the MPI of the machine that it is unpacked on.
#include <cstdio>

int main() {
  std::fputs(
      "error: this build of manychain has no MPI support\n"
      "help: `manychain` uses all cores of one machine. For several, build it from source where MPI is installed\n",
      stderr);
  return 1;
}
