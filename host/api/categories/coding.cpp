#include "host/api/categories/coding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "host/api/categories/covariates.hpp"
#include "host/api/categories/nlevels.hpp"
#include "host/api/categories/uses.hpp"
#include "host/api/data_use.hpp"
#include "host/io/data/cells.hpp"
#include "host/io/data/levels.hpp"

namespace manychain::categories {
namespace {

using Labels = std::vector<std::string>;

/// "1 = east, 2 = north"
std::string codes_in_words(const Labels& levels) {
  constexpr std::size_t kMostShown = 20;
  std::string words;
  for (std::size_t i = 0; i < std::min(levels.size(), kMostShown); ++i)
    words += fmt::format("{}{} = {:.40}", i > 0 ? ", " : "", i + 1, data::label(levels[i]));
  return levels.size() > kMostShown ? fmt::format("{} and {} more", words, levels.size() - kMostShown) : words;
}

/// Whether the shorter is the start of the longer.
bool agree(const Labels& a, const Labels& b) {
  return std::equal(a.begin(), a.begin() + std::min(std::ssize(a), std::ssize(b)), b.begin());
}

Labels labels_in(const data::Text& whole) {
  Labels labels = data::sorted_levels(whole.elements);
  labels.insert(labels.end(), whole.other_labels.begin(), whole.other_labels.end());
  return data::sorted_levels(labels);
}

/// Numbers are matched by value to levels that are numbers, such as years. Otherwise they are the codes already.
void code_numbers(const std::string& name, const Labels& levels, data::Array& array) {
  std::map<double, double> codes;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    std::optional<double> number = data::read_number(levels[i], '.');
    if (!number) number = data::read_number(levels[i], ',');
    if (number && !codes.emplace(*number, i + 1).second) {
      text::fail(array.origin,
                 fmt::format("`{}` holds numbers, and two of its --levels are the number {}", name, *number),
                 {.help = "put a letter before each label, so that they are text"});
    }
  }
  const bool are_codes = codes.empty();
  for (std::size_t code = 1; are_codes && code <= levels.size(); ++code) codes.emplace(code, code);
  for (double& value : array.values) {
    if (std::isnan(value)) continue;
    if (!codes.contains(value)) {
      text::fail(array.origin, fmt::format("`{}` has the value {}, which is {}", name, value,
                                           are_codes ? "the code of none of its --levels" : "not among its --levels"));
    }
    value = codes.at(value);
  }
}

/// As with NA for North America, whose rows would pass for missing values.
void refuse_missing_mark(const std::string& name, const Labels& levels, const data::Array& array) {
  const auto has = [&](std::string_view label) {
    return array.as_text && std::ranges::count(array.as_text->elements, label) > 0;
  };
  const auto mark = std::ranges::find_if(levels, [&](const std::string& level) {
    return data::is_missing(level) && (array.is_column || (has("") && !has(level)));
  });
  if (mark == levels.end()) return;
  text::fail(array.origin,
             fmt::format("`{}` marks a missing value in these data, so it is no level of `{}`", *mark, name),
             {.help = "give that level another label"});
}

class Coder {
 public:
  Coder(const bugs::Program& program, data::Arrays& data, const StatedLevels& stated, std::vector<std::string>& notes)
      : data_(data), stated_(stated), notes_(notes), usage_(api::usage_of(program)) {
    for (auto& [name, array] : data_) {
      if (usage_.names.contains(name) && becomes_factor(name, array)) factors_.insert(name);
    }
    if (!factors_.empty()) uses_ = find_uses(program, data_, factors_);
  }

  std::vector<Group> code() {
    for (const auto& [name, span] : uses_.as_numbers) object_to_arithmetic(name, span);
    std::vector<Group> groups = find_groups();
    for (Group& group : groups) settle(group);
    return groups;
  }

 private:
  [[nodiscard]] data::Array& array_of(std::string_view name) const { return data_.find(name)->second; }
  [[nodiscard]] bool is_text(std::string_view name) const { return !array_of(name).numeric; }

  bool becomes_factor(const std::string& name, data::Array& array) const {
    const auto stated = stated_.find(name);
    if (stated != stated_.end()) refuse_missing_mark(name, stated->second, array);
    if (array.numeric && stated != stated_.end()) {
      if (!agree(array.levels, stated->second))
        text::fail(array.origin, fmt::format("`{}` is a factor with other levels than those of --levels", name));
      if (array.levels.empty()) code_numbers(name, stated->second, array);
      if (array.levels.size() < stated->second.size()) array.levels = stated->second;
    }
    if (array.numeric || !array.as_text) return array.numeric && !array.levels.empty();
    const bool is_like_numbers = stated == stated_.end() && data::are_like_numbers(labels_in(*array.as_text));
    const bool is_given_twice = array.fault && array.fault->other_source;
    if (is_given_twice && !is_like_numbers) {
      data::Fault twice = *array.fault;
      twice.advice.help = "if one table has a row for each level, rename the column there; its rows then set the codes";
      array.spoil(twice);
    }
    return !is_like_numbers && !is_given_twice;
  }

