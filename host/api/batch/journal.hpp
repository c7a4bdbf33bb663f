// The checkpoint of a batch: its outcomes, appended as they come. Whatever follows the last whole one is dropped.
#pragma once

#include <chrono>
#include <mutex>
#include <unordered_map>

#include "host/api/batch/task.hpp"
#include "host/system/file.hpp"

namespace manychain::api::batch {

/// Threads may use it at once.
class Journal {
 public:
  /// Throws InputError for a file that is something else, is in use, or is to be resumed but is of another batch.
  Journal(std::filesystem::path file, bool resumes, const Common& common);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() = default;

  /// Of its name and data, and not of its place.
  [[nodiscard]] std::string key_of(const Task& task) const;

  /// The fit of the task with that key, among those of earlier runs.
  [[nodiscard]] std::optional<BatchFit> find(const std::string& key, const Task& task) const;
  /// After a failure it notes no more.
  void add(const std::string& key, const BatchFit& fit);
  /// Waits for the disk, and says what has failed, if anything.
  [[nodiscard]] std::optional<std::string> finish();

 private:
  void open();
  void set_aside(bool resumes, const RunOptions& options) const;
  [[nodiscard]] bool read_earlier(const std::string& header, const RunOptions& options);
  /// Moves the offset past it.
  [[nodiscard]] std::optional<std::string> record_at(std::size_t& offset) const;
  /// Under the lock, and unless one has failed before.
  void attempt(const std::function<void()>& writing);

  std::filesystem::path file_;
  std::string shared_labels_;  // a digest
  std::unique_ptr<system::File> opened_;
  std::size_t earlier_bytes_ = 0;
  std::unordered_map<std::string, std::size_t> offsets_;

  std::mutex mutex_;  // for writing
  std::optional<std::string> failure_;
  std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

}  // namespace manychain::api::batch
