// The exceptions.
#pragma once

#include <stdexcept>

namespace manychain {

/// The base of every exception that manychain throws itself. `what()` is a whole message, ready to print.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A fault in a model, its data or the options. The message starts with `FILE:LINE:COLUMN:` where there is a place.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The machine lacks something or failed: no GPU, no compiler, too little memory.
class MachineError : public Error {
 public:
  using Error::Error;
};

}  // namespace manychain
