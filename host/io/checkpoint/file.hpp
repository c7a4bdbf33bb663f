// The container of a checkpoint: a version line, a header, numbers and a checksum. See docs/checkpoints.md.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <istream>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace manychain::checkpoint {

constexpr int kFormat = 2;

using PutNumbers = std::function<void(std::span<const double>)>;

/// Replaces the file whole or not at all. Throws MachineError if it cannot.
void write_file(const std::filesystem::path& file, const std::string& header,
                const std::function<void(const PutNumbers&)>& fill);

/// The same in memory, with room for so many numbers.
[[nodiscard]] std::string to_bytes(const std::string& header, const std::function<void(const PutNumbers&)>& fill,
                                   std::size_t numbers);

/// In messages. One in memory has an empty path.
[[nodiscard]] std::string name_of(const std::filesystem::path& file);

/// Throws InputError if there is a file of another kind.
void check_replaceable(const std::filesystem::path& file);

/// A name beside it that is not taken, which the file gets if a run starts afresh.
[[nodiscard]] std::filesystem::path previous_of(const std::filesystem::path& file);

/// Gives it that name, if it is there. Throws MachineError if it cannot.
void set_aside(const std::filesystem::path& file);

/// Throws the InputError of a checkpoint that cannot be used.
[[noreturn]] void refuse(const std::filesystem::path& file, const std::string& reason);

class Reader {
 public:
  /// Reads the whole file once, and refuses it unless it is sound.
  explicit Reader(std::filesystem::path file);
  [[nodiscard]] static Reader of_bytes(const std::string& bytes);

  [[nodiscard]] const std::string& header() const { return header_; }
  /// The next ones.
  [[nodiscard]] std::vector<double> numbers(std::size_t count);

 private:
  Reader() = default;

  void read_header();
  void check_version();
  void check_sum();
  void read(void* bytes, std::size_t count);

  std::filesystem::path file_;
  std::unique_ptr<std::istream> stream_;
  std::uint64_t size_ = 0;
  std::string header_;
};

}  // namespace manychain::checkpoint
