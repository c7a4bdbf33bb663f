// All of a checkpoint but its long arrays.
#pragma once

#include <map>
#include <string>

#include "host/engine/run/recorder.hpp"
#include "host/engine/run/state.hpp"

namespace manychain::checkpoint {

/// What must be the same for a run to be the same. It is equal in all releases.
struct Identity {
  std::string model;  // three digests
  std::string data;
  std::string inits;
  std::vector<std::string> watched;
  std::map<std::string, std::string> flags;  // by name, with the values of those that are in force
};

/// Some elements of a variable.
struct Unknowns {
  std::string name;
  std::vector<int> extents;
  std::vector<int> offsets;  // with the first index running fastest
};

/// The members that format 1 lacks are empty or 0 for it.
struct Header {
  std::string release;
  Identity identity;
  std::string program;  // a digest of all that gives the chains' rows and warm-up's state their meaning
  backend::Shape shape;
  backend::Clock clock;
  int places = 0;  // of kept draws, that the file holds
  run::State state;
  run::Recording recording;
  int monitors = 0;  // how many of the watched quantities they are
  std::vector<std::string> witnesses = {};
  std::vector<Unknowns> unknowns = {};
  int mark_places = 0;  // that the file holds
};

[[nodiscard]] std::string encode(const Header& header);
/// It passes over the state of warm-up unless the program is the same. Throws std::exception if it is malformed.
[[nodiscard]] Header decode(const std::string& bytes, const std::string& program);

}  // namespace manychain::checkpoint
