#include "host/api/code.hpp"

#include "host/engine/codegen/codegen.hpp"
#include "host/engine/interpret/assemble.hpp"

namespace manychain::api {

ir::Listing finish(const ir::Program& program) {
  ir::Listing listing = ir::schedule(program);
  ir::verify(listing);
  listing = ir::fuse_products(std::move(listing));
  ir::verify(listing);
  return listing;
}

Code generate(ir::Listing listing) {
  backend::Program program{codegen::generate(listing), interpret::assemble(listing)};
  return {std::move(program), std::move(listing.reals), std::move(listing.indices)};
}

}  // namespace manychain::api
