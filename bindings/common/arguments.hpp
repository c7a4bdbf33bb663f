// The flags of `run` as arguments.
#pragma once

#include "bindings/common/request.hpp"
#include "manychain/detail/words.hpp"

namespace manychain::bindings {

/// Calls `visit(name, member)` for each.
template <class Visit>
void for_each_argument(Request& request, const Visit& visit) {
  visit("dialect", request.files.dialect);
  visit("array_order", request.files.array_order);
  visit("predict", request.files.predict);
  visit("criteria", request.files.criteria);
  visit("summed_criteria", request.files.summed_criteria);
  visit("refit", request.files.refits.loo);
  visit("folds", request.files.refits.folds);
  visit("leave_out", request.files.refits.leave_out);
  visit("separately", request.files.refits.separately);
  visit("backend", request.options.backend);
  visit("method", request.options.method);
  visit("sampler", request.options.sampler);
  visit("scan", request.options.scan);
  visit("seed", request.options.seed);
  visit("ess", request.options.ess);
  visit("draws", request.options.draws);
  visit("warmup", request.options.warmup);
  visit("chains", request.options.chains);
  visit("threads", request.options.threads);
  visit("execute", request.options.execution);
  visit("sum_out", request.options.sum_out);
  visit("evidence", request.options.evidence);
  visit("quantiles", request.options.quantiles);
  visit("summary", request.output.summaries);
  visit("output", request.output.draws);
  visit("coda", request.output.coda);
  visit("report", request.output.report);
  visit("pointwise", request.output.pointwise);
  visit("thin", request.output.thin);
  visit("keep_chains", request.output.chains);
  visit("checkpoint", request.output.checkpoint);
  visit("resume", request.output.resume);
  visit("checkpoint_every", request.output.checkpoint_seconds);
}

}  // namespace manychain::bindings
