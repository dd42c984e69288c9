#' Making a job cheaper
#'
#' Four arguments of [cluster_experts()] and [start_study()] tell a method what you know or will
#' accept. None of them can make a guarantee false. [method_features()] says which methods heed
#' each.
#'
#' @section Prices:
#' If some tasks cost more than others, give `prices`. Every budget of the run is then in their
#' unit, and `fit$cost` is what it has spent. The sequential, batched and mixture methods seek
#' evidence for the least cost. They try cheap tasks first, and turn to dear ones if those show too
#' little. Their checks also favour cheap tasks, and so are weaker against a group that differs only
#' on dear ones. Other methods choose as they would without prices, and are charged for what they
#' ask.
#'
#' @section Known experts:
#' `known` names groups by example, for `fit$group_names`, [tidy()], [predict()] and the plots. It
#' also tells the method whom to compare, which spares the sequential method its search for a rare
#' group. For the methods with a guarantee it is only a hint, so a false name costs queries but
#' never the guarantee. If it names every group, [method_nearest()] takes those experts to define
#' the groups.
#'
#' A mixture takes the names as data, and keeps each unless the expert's answers plainly contradict
#' it. With about ten named experts for each group, it becomes a classifier, and [predict()] labels
#' new rows by those names.
#'
#' If the labels contradict `known`, a warning of class `banditclust_warning_known` names the
#' experts. Two names that were simply swapped contradict nothing, so give two examples of a group
#' if you can.
#'
#' @section Earlier answers:
#' [method_sequential()] and [method_batched()] use a `history` only to decide where to look. They
#' try first the tasks on which its experts differ most, and prove the labels on fresh answers as
#' always. So a stale or hand-picked log can cost a sixth to a third more queries, but never the
#' guarantee.
#'
#' [method_mixture()] takes the history as data. A wrong one misleads it, and its answers count
#' toward `repeats`. [method_nearest()] takes its answers as those that the experts would give, and
#' does not ask them again. No method counts a history in `fit$queries`. A run that goes on from a
#' checkpoint keeps the history that it began with.
#'
#' @section Tolerating mistakes:
#' With `mistakes = 0.02`, the guarantee is that at most 2% of the experts, rounded down, get a
#' wrong label. That saves most where the experts are many. Under the sequential and batched
#' methods, it saves nothing unless it allows at least eight wrong labels. A mixture stops once
#' every expert has a label, and it expects no more than that share to be wrong.
#'
#' Some experts are still tested as strictly as if no mistake were allowed. Those are [added
#' experts][add_experts()] and, except under [method_nearest()], the ones in `known`. The sequential
#' method also tests about `sqrt(n * k)` of its `n` experts so. Its check of the model looks only at
#' those, and so misses a small further group more often.
#'
#' @name banditclust_savings
NULL

#' The checks of a fit
#'
#' A guarantee rests on assumptions, so each method checks them as far as its answers allow.
#' `fit$checks` is a list of what was found. If a check fails, there is a warning of class
#' `banditclust_warning_model` that says what to do, and `fit$guaranteed` is `FALSE`. Passing shows
#' only that these answers revealed no fault. [audit_groups()] checks a fit again later.
#'
#' @section For every method:
#' * `misfits` lists the experts who are unlike every group. They have no label. That voids a
#'   guarantee only if it claims the exact groups.
#' * `misnamed` lists the experts whose labels contradict `known`. That leaves the guarantee as it
#'   is.
#'
#' @section For methods that need fresh answers:
#' * `noise_ratio` is the spread of repeated answers over `sigma`, and `noisy` says that it is too
#'   large. This check and that for misfits each fail about once in 10,000 sound runs, so they catch
#'   only gross faults.
#' * `replayed` lists the experts who repeat a cell's earlier answers in order, as behind a cache.
#'   Fresh answers fail that at most once in 1,000 runs. Once it has failed, an expert may be listed
#'   by chance.
#' * `constant` says that repeated answers never varied.
#' * `ties` and `tails` list the tasks whose answers are plainly not Gaussian, if the noise is
#'   estimated.
#'
#' @section For the sequential method:
#' [Its check][method_sequential()] spends `queries` more. If the budget cut it short, `wanted` is
#' what the whole check would cost.
#' * `experts_differ` says that experts with the same label differ.
#' * `drifted` says that a group's mean has changed during the run.
#' * `further_group` has two `experts` of one label, and a `task` on which they differ.
#' * `true_groups` is the number of groups in a simulation that has more than `k`.
#'
#' @section For a mixture and the nearest method:
#' * `one_group` says that the groups predict the answers no better than one group does.
#' * `continuum` says that the groups may be slices of one smooth spread.
#'
#' [method_batched()] and [verify_experts()] list their own checks.
#'
#' @name banditclust_checks
NULL
