// What a batch stores and sends. Checkpoints of earlier releases must open whole, so a member keeps its name and type,
// a new one has a default that means what its absence did, and a new enumerator comes last.
#pragma once

#include "host/api/batch/archive.hpp"
#include "host/api/batch/task.hpp"

namespace manychain {

MC_ARCHIVE_MEMBERS(Parameter, name, mean, sd, mcse, ess, rhat, quantiles, draws, histogram, chosen_quantiles, labels);
MC_ARCHIVE_MEMBERS(Factor, name, levels);
MC_ARCHIVE_MEMBERS(Prediction, name, observed, mean, sd, quantiles, share_below);
MC_ARCHIVE_MEMBERS(Criteria::Point, name, elpd_loo, pareto_k, observed, refit_mcse);
MC_ARCHIVE_MEMBERS(Criteria, dic, se_dic, p_dic, waic, se_waic, p_waic, elpd_loo, se_elpd_loo, p_loo, pointwise,
                   warnings, largest_pareto_k);
MC_ARCHIVE_MEMBERS(CrossValidation::Point, name, observed, fold, elpd, mcse);
MC_ARCHIVE_MEMBERS(CrossValidation, elpd, se_elpd, mcse, folds, pointwise, warnings);
MC_ARCHIVE_MEMBERS(RelationCounts, name, place, invalid_proposals, failed_draws);
MC_ARCHIVE_MEMBERS(Tempering, powers, rejection_rates, round_trips);
MC_ARCHIVE_MEMBERS(Seconds, compile, warmup, sampling, total);
MC_ARCHIVE_MEMBERS(Summary, parameters, converged, interrupted, problems, notes, backend, chains, warmup, draws, seed,
                   seconds, acceptance, divergences, invalid_proposals, relations, log_evidence, log_evidence_mcse,
                   evidence_warnings, observations, tempering, weight_ess, pareto_k, log_weights, predictions, criteria,
                   cross_validation, unsaved, factors);
MC_ARCHIVE_MEMBERS(BatchFit, position, name, summary, error, warnings);

MC_ARCHIVE_MEMBERS(Array, values, extents, fault, members, levels, text);
MC_ARCHIVE_MEMBERS(Refits, folds, leave_out, separately, loo);
MC_ARCHIVE_MEMBERS(RunOptions, backend, method, sampler, scan, seed, ess, draws, warmup, chains, threads, execution,
                   keep, sum_out, evidence, is_scripted, quantiles, on_progress, on_message, ranks);
MC_ARCHIVE_MEMBERS(Output, draws, coda, report, in_memory, pointwise, thin, chains, checkpoint, resume,
                   checkpoint_seconds, checkpoint_bytes, summaries);
MC_ARCHIVE_MEMBERS(api::OwnData, files, arrays, table, rows, groups);
MC_ARCHIVE_MEMBERS(api::Sources, model, data, inits, monitors, arrays, init_arrays, array_order, predict, criteria,
                   summed_criteria, later_data_replace, data_seed, dialect, refits, own, levels);
MC_ARCHIVE_MEMBERS(api::batch::Common, sources, options, each, count);
MC_ARCHIVE_MEMBERS(api::batch::Task, position, name, stem, data, error);

}  // namespace manychain
