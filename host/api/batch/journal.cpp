#include "host/api/batch/journal.hpp"

#include <fmt/format.h>

#include "host/api/batch/members.hpp"
#include "host/engine/backend/digest.hpp"
#include "host/io/checkpoint/file.hpp"
#include "host/io/output/staged.hpp"

namespace manychain::api::batch {
namespace {

namespace fs = std::filesystem;

// The first line, and then records: a length, a digest and so many bytes. The first record is a Header, and each
// other one a key and a BatchFit.
constexpr std::string_view kKind = "manychain batch ";
constexpr std::string_view kFirstLine = "manychain batch 1\n";
constexpr std::size_t kFrameBytes = sizeof(std::size_t) + backend::kDigestLength;

/// The digests of the model and of the shared data, and the packed Common without those.
using Header = std::array<std::string, 3>;

/// This and the keys spell out what they cover, so that a new member of a struct changes no digest.
std::string digest_of(const std::vector<text::SourcePtr>& files, const std::vector<const Arrays*>& in_memory) {
  backend::Digest sum;
  sum.add(packed(files.size()));
  for (const text::SourcePtr& source : files) sum.add(backend::digest(source->text));  // a file may have moved
  for (const Arrays* arrays : in_memory) {
    sum.add(packed(arrays->size()));
    for (const auto& [name, array] : *arrays) sum.add(packed(std::tie(name, array.values, array.extents, array.fault)));
  }
  return sum.finish();
}

/// Of the text and the levels of arrays in memory. Empty if there are none.
std::string digest_of_labels(const Arrays& arrays) {
  std::string bytes;
  for (const auto& [name, array] : arrays) {
    if (!array.text.empty() || !array.levels.empty()) bytes += packed(std::tie(name, array.text, array.levels));
  }
  return bytes.empty() ? "" : backend::digest(bytes);
}

std::string key_without_labels(const Task& task) {
  const OwnData& own = task.data;
  return backend::digest(packed(std::tie(task.name, own.table, own.rows, own.groups)) +
                         digest_of(own.files, {&own.arrays}));
}

Header header_of(Common common) {
  Sources& sources = common.sources;
  std::vector<const Arrays*> inits(sources.init_arrays.size());
  std::ranges::transform(sources.init_arrays, inits.begin(), [](const Arrays& arrays) { return &arrays; });
  const std::string model = backend::digest(sources.model->text);
  const std::string data = digest_of(sources.data, {&sources.arrays}) + digest_of(sources.inits, inits);
  sources.model = text::make_source("", "");
  sources.data = sources.inits = {};
  sources.arrays = {};
  sources.init_arrays = {};
  common.options.threads.reset();
  common.options.execution = Execution::kAuto;
  common.count = 0;
  return {model, data, packed(common)};
}

std::string framed(const std::string& bytes) { return packed(bytes.size()) + backend::digest(bytes) + bytes; }

void tell(const RunOptions& options, const std::string& line) {
  if (options.on_message) options.on_message(line);
}

}  // namespace

Journal::Journal(fs::path file, bool resumes, const Common& common)
    : file_(std::move(file)), shared_labels_(digest_of_labels(common.sources.arrays)) {
  const std::string header = packed(header_of(common));
  if (fs::exists(file_) && !fs::is_empty(file_)) {
    open();
    const std::string start = opened_->read(0, kFirstLine.size());
    if (!kKind.starts_with(start.substr(0, kKind.size())))
      text::fail(fmt::format("{} is not the checkpoint of a batch, and would be overwritten", file_.string()));
    if (resumes && !kFirstLine.starts_with(start)) checkpoint::refuse(file_, "it is of a later release of manychain");
    earlier_bytes_ = fs::file_size(file_);
    // One without a fit is simply replaced, as after a fault in the model has been mended.
    std::size_t end_of_header = kFirstLine.size();
    const bool has_only_header = record_at(end_of_header) && end_of_header == earlier_bytes_;
    if (!has_only_header && resumes && read_earlier(header, common.options)) return;
    if (!has_only_header) set_aside(resumes, common.options);
  }
  output::remove_leftovers(file_);
  output::StagedFiles files;
  files.write(file_, [&](std::ostream& stream) { stream << kFirstLine << framed(header); });
  opened_.reset();  // Windows replaces no open file
  files.commit();
  open();
}

void Journal::set_aside(bool resumes, const RunOptions& options) const {
  tell(options, fmt::format("note: the batch starts afresh, {}, and the old checkpoint becomes {}",
                            resumes ? "since the checkpoint is damaged at its start" : "without --resume",
                            checkpoint::previous_of(file_).string()));
  checkpoint::set_aside(file_);
}

void Journal::open() {
  opened_ = std::make_unique<system::File>(output::writing(file_, [&] { return system::File::open(file_); }));
  if (!opened_->try_lock())
    text::fail(fmt::format("{} is the checkpoint of a batch that is still running", file_.string()));
}

bool Journal::read_earlier(const std::string& header, const RunOptions& options) {
  std::size_t offset = kFirstLine.size();
  const std::optional<std::string> first = record_at(offset);
  if (!first) return false;
  const auto [old_model, old_data, old_flags] = unpacked<Header>(*first);
  const auto [model, data, flags] = unpacked<Header>(header);
  if (old_model != model) checkpoint::refuse(file_, "it is of another model");
  if (old_data != data) checkpoint::refuse(file_, "the shared data or the initial values have changed");
  // The flags that its release lacked get their defaults.
  if (packed(unpacked<Common>(old_flags)) != flags) checkpoint::refuse(file_, "it was made with other flags");
  for (std::size_t start = offset; const std::optional<std::string> record = record_at(offset); start = offset)
    offsets_.emplace(record->substr(0, backend::kDigestLength), start);
  output::writing(file_, [&] { opened_->truncate(offset); });
  earlier_bytes_ = offset;
  tell(options,
       fmt::format("note: resuming from {}, which has {}", file_.string(), text::counted(offsets_.size(), "fit")));
  return true;
}

std::optional<std::string> Journal::record_at(std::size_t& offset) const {
  const std::string frame = opened_->read(offset, kFrameBytes);
  if (frame.size() < kFrameBytes || offset + kFrameBytes > earlier_bytes_) return std::nullopt;
  const auto length = unpacked<std::size_t>(frame);
  if (length > earlier_bytes_ - offset - kFrameBytes) return std::nullopt;
  std::string bytes = opened_->read(offset + kFrameBytes, length);
  if (!frame.ends_with(backend::digest(bytes))) return std::nullopt;
  offset += kFrameBytes + length;
  return bytes;
}

std::string Journal::key_of(const Task& task) const {
  const std::string labels = shared_labels_ + digest_of_labels(task.data.arrays);
  return labels.empty() ? key_without_labels(task) : backend::digest(key_without_labels(task) + labels);
}

std::optional<BatchFit> Journal::find(const std::string& key, const Task& task) const {
  if (offsets_.empty()) return std::nullopt;
  auto found = offsets_.find(key);
  if (found == offsets_.end()) found = offsets_.find(key_without_labels(task));  // of a release that read none
  if (found == offsets_.end()) return std::nullopt;
  std::size_t offset = found->second;
  const std::optional<std::string> record = record_at(offset);
  if (!record) return std::nullopt;
  auto fit = unpacked<BatchFit>(std::string_view(*record).substr(key.size()));
  fit.position = task.position;
  return fit;
}

/// What is written outlives the process at once, and the machine after the next sync.
void Journal::add(const std::string& key, const BatchFit& fit) {
  const std::string record = framed(key + packed(fit));
  attempt([&] {
    constexpr std::chrono::seconds kBetweenSyncs(10);
    opened_->append(record);
    if (std::chrono::steady_clock::now() < synced_ + kBetweenSyncs) return;
    opened_->sync();
    synced_ = std::chrono::steady_clock::now();
  });
}

void Journal::attempt(const std::function<void()>& writing) {
  const std::scoped_lock lock(mutex_);
  try {
    if (!failure_) writing();
  } catch (const MachineError& error) {
    failure_ = error.what();
  }
}

std::optional<std::string> Journal::finish() {
  attempt([&] { opened_->sync(); });
  const std::scoped_lock lock(mutex_);
  if (!failure_) return std::nullopt;
  return fmt::format("the checkpoint lacks the later fits: {}", output::write_error(file_, *failure_).what());
}

}  // namespace manychain::api::batch
