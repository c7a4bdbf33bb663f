#include "host/io/output/spool.hpp"

#include "host/engine/backend/digest.hpp"
#include "host/io/output/staged.hpp"

namespace manychain::output {
namespace {

template <class Step>
auto spooling_in(const std::filesystem::path& folder, const Step& step) {
  return writing("the draws in " + folder.string(), step);
}

}  // namespace

Spool::Spool(const std::filesystem::path& folder)
    : folder_(folder), file_(spooling_in(folder, [&] { return system::File::temporary_in(folder); })) {}

void Spool::append(std::span<const double> numbers) {
  constexpr std::size_t kBufferNumbers = 1 << 13;
  mapping_.reset();
  count_ += numbers.size();
  for (std::size_t done = 0; done < numbers.size() && !failure_; done += kBufferNumbers) {
    buffer_ += backend::bytes_of(numbers.subspan(done, std::min(kBufferNumbers, numbers.size() - done)));
    if (buffer_.size() >= kBufferNumbers * sizeof(double)) flush();
  }
}

void Spool::flush() {
  try {
    spooling_in(folder_, [&] { file_.append(buffer_); });
  } catch (const MachineError& error) {
    failure_ = error.what();
  }
  buffer_.clear();
}

void Spool::keep(std::size_t numbers_in_a_draw, std::int64_t draws, int stride) try {
  Spool kept(folder_);
  for (std::int64_t draw = 0; draw < draws; draw += stride)
    kept.append(numbers().subspan(draw * numbers_in_a_draw, numbers_in_a_draw));
  *this = std::move(kept);
} catch (const MachineError& error) {
  failure_ = error.what();
}

std::span<const double> Spool::numbers() {
  if (!buffer_.empty() && !failure_) flush();
  if (failure_) throw MachineError(*failure_);
  if (count_ == 0) return {};
  if (!mapping_) mapping_ = spooling_in(folder_, [&] { return file_.map(count_ * sizeof(double)); });
  return {static_cast<const double*>(mapping_.get()), count_};
}

}  // namespace manychain::output
