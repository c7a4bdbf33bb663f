#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "host/engine/run/recorder.hpp"
#include "host/system/file.hpp"

namespace manychain::output {

/// Numbers on their way to a file, in a nameless one on the same disk. Formats want them in other orders than a run
/// makes them in.
class Spool final : public run::Sink {
 public:
  /// Throws MachineError if it cannot be made.
  explicit Spool(const std::filesystem::path& folder);

  /// A failure, such as a full disk, waits for `numbers`, so that the run goes on.
  void append(std::span<const double> numbers) override;
  void keep(std::size_t numbers_in_a_draw, std::int64_t draws, int stride) override;
  /// Maps the file, until more are appended. Throws MachineError if some numbers are lost.
  [[nodiscard]] std::span<const double> numbers();

 private:
  void flush();

  std::filesystem::path folder_;
  system::File file_;
  std::string buffer_;
  std::shared_ptr<const void> mapping_;
  std::size_t count_ = 0;
  std::optional<std::string> failure_;  // the first, as a whole message
};

}  // namespace manychain::output
