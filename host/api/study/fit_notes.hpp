// The notes of a study's fits, as one sentence for each kind.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace manychain::study {

class FitNotes {
 public:
  /// Those of one fit, whose set has that number.
  void add(std::size_t set, const std::vector<std::string>& notes);

  /// Each says how many of the `fits` had such a note, and quotes the first.
  [[nodiscard]] std::vector<std::string> sentences(std::size_t fits) const;

 private:
  struct Kind {
    std::string first_note;
    std::size_t first_set = 0;
    std::size_t fits = 0;
  };

  std::vector<Kind> kinds_;
};

}  // namespace manychain::study
