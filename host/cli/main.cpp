#include "host/cli/commands.hpp"

int main(int argc, char** argv) {
  manychain::cli::prepare_process();
  return manychain::cli::execute(argc, argv);
}
