// XXH3 with 128 bits, in hexadecimal. It finds damage and change, but is no defence against forgery.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace manychain::backend {

constexpr std::size_t kDigestLength = 32;

[[nodiscard]] std::string digest(std::string_view bytes);

/// The same for bytes that come in parts.
class Digest {
 public:
  Digest();

  void add(std::string_view bytes);
  [[nodiscard]] std::string finish() const;

 private:
  std::shared_ptr<void> state_;
};

template <class Number>
std::string_view bytes_of(std::span<const Number> numbers) {
  return {static_cast<const char*>(static_cast<const void*>(numbers.data())), numbers.size_bytes()};
}

}  // namespace manychain::backend
