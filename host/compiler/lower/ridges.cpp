#include "host/compiler/lower/ridges.hpp"

#include <map>
#include <numeric>

#include "host/compiler/lower/carried.hpp"

namespace manychain::lower {
namespace {

using plan::Stride;

/// The members of a group that have one kind of coordinate and as many logarithms. Each keeps its origin in rows of its
/// own: its coordinate, and then its value.
class RidgeMembers {
 public:
  RidgeMembers(const Target& target, Stride::Coordinate coordinate, const std::vector<int>& positions)
      : target_(target), coordinate_(coordinate) {
    const plan::Group& group = target.group;
    std::vector<Vertex> nodes;
    std::vector<int> origins;
    std::vector<int> attempts;
    std::vector<double> powers;
    std::vector<int> bounds(group.targets() + 1);
    for (const int position : positions) {
      nodes.push_back(group.members[position]);
      origins.push_back(target.context.layout.origin_rows[target.id] + plan::kRowsOfOrigin * position);
      attempts.push_back(position % group.size);
      powers.push_back(group.strides[position].power);
      ++bounds[position / group.size + 1];
    }
    std::partial_sum(bounds.begin(), bounds.end(), bounds.begin());
    own_ = saved_ = target.context.operand_column(nodes);
    origins_ = ir::table(origins);
    for (int& row : origins) ++row;
    saved_.table = ir::table(std::move(origins));
    attempts_ = ir::table(std::move(attempts));
    powers_ = ir::table(std::move(powers));
    begins_ = ir::table(std::vector(bounds.begin(), bounds.end() - 1));
    ends_ = ir::table(std::vector(bounds.begin() + 1, bounds.end()));
  }

  void save(ir::Writer& writer) const {
    for_each(writer, [&](ir::Writer body, const Value& entry) {
      const Value x = own_.read(entry, body.memory());
      store(body, ir::column(origins_, entry), coordinate_of(body, x, entry));
      store_carried(body, ir::column(saved_.table, entry), own_.logarithms, x);
    });
  }

  /// Stores the values at that distance, and adds their log Jacobians to a total if there is one.
  void place(ir::Writer& writer, const Value& distance, const Value* total) const {
    for_each(writer, [&](ir::Writer body, const Value& entry) {
      const Value memory = body.memory();
      const Value origin = ir::after(memory, ir::call(Primitive::load, {ir::column(origins_, entry)}));
      const Value y = origin + ir::column(powers_, entry) * distance;
      const Value x = value_at(y);
      if (total != nullptr) body.add_to(*total, select(is_held(y, x), log_jacobian(y), kernels::kNaN));
      store_carried(body, ir::column(own_.table, entry), own_.logarithms,
                    select_carried(distance == 0, saved_.read(entry, memory), x, own_.logarithms));
    });
  }

 private:
  template <class Write>
  void for_each(ir::Writer& writer, const Write& write) const {
    writer.loop(ir::column(begins_, target_.now.target), ir::column(ends_, target_.now.target), write);
  }

  /// A count is first spread over [x, x + 1).
  [[nodiscard]] Value coordinate_of(ir::Writer& writer, const Value& x, const Value& entry) const {
    if (coordinate_ == Stride::kLogOfCount)
      return log(x +
                 writer.let(ir::call(Primitive::uniform_at, {target_.side_stream(), ir::column(attempts_, entry)})));
    if (coordinate_ == Stride::kLog) return log(x);
    if (coordinate_ == Stride::kLogOfComplement) return log1m(x);
    return coordinate_ == Stride::kOwnValue ? ir::plain(x) : -softplus(-x);
  }

  [[nodiscard]] Value value_at(const Value& y) const {
    if (coordinate_ == Stride::kLogOfCount) return floor(exp(y));
    if (coordinate_ == Stride::kLogOfComplement)
      return own_.logarithms == 2 ? ir::carry(-expm1(y), log(-expm1(y)), y) : -expm1(y);
    if (coordinate_ == Stride::kLog)
      return own_.logarithms == 2 ? ir::carry(ir::plain(positive_from_log(y)), y, log(-expm1(y)))
                                  : positive_from_log(y);
    return coordinate_ == Stride::kOwnValue ? y : y - log(-expm1(y));
  }

  [[nodiscard]] Value log_jacobian(const Value& y) const {
    if (coordinate_ == Stride::kLogOfIlogit) return -log(-expm1(y));
    return coordinate_ == Stride::kOwnValue ? 0 : y;
  }

  /// Whether the rows can hold that value, and would give its coordinate back. A slice neither enters nor leaves a
  /// point where they cannot, since its density is NaN.
  [[nodiscard]] Value is_held(const Value& y, const Value& x) const {
    constexpr double kLargestCount = 0x1p40;
    Value held = kernels::is_finite(y) && kernels::is_finite(ir::plain(x));
    if (coordinate_ == Stride::kLogOfCount) held = held && x < kLargestCount;
    if (coordinate_ == Stride::kLog && own_.logarithms == 0) held = held && ir::plain(x) > kernels::kSmallestNormal;
    if (own_.logarithms >= 1) held = held && kernels::is_finite(log(x));
    if (own_.logarithms == 2) held = held && kernels::is_finite(log1m(x));
    return held;
  }

  const Target& target_;
  Stride::Coordinate coordinate_;
  OperandColumn own_;
  OperandColumn saved_;
  Value origins_;
  Value attempts_;
  Value powers_;
  Value begins_;  // these two are by target
  Value ends_;
};

}  // namespace

void move_along_ridge(ir::Writer& writer, const Target& target) {
  const plan::Group& group = target.group;
  std::map<std::pair<Stride::Coordinate, int>, std::vector<int>> by_kind;
  for (int i = 0; i < std::ssize(group.members); ++i) {
    const int logarithms = target.context.layout.logarithms_of(target.context.graph, group.members[i]);
    by_kind[{group.strides[i].coordinate, logarithms}].push_back(i);
  }
  std::vector<RidgeMembers> kinds;
  kinds.reserve(by_kind.size());
  for (const auto& [kind, positions] : by_kind) kinds.emplace_back(target, kind.first, positions).save(writer);
  const auto place = [&](ir::Writer& body, const Value& distance, const Value* total) {
    for (const RidgeMembers& members : kinds) members.place(body, distance, total);
    target.refresh(body);
  };
  const auto log_density = [&](ir::Writer body, const std::vector<Value>& trial) {
    const Value log_jacobians = body.total();
    place(body, trial[0], &log_jacobians);
    Value total = body.read_total(log_jacobians);
    const Value memory = body.memory();
    for (const Factors& factors : target.classes)
      total = total + factors.at({target.now.target, {}, memory, memory}).log_density_since(trial[0]);
    return without_poles(total);
  };
  place(writer, writer.search(Primitive::slice, {target.stream(), target.tuner(), 0}, 1, log_density)[0], nullptr);
}

}  // namespace manychain::lower
