// Plain values as bytes, for the checkpoint of a batch and for other ranks. A struct's members go under their names, so
// one that the bytes lack keeps its default and one that the struct lacks is skipped. Callbacks and pointers are left
// out.
#pragma once

#include <algorithm>
#include <array>
#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/stringize.hpp>
#include <boost/preprocessor/variadic/size.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <cstring>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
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

/// Made for each struct by MC_ARCHIVE_MEMBERS.
template <class T>
struct Members;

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

template <class T>
inline constexpr bool kIsTuple = requires {
  std::tuple_size<T>::value;
};

template <class T>
void write(std::string& bytes, const T& value) {
  if constexpr (kIsNumber<T>) {
    bytes.append(static_cast<const char*>(static_cast<const void*>(&value)), sizeof value);
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    write(bytes, value.string());
  } else if constexpr (kIsText<T>) {
    write(bytes, value.size());
    bytes += value;
  } else if constexpr (std::is_same_v<T, text::SourcePtr>) {
    write(bytes, value->name);
    write(bytes, value->text);
  } else if constexpr (kIs<T, std::optional>) {
    write(bytes, value.has_value());
    if (value) write(bytes, *value);
  } else if constexpr (kIs<T, std::vector> || kIs<T, std::map>) {
    write(bytes, value.size());
    for (const typename T::value_type& element : value) write(bytes, element);
  } else if constexpr (kIsTuple<T>) {
    std::apply([&](const auto&... parts) { (write(bytes, parts), ...); }, value);
  } else if constexpr (!kIsLeftOut<T>) {
    write(bytes, Members<T>::kCount);
    Members<T>::for_each(value, [&](const std::string& name, const auto& member) {
      std::string own;
      write(own, member);
      write(bytes, name);
      write(bytes, own);
    });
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
  } else if constexpr (kIsTuple<T>) {
    std::apply([&]<class... Parts>(Parts&... parts) { ((parts = read<Parts>(bytes)), ...); }, value);
  } else if constexpr (!kIsLeftOut<T>) {
    for (auto left = read<std::size_t>(bytes); left > 0; --left) {
      const std::string_view stored = take(bytes, read<std::size_t>(bytes));
      std::string_view own = take(bytes, read<std::size_t>(bytes));
      Members<T>::for_each(value, [&]<class Member>(std::string_view name, Member& member) {
        if (name == stored) member = read<Member>(own);
      });
    }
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

}  // namespace manychain::api::batch

#define MC_ARCHIVE_VISIT(r, unused, member) visit(BOOST_PP_STRINGIZE(member), value.member);

/// Lists the members of a struct, in the namespace `manychain`. It does not compile if one is forgotten.
#define MC_ARCHIVE_MEMBERS(Type, ...)                                                   \
  template <>                                                                           \
  struct api::batch::archive::Members<Type> {                                           \
    static constexpr std::size_t kCount = BOOST_PP_VARIADIC_SIZE(__VA_ARGS__);          \
    static_assert(kCount == count_members<Type>(), "add the new member to this list");  \
    template <class Value, class Visit>                                                 \
    static void for_each(Value& value, const Visit& visit) {                            \
      BOOST_PP_SEQ_FOR_EACH(MC_ARCHIVE_VISIT, ~, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)) \
    }                                                                                   \
  }
