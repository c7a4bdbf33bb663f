#include "host/system/process.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <sstream>

#include "host/system/posix/extensions.hpp"

namespace manychain::system {
namespace {

namespace fs = std::filesystem;

bool is_program(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0 && !is_placeholder(file);
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::string& name, const std::string& value) {
  std::vector<std::string> variables{name + "=" + value};
  for (char** variable = environment_block(); *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with(name + "=")) variables.emplace_back(*variable);
  }
  return variables;
}

}  // namespace

int process_id() { return getpid(); }

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<fs::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return is_program(name) ? std::optional<fs::path>(name) : std::nullopt;
  const char* const path = std::getenv("PATH");  // an empty one has no folders
  std::istringstream folders(path != nullptr ? path : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (fs::path file = fs::path(folder) / name; !folder.empty() && is_program(file)) return file;
  }
  return std::nullopt;
}

Child::Child(std::vector<std::string> command, const fs::path& log) {
  std::vector<std::string> environment = environment_with("TMPDIR", log.parent_path());
  const Spawned spawned = spawn(pointers_to(command).data(), pointers_to(environment).data(), log.c_str());
  if (spawned.error != 0) throw MachineError("cannot run " + command.front() + ": " + cause_of(spawned.error));
  process_ = spawned.process;
  lifeline_ = spawned.lifeline;
}

Child::~Child() {
  if (process_ != 0 && parent_ == process_id()) {
    kill(-process_, SIGKILL);
    while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }
  if (lifeline_ >= 0) close(lifeline_);
}

std::optional<Exit> Child::poll() {
  int status = 0;
  const pid_t ended = waitpid(process_, &status, WNOHANG);
  if (ended == 0) return std::nullopt;
  process_ = 0;
  if (ended < 0) throw MachineError("cannot tell how the compiler ended, because this process ignores SIGCHLD");
  return WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{.status = WEXITSTATUS(status)};
}

}  // namespace manychain::system
