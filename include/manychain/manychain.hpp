// The whole public API.
#pragma once

#include "manychain/batch.hpp"
#include "manychain/chains.hpp"
#include "manychain/errors.hpp"
#include "manychain/gpu.hpp"
#include "manychain/markov.hpp"
#include "manychain/methods.hpp"
#include "manychain/model.hpp"
#include "manychain/options.hpp"
#include "manychain/output.hpp"
#include "manychain/study.hpp"
#include "manychain/summary.hpp"
#include "manychain/tools.hpp"
