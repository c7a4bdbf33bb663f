#include "host/compiler/lower/line.hpp"

#include <utility>

namespace manychain::lower {

Line::Line(const Target& target) : target_(target) {
  for (int member = 0; member < target.group.size; ++member) {
    scales_.emplace_back(target.prior(member).law, target.logarithms(member));
    scales_.back().count_from(target.now.members[member]);
  }
}

Value Line::log_density(Writer& writer, const std::vector<Value>& point) const {
  Value total = target_.log_conditional(writer, point[0], values_at(point));
  for (std::size_t i = 0; i < point.size(); ++i) total = total + scales_[i].log_jacobian(point[i]);
  return without_poles(total);
}

std::vector<Value> Line::sample(Writer& writer, Primitive search, const std::vector<Value>& more) const {
  std::vector<Value> arguments{target_.stream(), target_.tuner()};
  for (int member = 0; member < target_.group.size; ++member)
    arguments.push_back(scales_[member].to_line(target_.now.members[member], target_.site()));
  arguments.insert(arguments.end(), more.begin(), more.end());
  return values_at(
      writer.search(search, std::move(arguments), target_.group.size,
                    [&](Writer body, const std::vector<Value>& trial) { return log_density(body, trial); }));
}

std::vector<Value> Line::values_at(const std::vector<Value>& point) const {
  std::vector<Value> values(point.size());
  for (std::size_t i = 0; i < point.size(); ++i) values[i] = scales_[i].from_line(point[i]);
  return values;
}

}  // namespace manychain::lower