  /// Codes that the user has made may be meant as numbers, as they are in rjags.
  void object_to_arithmetic(std::string_view name, const text::Span& use) {
    if (!is_text(name)) {
      notes_.push_back(text::warning(use, fmt::format("`{}` is a factor, and this takes its codes as numbers: {}", name,
                                                      codes_in_words(array_of(name).levels))));
      return;
    }
    const data::Array& array = array_of(name);
    const std::string help = fmt::format(
        "give it as numbers, such as 0 and 1; or use it as an index, as in `beta[{}[i]]`, or as the response of `dcat`",
        name);
    if (!array.fault) {
      text::fail(use, fmt::format("`{}` is not an array of numbers", name),
                 {.note = "it is text, at " + array.origin.place(), .help = help});
    }
    text::fail(
        array.fault->span, array.fault->message,
        {.note = fmt::format("text serves as a factor, but the model uses `{}` as numbers at {}", name, use.place()),
         .help = help});
  }

  [[nodiscard]] std::vector<Group> find_groups() const {
    std::map<std::string_view, std::string_view> firsts;  // of the group of each
    for (const std::string& name : factors_) firsts.emplace(name, name);
    const auto join = [&](std::string_view one, std::string_view other) {
      const std::string_view kept = std::min(firsts.at(one), firsts.at(other));
      const std::string_view dropped = std::max(firsts.at(one), firsts.at(other));
      for (auto& entry : firsts) entry.second = entry.second == dropped ? kept : entry.second;
    };
    for (const auto& [one, other] : uses_.compared) join(one, other);
    std::map<Axis, std::string_view> owners;
    for (const auto& [name, axis] : uses_.axes) join(name, owners.emplace(axis, name).first->second);
    for (const std::string& name : factors_) {
      for (const Axis& axis : uses_.reached_by(name)) {
        if (uses_.random.contains(axis.first) || owners.contains(axis))
          join(name, owners.emplace(axis, name).first->second);
      }
    }
    std::map<std::string_view, Group> by_first;
    for (const auto& [name, first] : firsts) by_first[first].members.emplace_back(name);
    std::vector<Group> groups;
    groups.reserve(by_first.size());
    for (auto& entry : by_first) groups.push_back(std::move(entry.second));
    return groups;
  }

  /// The order is the user's own, or else that of a table with a row for each level, or else alphabetical.
  void settle(Group& group) {
    Labels texts;  // the members that need codes
    Labels labels;
    for (const std::string& name : group.members) {
      if (!is_text(name)) continue;
      texts.push_back(name);
      std::ranges::copy(labels_in(*array_of(name).as_text), std::back_inserter(labels));
    }
    const std::optional<std::string> setter = take_own_levels(group, !texts.empty());
    if (!setter && texts.empty()) return;
    if (!setter) group.levels = data::sorted_levels(labels);

    const std::vector<Covariate> covariates = covariates_of(group, setter.has_value(), uses_, data_, usage_);
    const auto keyed = std::ranges::find_if(covariates, [](const Covariate& x) { return x.key.has_value(); });
    std::string origin = setter ? fmt::format("the levels of `{}`", *setter) : "";
    if (const std::optional<Covariate::Key> key = keyed != covariates.end() ? keyed->key : std::nullopt;
        key && !setter) {
      group.levels = key->labels;
      origin = key->name;
    }
    for (const Covariate& covariate : covariates) check_order(covariate, group, origin, !texts.empty());
    for (const std::string& name : texts) {
      if (origin.empty()) refuse_if_ordered(name, group.levels);
      code_text(name, group.levels, origin);
    }
    if (!texts.empty()) tell_codes(texts, group.levels, origin.empty());
  }

  /// Those that came with a factor, or are stated. Returns the member that has them, unless there are none that hold.
  std::optional<std::string> take_own_levels(Group& group, bool has_text) {
    std::optional<std::string> setter;
    for (const std::string& name : group.members) {
      const Labels& own = stated_.contains(name) ? stated_.at(name) : array_of(name).levels;
      if (setter && !agree(own, group.levels)) {
        const std::string message =
            fmt::format("`{}` and `{}` index the same extent, but their levels differ", *setter, name);
        if (has_text) text::fail(array_of(name).origin, message, {.help = "give both the same levels"});
        if (data::share_a_label(own, group.levels))
          notes_.push_back("warning: " + message + ", so one label has two codes");
        group.levels.clear();
        return std::nullopt;
      }
      if (own.size() <= group.levels.size()) continue;
      group.levels = own;
      setter = name;
    }
    return setter;
  }

