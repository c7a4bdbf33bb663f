#include "host/io/checkpoint/file.hpp"

#include <fmt/core.h>

#include <bit>
#include <cerrno>
#include <fstream>
#include <sstream>

#include "host/engine/backend/digest.hpp"
#include "host/io/output/staged.hpp"
#include "host/system/paths.hpp"
#include "host/text/source.hpp"

namespace manychain::checkpoint {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little, "numbers are written as they lie in memory");

constexpr std::string_view kMagic = "manychain checkpoint ";

bool take_magic(std::istream& stream) {
  std::string start(kMagic.size(), '\0');
  return stream.read(start.data(), std::ssize(start)) && start == kMagic;
}

void serialise(const std::string& header, const std::function<void(const PutNumbers&)>& fill,
               const std::function<void(std::string_view)>& write) {
  backend::Digest sum;
  const auto put = [&](std::string_view bytes) {
    sum.add(bytes);
    write(bytes);
  };
  const std::uint64_t length = header.size();
  put(fmt::format("{}{}\n", kMagic, kFormat));
  put(backend::bytes_of(std::span(&length, 1)));
  put(header);
  fill([&](std::span<const double> numbers) { put(backend::bytes_of(numbers)); });
  write(sum.finish());
}

}  // namespace

void write_file(const fs::path& file, const std::string& header, const std::function<void(const PutNumbers&)>& fill) {
  output::StagedFiles files;
  files.write(file,
              [&](std::ostream& stream) { serialise(header, fill, [&](std::string_view part) { stream << part; }); });
  files.commit();
}

std::string to_bytes(const std::string& header, const std::function<void(const PutNumbers&)>& fill,
                     std::size_t numbers) {
  constexpr std::size_t kFrame = 128;
  std::string bytes;
  bytes.reserve(kFrame + header.size() + numbers * sizeof(double));
  serialise(header, fill, [&](std::string_view part) { bytes += part; });
  return bytes;
}

std::string name_of(const fs::path& file) { return file.empty() ? "the fit" : file.string(); }

void check_replaceable(const fs::path& file) {
  if (!fs::exists(file) || fs::is_empty(file)) return;
  if (std::ifstream stream(file, std::ios::binary); !take_magic(stream))
    text::fail(fmt::format("{} is not a checkpoint, and would be overwritten", file.string()));
}

fs::path previous_of(const fs::path& file) {
  const std::string stem = system::target_of(file).string() + ".previous";
  fs::path name = stem;
  for (int number = 2; fs::exists(fs::symlink_status(name)); ++number) name = fmt::format("{}-{}", stem, number);
  return name;
}

void set_aside(const fs::path& file) {
  const fs::path previous = previous_of(file);
  std::error_code error;
  fs::rename(system::target_of(file), previous, error);
  if (error && fs::exists(file)) throw output::write_error(previous, error.message());
}

void refuse(const fs::path& file, const std::string& reason) {
  const text::Advice advice{"the file is left as it is", "to start afresh, give --checkpoint another name"};
  text::fail(fmt::format("cannot resume from {}: {}", name_of(file), reason), file.empty() ? text::Advice{} : advice);
}

Reader::Reader(fs::path file)
    : file_(std::move(file)), stream_(std::make_unique<std::ifstream>(file_, std::ios::binary)) {
  if (!*stream_) refuse(file_, std::generic_category().message(errno));
  size_ = fs::file_size(file_);
  read_header();
}

Reader Reader::of_bytes(const std::string& bytes) {
  Reader reader;
  reader.stream_ = std::make_unique<std::istringstream>(bytes);
  reader.size_ = bytes.size();
  reader.read_header();
  return reader;
}

void Reader::read_header() {
  check_version();
  const std::streampos after_version = stream_->tellg();
  check_sum();
  stream_->seekg(after_version);
  std::uint64_t length = 0;
  read(&length, sizeof(length));
  header_.resize(std::min(length, size_));
  read(header_.data(), header_.size());
}

std::vector<double> Reader::numbers(std::size_t count) {
  std::vector<double> values(count);
  read(values.data(), count * sizeof(double));
  return values;
}

void Reader::check_version() {
  if (size_ == 0) refuse(file_, "it is damaged, since it is empty");
  if (!take_magic(*stream_)) refuse(file_, "it is not a manychain checkpoint, or its first line is damaged");
  int version = 0;
  if (!(*stream_ >> version) || version < 1 || stream_->get() != '\n') refuse(file_, "its first line is damaged");
  if (version > kFormat) {
    refuse(file_, fmt::format("it has format version {}, and this manychain reads up to version {}. It is from a "
                              "later release, or damaged",
                              version, kFormat));
  }
}

void Reader::check_sum() {
  constexpr std::uint64_t kChunk = 1 << 20;
  stream_->seekg(0);
  backend::Digest sum;
  std::string bytes;
  for (std::uint64_t left = size_; left > backend::kDigestLength; left -= bytes.size()) {
    bytes.resize(std::min(kChunk, left - backend::kDigestLength));
    read(bytes.data(), bytes.size());
    sum.add(bytes);
  }
  bytes.resize(backend::kDigestLength);
  read(bytes.data(), bytes.size());
  if (bytes != sum.finish()) refuse(file_, "it is damaged or cut short, since its checksum does not match");
}

void Reader::read(void* bytes, std::size_t count) {
  if (!stream_->read(static_cast<char*>(bytes), static_cast<std::streamsize>(count)))
    refuse(file_, "it is damaged, since it ends too soon");
}

}  // namespace manychain::checkpoint
