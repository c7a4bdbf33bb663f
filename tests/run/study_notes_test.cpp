// What a study passes on of its fits' notes.
#include <gmock/gmock.h>

#include "host/api/study/fit_notes.hpp"
#include "manychain/study.hpp"

namespace manychain::test::study_notes {
namespace {

TEST(FitNotesTest, CountsEachKindAndQuotesItsFirst) {
  study::FitNotes notes;
  notes.add(1, {});
  notes.add(2, {"It has 2 modes, with 40%, 60% of its mass.", "Short."});
  notes.add(5, {"It has 3 modes, with 10%, 20%, 70% of its mass."});
  EXPECT_THAT(notes.sentences(7),
              testing::ElementsAre("In 2 of 7 fits, as in that of set 2: It has 2 modes, with 40%, 60% of its mass.",
                                   "In 1 of 7 fits, as in that of set 2: Short."));
}

TEST(FitNotesTest, ReachTheStudy) {
  const Study result = Simulator::load({.text = "model { z ~ dbern(0.5)  y ~ dnorm(100 * z, 1) }"})
                           .study(3, {.backend = Backend::kCpu, .ess = 400, .execution = Execution::kInterpret});
  EXPECT_THAT(result.notes, testing::Contains(testing::StartsWith(
                                "In 3 of 3 fits, as in that of set 1: No error bar for z, which never varied")));
}

}  // namespace
}  // namespace manychain::test::study_notes