  void check_order(const Covariate& covariate, const Group& group, const std::string& origin, bool has_text) {
    const text::Span& place = array_of(covariate.name).origin;
    const std::string& factor = group.members[0];
    if (covariate.key && !agree(covariate.key->labels, group.levels)) {
      const std::string message =
          fmt::format("the model reads `{}` by the codes of `{}`, but {} are in another order than {}", covariate.name,
                      factor, covariate.key->name, origin);
      if (has_text) text::fail(place, message, {.help = "sort its rows so that " + codes_in_words(group.levels)});
      notes_.push_back(text::warning(place, message));
    }
    if (!origin.empty()) return;
    if (covariate.extent > group.levels.size()) {
      text::fail(place,
                 fmt::format("the model reads `{}` by the codes of `{}`, but it has {} for {}", covariate.name, factor,
                             text::counted(covariate.extent, "position"), text::counted(group.levels.size(), "level")),
                 {.help = fmt::format("give it in a table with a column that names the level of each row, or {}",
                                      kOnStating)});
    }
    if (covariate.extent < group.levels.size()) return;
    notes_.push_back(text::warning(
        place, fmt::format("`{}` is taken to be in the alphabetical order of the levels of `{}`; if it is not, {}",
                           covariate.name, factor, kOnStating)));
  }

  void refuse_if_ordered(const std::string& name, const Labels& levels) const {
    const auto use = uses_.as_ordered.find(name);
    if (use == uses_.as_ordered.end()) return;
    text::fail(use->second, fmt::format("this depends on which level of `{}` has which code", name),
               {.note = "the alphabet would give " + codes_in_words(levels), .help = kOnStating});
  }

  void code_text(const std::string& name, const Labels& levels, const std::string& origin) const {
    std::unordered_map<std::string_view, double> codes{{"", data::kMissing}};
    for (std::size_t i = 0; i < levels.size(); ++i) codes.emplace(levels[i], i + 1);
    data::Array& array = array_of(name);
    const std::shared_ptr<const data::Text> whole = std::exchange(array.as_text, nullptr);
    array.values.clear();  // R's reader leaves one for each NA
    array.values.reserve(whole->elements.size());
    for (const std::string& label : whole->elements) {
      const auto code = codes.find(label);
      if (code == codes.end()) {
        text::fail(array.origin,
                   fmt::format("`{}` has the label `{:.40}`, which is not among {}", name, data::label(label), origin),
                   {.help = text::did_you_mean(label, {levels.begin(), levels.end()})});
      }
      array.values.push_back(code->second);
    }
    array.extents = whole->extents;
    array.numeric = true;
    array.fault = nullptr;
    array.levels = levels;
  }

  void tell_codes(const Labels& names, const Labels& levels, bool are_found) {
    std::ptrdiff_t missing = 0;
    for (const std::string& name : names)
      missing += std::ranges::count_if(array_of(name).values, [](double x) { return std::isnan(x); });
    notes_.push_back(
        fmt::format("note: the codes of `{}` are {}{}", fmt::join(names, "` and `"), codes_in_words(levels),
                    missing > 0 ? fmt::format("; {} missing", text::counted(missing, "value is", "values are")) : ""));
    if (!are_found) return;
    data::warn_of_alike(levels, names[0], notes_);
    data::warn_of_missing_mark(levels, names[0], notes_);
  }

  data::Arrays& data_;
  const StatedLevels& stated_;
  std::vector<std::string>& notes_;
  data::Usage usage_;
  data::Names factors_;
  Uses uses_;
};

}  // namespace

void check_levels(const StatedLevels& stated, const data::Names& used) {
  for (const auto& [name, levels] : stated) {
    if (!used.contains(name)) {
      text::fail(fmt::format("--levels names `{:.40}`, which the model does not use", name),
                 {.help = text::did_you_mean(name, {used.begin(), used.end()})});
    }
    if (levels.empty() || data::sorted_levels(levels).size() != levels.size())
      text::fail(fmt::format("the --levels of `{}` must differ, and none may be empty", name));
  }
}

std::vector<Group> code_factors(bugs::Program& program, data::Arrays& data, const StatedLevels& stated,
                                std::vector<std::string>& notes) {
  std::vector<Group> groups = Coder(program, data, stated, notes).code();
  replace_nlevels(program, data, stated);
  for (const auto& [name, levels] : stated) {
    if (!data.contains(name) && !data.contains(name_of_count(name)))
      notes.push_back(fmt::format("warning: --levels has no effect on `{}`, which is not in the data", name));
  }
  return groups;
}

}  // namespace manychain::categories
