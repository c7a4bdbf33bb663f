// Plain values as bytes, for the checkpoint of a batch and for other ranks. It finds the members of a struct by itself,
// so none can be forgotten. Callbacks and pointers are left out.
#pragma once

#include <algorithm>
#include <array>
#include <boost/preprocessor/repetition/enum_params.hpp>
#include <boost/preprocessor/repetition/repeat_from_to.hpp>
#include <cstring>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "host/text/source.hpp"
#include "manychain/errors.hpp"

namespace manychain::api::batch {
namespace archive {

struct Anything {
  template <class T>
  operator T() const&;  // NOLINT(google-explicit-constructor)
};

template <class T, class... Initialisers>
constexpr int count_members() {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
  if constexpr (requires { T{Initialisers{}..., Anything{}}; }) return count_members<T, Initialisers..., Anything>();
#pragma GCC diagnostic pop
  return sizeof...(Initialisers);
}

/// A tuple of references.
template <class T>
auto members_of(T& value) {
  constexpr int kCount = count_members<std::remove_const_t<T>>();
#define MC_TIE_MEMBERS(z, count, unused)                  \
  if constexpr (kCount == (count)) {                      \
    auto& [BOOST_PP_ENUM_PARAMS(count, member)] = value;  \
    return std::tie(BOOST_PP_ENUM_PARAMS(count, member)); \
  }
  BOOST_PP_REPEAT_FROM_TO(1, 48, MC_TIE_MEMBERS, ~)
#undef MC_TIE_MEMBERS
}

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

template <class T>
inline constexpr bool kIsLeftOut = std::is_pointer_v<T> || kIs<T, std::function>;
template <class T>
inline constexpr bool kIsNumber = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
inline constexpr bool kIsText = std::is_same_v<T, std::string> || std::is_same_v<T, std::filesystem::path>;

/// Calls `visit` for each part of a struct, a pair or an array.
template <class T, class Visit>
void for_each_part(T& value, const Visit& visit) {
  const auto each = [&](auto&... parts) { (visit(parts), ...); };
  if constexpr (requires { std::tuple_size<std::remove_const_t<T>>::value; }) {
    std::apply(each, value);
  } else {
    std::apply(each, members_of(value));
  }
}

template <class T>
void write(std::string& bytes, const T& value) {
  if constexpr (kIsNumber<T>) {
    bytes.append(static_cast<const char*>(static_cast<const void*>(&value)), sizeof value);
  } else if constexpr (kIsText<T>) {
    const std::string& text = value;
    write(bytes, text.size());
    bytes += text;
  } else if constexpr (std::is_same_v<T, text::SourcePtr>) {
    write(bytes, value->name);
    write(bytes, value->text);
  } else if constexpr (kIs<T, std::optional>) {
    write(bytes, value.has_value());
    if (value) write(bytes, *value);
  } else if constexpr (kIs<T, std::vector> || kIs<T, std::map>) {
    write(bytes, value.size());
    for (const typename T::value_type& element : value) write(bytes, element);
  } else if constexpr (!kIsLeftOut<T>) {
    for_each_part(value, [&](const auto& part) { write(bytes, part); });
  }
}

inline std::string_view take(std::string_view& bytes, std::size_t count) {
  if (count > bytes.size()) throw MachineError("a record of the batch ends too soon");
  return std::exchange(bytes, bytes.substr(count)).substr(0, count);
}

template <class T>
T read(std::string_view& bytes) {
  T value{};
  if constexpr (kIsNumber<T>) {
    std::memcpy(&value, take(bytes, sizeof value).data(), sizeof value);
  } else if constexpr (kIsText<T>) {
    value = take(bytes, read<std::size_t>(bytes));
  } else if constexpr (std::is_same_v<T, text::SourcePtr>) {
    auto name = read<std::string>(bytes);
    value = text::make_source(std::move(name), read<std::string>(bytes));
  } else if constexpr (kIs<T, std::optional>) {
    if (read<bool>(bytes)) value = read<typename T::value_type>(bytes);
  } else if constexpr (kIs<T, std::vector>) {
    const auto count = read<std::size_t>(bytes);
    value.reserve(std::min(count, bytes.size()));
    for (std::size_t i = 0; i < count; ++i) value.push_back(read<typename T::value_type>(bytes));
  } else if constexpr (kIs<T, std::map>) {
    for (auto left = read<std::size_t>(bytes); left > 0; --left)
      value.insert(read<std::pair<typename T::key_type, typename T::mapped_type>>(bytes));
  } else if constexpr (!kIsLeftOut<T>) {
    for_each_part(value, [&]<class Part>(Part& part) { part = read<Part>(bytes); });
  }
  return value;
}

}  // namespace archive

template <class T>
[[nodiscard]] std::string packed(const T& value) {
  std::string bytes;
  archive::write(bytes, value);
  return bytes;
}

/// Throws MachineError if the bytes are too few.
template <class T>
[[nodiscard]] T unpacked(std::string_view bytes) {
  return archive::read<T>(bytes);
}

/// Spells out the types in T, so that bytes of a release in which it had others are not misread.
template <class T>
[[nodiscard]] std::string layout_of() {
  if constexpr (archive::kIsNumber<T>) {
    return (std::is_floating_point_v<T> ? "f" : "i") + std::to_string(sizeof(T));
  } else if constexpr (archive::kIsText<T> || std::is_same_v<T, text::SourcePtr>) {
    return "t";
  } else if constexpr (archive::kIs<T, std::optional> || archive::kIs<T, std::vector> || archive::kIs<T, std::map>) {
    return (archive::kIs<T, std::optional> ? "?" : "*") + layout_of<typename T::value_type>();
  } else if constexpr (archive::kIsLeftOut<T>) {
    return "";
  } else {
    std::string layout = "(";
    const T value{};
    archive::for_each_part(value, [&]<class Part>(const Part&) { layout += layout_of<Part>(); });
    return layout + ")";
  }
}

}  // namespace manychain::api::batch
