#include <algorithm>

#include "host/cli/commands.hpp"
#include "host/system/terminal.hpp"

int main(int argc, char** argv) {
  manychain::system::prepare_process();
  const std::vector<std::string> arguments = manychain::system::arguments_of(argc, argv);
  std::vector<const char*> words(arguments.size());
  std::ranges::transform(arguments, words.begin(), [](const std::string& argument) { return argument.c_str(); });
  return manychain::cli::execute(static_cast<int>(words.size()), words.data());
}
