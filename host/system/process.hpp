// This process, and other programs that it runs. No shell is involved, so no argument needs quoting.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace manychain::system {

[[nodiscard]] int process_id();

/// Nothing if it is unset or empty. It is in the encoding of paths.
[[nodiscard]] std::optional<std::string> environment_variable(const char* name);

/// A name with a slash stands for itself; any other is looked up on PATH. Links are not resolved, since compilers
/// behave according to the name that they are called by.
[[nodiscard]] std::optional<std::filesystem::path> find_program(const std::string& name);

struct Exit {
  int status = 0;
  int signal = 0;  // that ended the program, or 0
};

/// A running program. It and all that it starts end with this object, and on Linux with this process however that ends.
class Child {
 public:
  /// The first element of `command` is a path. Both outputs go to the file `log`, and temporary files beside that.
  Child(std::vector<std::string> command, const std::filesystem::path& log);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Nothing while it runs. Throws MachineError if its status is lost, as it is where SIGCHLD is ignored.
  [[nodiscard]] std::optional<Exit> poll();

 private:
  int process_ = 0;  // and its group; 0 once it has ended
  int lifeline_ = -1;
  int parent_ = process_id();  // a fork of it leaves the program alone
};

}  // namespace manychain::system
