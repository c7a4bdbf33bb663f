#include "host/engine/backend/digest.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace manychain::backend {
namespace {

std::string in_hexadecimal(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

XXH3_state_t* state_in(const std::shared_ptr<void>& memory) { return static_cast<XXH3_state_t*>(memory.get()); }

}  // namespace

std::string digest(std::string_view bytes) { return in_hexadecimal(XXH3_128bits(bytes.data(), bytes.size())); }

Digest::Digest() : state_(std::make_shared<XXH3_state_t>()) { XXH3_128bits_reset(state_in(state_)); }

void Digest::add(std::string_view bytes) { XXH3_128bits_update(state_in(state_), bytes.data(), bytes.size()); }

std::string Digest::finish() const { return in_hexadecimal(XXH3_128bits_digest(state_in(state_))); }

}  // namespace manychain::backend
