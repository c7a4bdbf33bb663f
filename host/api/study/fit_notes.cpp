#include "host/api/study/fit_notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

namespace manychain::study {
namespace {

/// Notes of one kind differ in their names and figures, but end alike.
std::string_view last_words(std::string_view note) {
  constexpr int kWords = 3;
  std::size_t space = note.size();
  for (int word = 0; word < kWords; ++word) {
    space = note.substr(0, space).rfind(' ');
    if (space == std::string_view::npos) return note;
  }
  return note.substr(space);
}

}  // namespace

void FitNotes::add(std::size_t set, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) {
    const auto known =
        std::ranges::find(kinds_, last_words(note), [](const Kind& kind) { return last_words(kind.first_note); });
    if (known == kinds_.end()) {
      kinds_.push_back({note, set, 1});
    } else {
      ++known->fits;
    }
  }
}

std::vector<std::string> FitNotes::sentences(std::size_t fits) const {
  std::vector<std::string> all;
  all.reserve(kinds_.size());
  for (const Kind& kind : kinds_) {
    all.push_back(
        fmt::format("In {} of {} fits, as in that of set {}: {}", kind.fits, fits, kind.first_set, kind.first_note));
  }
  return all;
}

}  // namespace manychain::study
