#pragma once

#include "kernels/distributions/bounded.hpp"
#include "kernels/distributions/categorical_rows.hpp"
#include "kernels/distributions/discrete.hpp"
#include "kernels/distributions/flat.hpp"
#include "kernels/distributions/noncentral.hpp"
#include "kernels/distributions/parts.hpp"
#include "kernels/distributions/truncated.hpp"
