#' banditclust: sort experts into groups with few noisy queries
#'
#' `n` experts fall into a few hidden groups. A query shows one expert's noisy performance on one of
#' `d` tasks. The package chooses the queries, stops by itself, and returns the exact groups with
#' probability at least `1 - delta`. Start with `vignette("banditclust")`.
#'
#' @section The jobs:
#' | Job | Call | Vignette |
#' |---|---|---|
#' | Sort experts by asking them | [cluster_experts()] | `"banditclust"` |
#' | Sort a table's rows, and keep a short test | [cluster_experts()], [short_form()] | `"tables"` |
#' | Check what each endpoint serves | [verify_experts()] | `"endpoints"` |
#' | Find out whether anyone has changed | [audit_groups()] | `"endpoints"` |
#' | Label items with a crowd | [cluster_crowd()] | `"studies"` |
#' | Ask people over days, through sheets | [start_study()] | `"studies"` |
#' | Compare methods | [run_experiment()], [method_function()] | `"comparisons"` |
#' | Reproduce the paper | [method_three_step()], [budget_lower_bound()] | `"paper"` |
#'
#' @section Where to look:
#' * A *bandit* is a source of answers. Use [bandit_chat()] or [bandit_function()] for a live
#'   service, a data frame or [bandit_replay()] for recorded answers, and [bandit_gaussian()] for a
#'   simulation.
#' * A *method* chooses the queries. [method_features()] says which to use.
#' * The result is a [fit][banditclust_fit], which also comes [as data
#'   frames][tidy.banditclust_fit].
#' * [budget_forecast()] says what a run will cost, and there are [ways to spend
#'   less][banditclust_savings].
#' * [add_experts()], [predict()][predict.banditclust_fit] and [next_tasks()] serve experts who come
#'   later.
#'
#' @section What the exact guarantee assumes:
#' Experts of one group have the same mean on every task, and each query returns that mean plus
#' fresh noise. The noise has a known scale `sigma` (it is sub-Gaussian), or keeps the answers
#' within known `bounds`, or is Gaussian with an unknown scale. You need not know the groups' sizes,
#' how far they differ or, within a range, their number. A run on real answers
#' [checks][banditclust_checks] these assumptions on further queries. Where they do not hold, [other
#' methods][method_features()] promise something else.
#'
#' @section Threads:
#' A large mixture is fitted on two threads. To use another number, set for example
#' `options(banditclust.threads = 1)`. The results are the same with any number.
#'
#' @section Conditions:
#' Errors have the class `banditclust_error` and one of these:
#' * `banditclust_error_argument`: an argument has the wrong type or value.
#' * `banditclust_error_data`: a table, file or set of answers cannot be used.
#' * `banditclust_error_callback`: your [bandit_function()] or [method_function()] failed.
#' * `banditclust_error_budget`: within a [method_function()], a query would pass the budget.
#' * `banditclust_error_limit`: the input is past a stated limit.
#' * `banditclust_error_state`: a study or fit is damaged, foreign or from a newer release.
#' * `banditclust_error_file`: a file cannot be read or written.
#' * `banditclust_error_checkpoint`: a checkpoint is damaged, or belongs to something else.
#' * `banditclust_error_worker`: a parallel worker died, or would change the results.
#'
#' Data that contradict the model give a warning of class `banditclust_warning`. So do an outage and
#' a file that a save has kept. Advice comes as a message of class `banditclust_message`.
#'
#' @section Limits:
#' At most 10 million experts, 10 million tasks and 100 groups, and a budget of at most `2^53`.
#' [method_mixture()] and [method_uniform()] read at most 10 million cells. Near that size an
#' interrupt takes a few seconds, to keep what was read. The former also ends at 10 million queries,
#' and its experts times `k`, and tasks times `k^2`, may be at most 100 million. A function bandit
#' or a study keeps at most 100 million raw answers, and a `history` may have 10 million.
#' [method_batched()] takes at most 20 groups. Its experts times `k` may be at most 2 million, and
#' its tasks times `k^2` 20 million. [method_nearest()] has the mixture's limit on `k`. It stops at
#' about 10 million cells, or at as many draws divided by the pairs of groups. [cluster_crowd()]
#' takes at most 100 options. The square of their number, times the workers, may be 20 million, and
#' times the answers, a billion.
#'
#' @references Graf, M., Thuot, V. and Verzelen, N. (2025). Clustering Items through Bandit
#'   Feedback: Finding the Right Feature out of Many. *International Conference on Machine
#'   Learning*. arXiv:2503.11209.
#' @keywords internal
#' @useDynLib banditclust, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom stats fitted predict
#' @importFrom rlang %||% .data
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment
