// The way from the tests into kernels/ at each lane width. probe.cpp is built once per width with that width's
// instructions, so nothing here may be an inline function: the linker could pick a copy that this CPU cannot run.
#pragma once

namespace manychain::test {

/// One operation on a table of numbers, which has a row per chain.
struct Request {
  const char* subject;  // a distribution's BUGS name, or "" for any other operation
  const char* operation;
  int rows;  // a multiple of the width
  int input_count;
  const double* const* inputs;
  double* const* outputs;
  const double* settings;  // of a sampler
  unsigned long long seed;
  unsigned int iteration;
};

/// The most columns that an operation writes.
constexpr int kMaxOutputs = 8;

/// Returns how many columns were written, which is 0 for an unknown operation.
template <int Width>
int probe(const Request& request);

}  // namespace manychain::test
